"""Tiled's objects that follow polylines and polygons."""
import re
import unittest
from xml.sax.saxutils import quoteattr

import harness
import importing

SQUARE = [(0, 0), (4, 0), (4, 4), (0, 4)]


class Ref(int):
    """The id in a property of the type `object`."""


def thing(name, x=0, y=0, keys=None, **properties):
    types = {Ref: "object", bool: "bool", int: "int", float: "float", str: "string"}
    return {"name": name, "x": x, "y": y, **({"point": True} if keys is None else keys),
            "properties": [{"name": key, "type": types[type(value)], "value": value}
                           for key, value in properties.items()]}


def line(points, kind="polyline", name="rail", x=0, y=0, rotation=0, **properties):
    keys = {kind: [{"x": u, "y": v} for u, v in points], "rotation": rotation}
    return thing(name, x, y, keys, **properties)


def box(name, x=0, y=0, **properties):
    """A square of 2 pixels around the point."""
    return thing(name, x - 1, y - 1, {"width": 2, "height": 2}, **properties)


def as_xml(tag, keys):
    """Writes a map, or a part of one, as a .tmx has it."""
    attributes, content = "", ""
    for key, value in keys.items():
        if key in ("polyline", "polygon"):
            content += f'<{key} points="' + " ".join(f"{p['x']},{p['y']}" for p in value) + '"/>'
        elif key == "point":
            content += "<point/>"
        elif key == "properties":
            content += f"<{key}>" + "".join(as_xml("property", p) for p in value) + f"</{key}>"
        elif isinstance(value, list):
            content += "".join(as_xml(each.get("type", "object"), each) for each in value)
        elif key != "type" or tag == "property":
            text = str(value).lower() if isinstance(value, bool) else str(value)
            attributes += f" {key}={quoteattr(text)}"
    return f"<{tag}{attributes}>{content}</{tag}>\n"


SAMPLE = importing.tiled(
    line(SQUARE, "polygon", speed=2.5, wait="0, 1, 0.5, 0"), thing("a", path=Ref(1), face=True),
    box("b", 4, 2, path="rail", repeat="bounce", spin=45), line(SQUARE, name="bat", speed=3))


