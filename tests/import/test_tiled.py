"""Tiled's maps. levels/yard.tmj is Tiled's own export of levels/yard.tmx."""
import math
import unittest

import importing
from importing import tiled, zone

YARD = importing.read("yard.tmx")


def along_plank(length, width):
    sine, cosine = 0.5, math.sqrt(0.75)
    return (10 + length * cosine - width * sine, 0, length * sine + width * cosine)


class SampleLevel(importing.Case):
    def test_known_points_are_in_the_right_triggers(self):
        for level in "yard.tmx", "yard.tmj":
            with self.subTest(level):
                self.load(level)
                self.assert_inside({
                    (2.01, 0, 1.01): "porch", (5.99, 49, 2.99): "porch", (4, -49, 2): "porch",
                    (1.99, 0, 2): "", (4, 0, 3.01): "", (4, 51, 2): "",
                    along_plank(4.99, 0.99): "plank", along_plank(0.01, 0.01): "plank",
                    along_plank(4, -0.01): "", along_plank(5.01, 0.5): "",
                    (0.01, 0, 12): "pond", (4, 0, 13.99): "pond", (6.8, 0, 13.4): "pond",
                    (6.85, 0, 13.43): "",
                    (19.5, 0, 3.5): "hall", (16.5, 0, 0.5): "hall", (18, 0, 2): "",
                    (26.7, 0, 1.7): "trap#7", (26.72, 0, 1.72): "", (33.99, 0, 2): "trap#8",
                    (2.5, 0, 21.5): "#12", (11, 0, 9.5): "", (15.5, 0, 9.5): ""})

    def test_both_forms_give_one_world(self):
        self.assertEqual(self.load("yard.tmx"), self.load("yard.tmj"))

    def test_properties_come_from_the_tile_then_the_template_then_the_object(self):
        entities = self.load("yard.tmx")
        self.assertEqual(self.document["vars"], {"title": "Двор & 庭"})
        self.assertEqual(entities["porch"]["tags"], ["zones", "safe", "indoor"])
        self.assertEqual(entities["porch"]["vars"], {"leads_to": "trap#8", "note": "two\nlines"})
        self.assertEqual([entities[name]["vars"]["damage"] for name in ("trap#7", "trap#8")],
                         [3, 9])
        self.assertEqual(entities["trap#8"]["trigger"], {"stay": 0.5})
        self.assertEqual(entities["box"], {
            "name": "box", "pos": [11, 0, 9.5], "shape": "box", "size": [2, 100, 1],
            "interactable": {"prompt": "Open"}, "tags": ["zones"],
            "vars": {"class": "chest", "gold": 5}})
        self.assertEqual(entities["start"], {"name": "start", "pos": [0.5, 0, 1.5],
                                             "tags": ["zones", "imported"], "spawn_point": True})
        self.assertEqual(entities["#11"], {"name": "#11", "pos": [15.5, 0, 9.5], "tags": ["zones"]})

    def test_the_summary(self):
        self.load("yard.tmx")
        self.assertEqual(self.report.splitlines(), [
            'yard.tmx: skipped text, and polylines that are no walls or paths: "road", "sign"',
            'yard.tmx: skipped tile layers without walls or spawn points: "ground"',
            "yard.tmx: imported 10 entities, with 7 triggers, 1 interactable, 1 spawn point"])

    def test_units_and_height(self):
        porch = self.load("yard.tmx", "--units", "8", "--height", "3")["porch"]
        self.assertEqual((porch["pos"], porch["size"]), ([8, 0, 4], [8, 3, 4]))

    def test_encodings_and_line_ends(self):
        wanted = self.load("yard.tmx")
        doctype = YARD.replace("?>", '?><!DOCTYPE map SYSTEM "map.dtd">')
        for saved in (YARD.encode("utf-8-sig"), YARD.encode("utf-16"), YARD.replace("\n", "\r\n"),
                      doctype, importing.read("yard.tmj").encode("utf-16")):
            self.assertEqual(self.load(self.write(saved)), wanted)
        latin = YARD.replace("UTF-8", "ISO-8859-1").replace("Двор &amp; 庭", "café")
        self.load(self.write(latin.encode("latin-1")))
        self.assertEqual(self.document["vars"], {"title": "café"})

    def test_an_encoding_that_is_not_supported_is_named(self):
        self.refuse(YARD.encode("utf-32"), "^level: .*UTF-32")
        self.refuse(YARD.encode("utf-16-le"), "^level: .*UTF-16")
        self.refuse(YARD.replace("UTF-8", "windows-1252"), "encoding .* save the file as UTF-8")

    def test_a_tileset_may_be_missing_but_not_a_template(self):
        (self.folder / "parts/props.tsx").unlink()
        self.assertEqual(self.load("yard.tmx")["box"],
                         {"name": "box", "pos": [11, 0, 9.5], "tags": ["zones"]})
        self.assertIn('yard.tmx:6:2: warning: going on without "parts/props.tsx"', self.report)
        (self.folder / "parts/trap.tx").unlink()
        self.refuse(YARD, '^level:32:3: cannot read "parts/trap.tx": No such file')

    def test_an_error_in_a_template_names_that_file(self):
        self.write(importing.read("parts/trap.tx").replace('"32"', '"wide"'), "parts/trap.tx")
        self.refuse(YARD, '^parts/trap.tx:3:2: width is "wide", must be a number$')

    def test_damaged_files_are_refused(self):
        laughs = '<!DOCTYPE map [<!ENTITY a "aaaa">]><map>&a;</map>'
        for content, message in [
                (YARD[:YARD.index("<polygon")], "^level:24:4: invalid XML: the file is cut short"),
                (YARD.replace("</layer>", "</lair>"), "^level:9:4: invalid XML: mismatched tag"),
                (YARD.replace("64,16", "64;16"), '^level:24:4: points has "64;16"'),
                (YARD.replace('x="160"', 'x="1,5"'), '^level:19:3: x is "1,5", must be a number'),
                (YARD.replace('x="160"', 'x="1e14"'), "^level:19:3: this cannot be part of a"),
                (YARD.replace("orthogonal", "oblique"), '^level:2:1: orientation is "oblique"'),
                (importing.read("parts/props.tsx"), "this is a tileset: import a map"),
                (laughs, "^level:1:.*DOCTYPE"), ("<map>" + "<group>" * 300, "limit of 200"),
                ('{"type": "map",\n "layers": [}', "^level:2:13: expected a value"),
                ('{"type": "map"}', "^level:1:1: tilewidth is missing"),
                (tiled({"template": "parts"}), "not an ordinary file"),
                ("<svg/>", "neither a Tiled map nor glTF"), ("", "the file is empty"),
                (b"\x89PNG\r\n", "no known format")]:
            with self.subTest(message):
                self.refuse(content, message)
        self.refuse(YARD, r"limit of 3 entities \(--max-entities\)", "--max-entities", "3")


