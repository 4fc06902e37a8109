#!/usr/bin/env bash
# Runs fuzz targets, one after another, in a folder that `./dev fuzz` has configured.
set -euo pipefail
here=$(dirname "$0") folder=$1 seconds=600 targets=()
shift

refuse() {
    echo "dev fuzz: $1" >&2
    exit 2
}

all=()
for source in "$here"/targets/*.c; do all+=("$(basename "$source" .c)"); done
while (($#)); do
    if [[ $1 == --seconds ]]; then
        [[ ${2:-} =~ ^[1-9][0-9]*$ ]] || refuse "--seconds needs a whole number above 0"
        seconds=$2
        shift
    else
        [[ -f $here/targets/$1.c ]] || refuse "no target is named '$1'; there are: ${all[*]}"
        targets+=("$1")
    fi
    shift
done
((${#targets[@]})) || targets=("${all[@]}")

cmake --build "$folder" --parallel "$(getconf _NPROCESSORS_ONLN)" \
    --target "${targets[@]/#/fuzz-}" >&2

for target in "${targets[@]}"; do
    work=$folder/work/$target
    mkdir -p "$work/corpus"
    /usr/bin/python3 -B "$here/seeds.py" "$target" "$work"
    if ! "$folder/bin/fuzz-$target" "$work/corpus" "$work/seeds" -dict="$work/dictionary" \
        -max_total_time="$seconds" -max_len=4096 -timeout=60 -artifact_prefix="$work/" \
        2>"$work/log"; then
        tail -n 60 "$work/log" >&2
        echo "$target: FAILED; once it is fixed, keep that input in $here/regressions/$target/" >&2
        exit 1
    fi
    echo "$target: $(grep '^Done' "$work/log")"
done
