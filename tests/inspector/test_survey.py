"""The `survey` command, through `tripline run`."""
import json
import math
import random
import unittest

import harness
import scenarios

STEP = {"op": "step"}


def distance_to(piece, point):
    """The distance from a point to a piece of a footprint. It is 0 or less inside."""
    corners = piece["corners"]
    sides, nearest = [], math.inf
    for (ax, ay), (bx, by) in zip(corners, corners[1:] + corners[:1]):
        ex, ey, px, py = bx - ax, by - ay, point[0] - ax, point[1] - ay
        along = min(1, max(0, (px * ex + py * ey) / (ex * ex + ey * ey or 1)))
        nearest = min(nearest, math.hypot(px - along * ex, py - along * ey))
        sides.append(ex * py - ey * px)
    inside = len(corners) > 2 and (min(sides) > 0 or max(sides) < 0)
    return (0 if inside else nearest) - piece["radius"]


class Survey(harness.Case):
    def play(self, world, *script):
        done = scenarios.tripline("run", self.world_file(world),
                                  input="".join(json.dumps(line) + "\n" for line in script))
        self.assertNotRegex(done.stderr, harness.SANITIZER_REPORT)
        self.stderr = done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def survey(self, world, *script, **fields):
        answer = self.play(world, *script, {"op": "survey", "ref": 1, **fields})[-1]
        self.assertEqual(answer["ev"], "result", answer)
        self.rows = {row["entity"]: row for row in answer["entities"]}
        return answer

    def test_motions(self):
        long_path = [[n, 0, 0] for n in range(300)]
        self.survey({"entities": [
            {"name": "yard", "pos": [10, 0, 0], "yaw": 90, "scale": 2, "children": [
                {"name": "dog", "motion": {"path": [[0, 0, 0], [0, 1, 3]], "speed": 1,
                                           "repeat": "loop"}}]},
            {"name": "train", "motion": {"path": long_path, "speed": 1, "repeat": "loop"},
             "children": [{"name": "seat"}]},
            {"name": "parked", "motion": {"path": long_path[:2], "speed": 0}},
            {"name": "zone", "motion": {"scale_to": 2, "scale_seconds": 9},
             "children": [{"name": "edge"}]}]}, STEP)
        flags = "movable", "moving", "deforming", "loops"
        self.assertEqual({name: " ".join(filter(row.get, flags))
                          for name, row in self.rows.items()}, {
            "yard": "", "yard/dog": "movable moving deforming loops", "parked": "movable",
            "train": "movable moving", "train/seat": "movable moving",
            "zone": "movable moving deforming", "zone/edge": "movable moving deforming"})
        self.assertEqual(self.rows["yard/dog"]["path"], [[10, 0, 0], [16, 2, 0]])
        self.assertEqual(self.rows["train"]["path"], long_path[:256])

    def test_a_walker_with_actions_on_a_scaled_and_turned_carrier(self):
        self.survey({"entities": [
            {"name": "raft", "yaw": 90, "scale": 2, "static": False},
            {"name": "ann", "pos": [4, 0, 0], "static": False, "actions": {"wave": {}}}]},
            {"op": "attach", "entity": "ann", "to": "raft", "mode": "walk"}, STEP)
        ann = self.rows["ann"]
        self.assertEqual([ann[key] for key in ("carrier", "mode", "epoch", "actions")],
                         ["raft", "walk", 1, ["wave"]])
        self.assertEqual([[round(part, 9) for part in vector]
                          for vector in (ann["local_pos"], *ann["local_axes"])],
                         [[0, 0, 2], [0, 0, 0.5], [0, 0.5, 0], [-0.5, 0, 0]])

    def test_a_scaled_and_turned_child_is_given_along_the_worlds_axes(self):
        self.survey({"entities": [{
            "name": "cart", "pos": [10, 1, 0], "yaw": 90, "scale": [2, 2, 2], "tags": ["heavy"],
            "children": [{"name": "bed", "pos": [0, 0, 1], "shape": "box", "size": [1, 2, 3],
                          "offset": [0, 1, 0]}]}]})
        self.assertEqual(self.rows["cart"], {
            "entity": "cart", "on": True, "pos": [10, 1, 0], "yaw": 90, "tags": ["heavy"],
            "children": ["cart/bed"]})
        bed = self.rows["cart/bed"]
        self.assertEqual([round(part, 9) for part in bed["pos"]], [12, 1, 0])
        self.assertEqual((bed["parent"], bed["object"], bed["heights"]), ("cart", "cart", [0, 4]))
        [piece] = bed["footprint"]
        self.assertCountEqual(piece["corners"], [[3, 1], [3, -1], [-3, 1], [-3, -1]])

    def test_footprints_cover_just_what_an_upright_line_would_touch(self):
        shapes = [
            {"shape": "sphere", "radius": 1.5}, {"shape": "box", "size": [1, 2, 4]},
            {"shape": "cylinder", "radius": 1, "height": 3},
            {"shape": "capsule", "radius": 1, "height": 5},
            {"shape": "prism", "height": 1,
             "points": [[-2, -2], [2, -2], [2, 2], [1, 2], [1, -1], [-2, -1]]},
            {"shape": "hull", "points": [[0, 0, 2], [2, 0, -1], [-2, 1, -1], [0, 3, 0]]},
            {"shape": "union", "parts": [{"shape": "sphere", "radius": 1, "offset": [2, 0, 0]},
                                         {"shape": "box", "size": [3, 1, 1], "yaw": 30}]}]
        rng = random.Random(1)
        for up in "yz":
            def at(a, b, height):
                return [a, height, b] if up == "y" else [a, b, height]

            turns = [{}, {"yaw": 25}, {"rot": [rng.uniform(-1, 1) for _ in range(4)]}]
            world = {"settings": {"up": up}, "entities": [
                {"name": f"{shape['shape']}{n}", "offset": [0.3, 0.2, -0.4], "trigger": {},
                 **shape, **turn} for shape in shapes for n, turn in enumerate(turns)]}
            points = [(rng.uniform(-3, 3), rng.uniform(-3, 3)) for _ in range(300)]
            touched = {(event["trigger"], event["object"]) for event in self.play(world, *(
                {"op": "sweep", "name": f"line{n}", "from": at(*point, 9), "to": at(*point, -9)}
                for n, point in enumerate(points))) if event["ev"] == "enter"}
            self.assertGreater(len(touched), 500)
            self.assertEqual(self.survey(world)["up"], up)
            self.assertEqual(len(self.rows), 21)
            for name, row in self.rows.items():
                for n, point in enumerate(points):
                    gap = min(distance_to(piece, point) for piece in row["footprint"])
                    if not 0 < gap < 0.002:
                        self.assertEqual(gap <= 0, (name, f"line{n}") in touched, (up, name, point))

    def test_solids_spawn_points_and_bounds(self):
        cube, bounds = {"shape": "box", "size": [2, 2, 2]}, {"min": [-1, -2, -3], "max": [4, 5, 6]}
        answer = self.survey({"settings": {"bounds": bounds}, "entities": [
            {"name": "wall", "solid": True, **cube, "children": [{"name": "sign", **cube}]},
            {"name": "grille", "solid": {"when": "world.shut", "transparent": True}, **cube},
            {"name": "ruin", "solid": True, **cube}, {"name": "start", "spawn_point": True},
            {"name": "base", "spawn_point": "red"}]},
            {"op": "configure", "entity": "ruin", "solid": False})
        self.assertEqual(answer["bounds"], bounds)
        self.assertEqual({name: row["solid"] for name, row in self.rows.items() if "solid" in row},
                         {"wall": True, "grille": {"when": ["world.shut"], "transparent": True}})
        self.assertEqual([self.rows[name].get("spawn_point") for name in ("start", "base", "wall")],
                         [True, "red", None])
        self.assertNotIn("bounds", self.survey("{}"))

    def test_each_piece_of_a_solid_has_its_heights_and_its_points_if_it_slopes(self):
        wedge = [[0, 0, 0], [4, 0, 0], [0, 2, 0], [0, 0, 3]]
        half_turn = [1, 0, 0, 0]
        for up, axis in ("y", 1), ("z", 2):
            self.survey({"settings": {"up": up}, "entities": [
                {"name": "stairs", "shape": "union", "solid": True, "parts": [
                    {"shape": "box", "size": [1, 1, 1], "offset": [n, n, n]} for n in (0, 5)]},
                {"name": "wedge", "shape": "hull", "points": wedge, "solid": True},
                {"name": "slab", "shape": "box", "size": [2, 4, 6], "offset": [0, 1, 1],
                 "rot": half_turn, "solid": True},
                {"name": "roof", "shape": "prism", "points": [[0, 0], [1, 0], [0, 1]], "height": 4,
                 "rot": half_turn, "solid": True}]})
            self.assertCountEqual([(piece["heights"], "points" in piece)
                                   for piece in self.rows["stairs"]["footprint"]],
                                  [([-0.5, 0.5], False), ([4.5, 5.5], False)])
            [hull], [slab], [roof] = (self.rows[name]["footprint"]
                                      for name in ("wedge", "slab", "roof"))
            self.assertCountEqual(hull["points"], wedge)
            self.assertEqual(hull["heights"], [0, axis + 1])
            self.assertCountEqual(slab["points"],
                                  [[x, y, z] for x in (-1, 1) for y in (-3, 1) for z in (-4, 2)])
            self.assertCountEqual(roof["points"], [
                [a, height, b] if up == "y" else [a, b, height]
                for a, b in ([0, 0], [1, 0], [0, -1]) for height in (-2, 2)])

    def test_components_tell_their_state_at_the_end_of_the_tick(self):
        self.survey(harness.SOURCE / "examples/demo.yaml",
                    {"op": "spawn", "name": "ann", "prefab": "player", "pos": [7, 0, 1]},
                    {"op": "spawn", "name": "ghost"}, {"op": "despawn", "entity": "crypt"}, STEP,
                    {"op": "interact", "entity": "ann"},
                    {"op": "move", "entity": "ann", "pos": [12, 0, -4]},
                    {"op": "disable", "entity": "gate", "component": "trigger"})
        self.assertEqual(self.rows["courtyard"]["trigger"], {"on": True, "inside": ["ann"]})
        self.assertEqual(self.rows["gate"]["trigger"], {"on": False})
        self.assertEqual(self.rows["yard_chest"]["interactable"], {"on": True, "used": True})
        self.assertEqual(self.rows["ann"]["interactor"], {
            "on": True, "footprint": [{"corners": [[0, 0]], "radius": 1.5}], "heights": [-0.6, 2.4],
            "focused": ["well"]})
        self.assertNotIn("pos", self.rows["ghost"])
        self.assertNotIn("crypt", self.rows)

    def test_gates_of_the_room_and_of_each_object(self):
        gates = [{"name": "yes", "when": "true"}, {"name": "no", "when": "false"}]
        roots = [{"name": "both", "gates": ["yes", "no"], "do": [{"op": "emit", "name": "e"}]}]
        answer = self.survey({
            "prefabs": {"player": {}, "crate": {}, "horse": {"joinable": True}},
            "entities": [{"name": "ann", "tags": ["racer"]}],
            "graphs": [{"name": "room", "gates": gates, "roots": roots},
                       {"name": "lap", "per": "racer", "gates": gates, "roots": roots}]})
        room, lap = answer["graphs"]
        self.assertEqual((room["triggered"], lap["per"]), (["yes"], "racer"))
        self.assertEqual(room["gates"][1],
                         {"name": "no", "when": ["false"], "reset_when": [], "auto_reset": False})
        self.assertEqual(room["roots"], [{"name": "both", "gates": ["yes", "no"]}])
        self.assertEqual(self.rows["ann"]["triggered"], {"lap": ["yes"]})
        self.assertEqual(answer["joinable"], ["player", "horse"])

    def test_pages_miss_nothing_while_entities_come_and_go(self):
        world = {"entities": [{"name": f"e{n}"} for n in range(1200)]}
        churn, seen, sizes, cursor = [], [], [], 0
        while cursor is not None:
            page = self.survey(world, *churn, cursor=cursor)
            self.assertEqual("graphs" in page, cursor == 0)
            seen += self.rows
            sizes.append(len(self.rows))
            cursor = page.get("cursor")
            churn += [{"op": "despawn", "entity": seen[-1]}, STEP, STEP, STEP]
        self.assertEqual(sizes, [500, 500, 200])
        self.assertCountEqual(seen, [entity["name"] for entity in world["entities"]])
        self.assertEqual(self.survey(world, cursor=2 ** 32 - 1)["entities"], [])

    def test_named_entities_with_many_corners_fill_a_page_sooner(self):
        names = [f"e{n}" for n in range(30)]
        world = {"entities": [{"name": name, "shape": "cylinder", "radius": 1000, "height": 1,
                               "rot": [0.2, 0, 0.1, 1]} for name in names]}
        asked = ["nobody", *reversed(names)]
        cursor = self.survey(world, entities=asked)["cursor"]
        first = list(self.rows)
        self.assertEqual(len(self.rows["e29"]["footprint"][0]["corners"]), 256)
        self.assertNotIn("cursor", self.survey(world, entities=asked, cursor=cursor))
        self.assertEqual(first + list(self.rows), asked[1:])

    def test_bad_fields_are_refused(self):
        for fields in {"entities": [7]}, {"entities": "a"}, {"entities": [None]}, {"cursor": -1}:
            [error] = self.play("{}", {"op": "survey", **fields})
            self.assertEqual(error["code"], "bad_value")

    def test_reactions_and_scripts_may_not_ask(self):
        self.play("entities: [{name: a, controller: {on_activate: {op: survey}}}]")
        self.assertIn("which a reaction cannot run", self.stderr)
        [error] = self.play("{}", {"op": "script", "lua": "command{op = 'survey'}"})
        self.assertIn("survey is for backends", error["message"])


if __name__ == "__main__":
    unittest.main()
