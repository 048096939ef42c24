#!/usr/bin/env python3
"""Checks the planner against the cycle model: on each of ten layers, the tiling that it chooses must be within 5% of
the best of 50 alternatives. docs/exploring.md gives the method.

Building a project for a virtual board takes longer than running a layer on it. So the alternatives are timed side by
side, in one network that has a copy of the layer for each, pinned to its tiling."""
import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

ALTERNATIVES = 50
LEAST_RANDOM = 25
TOLERANCE = 0.05
CHOICES = ["algorithms", "tile", "order", "split", "buffers", "staging", "weights", "memory"]
CROP = "[crop]\ncrop_width=1\ncrop_height=1\nnoadjust=1\n"
OP_NAMES = {"[convolutional]": "conv", "[maxpool]": "maxpool", "[shortcut]": "add"}

Json = dict[str, Any]


def convolution(filters: int, size: int, stride: int = 1, groups: int = 1, activation: str = "leaky") -> str:
    return (f"[convolutional]\nfilters={filters}\nsize={size}\nstride={stride}\npad=1\ngroups={groups}\n"
            f"activation={activation}\n")


def maxpool(size: int, stride: int) -> str:
    return f"[maxpool]\nsize={size}\nstride={stride}\n"


class Case(NamedTuple):
    side: int
    channels: int
    layers: list[str]  # one group, from layer 1 on
    source: str = "[dropout]\n"  # layer 0; if it computes anything, the group's input can be on the chip
    end: str = ""  # what follows the group when its tilings are sought

    def start(self) -> str:
        return f"[net]\nwidth={self.side}\nheight={self.side}\nchannels={self.channels}\n{self.source}"

    def ops(self, first: int) -> list[str]:
        return [f"{OP_NAMES[layer.split()[0]]}{first + index}" for index, layer in enumerate(self.layers)]

    def for_fpga(self) -> "Case":
        """Its engine fuses no add, and no conversion to or from floats, so other layers are given those."""
        source = maxpool(2, 1) if self.source == "[dropout]\n" else self.source
        return self._replace(layers=[layer for layer in self.layers if "[shortcut]" not in layer], source=source,
                             end=CROP)


# Shapes from YOLO, MobileNet, ResNeXt and AlexNet.
CASES = {
    "first-and-pool": Case(416, 3, [convolution(16, 3), maxpool(2, 2)]),
    "wide-3x3": Case(104, 32, [convolution(64, 3)]),
    "deep-3x3": Case(13, 16, [convolution(1024, 3)], convolution(512, 1)),
    "strided-3x3": Case(76, 64, [convolution(128, 3, stride=2, activation="mish")]),
    "head-1x1": Case(26, 16, [convolution(255, 1, activation="linear")], convolution(256, 1)),
    "depthwise": Case(56, 144, [convolution(144, 3, groups=144)]),
    "grouped": Case(28, 256, [convolution(256, 3, groups=32)]),
    "5x5": Case(27, 48, [convolution(128, 5)]),
    "residual": Case(52, 16, [convolution(64, 3), "[shortcut]\nfrom=-2\nactivation=linear\n"], convolution(64, 1)),
    "pyramid-pool": Case(19, 16, [maxpool(9, 1)], convolution(512, 1)),
}


class Tilec(NamedTuple):
    program: str
    options: list[str]
    folder: Path

    def ask(self, command: str, cfg: str, groups: list[Json], *options: str, quiet: bool = False) -> Json:
        (self.folder / "net.cfg").write_text(cfg)
        (self.folder / "pins.json").write_text(json.dumps({"groups": groups}))
        printed = subprocess.run(
            [self.program, command, self.folder / "net.cfg", "--plan", self.folder / "pins.json", "--json",
             *self.options, *options], check=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL if quiet else None)
        answer: Json = json.loads(printed.stdout)
        return answer


def pins_of(group: Json, ops: list[str]) -> Json:
    """To a group, prefetched weights are as good as resident ones, which do not disturb the copy before it."""
    pins = {key: group[key] for key in CHOICES} | {"ops": ops}
    return pins | {"weights": "resident"} if group["weights"] == "prefetched" else pins


