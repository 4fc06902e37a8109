#!/usr/bin/env bash
# Lets bots play demo.yaml on NATS and three nodes, all on free loopback ports, and kills the node
# with the most rooms. With --stay they play on until Ctrl-C. Other arguments go to the bots.
set -euo pipefail
examples=$(dirname "$0")
bin=${TRIPLINE_BIN:-$examples/../build/bin}
PATH=$PATH:/usr/sbin

playing=(--seconds 12)
extra=()
for argument; do
    case $argument in
    --cluster) ;;
    --stay) playing=(--seconds 1000000) ;;
    *) extra+=("$argument") ;;
    esac
done

# The newest first: the bots need the nodes, and the nodes need NATS to drain.
clean_up() {
    trap '' INT TERM HUP
    local IFS=$'\n' # a signal may come within `read`, which has it empty
    for child in $(jobs -p | tac); do
        kill "$child" 2>/dev/null || true
        wait "$child" 2>/dev/null || true
    done
    rm -rf "$folder"
}
folder=$(mktemp -d)
trap clean_up EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP PIPE

# start LOG COMMAND...: job control gives it a process group, so Ctrl-C reaches only this script.
start() {
    : >"$folder/$1"
    set -m
    "${@:2}" </dev/null &>>"$folder/$1" &
    set +m
}

# await LOG PID PATTERN: until that process has written it. The match is left in BASH_REMATCH.
await() {
    until [[ $(<"$folder/$1") =~ $3 ]]; do
        if ! kill -0 "$2" 2>/dev/null; then
            printf 'demo: %s did not start:\n%s\n' "$1" "$(<"$folder/$1")" >&2
            exit 1
        fi
        sleep 0.05
    done
}

rooms() {
    curl --silent --show-error --fail --noproxy '*' "http://${http[$1]}/v1/rooms" |
        jq 'map(select(.node)) | sort_by(.room) | group_by(.node)'
}

show_owners() {
    jq --raw-output '.[] | "  node \(.[0].node) has \(map(.room) | join(", "))"'
}

kill_the_busiest() {
    local owners
    owners=$(rooms a)
    victim=$(jq --raw-output 'max_by(length)[0].node' <<<"$owners")
    printf '\n%s\nkill -9 of node %s. Its rooms move when its lease of 2 s has run out.\n\n' \
        "$(show_owners <<<"$owners")" "$victim"
    disown "${pid[$victim]}"
    kill -KILL "${pid[$victim]}"
    unset "http[$victim]"
}

start nats nats-server --jetstream --store_dir "$folder" --addr 127.0.0.1 --port -1
await nats $! 'client connections on ([0-9.:]+).*Server is ready'
nats=nats://${BASH_REMATCH[1]}
echo "NATS is at $nats"

declare -A pid http
nodes=
for node in a b c; do
    start "node-$node" "$bin/tripline" serve "$examples/demo.yaml" --nats "$nats" --node $node \
        --listen 127.0.0.1:0 --http 127.0.0.1:0 --threads 2 --lease 2
    pid[$node]=$!
    await "node-$node" $! 'ready udp=([0-9.:]+) http=([0-9.:]+)'
    nodes+=${nodes:+,}${BASH_REMATCH[1]}
    http[$node]=${BASH_REMATCH[2]}
    echo "node $node is at ${BASH_REMATCH[1]}, and its inspector at http://${http[$node]}/"
done
echo

mkfifo "$folder/bots"
set -m
"$bin/tripline-bots" --connect "$nodes" --world "$examples/demo.yaml" --players 60 --rooms 6 \
    --speed 3 "${playing[@]}" "${extra[@]}" </dev/null &>"$folder/bots" &
set +m
bots=$!
exec {output}<"$folder/bots"

victim=
seconds_played=0
while IFS= read -r -u "$output" line; do
    echo "$line"
    if [[ $line =~ ([0-9]+)\ of\ ([0-9]+)\ playing ]] &&
        ((BASH_REMATCH[1] == BASH_REMATCH[2] && ++seconds_played == 2)); then
        kill_the_busiest
    fi
done
wait "$bots"

if [[ ! $victim ]]; then
    echo "demo: the bots ended before a node could be killed" >&2
    exit 1
fi
survivors=("${!http[@]}")
printf '\nWithout node %s:\n' "$victim"
rooms "${survivors[0]}" | show_owners
