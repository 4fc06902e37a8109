#!/usr/bin/env bash
# Serves the sample on a free loopback port, and opens a window for each name that is given.
# It ends when the last window is closed.
set -euo pipefail
project=$(cd "$(dirname "$0")" && pwd)
bin=${TRIPLINE_BIN:-$project/../../build/bin}
(($#)) || set -- ann

# shellcheck disable=SC2046 # a list of numbers
trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT
trap 'exit 130' INT
trap 'exit 143' TERM HUP

# A fresh checkout has no list of its scripts' class names yet.
godot --headless --path "$project" --import >/dev/null

coproc server {
    exec "$bin/tripline" serve "$project/dungeon/world.yaml" --watch \
        --listen 127.0.0.1:0 --http 127.0.0.1:0
}
read -r _ udp http _ <&"${server[0]}"
echo "The server is at ${udp#udp=}, and its inspector at http://${http#http=}/"

games=()
for name; do
    godot --no-header --path "$project" -- --address "${udp#udp=}" --name "$name" &
    games+=($!)
done
wait "${games[@]}"
