#!/usr/bin/env bash
# Serves demo.yaml on a free loopback port and lets a few bots play it. Arguments go to the bots.
set -euo pipefail
examples=$(dirname "$0")
bin=${TRIPLINE_BIN:-$examples/../build/bin}

# The newest first, so that the bots do not lose their server.
stop_children() {
    trap '' INT TERM HUP
    for child in $(jobs -p | tac); do
        kill "$child" 2>/dev/null || true
        wait "$child" 2>/dev/null || true
    done
}
trap stop_children EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP

# Job control gives each child its own process group, so Ctrl-C reaches only this script.
set -m
coproc server { exec "$bin/tripline" serve "$examples/demo.yaml" --listen 127.0.0.1:0; }
set +m
read -r _ udp _ <&"${server[0]}"
address=${udp#udp=}
printf 'Serving examples/demo.yaml on %s. The players are bots on real connections.\n\n' "$address"

set -m
"$bin/tripline-bots" --connect "$address" --world "$examples/demo.yaml" \
    --players 4 --seconds 10 --speed 3 --events --quiet "$@" &
set +m
wait "$!"
