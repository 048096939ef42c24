#!/bin/bash
# Compiles emitted C66x projects as strict C89 with GCC for the C6000, and links them for their own memory maps.
# With arguments, checks the one project that `tilec compile` makes of them. docs/c6678.md says what this shows.
set -euo pipefail
shopt -s nullglob

here=$(cd "$(dirname "$0")" && pwd)
root=$here/../..
tilec=${TILEC:-$root/build/tilec}
gcc=$("$here/toolchain.sh")/tic6x-elf-gcc
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

target=(-march=c674x -msdata=none -ffreestanding -nostdlib)
# C89 with the few extensions that cl6x 7.4 has.
language=(-std=c89 -pedantic -Wno-long-long -Dinline=__inline__ -Drestrict=__restrict__ -Dasm=__asm__)
warnings=(-Wall -Wextra -Wshadow -Werror -Wno-unknown-pragmas -Wstack-usage=2048)

# Compiles the project of `tilec compile ARGUMENTS...` to objects in $work/NAME.
build() {
    local project=$work/$1
    shift
    echo "== ${*//$root\//}"
    rm -rf "$project"
    "$tilec" compile "$@" -o "$project" >/dev/null
    rm -f "$project/weights.bin"
    sed -Ei -e 's/^#pragma DATA_SECTION\(\w+, "([^:]*).*"\)/__attribute__((section(".far\1")))/' \
        -e 's/^#pragma DATA_ALIGN\(\w+, (.*)\)/__attribute__((aligned(\1)))/' \
        -e 's/^asm\("(\w+) .usect \\"([^:]*).*", (\w+), .*/__attribute__((section(".far\2"))) __typeof__(*\1) \1[\3 \/ sizeof *\1];/' \
        -e '/^asm\(" .global/d' "$project"/*.c "$project"/runtime/*.c
    awk -f "$here/linker.awk" "$project/linker.cmd" >"$project/linker.ld"
    (cd "$project" && "$gcc" "${target[@]}" "${language[@]}" "${warnings[@]}" -O2 -I. -Iruntime -isystem "$here/device" \
        -c ./*.c runtime/*.c)
}

link() {
    local script=$1
    shift
    "$gcc" "${target[@]}" "$@" "$work/start.o" -lgcc -T "$script" \
        -Wl,--print-memory-usage,--no-warn-rwx-segments,-z,noexecstack -o "$work/firmware.elf"
}

check() {
    build project "$@"
    link "$work/project/linker.ld" "$work"/project/*.o
}

"$gcc" "${target[@]}" -c "$here/device/start.c" -o "$work/start.o"
if [ $# -gt 0 ]; then
    check "$@"
    exit
fi

check "$root/examples/tiny3.cfg" --random-weights -t c6678

# Two projects in one program, under the whole chip's linker file.
half=(-t c6678 --set cores=4 --set memories.L1D.reserved=8K --set memories.L2.reserved=256K --set memories.MSMC.reserved=2M)
build first "$root/examples/tiny3.cfg" --random-weights "${half[@]}"
build second "$root/examples/lane-merge.gspec" "${half[@]}" --set units.first_core=4 --set units.edma_first_channel=32
rm "$work/second/main.o"
link "$work/project/linker.ld" "$work"/{first,second}/*.o

check "$root/examples/tiny3.cfg" --random-weights -t c6657 --prefix radar
check "$root/examples/tiny3.cfg" --random-weights -t c6678 --precision i16
check "$root"/examples/sar/ships.{cfg,weights} -t c6678 --precision i8 --calibrate "$root/examples/sar"
for game in "$root"/examples/*.gspec; do
    check "$game" -t c6678
done
for network in "$root"/../shared/darknet/{micro/*,cfg/yolov4,trained/yolo-fastest-1.1}.cfg; do
    [ ! -e "$network" ] || check "$network" --random-weights -t c6678
done
for network in "$root"/../shared/darknet/{micro/{activations,attention},trained/yolo-fastest-1.1}.cfg; do
    [ ! -e "$network" ] || check "$network" --random-weights -t c6678 --precision i8
done
echo "Every project compiled and linked."
