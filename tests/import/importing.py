"""Helpers that import a level, and then run the resulting world to check its geometry."""
import base64
import json
import math
import pathlib
import shutil
import struct
import subprocess
import tempfile

import yaml

import harness

LEVELS = pathlib.Path(__file__).resolve().parent / "levels"
TICK_RATE = 30


def read(name):
    return (LEVELS / name).read_text(encoding="utf-8")


def as_glb(text):
    """Converts glTF to .glb, moving the first buffer from its data: URI to the binary chunk."""
    scene = json.loads(text)
    binary = base64.b64decode(scene["buffers"][0].pop("uri").split(",")[1])
    chunks = b""
    for kind, data, pad in (b"JSON", json.dumps(scene).encode(), b" "), (b"BIN\0", binary, b"\0"):
        data += pad * (-len(data) % 4)
        chunks += struct.pack("<I4s", len(data), kind) + data
    return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks)) + chunks


def tiled(*objects, **keys):
    """A .tmj with tiles of one pixel, so that pixels are metres."""
    numbered = [{"id": number, **each} for number, each in enumerate(objects, 1)]
    return {"type": "map", "tilewidth": 1, "tileheight": 1, **keys,
            "layers": [{"type": "objectgroup", "objects": numbered}]}


def zone(name, x=0, y=0, **properties):
    return {"name": name, "x": x, "y": y, "width": 2, "height": 2,
            "properties": [{"name": key, "value": value} for key, value in properties.items()]}


class Case(harness.Case):
    """Works in a copy of levels/. The last import's world is in world.yaml."""

    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = shutil.copytree(LEVELS, pathlib.Path(folder.name) / "levels")
        self.world = self.folder / "world.yaml"

    def tripline(self, *arguments, status=0, stdin=""):
        done = subprocess.run([pathlib.Path(harness.program("tripline")).resolve(), *arguments],
                              cwd=self.folder, input=stdin, capture_output=True, encoding="utf-8",
                              env=harness.environment(), timeout=harness.TIMEOUT, check=False)
        self.assertNotRegex(done.stderr, harness.SANITIZER_REPORT)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def write(self, content, name="level"):
        text = json.dumps(content) if isinstance(content, dict) else content
        (self.folder / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return name

    def load(self, name, *flags):
        """Returns the entities by name, and keeps the messages in `report`."""
        self.report = self.tripline("import", name, "-o", "world.yaml", *flags).stderr
        self.document = yaml.safe_load(self.world.read_bytes())
        return {entity["name"]: entity for entity in self.document["entities"]}

    def refuse(self, content, message, *flags, name="level"):
        self.write("precious", "kept.yaml")
        done = self.tripline("import", self.write(content, name), "-o", "kept.yaml", *flags,
                             status=1)
        self.assertRegex(done.stderr.splitlines()[-1], message)
        self.assertEqual((self.folder / "kept.yaml").read_text(), "precious")

    def play(self, *commands):
        done = self.tripline("run", "world.yaml", stdin=json.dumps(commands))
        self.assertEqual(done.stderr, "")
        return [json.loads(line) for line in done.stdout.splitlines()]

    def assert_track(self, name, wanted, actions=None, key="pos", delta=0.001):
        """`wanted` maps seconds to the entity's position, and `actions` to a list of commands."""
        actions, commands, now = actions or {}, [], 0
        for seconds in sorted({*wanted, *actions}):
            tick = round(seconds * TICK_RATE)
            if tick - 1 > now:
                commands.append({"op": "step", "ticks": tick - 1 - now})
            commands += actions.get(seconds, [])
            commands += [{"op": "query", "entity": name}] * (seconds in wanted) + [{"op": "step"}]
            now = max(tick, 1)
        self.events = self.play(*commands)
        self.assertEqual([event for event in self.events if event["ev"] == "error"], [])
        found = [event[key] for event in self.events if event["ev"] == "result"]
        self.assertEqual(len(found), len(wanted))
        for (seconds, place), got in zip(sorted(wanted.items()), found):
            self.assertLessEqual(math.dist(got, place), delta, f"{got} after {seconds} s")

    def assert_inside(self, answers):
        """`answers` maps each point to the names of the triggers that must contain it."""
        points = list(answers)
        found = {point: [] for point in points}
        for event in self.play(*({"op": "spawn", "name": f"p{number}", "pos": point}
                                 for number, point in enumerate(points))):
            if event["ev"] == "enter" and event["object"][1:].isdigit():
                found[points[int(event["object"][1:])]].append(event["trigger"])
        self.assertEqual({point: " ".join(names) for point, names in found.items()}, answers)

    def focus_from(self, pos, **interactor):
        reach = {"area": {"shape": "sphere", "radius": 4}, **interactor}
        events = self.play({"op": "spawn", "name": "ann", "pos": pos, "interactor": reach})
        return [event["target"] for event in events if event["ev"] == "focus"]
