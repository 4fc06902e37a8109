"""Writes each SDK's message types from `tl_describe messages`, which it reads on stdin.

With --check it writes nothing, and fails if a file is stale.
"""
import pathlib
import sys

import catalog
import for_csharp
import for_godot
import for_lua
import for_python
import for_typescript

SDKS = pathlib.Path(__file__).resolve().parents[1]
FILES = {
    "csharp/Tripline/Events.g.cs": for_csharp.events,
    "csharp/Tripline/Commands.g.cs": for_csharp.commands,
    "godot/addons/tripline/client/events.gd": for_godot.events,
    "godot/addons/tripline/client/event_signals.gd": for_godot.signals,
    "godot/addons/tripline/client/commands.gd": for_godot.commands,
    "lua/tripline/types.lua": for_lua.types,
    "python/tripline/events.py": for_python.events,
    "python/tripline/commands.py": for_python.commands,
    "typescript/src/messages.ts": for_typescript.messages,
}


def main() -> int:
    messages = catalog.read(sys.stdin.read())
    stale = False
    for name, make in FILES.items():
        path, made = SDKS / name, "".join(line + "\n" for line in make(messages)).encode()
        if path.exists() and path.read_bytes() == made:
            continue
        if "--check" in sys.argv:
            print(f"sdk/{name} is stale; run: cmake --build build --target docs", file=sys.stderr)
            stale = True
        else:
            path.write_bytes(made)
    return int(stale)


if __name__ == "__main__":
    sys.exit(main())