class Shapes(importing.Case):
    def test_non_square_tiles_shear_rotated_objects(self):
        turned = {"name": "a", "width": 20, "height": 20, "rotation": 45}
        points = self.load(self.write(tiled(turned, tilewidth=10, tileheight=20)))["a"]["points"]
        self.assertEqual(points, [[0, -0.707107], [1.414214, 0], [0, 0.707107], [-1.414214, 0]])

    def test_an_isometric_map_is_measured_along_its_grid(self):
        level = tiled({"name": "a", "x": 32, "y": 64, "width": 64, "height": 32},
                      orientation="isometric", tilewidth=64, tileheight=32)
        level["layers"][0] |= {"offsetx": 32, "offsety": 16}  # one tile down and to the right
        entity = self.load(self.write(level))["a"]
        self.assertEqual((entity["pos"], entity["size"]), ([3, 0, 2.5], [2, 100, 1]))

    def test_a_capsule(self):
        self.load(self.write(tiled({"name": "a", "width": 6, "height": 2, "capsule": True})))
        self.assert_inside({(1, 0, 0.01): "a", (5.99, 0, 1): "a", (0.2, 0, 0.2): ""})

    def test_a_tile_of_a_template_has_its_own_tileset_and_alignment(self):
        self.write({"objectalignment": "topright", "tiles": [{"id": 1, "class": "mine"}]},
                   "parts/set.tsj")
        self.write({"tileset": {"firstgid": 5, "source": "set.tsj"},
                    "object": {**zone("a", once=True), "gid": 6}}, "parts/mine.tj")
        self.assertEqual(self.load(self.write(tiled({"template": "parts/mine.tj", "x": 9})))["a"], {
            "name": "a", "pos": [8, 0, 1], "shape": "box", "size": [2, 100, 2],
            "trigger": {"once": True}, "vars": {"class": "mine"}})

    def test_what_has_no_inside_is_skipped_with_its_cause(self):
        flat = [{"x": x, "y": x} for x in range(3)]
        level = tiled({"name": "flat", "polygon": flat}, {"name": "line", "width": 3},
                      {"name": "click", "x": 1}, zone("fine"))
        self.assertEqual(list(self.load(self.write(level))), ["click", "fine"])
        self.assertIn('skipped shapes that have no inside: "flat", "line"', self.report)

    def test_a_trigger_may_cross_itself(self):
        bow = [{"x": x, "y": y} for x, y in [(0, 0), (2, 2), (2, 0), (0, 2)]]
        self.load(self.write(tiled({"name": "bow", "polygon": bow})))
        self.assert_inside({(0.5, 0, 1): "bow", (1.5, 0, 1): "bow", (1, 0, 0.5): ""})

    def test_any_name_stays_text(self):
        odd = ["no", "007", "null", "a: b", "#1", " x", "'\"\\", "é🙂\n\uffff\u2028", "<<", "a #b"]
        level = tiled(*(zone(name, **{name: name}) for name in odd + ["$self", "é" * 80]), zone(""))
        level["layers"][0]["objects"][-1]["id"] = 1
        entities = self.load(self.write(level))
        self.assertEqual(list(entities), [*odd, "self#11", "é" * 50 + "#12", "#1.1"])
        self.assertEqual([entities[name]["vars"] for name in odd], [{name: name} for name in odd])
        self.assertEqual(self.tripline("check", "world.yaml").stderr, "world.yaml: ok\n")


