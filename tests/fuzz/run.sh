#!/bin/bash
# run.sh TILEC FOLDER SECONDS JOBS [READER...]: fuzzes each reader with FOLDER/fuzzer, and prints a line for each.
# FOLDER keeps what has been learnt in corpus/, and the logs and any input that broke a reader in findings/.
set -euo pipefail
tilec=$1 folder=$2 seconds=$3 jobs=$4
shift 4
TMPDIR=$(mktemp -d) # a fuzzer that finds something leaves its files
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT

fuzz() {
    local folder=$1 seconds=$2 reader=$3 log=$1/findings/$3.log verdict=ok TIMEFORMAT='stat::cpu: %U %S'

    mkdir -p "$folder/corpus/$reader"
    { time READER=$reader "$folder/fuzzer" -max_total_time="$seconds" -timeout=120 -rss_limit_mb=4096 -max_len=16384 \
        -print_final_stats=1 -artifact_prefix="$folder/findings/$reader-" "$folder"/{corpus,seeds}/"$reader"; } \
        > "$log" 2>&1 && grep -q '^stat::accepted: [1-9]' "$log" || verdict="FAILED: see $log"
    awk -v reader="$reader" -v verdict="$verdict" '
        /^stat::number_of_executed_units/ { runs = $2 }
        /^stat::accepted/ { accepted = $2 }
        /^stat::cpu/ { printf "%-14s %9d inputs %9d accepted %5.0f CPU s  %s\n", reader, runs, accepted, $2 + $3, verdict }' "$log"
    [ "$verdict" = ok ]
}
export -f fuzz

tests/fuzz/seeds.sh "$tilec" "$folder/seeds"
mkdir -p "$folder/findings"
if [ $# -gt 0 ]; then printf '%s\n' "$@"; else "$folder/fuzzer"; fi |
    xargs -P "$jobs" -n 1 bash -c 'fuzz "$@"' fuzz "$folder" "$seconds"
