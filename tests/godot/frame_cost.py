"""Measures what the client costs in a frame. docs/godot-client.md has its figures."""
import concurrent.futures
import math
import time

import harness
import projects


def world(count, by_motion):
    def entity(n):
        x, z = n % 32 - 16, n // 32 - 16
        path = {"path": [[x, 0, z], [x + 1, 0, z]], "speed": 1, "repeat": "bounce", "face": True}
        return {"name": f"sheep-{n}", "shape": "point", "static": False, "pos": [x, 0, z],
                **({"motion": path} if by_motion else {})}

    return {"entities": [*map(entity, range(count))]}


def measure(case, project, count, by_motion, websocket):
    server = case.serve(world(count, by_motion), "--http", "127.0.0.1:0")
    backend, names = server.backend(), [f"sheep-{n}" for n in range(count)]
    with concurrent.futures.ThreadPoolExecutor() as threads:
        game = threads.submit(project.run, "-s", "frame_cost.gd", "--",
                              f"ws://{server.http}" if websocket else server.address)
        while not game.done():
            angles = [time.monotonic() + n for n in range(count)]
            if not by_motion:
                backend.call("moves", entities=names, yaw=[angle % 180 for angle in angles], pos=[
                    part for angle in angles for part in (9 * math.sin(angle), 0, math.cos(angle))])
            server.pump()
            time.sleep(0.02)
    case.doCleanups()
    return game.result().strip()


def main():
    project = projects.Project(projects.HERE / "frame_cost.gd").scan()
    for count in 100, 1000:
        for name, *how in (("motions", True, False), ("reports over ENet", False, False),
                           ("reports over ws", False, True)):
            print(f"{count} {name}: {measure(harness.Case(), project, count, *how)}", flush=True)
    project.close()


if __name__ == "__main__":
    main()