class Paths(importing.Case):
    def build_map(self, level, *flags):
        """Imports the map in both formats, which must agree."""
        from_xml = self.load(self.write(as_xml("map", level)), *flags)
        entities = self.load(self.write(level), *flags)
        self.assertEqual(entities, from_xml)
        return entities

    def build(self, *objects, **keys):
        return self.build_map(importing.tiled(*objects, **keys))

    def test_the_manual(self):
        page = (harness.SOURCE / "docs/importing.md").read_text(encoding="utf-8")
        objects = re.search(r"### Paths.*?```xml\n(.*?)```", page, re.S)[1]
        entities = self.load(self.write('<map tilewidth="32" tileheight="32">'
                                        f"<objectgroup>{objects}</objectgroup></map>"))
        self.assertEqual(self.report, "level: imported 1 entity, with 1 trigger, 1 motion\n")
        self.assertEqual(entities["saw"]["vars"]["path"], "rail")
        self.assert_track("saw", {1: (5, 0, 1), 2.5: (9, 0, 1), 4: (5, 0, 1), 5.5: (1, 0, 1),
                                  7: (5, 0, 1)})

    def test_the_summary(self):
        self.build_map(SAMPLE)
        self.assertEqual(self.report, "level: imported 3 entities, with 1 trigger, 3 motions\n")

    def test_an_object_goes_to_the_first_point_and_stops_at_the_last(self):
        self.build(thing("guard", path=Ref(2), speed=2), line([(0, 0), (4, 0)], y=2))
        self.assert_track("guard", {0.5: (0, 0, 1), 2: (2, 0, 2), 9: (4, 0, 2)})

    def test_a_closed_line_is_a_loop_and_no_entity(self):
        for rail in line(SQUARE, "polygon"), line(SQUARE + SQUARE[:1]):
            entities = self.build(rail, thing("guard", path=Ref(1), speed=4, wait="0, 1, 0, 0"))
            self.assertEqual(list(entities), ["guard"])
            self.assert_track("guard", {1.5: (4, 0, 0), 3: (4, 0, 4), 4.5: (0, 0, 2),
                                        5.5: (2, 0, 0)})

    def test_objects_join_a_loop_where_they_are_drawn(self):
        self.build(line(SQUARE, "polygon", speed=2, wait="0 0 0 1"),
                   thing("a", 2, 4, path=Ref(1)), thing("b", 4, 0, path="rail", speed=4))
        self.assert_track("a", {0.5: (1, 0, 4), 1.5: (0, 0, 4), 3: (0, 0, 2)})
        self.assert_track("b", {0.5: (4, 0, 2), 2.5: (0, 0, 4)})

    def test_a_line_with_another_use_stays(self):
        entities = self.build(
            line(SQUARE, "polygon", stay=1), line(SQUARE, name="wall", solid=True),
            thing("a", path=Ref(1), speed=1), thing("b", path=Ref(2), speed=1))
        self.assertEqual({name: sorted({"trigger", "solid", "motion"} & set(entity))
                          for name, entity in entities.items()},
                         {"rail": ["trigger"], "wall": ["solid"], "a": ["motion"], "b": ["motion"]})

    def test_what_does_not_move(self):
        entities = self.build(
            line(SQUARE, "polygon", "mud", speed=0.5),
            line(SQUARE, name="belt", solid=True, speed=1),
            line(SQUARE), thing("orc", home=Ref(1), gate=Ref(2), speed=3),
            thing("camera", rail=Ref(3)), thing("exit", path="maps/next.tmx"),
            thing("idle", path=Ref(0), speed=1, spin=0))
        self.assertEqual([name for name, entity in entities.items() if "motion" in entity], [])
        self.assertNotIn("warning", self.report)

    def test_a_reference_of_any_name(self):
        self.build(line(SQUARE, speed=2), thing("guard", patrol=Ref(1), repeat="Bounce"))
        self.assert_track("guard", {3: (4, 0, 2), 7: (2, 0, 4)})

    def test_a_polyline_with_a_speed_moves_by_itself(self):
        entities = self.build(line([(1, 0), (1, 6)], x=2, speed="3", prompt="Catch"))
        self.assertEqual(entities["rail"]["interactable"], {"prompt": "Catch"})
        self.assert_track("rail", {1: (3, 0, 3), 3: (3, 0, 6)})

    def test_rotation_groups_offsets_and_units(self):
        level = importing.tiled(thing("guard", path=Ref(9), speed=1), tilewidth=8, tileheight=8)
        rail = {"id": 9, **line([(0, 0), (16, 0)], x=8, rotation=90)}
        level["layers"].append({"type": "group", "offsetx": 8, "layers": [
            {"type": "objectgroup", "offsety": 24, "objects": [rail]}]})
        self.assertEqual(self.build_map(level)["guard"]["motion"],
                         {"path": [[2, 0, 3], [2, 0, 5]], "speed": 1})
        self.assertEqual(self.build_map(level, "--units", "4")["guard"]["motion"],
                         {"path": [[4, 0, 6], [4, 0, 10]], "speed": 1})

    def test_a_path_meets_the_objects_drawn_on_it_in_every_orientation(self):
        for grid in "orthogonal", "isometric", "staggered", "hexagonal":
            entities = self.build(line([(0, 0), (48, 16)], x=16, y=32, speed=1),
                                  thing("a", 16, 32), thing("b", 64, 48),
                                  orientation=grid, tilewidth=32, tileheight=16)
            self.assertEqual(entities["rail"]["motion"]["path"],
                             [entities["a"]["pos"], entities["b"]["pos"]], grid)

    def test_a_template_gives_properties_and_a_line(self):
        self.write({"type": "template", "object": line([(0, 0), (6, 0)], speed=1, repeat="loop")},
                   "bat.tj")
        self.build(thing("bat", 0, 5, {"template": "bat.tj"}, speed=6))
        self.assert_track("bat", {0.5: (3, 0, 5), 2: (0, 0, 5)})

    def test_facing_and_spinning(self):
        arm = thing("arm", keys={"polygon": [{"x": x, "y": y}
                                             for x, y in ((0, 0), (5, -1), (5, 1))]}, spin=90)
        self.build(arm, line([(20, 0), (29, 0)], speed=1, face="yes"))
        self.assert_track("rail", {1: (0, 0.5 ** 0.5, 0, 0.5 ** 0.5)}, key="rot")
        events = self.play({"op": "spawn", "name": "below", "pos": [0, 0, 4]},
                           {"op": "spawn", "name": "above", "pos": [0, 0, -4]},
                           {"op": "step", "ticks": 100})
        self.assertEqual([e["object"] for e in events if e["ev"] == "enter"], ["below", "above"])

    def test_a_moving_trigger_ignores_walls_and_a_moving_wall_blocks(self):
        self.build(line([(0, 0), (20, 0)], speed=10), box("saw", path=Ref(1)),
                   box("pillar", 5, solid=True), line([(0, 9), (20, 9)], speed=10),
                   box("crate", 0, 9, path=Ref(4), solid=True))
        events = self.play({"op": "spawn", "name": "ann", "pos": [10, 0, 0]},
                           {"op": "spawn", "name": "bob", "pos": [20, 0, 6]},
                           {"op": "why", "entity": "bob", "pos": [20, 0, 12]},
                           {"op": "step", "ticks": 70},
                           {"op": "why", "entity": "bob", "pos": [20, 0, 12]})
        self.assertEqual([e["object"] for e in events if e["ev"] == "enter"], ["ann"])
        self.assertEqual([e.get("by") for e in events if e["ev"] == "result"], [None, "crate"])

    def test_warnings_name_the_cause(self):
        others = line(SQUARE), line(SQUARE), box("zone"), line([(0, 0)], name="dot")
        fine = {"path": Ref(1), "speed": 2}
        for properties, message, keys in [
                ({"path": Ref(77)}, 'path 77 of "guard" is not followed: no object has that', ""),
                ({"path": Ref(3)}, "neither a polyline nor a polygon", ""),
                ({"path": "rail"}, "several lines have that name", ""),
                ({"path": "rial", "wait": 1}, "no polyline or polygon has that name", ""),
                ({"a": Ref(1), "b": Ref(2), "speed": 1}, "refers to several polylines", ""),
                ({"path": Ref(4)}, "fewer than two points", ""),
                ({"path": Ref(1)}, "goes at 1 m/s: give it or its path a `speed`", "path speed"),
                ({**fine, "speed": 64}, "`speed` is not in pixels", "path speed"),
                ({**fine, "speed": "1,5"}, 'speed of "guard" is left out.*"1,5"', "path speed"),
                ({**fine, "speed": -1}, 'speed of "guard" is left out.*-1', "path speed"),
                ({**fine, "repeat": "yoyo"}, "repeat of .*bounce", "path speed"),
                ({**fine, "face": "left"}, 'face of .*"left"', "path speed"),
                ({**fine, "wait": "1 2"}, "2 numbers, but the path has 4 points", "path speed"),
                ({**fine, "face": True, "spin": 9}, "spin of .* with `face`", "path speed face")]:
            with self.subTest(message):
                level = importing.tiled(*others, thing("guard", **properties))
                guard = self.load(self.write(as_xml("map", level)))["guard"]
                self.assertRegex(self.report, rf"level:\d+:\d+: warning: .*{message}")
                self.assertEqual(list(guard.get("motion", {})), keys.split())

    def test_a_path_with_too_many_points_is_refused(self):
        self.refuse(as_xml("map", importing.tiled(line([(i, 0) for i in range(65537)], speed=1))),
                    "path.*65536")

    def test_a_merge_follows_the_line_and_keeps_what_the_user_changed(self):
        def merge(points, **properties):
            level = importing.tiled(line(points), box("saw", **properties))
            return self.load(self.write(level), "--merge", "world.yaml")["saw"]

        self.build(line(SQUARE), box("saw"))
        saw = merge(SQUARE, path=Ref(1), speed=2, wait=1)
        self.assertEqual(saw["trigger"], {"ignore_static": True})
        self.assertNotIn("warning", self.report)
        self.world.write_text(self.world.read_text().replace("speed: 2", "speed: 5"))
        self.assertEqual(merge([(0, 0), (0, 9)], path=Ref(1), speed=2)["motion"],
                         {"path": [[0, 0, 0], [0, 0, 9]], "speed": 5})
        self.world.write_text(self.world.read_text().replace("speed: 5", "speed: 2"))
        saw = merge(SQUARE)
        self.assertEqual((saw.get("motion"), saw["trigger"]), (None, {}))


if __name__ == "__main__":
    unittest.main()
