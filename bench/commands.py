"""Measures tilec's own time and memory for each subcommand, target and precision:

    python3 bench/commands.py examples/sar/ships.cfg NET.cfg@333x219 examples/route-choice.gspec
"""
import argparse
import os
import subprocess
import sys
import tempfile

NETWORK_PRECISIONS = {"c6678": "f32 i16 i8", "kcu116": "f32 i16 i8", "mlu370-s4": "f32 f16 i16 i8",
                      "host": "f32 i16 i8"}
GAME_PRECISIONS = {"c6678": "f32 f64", "kcu116": "f32 f64", "mlu370-s4": "f32", "host": "f32 f64"}
COMMANDS = ("plan", "explore", "compile", "run", "simulate", "verify")


def measure(arguments: list[str]) -> tuple[float, float]:
    """CPU seconds with those of its compilers, and the peak MiB of any one process."""
    child = subprocess.Popen([os.environ.get("TILEC", "build/tilec"), *arguments], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"tilec {' '.join(arguments)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def print_row(subject: str, target: str, precision: str, commands: list[str]) -> None:
    path, _, size = subject.partition("@")
    problem = [path, "-t", target, "--precision", precision, *(["--size", size] if size else [])]
    if path.endswith(".cfg"):
        problem.append("--random-weights")
    with tempfile.TemporaryDirectory() as folder:
        special = {"compile": [*problem, "-o", folder], "simulate": [folder]}
        costs = [measure([command, *special.get(command, problem)]) for command in commands]
    print(f"| {os.path.basename(subject)} | {target} | {precision} |", *(f"{seconds:.2f} |" for seconds, _ in costs),
          f"{max(peak for _, peak in costs):.0f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("subjects", nargs="+", metavar="NET.cfg[@WxH]|GAMES")
    parser.add_argument("-t", "--target", action="append", choices=NETWORK_PRECISIONS, help="all by default")
    parser.add_argument("--precision", action="append", help="all by default")
    parser.add_argument("--without", action="append", choices=COMMANDS, default=[], help="simulate needs compile")
    options = parser.parse_args()
    commands = [command for command in COMMANDS if command not in options.without]
    print("Measured CPU seconds.\n")
    print("| Input | Target | Precision |", *(f"`{name}` |" for name in commands), "Peak MiB |")
    print("|---|---|---|" + "--:|" * (len(commands) + 1))
    for subject in options.subjects:
        precisions = NETWORK_PRECISIONS if subject.partition("@")[0].endswith(".cfg") else GAME_PRECISIONS
        for target in options.target or precisions:
            for precision in precisions[target].split():
                if not options.precision or precision in options.precision:
                    print_row(subject, target, precision, commands)


if __name__ == "__main__":
    main()