class Properties(importing.Case):
    def test_every_key(self):
        trigger = {"once": True, "continuous": False, "stay": True, "dwell": 2, "exit_margin": 0.5}
        usable = {"prompt": "Pull", "index": 3, "hold": 1.5, "cooldown": 4, "single_use": True}
        level = tiled(zone("a", **trigger, tags="x y", layer="z"),
                      zone("b", interactable=True, **usable) | {"point": True})
        a, b = self.load(self.write(level)).values()
        self.assertEqual((a["trigger"], a["tags"], a["layer"]), (trigger, ["x", "y"], "z"))
        self.assertEqual(b, {"name": "b", "interactable": usable})
        self.assertNotIn("warning", self.report)

    def test_values_that_are_typed_as_text(self):
        a = self.load(self.write(tiled(zone("a", once="Yes", continuous=0, dwell="2.5", layer=2))))
        self.assertEqual((a["a"]["trigger"], a["a"]["layer"]),
                         ({"once": True, "continuous": False, "dwell": 2.5}, "2"))

    def test_an_invalid_property_becomes_a_var(self):
        misfits = {"dwell": -1, "once": "twice", "index": 2, "layer": "", "interactable": "door"}
        a = self.load(self.write(tiled(zone("a", **misfits))))["a"]
        self.assertEqual((a["trigger"], a["vars"]), ({}, misfits))
        for key in misfits:
            self.assertRegex(self.report, rf'level:1:\d+: warning: {key} of "a" becomes a var: ')

    def test_layers_past_the_limit_become_vars(self):
        level = tiled(zone("a", layer="one"), zone("b", layer="two"), zone("c", layer="one"))
        entities = self.load(self.write(level), "--max-layers", "2")
        self.assertEqual([each.get("layer") for each in entities.values()], ["one", None, "one"])
        self.assertEqual(entities["b"]["vars"], {"layer": "two"})

    def test_classes_and_lists_are_flattened(self):
        level = """<map tilewidth="1" tileheight="1"><objectgroup><object name="a"><properties>
            <property name="loot" type="class"><properties>
              <property name="gold" type="int" value="2"/></properties></property>
            <property name="keys" type="list"><item value="red"/><item type="bool" value="true"/>
            </property></properties></object></objectgroup></map>"""
        self.assertEqual(self.load(self.write(level))["a"]["vars"],
                         {"loot.gold": 2, "keys.1": "red", "keys.2": True})

    def test_references_in_classes_and_lists(self):
        level = """<map tilewidth="1" tileheight="1"><objectgroup><object id="1" name="a">
            <properties><property name="lock" type="class"><properties>
              <property name="door" type="object" value="2"/>
              <property name="keys" type="list"><item type="object" value="1"/>
                <item type="list"><item type="object" value="9"/></item>
                <item type="class"><properties><property name="to" type="object" value="2"/>
                </properties></item></property>
            </properties></property></properties></object><object id="2" name="gate"/>
            </objectgroup></map>"""
        self.assertEqual(self.load(self.write(level))["a"]["vars"], {
            "lock.door": "gate", "lock.keys.1": "a", "lock.keys.2.1": 9, "lock.keys.3.to": "gate"})
        self.assertIn('no entities, which stay numbers: "#9"', self.report)
        keys = [{"type": "object", "value": 1}, {"type": "int", "value": 1}]
        self.assertEqual(self.load(self.write(tiled(zone("a", lock={"keys": keys}))))["a"]["vars"],
                         {"lock.keys.1": "a", "lock.keys.2": 1})

    def test_a_tile_stays_plain_with_properties_that_are_off(self):
        a = self.load(self.write(tiled(zone("a", once=False, stay="never") | {"gid": 1})))["a"]
        self.assertEqual(sorted(a), ["name", "pos", "vars"])

    def test_a_trigger_can_be_focused(self):
        self.load(self.write(tiled(zone("shop", prompt="Trade"))))
        self.assertEqual(self.focus_from([-2, 0, 0]), ["shop"])
        self.assert_inside({(1, 0, 1): "shop"})


if __name__ == "__main__":
    unittest.main()
