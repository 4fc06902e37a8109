"""Checks the two coordinate frames of docs/geometry.md against the server."""
import math
import unittest

import harness

AROUND = {"+X": [1, 0, 0], "-X": [-1, 0, 0], "+Y": [0, 1, 0], "-Y": [0, -1, 0],
          "+Z": [0, 0, 1], "-Z": [0, 0, -1]}


class Frames(harness.Case):
    def test_each_faces_as_the_page_says(self):
        rows = [[cell.strip() for cell in line.split("|")[1:-1]]
                for line in (harness.SOURCE / "docs/geometry.md").read_text("utf-8").splitlines()
                if "sin(yaw/2)" in line]
        self.assertEqual(len(rows), 2)
        for setting, ahead, turned, quaternion in rows:
            up = setting[1]
            backend = self.serve({"settings": {"up": up}, "entities": [
                {"name": name, "pos": pos, "interactable": {}}
                for name, pos in AROUND.items() if name[1] != up.upper()]}).backend()
            rot = [0 if part == "0" else math.sqrt(0.5) for part in quaternion[1:-1].split(", ")]
            for name, turn, faced in (("still", {}, ahead), ("yawed", {"yaw": 90}, turned),
                                      ("rotated", {"rot": rot}, turned)):
                backend.call("spawn", name=name, pos=[0, 0, 0], **turn, interactor={
                    "max_angle": 30, "area": {"shape": "sphere", "radius": 2}})
                self.assertEqual(backend.call("query", entity=name)["candidates"], [faced])


if __name__ == "__main__":
    unittest.main()
