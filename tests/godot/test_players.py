"""TriplinePlayer, TriplineSpawner and TriplineSync: players/cases.gd, in a 3D and a 2D level."""
import re
import unittest

import harness
import projects

CASES = projects.HERE / "players/cases.gd"


class Players(harness.Case):
    @classmethod
    def setUpClass(cls):
        cls.project = projects.Project(CASES.parent)
        cls.addClassCleanup(cls.project.close)
        cls.project.scan()

    def play(self, scene):
        world = self.project.home / f"{scene}.yaml"
        self.project.run("-s", "addons/tripline/export.gd", "--", f"players/{scene}.tscn",
                         "-o", world)
        ran = self.project.run("--max-fps", 60, "-s", "players/cases.gd", "--",
                               f"res://players/{scene}.tscn", self.serve(world).address)
        self.assertEqual(ran.split(), re.findall(r"^func (test_\w+)", CASES.read_text(), re.M))

    def test_3d(self):
        self.play("yard_3d")

    def test_2d(self):
        self.play("yard_2d")


if __name__ == "__main__":
    unittest.main()