def find_points(tilec: Tilec, case: Case) -> tuple[list[Json], list[Json]]:
    """The pins of layer 0; and the chosen tiling, those that differ in one choice, and enough random ones."""
    cfg, together = case.start() + "".join(case.layers) + case.end, [{"ops": case.ops(1)}]
    groups = tilec.ask("plan", cfg, together)["groups"]
    index = [group["ops"] for group in groups].index(case.ops(1))
    before, group = groups[:index], groups[index]
    for random in range(LEAST_RANDOM, 4 * ALTERNATIVES, 10):
        found = tilec.ask("explore", cfg, together, "--layer", "1", "--random", str(random))["points"]
        points = [point for point in found if point["fits"] and point["group"]["ops"] == group["ops"]]
        if len(points) > ALTERNATIVES:
            return [pins_of(source, source["ops"]) | {"weights": "streamed"} for source in before], points
    raise RuntimeError(f"fewer than {ALTERNATIVES} tilings were found")


def time_points(tilec: Tilec, case: Case, before: list[Json], points: list[Json]) -> None:
    """Gives each point its "modelled" phase. One pixel of each copy goes to the output, so that none is left out."""
    copy = "[route]\nlayers=0\n" + "".join(case.layers) + CROP
    starts = [1 + index * (len(case.layers) + 2) for index in range(len(points))]
    crops = ",".join(str(start + len(case.layers) + 1) for start in starts)
    cfg = case.start() + copy * len(points) + f"[route]\nlayers={crops}\n"
    pins = before + [pins_of(point["group"], case.ops(start + 1)) for point, start in zip(points, starts)]
    try:
        groups = tilec.ask("plan", cfg, pins, quiet=len(points) > 1)["groups"][len(before):]
    except subprocess.CalledProcessError:
        if len(points) == 1:
            raise
        groups = []
    if not groups:  # their weights do not all fit at once
        time_points(tilec, case, before, points[:len(points) // 2])
        time_points(tilec, case, before, points[len(points) // 2:])
        return
    phases = tilec.ask("run", cfg, pins, "--random-weights", "--timing-only")["profile"]["phases"]
    for point, start in zip(points, starts):
        point["modelled"] = next(phase for phase in phases if phase["name"] == case.ops(start + 1)[0])


def describe(point: Json) -> str:
    tile, split = point["group"]["tile"], point["group"]["split"]
    return (f"{point['algorithm']} {tile['cols']}x{tile['rows']}x{tile['channels']}/{tile['depth']} "
            f"{split['pixels']}x{split['filters']}{'' if point['group']['staging'] == 'none' else 's'}")


def judge(name: str, points: list[Json]) -> bool:
    chosen = next(point for point in points if point["tried"] == "as pinned")
    best = min(points, key=lambda point: int(point["modelled"]["cycles"]))
    loss: float = chosen["modelled"]["cycles"] / best["modelled"]["cycles"] - 1
    figures = " | ".join(f"{describe(point)} | {point['group']['estimate']['cycles']} | {point['modelled']['cycles']}"
                         for point in (chosen, best))
    print(f"| {name} | {len(points) - 1} | {figures} | {loss:.1%} |", flush=True)
    return loss <= TOLERANCE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tilec", default="build/tilec")
    parser.add_argument("--target", "-t", required=True)
    parser.add_argument("--precision", default="f32")
    parser.add_argument("--case", action="append", choices=CASES, help="only this layer; may be repeated")
    parser.add_argument("--keep", type=Path, metavar="DIR", help="keep the timed points, and the last cfg and pins")
    arguments = parser.parse_args()
    passed = True

    print("| Layer | Alternatives | Chosen | Estimated | Modelled | Best | Estimated | Modelled | Loss |")
    print("|---" * 9 + "|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        tilec = Tilec(arguments.tilec, ["-t", arguments.target, "--precision", arguments.precision], folder)
        is_fpga = tilec.ask("plan", CASES["wide-3x3"].start() + convolution(1, 1), [])["chip"]["family"] == "hls"
        for name in arguments.case or CASES:
            case = CASES[name].for_fpga() if is_fpga else CASES[name]
            before, points = find_points(tilec, case)
            time_points(tilec, case, before, points)
            passed &= judge(name, points)
            (folder / f"{name}.points.json").write_text(json.dumps(points, indent=1))
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
