#!/bin/bash
# seeds.sh TILEC FOLDER: fills a folder for each reader, from seeds/, the examples, the chips and what tilec writes.
set -euo pipefail
tilec=$1 out=$2
network=tests/fuzz/seeds/cfg/small.cfg game=tests/fuzz/seeds/lrsnash/small.txt
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

mkdir -p "$out"/{weights,gspec,chip,pins,game-pins,ranges,manifest,game-manifest,blob,image,linker}
cp -R tests/fuzz/seeds/. "$out"
cp examples/*.cfg examples/sar/*.cfg "$out/cfg"
cp examples/*.gspec "$out/gspec"
cp examples/*.csv "$out/csv"
cp chips/*.json "$out/chip"

# small.cfg has 159 weights.
{ printf '\0\0\0\0\2\0\0\0\5\0\0\0\0\0\0\0\0\0\0\0' && printf '\0\0\0?%.0s' {1..159}; } > "$out/weights/halves"
printf 'P5\n# grey\n2 2\n255\nabcd' > "$out/image/grey.pgm"
printf 'P6 2 1 65535\nabcdefghijkl' > "$out/image/deep.ppm"

# tiff TAG=VALUE...: a little-endian TIFF whose samples, which are letters, start at byte 8.
tiff() {
    python3 - "$@" <<'END'
import struct, sys
tags = [struct.pack('<HHII', int(tag), 4, 1, int(value)) for tag, value in (a.split('=') for a in sys.argv[1:])]
sys.stdout.buffer.write(b'II*\0' + struct.pack('<I', 264) + b'ab' * 128 + struct.pack('<H', len(tags)) + b''.join(tags) + bytes(4))
END
}
tiff 256=4 257=4 258=16 259=1 262=2 273=8 277=3 278=4 279=96 > "$out/image/strips.tif"
tiff 256=8 257=8 258=1 259=1 262=0 273=8 277=1 278=8 279=8 > "$out/image/bits.tif"
tiff 256=9 257=5 258=8 259=1 262=1 277=1 322=16 323=16 324=8 325=256 > "$out/image/tiles.tif"

for chip in c6678 kcu116 mlu370-s4 host; do
    "$tilec" compile $network --random-weights -t $chip -o "$work/$chip"
    cp "$work/$chip/plan.json" "$out/manifest/$chip.json"
    cp "$work/$chip/plan.json" "$out/pins/$chip.json"
    "$tilec" compile $game -t $chip -o "$work/game-$chip"
    cp "$work/game-$chip/plan.json" "$out/game-manifest/$chip.json"
    cp "$work/game-$chip/plan.json" "$out/game-pins/$chip.json"
done > /dev/null
cp "$work/c6678/weights.bin" "$out/blob"
cp "$work/c6678/linker.cmd" "$out/linker"
"$tilec" plan $network --random-weights -t c6678 --precision i8 --calibrate examples/sar \
    --save-ranges "$out/ranges/small.json" > /dev/null 2>&1
