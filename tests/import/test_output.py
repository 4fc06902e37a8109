"""How an imported world is written out, and that a server and bots can run it."""
import json
import subprocess
import unittest

import harness
import importing
from importing import zone
from test_tiled_walls import level, objects


class Output(importing.Case):
    def test_stdout_a_file_and_json_give_the_same_world(self):
        self.load("yard.tmx")
        self.assertEqual(self.tripline("import", "yard.tmx").stdout,
                         self.world.read_text(encoding="utf-8"))
        self.assertEqual(self.tripline("import", "--output=w.json", "yard.tmx").stdout, "")
        self.assertEqual(json.loads((self.folder / "w.json").read_bytes()), self.document)

    def test_a_level_may_come_through_a_pipe(self):
        piped = self.tripline("import", "/dev/stdin", stdin=importing.read("valve.map"))
        self.assertEqual(piped.stdout, self.tripline("import", "valve.map").stdout)

    def test_an_existing_file_keeps_its_link_and_its_mode(self):
        real = self.folder / self.write("old", "real.yaml")
        real.chmod(0o640)
        self.world.symlink_to(real)
        before = set(self.folder.iterdir())
        self.assertIn("porch", self.load("yard.tmx"))
        self.assertEqual((self.world.is_symlink(), real.stat().st_mode & 0o777), (True, 0o640))
        self.assertEqual(set(self.folder.iterdir()), before)

    def test_what_cannot_be_read_or_written(self):
        for arguments, status, cause in [
                ("gone.tmx -o new.yaml", 1, "gone.tmx: cannot read it: No such file"),
                ("yard.tmx -o gone/new.yaml", 1, "gone/new.yaml: cannot write it: No such file"),
                ("yard.tmx -o new.yaml --max-world-file 99", 1, "limit of 99 bytes"),
                ("yard.tmx -o ./yard.tmx", 2, "names the level itself"),
                ("yard.tmx -o", 2, "--output needs a value")]:
            self.assertIn(cause, self.tripline("import", *arguments.split(), status=status).stderr)
        self.assertFalse((self.folder / "new.yaml").exists())

    def test_bots_walk_each_format(self):
        for name in "yard.tmx", "khr.gltf", "valve.map":
            with self.subTest(name):
                self.load(name, *(["--height", "4"] if name == "yard.tmx" else []))
                done = subprocess.run(
                    [harness.program("tripline-bots"), "--connect", self.serve(self.world).address,
                     "--world", self.world, "--seconds", "1", "--speed", "30", "--json",
                     "--allow-unverified"],
                    capture_output=True, text=True, timeout=harness.TIMEOUT, check=False)
                self.assertEqual(done.returncode, 0, done.stderr)
                self.assertGreater(json.loads(done.stdout)["crossings"], 0)


class LoaderWarnings(importing.Case):
    START = objects("spawn", {"name": "mat", "point": True, "x": 1, "y": 1})
    WALL = objects("walls", zone("rock"))

    def warnings(self):
        return [line for line in self.report.splitlines() if ": warning: " in line]

    def test_a_new_worlds_point_into_the_level(self):
        text = json.dumps(level(self.WALL, self.START)).replace('{"name": "mat', '\n{"name": "mat')
        self.load(self.write(text))
        self.assertEqual(self.warnings(),
                         ['level:2:1: warning: the spawn point "mat" is inside the solid "rock"'])

    def test_a_spawn_point_and_its_solid_may_be_far_apart_in_a_large_level(self):
        filler = objects("marks", *({"point": True} for _ in range(20000)))
        for layers in (self.WALL, filler, self.START), (self.START, filler, self.WALL):
            self.report = self.tripline("import", self.write(level(*layers))).stderr
            self.assertEqual(len(self.warnings()), 1)
            self.assertIn('"mat" is inside the solid "rock"', self.report)

    def test_a_merged_worlds_are_those_that_check_gives(self):
        self.write("vars: {a: False}", "old.yaml")
        self.load(self.write(level(self.WALL, self.START)), "--merge", "old.yaml")
        self.assertEqual(len(self.warnings()), 2)
        printed = self.warnings()
        self.report = self.tripline("check", "world.yaml").stderr
        self.assertEqual(printed, self.warnings())

    def test_a_merge_does_not_warn_of_what_the_world_has_mended(self):
        self.write("entities: [{name: rock, solid: false}]", "old.yaml")
        self.load(self.write(level(self.WALL, self.START)), "--merge", "old.yaml")
        self.assertNotIn("inside", self.report)


if __name__ == "__main__":
    unittest.main()
