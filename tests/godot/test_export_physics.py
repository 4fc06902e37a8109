"""Exported random levels must have the solids and triggers that Godot's own physics has."""
import collections
import json
import os
import unittest

import yaml

import scenes

SEEDS = range(int(os.environ.get("EXPORT_SEEDS", 4)))


def turned(rot, vector):
    def cross(a, b):
        return [a[i - 2] * b[i - 1] - a[i - 1] * b[i - 2] for i in range(3)]

    twice = [2 * each for each in cross(rot[:3], vector)]
    return [v + rot[3] * t + c for v, t, c in zip(vector, twice, cross(rot[:3], twice))]


class Physics(scenes.ExportTest):
    FILES = ("random_levels.gd", "random_tree.gd", "random_3d.gd", "random_2d.gd")

    def compare(self, generator):
        output = self.project.run("-s", "random_levels.gd", "--", generator, *SEEDS, timeout=600)
        levels = [json.loads(line) for line in output.splitlines()]
        self.assertEqual(len(levels), len(SEEDS))
        for level in levels:
            with self.subTest(level["scene"]):
                name = level["scene"].removeprefix("res://")
                self.world = (self.project.path / name).with_suffix(".world.yaml")
                self.check_probes(level["probes"], level["radius"])
                self.check_poses(level["poses"])
                if level["walk"]:
                    self.check_walk(level["walk"])

    def check_probes(self, probes, radius):
        entities = yaml.load(self.world.read_text(), yaml.CSafeLoader)["entities"]
        roles = {each["name"]: "solid" if "solid" in each else "trigger"
                 if "trigger" in each else ""
                 for each in entities}
        shape = {"shape": "sphere", "radius": radius} if radius else {"shape": "point"}
        found = collections.defaultdict(set)
        for event in self.run_world(*(
                {"op": "spawn", "name": f"probe {number}", "pos": pos, "layer": "probes", **shape,
                 "trigger": {"layers": ["default"], "hits_triggers": True}}
                for number, (pos, _, _) in enumerate(probes))):
            if event["ev"] == "collider_enter":
                name = event["collider"]
                found[event["trigger"]].add(f"{roles[name]} {name.split(':')[0]}")
        wrong = [(pos, surely, found[f"probe {number}"])
                 for number, (pos, surely, maybe) in enumerate(probes)
                 if not set(surely) <= found[f"probe {number}"] <= set(maybe)]
        self.assertEqual(wrong[:5], [], f"{len(wrong)} differ")
        self.assertGreater(len({name for _, surely, _ in probes for name in surely}), 12)

    def check_poses(self, poses):
        results = self.run_world(*({"op": "query", "entity": name} for name in poses))
        self.assertEqual(len(results), len(poses))
        by_name = {result["entity"]: result for result in results}
        for result, wanted in zip(results, poses.values()):
            axes, frame = [[0, 1, 0], [0, 0, 1]], result
            while frame:
                axes = [turned(frame["rot"], axis) for axis in axes]
                frame = by_name.get(frame.get("parent"))
            for got, value in zip(sum(axes, result["pos"]), sum(wanted, [])):
                self.assertAlmostEqual(got, value, delta=0.001, msg=result["entity"])

    def check_walk(self, trail):
        def corrections(places):
            commands = [{"op": "hello", "name": "ann"}, {"op": "step"}]
            for place in places:
                commands += [{"op": "move", "as": "ann", "pos": place}, {"op": "step", "ticks": 30}]
            return [event for event in self.run_world(*commands) if event["ev"] == "teleported"]

        self.assertEqual(corrections(trail), [])
        self.assertTrue(corrections([[-x, y, -z] for x, y, z in trail[::5]]))

    def test_3d(self):
        self.compare("random_3d.gd")

    def test_2d(self):
        self.compare("random_2d.gd")


if __name__ == "__main__":
    unittest.main()
