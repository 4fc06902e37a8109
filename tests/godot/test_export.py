"""What the command line makes of each kind of node, judged by playing in the exported world."""
import math
import re
import shutil
import subprocess
import unittest

import yaml

import harness
import scenes
from scenes import Node, Raw, Resource, box, player, tripline

AUTOLOAD = """extends Node
var scale := 2.0
func _enter_tree() -> void: push_error("an autoload has started")
"""
BUSY = """extends StaticBody3D
var factor: float = Game.scale
func _ready() -> void: push_error("a script has started")
"""


def wall(name, *children, **properties):
    return Node(name, "StaticBody3D", box(2, 2, 2), *children, **properties)


def area(name, *children, **properties):
    return Node(name, "Area3D", box(2, 2, 2), *children, **properties)


def floor():
    return Node("Floor", "StaticBody3D", box(40, 1, 40), position=(0, -0.5, 0))


def player_2d(**properties):
    return Node("Player", "CharacterBody2D", box(16, 32), tripline("Player"), **properties)


def walk(*places):
    moves = [[{"op": "move", "as": "ann", "pos": place}, {"op": "step", "ticks": 15}]
             for place in places]
    return [{"op": "hello", "name": "ann"}, {"op": "step"}, *sum(moves, [])]


class Export(scenes.ExportTest):
    SETTINGS = 'config_version=5\n[autoload]\nGame="*res://game.gd"\n'
    TEXTS = {"game.gd": AUTOLOAD, "busy.gd": BUSY}

    def entities(self):
        self.document = yaml.safe_load(self.world.read_bytes())
        return {entity["name"]: entity for entity in self.document["entities"]}

    def happenings(self, *commands):
        return [f"{event['ev']} {event.get('by') or event.get('trigger') or event.get('target')}"
                for event in self.run_world(*commands)
                if event["ev"] in ("enter", "teleported", "interact", "denied")]

    def track(self, name, *ticks):
        commands = [[{"op": "step", "ticks": count - 1}, {"op": "query", "entity": name},
                     {"op": "step"}] for count in ticks]
        return [([round(each, 2) for each in event["pos"]], round(event["yaw"]))
                for event in self.run_world(*sum(commands, [])) if event["ev"] == "result"]

    def refused(self, *wanted):
        """Each of `wanted` is a node's path, and a part of its error."""
        messages = self.export(status=1)
        for path, cause in wanted:
            self.assertRegex(messages,
                             f"{self.scene}: {re.escape(path)}: error: .*{re.escape(cause)}")
        self.assertFalse(self.world.exists())

    def test_which_nodes_become_what(self):
        self.project.write("door.tscn", scenes.scene_text(wall("Door", area("Sensor"))))
        long = "ü" * 70
        self.draw(
            player(tripline("Player", reach=3.0, max_speed=9.0), area("Hand"),
                   Node("Gun", "Marker3D"),
                   tripline("Entity", vars={"health": 3}, tags=["hero"]), middle=0.9,
                   collision_layer=2, collision_mask=5, position=(0, 0, 9),
                   rotation=(0, 1.5708, 0)),
            wall("Wall", script="res://busy.gd", collision_layer=4),
            wall("Decor", collision_layer=2),
            area("Zone", collision_mask=2), area("ForEnemies"), area("Meant", tripline("Trigger")),
            area("Off", collision_mask=2, monitoring=False), wall("Paused", process_mode=4),
            Node("Hall", "Node3D", Node("Door", "res://door.tscn"),
                 Node("Door2", "res://door.tscn")),
            wall("Named", tripline("Entity", entity_name="gate", transparent=True, movable=True)),
            wall("Soft", tripline("Entity", solid=False)), wall(long),
            wall("Gone", wall("Child"), tripline("Entity", leave_out=True)),
            Node("Camera", "Camera3D", Node("Aim", "Marker3D"), area("View", collision_mask=2)),
            Node("Crate", "RigidBody3D", box(1, 1, 1), area("Spikes", collision_mask=2)),
            Node("Goal", "Marker3D", tripline("Entity", spawn_point=False)),
            Node("Hud", "CanvasLayer", Node("Corner", "Marker2D")), Node("Flat", "Marker2D"),
            Node("Hinge", "Node3D", wall("Gate")), Node("Film", "AnimationPlayer", libraries={
                "": Resource("AnimationLibrary", _data={"open": Resource("Animation", **{
                    "tracks/0/type": "value",
                    "tracks/0/path": Raw('NodePath("Hinge:rotation:y")')})})}),
            wall("Ray", Node("Bad", "CollisionShape3D", shape=Resource("SeparationRayShape3D"))),
            Node("Swing", "AnimatableBody3D", box(1, 1, 1)),
            wall("Thick", Node("Button", "Node3D", tripline("Interactable"))))
        warnings = re.findall(r"tscn: (\S+): warning", self.export())
        self.assertEqual(warnings, ["Crate/Spikes", "Ray/Bad", "Hinge/Gate", "Swing",
                                    "Thick/Button"])
        found = self.entities()
        roles = {name[-14:]: " ".join(key for key in ("solid", "trigger", "spawn_point")
                                      if key in keys)
                 for name, keys in found.items()}
        self.assertEqual(roles, {
            "Wall": "solid", "Zone": "trigger", "Meant": "trigger", "Off": "trigger",
            "Paused": "solid", "Hall/Door": "solid", "Hall/Door2": "solid", "gate": "solid",
            "Soft": "", long[:14]: "solid", "Goal": "", "Swing": "solid", "Thick": "solid",
            "Thick/Button": "", "Hinge/Gate": "solid", "Ray": "solid",
            "Player:start": "spawn_point"})
        self.assertIs(found["Off"]["trigger"]["enabled"], False)
        self.assertIs(found["Paused"]["enabled"], False)
        self.assertEqual([found["gate"][key] for key in ("solid", "static", "audience")],
                         [{"transparent": True}, False, "all"])
        self.assertEqual(self.document["prefabs"]["player"], {
            "shape": "capsule", "radius": 0.4, "height": 1.8, "offset": [0, 0.9, 0], "max_speed": 9,
            "interactor": {"area": {"shape": "sphere", "radius": 3, "offset": [0, 0.9, 0]}},
            "tags": ["player", "hero"], "vars": {"health": 3}})
        start = self.run_world(*walk())[0]
        self.assertEqual((start["pos"], round(start["yaw"])), ([0, 0, 9], -90))

    def test_markers_put_the_players_feet_on_the_floor(self):
        def heights():
            self.export()
            return [keys["pos"][1] for keys in self.entities().values() if "spawn_point" in keys]

        mesh = Node("Shape", "CollisionShape3D", shape=Resource(
            "ConcavePolygonShape3D", data=Raw("PackedVector3Array(-9, 0, -9, 9, 0, -9, 0, 0, 9)")))
        nodes = [floor(), Node("Roof", "StaticBody3D", mesh, position=(0, 5, 0)),
                 *(Node(f"At{number}", "Marker3D", position=(1, y, 0))
                   for number, y in enumerate([0, -0.05, 0.5, 0.9, 3, 5]))]
        self.draw(player(), *nodes)
        self.assertEqual(heights(), [0.9, 0.9, 0.9, 0.9, 3, 5.9])
        self.project.write("hero.tscn", scenes.scene_text(player(middle=0.9)))
        self.draw(*nodes, player_scene="res://hero.tscn")
        self.assertEqual(heights(), [0, 0, 0.5, 0.9, 3, 5])

    def test_playing_in_3d(self):
        curve = Resource("Curve3D", _data=Raw(
            '{"points": PackedVector3Array(0,0,0, 0,0,0, 0,0,0, 0,0,0, 0,0,0, 4,0,0), '
            '"tilts": PackedFloat32Array(0, 0)}'), point_count=2)
        lift = Node("Lift", "AnimatableBody3D", box(2, 0.2, 2), area("Alarm", position=(0, 9, 0)),
                    tripline("Motion", points=Raw("PackedVector3Array(0, 6, 0)"), speed=0.5,
                             carry=True),
                    position=(-6, -0.1, 0))
        self.draw(
            player(), floor(), Node("Start", "Marker3D"), lift,
            area("Plate", tripline("Interactable"), position=(4, 0, 0)),
            Node("Statue", "MeshInstance3D", tripline("Interactable"), position=(0, 1, 9),
                 mesh=Resource("BoxMesh", size=(1, 1, 9))),
            Node("Route", "Path3D", curve=curve, position=(0, 1, -9), scale=(2, 2, 2)),
            wall("Block", Node("Guard", "CharacterBody3D", box(1, 1, 1), tripline(
                "Motion", path=Raw('NodePath("../../../Route")'), face=True, wait=1.0),
                position=(0, 0, 9)), position=(9, 1, -9), rotation=(0, -1.5708, 0)),
            Node("Mill", "Node3D", wall("Blade", position=(3, 0, 0)), tripline("Motion", spin=90.0),
                 position=(4, 0, -3)),
            bounds=Raw("AABB(-10, 0, -10, 20, 20, 20)"))
        self.assertNotIn("warning", self.export())

        def press(target):
            return {"op": "interact", "as": "ann", "target": target}

        self.assertEqual(self.happenings(*walk([0, 0.9, 3]), press("Statue"), press("Plate")),
                         ["interact Statue", "denied Plate"])
        self.assertEqual(self.happenings(*walk([3, 0.9, 1], [3, 0.9, 11]), press("Plate")),
                         ["enter Plate", "teleported $bounds", "interact Plate"])
        events = self.run_world(*walk([-6, 0.9, 0]), {"op": "step", "ticks": 104},
                                {"op": "query", "entity": "ann"})
        self.assertAlmostEqual(events[-1]["pos"][1], 2.9, delta=0.05)
        self.assertEqual(self.track("Block/Guard", 30, 105, 45),
                         [([2, 1, -9], 180), ([8, 1, -9], 180),
                          ([6, 1, -9], 0)])  # from Block's -90
        self.assertEqual(self.track("Mill/Blade", 30)[0][0], [4, 0, -6])

    def test_playing_in_2d(self):
        def body(name, *children, **properties):
            return Node(name, "StaticBody2D", *children, **properties)

        quarter_circle = Resource("Curve2D", _data={"points": Raw(
            "PackedVector2Array(0,0, 35.3,0, 0,0,  0,-35.3, 0,0, 64,64)")}, point_count=2)
        sprite = Node("Look", "Sprite2D", texture=Resource("PlaceholderTexture2D", size=(320, 32)))
        self.draw(
            player_2d(), Node("Start", "Marker2D"), body("Ground", box(640, 32), position=(0, 16)),
            body("Ledge", box(64, 8, one_way_collision=True), position=(0, -64)),
            body("Roof", box(64, 8), position=(0, -128)),
            Node("Sign", "Node2D", sprite, tripline("Interactable"), position=(192, -32)),
            body("Raft", box(64, 8, one_way_collision=True), tripline(
                "Motion", points_2d=Raw("PackedVector2Array(0, -64)"), speed=0.1, carry=True),
                position=(-160, -32)),
            Node("Wheel", "Node2D", body("Spoke", box(8, 8), position=(32, 0)),
                 tripline("Motion", spin=90.0), position=(0, -320)),
            Node("Arc", "Path2D", position=(64, -256), curve=quarter_circle),
            Node("Bat", "Node2D", tripline("Motion", path=Raw('NodePath("../../Arc")'), wait=1.0,
                                           speed=3.1416, face=True), position=(64, -256)),
            root="Node2D", bounds_2d=Raw("Rect2(-320, -320, 640, 320)"))
        self.assertNotIn("warning", self.export())
        self.assertEqual(self.run_world(*walk())[0]["pos"], [0, 0, -0.5])
        self.assertEqual(self.happenings(
            *walk([0, 0, -3], [0, 0, -5], [0, 20, -3], [11, 0, -3], [0, 0, -1]),
            {"op": "interact", "as": "ann", "target": "Sign"}, *walk([-5, 0, -1.6])[2:]),
            ["teleported Roof", "teleported $bounds", "teleported $bounds", "interact Sign",
             "enter Raft"])
        self.assertEqual(self.track("Wheel/Spoke", 30)[0][0], [0, 0, -9])
        halfway, end = self.track("Bat", 15, 40)
        self.assertLess(math.dist(halfway[0], [2 + 2 ** 0.5, 0, -6 - 2 ** 0.5]), 0.02)
        self.assertEqual(end[0], [4, 0, -6])

    def test_2d_nodes_that_are_left_out_get_a_warning(self):
        self.project.write("coin.tscn", scenes.scene_text(Node("Coin", "Area2D", box(8, 8))))
        tiles = Resource("TileSet", **{"physics_layer_0/collision_layer": 1, "sources/0": Resource(
            "TileSetScenesCollectionSource", **{"scenes/1/scene": "res://coin.tscn"})})
        bow = Node("Bow", "CollisionPolygon2D",
                   polygon=Raw("PackedVector2Array(0,0, 9,0.01, 9,0.02)"))
        self.draw(Node("Old", "TileMap"), Node("Body", "StaticBody2D", bow,
                                               Node("Empty", "CollisionShape2D")),
                  Node("Tiles", "TileMapLayer", tile_set=tiles,
                       tile_map_data=Raw("PackedByteArray(0,0, 0,0,0,0, 0,0, 0,0,0,0, 1,0)")),
                  root="Node")
        self.assertEqual(re.findall(r"tscn: (\S*) ?warning", self.export()),
                         ["", "Old:", "Body/Empty:", "Tiles:"])
        self.assertEqual(self.entities()["Body"]["shape"], "hull")

    def test_a_daily_chest_has_its_keys_and_another_has_no_clock(self):
        daily = {"cooldown": 86400, "cooldown_per_object": True, "clock": "real"}
        self.draw(player(), area("Chest", tripline("Interactable", **daily)),
                  area("Lever", tripline("Interactable", cooldown=5)))
        self.export()
        self.assertEqual([self.entities()[name]["interactable"] for name in ("Chest", "Lever")],
                         [daily, {"cooldown": 5}])

    def test_text_stays_text_and_the_record_is_that_of_the_importer(self):
        texts = ["no", "007", "1e3", "a: b # c", "- x", "'\"\\", "two\nlines\t\x7f\x85\u2028", "😀 ",
                 "~"]
        numbers = [0.1, -2.5, 1e-4, 1.5e-7, 1e15, 123456.789, 1 / 3, 2 ** 53, 0.001, 1e300]
        values = {f"v{number}": value for number, value in enumerate(texts + numbers + [True])}
        commands = ("- {op: set, var: 'it''s', value: 007},  # a comment\n"
                    '{op: emit, name: "a\\u00e9", data: {n: [1, 0x1f, -2.5e3, null, a b],\n'
                    ' url: a://b#c}}\n'
                    "[{op: add, var: hp, value: {lua: -self.vars.v9}}]")
        self.draw(player(), area("no", tripline("Entity", vars=values, tags=texts[:4]),
                                 tripline("Trigger", on_enter=commands), tripline("Interactable"),
                                 Node("More", "CollisionShape3D", shape=Resource("BoxShape3D"),
                                      rotation=(1e-4, 1, 2))),
                  vars={"on_fire": False}, public_vars=["v0"], remember=False,
                  keys="settings: {tick_rate: 60, reconnect_grace: null}\ngraphs: [{name: g}]")
        self.export()
        told = self.run_world({"op": "query", "entity": "no"})[0]["vars"]
        self.assertEqual(told, {**values, "v15": 0.333333333333333, "v16": 2 ** 53})
        self.assertEqual(self.entities()["no"]["trigger"]["on_enter"], [
            {"op": "set", "var": "it's", "value": "007"},
            {"op": "emit", "name": "aé", "data": {"n": [1, 31, -2500, None, "a b"],
                                                  "url": "a://b#c"}},
            {"op": "add", "var": "hp", "value": {"lua": "-self.vars.v9"}}])
        self.assertEqual(self.document["settings"],
                         {"public_vars": ["v0"], "remember": False, "tick_rate": 60})
        before = self.world.read_text() + "# edited\n"
        self.world.write_text(before)
        self.assertNotIn("warning", self.export())
        self.assertEqual(self.world.read_text(), before)

    def test_an_edited_file_is_merged_and_never_overwritten(self):
        def draw(prompt, *more, middle=0.0):
            self.draw(player(middle=middle, position=(0, 0, 9)),
                      wall("Door", tripline("Interactable", prompt=prompt)), *more)

        draw("Open", area("Old"))
        self.export(alone=True)
        self.world.write_bytes(self.world.read_text().replace("\n", "\r\n").encode("utf-8-sig"))
        draw("Push", area("Old"))
        self.export(alone=True)
        edited = self.world.read_text().replace("Push}", "Push, hold: 2}  # mine")
        self.world.write_text(edited)
        draw("Pull", area("New"), middle=0.9)
        self.assertRegex(self.export(alone=True, status=1), "edited by hand.* needs the program")
        self.assertEqual(self.world.read_text(), edited)
        self.export()
        self.assertIn("{prompt: Pull, hold: 2}  # mine", self.world.read_text())
        self.assertCountEqual(self.entities(), ["Door", "New", "Player:start"])
        self.assertEqual(self.document["prefabs"]["player"]["offset"], [0, 0.9, 0])

        merged = self.world.read_text()
        draw("Pull", area("New", tripline("Trigger", on_enter="{op: enable, entity: Dor}")))
        self.assertRegex(self.export(status=1), 'tscn: New: error: .*did you mean "Door"')
        self.assertEqual(self.world.read_text(), merged)

    def test_a_large_mesh_goes_on_in_children_and_cells_are_joined(self):
        ground = Node("Shape", "CollisionShape3D",
                      shape=Resource("HeightMapShape3D", map_width=34, map_depth=34))
        library = Resource("MeshLibrary", **{"item/0/name": "block", "item/0/shapes": [
            Resource("BoxShape3D", size=(2, 2, 2)), Raw("Transform3D(1,0,0,0,1,0,0,0,1,0,0,0)")]})
        cells = ", ".join(f"{x + (y << 16)}, 20, 0" for x in range(9) for y in range(3))
        self.draw(player(position=(16, 1, 16)), Node("Ground", "StaticBody3D", ground),
                  Node("Grid", "GridMap", mesh_library=library,
                       data=Raw(f'{{"cells": PackedInt32Array({cells})}}')))
        self.export("--output=$(x) 'y'.json")
        self.world = self.project.path / "$(x) 'y'.json"
        self.assertEqual(self.entities()["Grid"]["size"], [18, 6, 2])
        self.assertEqual(self.happenings(*walk([16, -5, 16])), ["teleported Ground:3"])

    def test_mistakes_in_the_inspector_name_their_nodes(self):
        deep = wall("W")
        for _ in range(61):
            deep = wall("W", deep)
        self.draw(
            player(), wall("A", tripline("Trigger")), deep,
            area("B", tripline("Trigger", on_enter="{op: tag}\n{op: tag, tag: [a}",
                               on_exit="op: tag", on_stay="{a: 1, a: 2}", on_empty="[" * 99)),
            wall("C", tripline("Entity", entity_name="A")),
            wall("D", tripline("Entity", entity_name="$x", vars={"at": (1, 2)},
                               keys="solid:\n  a: 1")),
            wall("E", tripline("Motion", face=True, spin=1.0, path=Raw('NodePath("..")'))),
            wall("F", tripline("Entity"), Node("Again", "TriplineEntity")),
            Node("G", "StaticBody3D", Node("Shape", "CollisionShape3D", tripline("Interactable"))),
            wall("H", scale=(1, 0, 1)))
        self.refused(
            ("A/Trigger", "must be an Area3D"), ("B/Trigger", 'On Enter, line 2: a comma or "]"'),
            ("B/Trigger", "On Exit, line 1: a command must be in braces"),
            ("B/Trigger", "repeated"),
            ("B/Trigger", "nested more than 32"), ("C", '"A" is also that of A'),
            ("D/Entity", "no $ first"), ("D/Entity", 'var "at"'), ("D/Entity", "on the same line"),
            ("E/Motion", "face its way and spin"), ("E/Motion", "is no Path3D"),
            ("F/Again", "already describes"), ("G/Shape/Interactable", "belongs under the body"),
            ("H", "scale of zero"), ("/".join("W" * 62), "More than 60"))

    def test_shapes_that_cannot_be_exported_name_their_nodes(self):
        def shaped(name, kind, shape, **properties):
            return Node(name, kind, Node("Shape", "CollisionShape3D",
                                         shape=Resource(shape, **properties)))

        many = Raw(f"PackedVector3Array({', '.join(str(n ** 2 % 1009) for n in range(3 * 1025))})")
        self.draw(
            Node("Player", "CharacterBody3D", tripline("Player")),
            shaped("A", "StaticBody3D", "ConvexPolygonShape3D", points=many),
            shaped("B", "Area3D", "HeightMapShape3D", map_width=30, map_depth=30),
            shaped("C", "StaticBody3D", "HeightMapShape3D", map_width=400, map_depth=400),
            Node("D", "Area3D", box(1, 1, 1, disabled=True), tripline("Trigger")),
            Node("E", "Node3D", tripline("Motion", carry=True)), wall("F", position=(2e7, 0, 0)),
            bounds=Raw("AABB(0, 0, 0, 9, 0, 9)"))
        self.refused(("Player", "needs a collision shape"), ("A/Shape", "at most 1024 points"),
                     ("B", "at most 1024 convex parts"), ("C/Shape", "more than 262144"),
                     ("D", "not disabled"), ("E/Motion", "needs a solid or an area"),
                     ("F", "10,000 km"), ("Level", "all three axes"))

    def test_the_servers_errors_name_their_nodes(self):
        self.draw(player(tripline("Player"), tripline("Entity", keys="tilt: 3")),
                  Node("Hall", "Node3D", wall("Door", tripline("Interactable", when="1 +"))),
                  area("Zone", tripline("Trigger", on_enter="{op: tagg}")), keys="setings: {}")
        self.refused(("Player", "tilt"), ("Zone", '"tag"'), ("Level", '"settings"'))

    def test_bad_command_lines_and_files(self):
        self.assertIn(f"{self.scene} does not exist", self.export(status=1))
        self.project.write("part.tscn", scenes.scene_text(wall("Part", script="res://lost.gd")))
        self.draw(player(), Node("Part", "res://part.tscn"))
        self.assertIn("lost.gd does not exist", self.export(status=1))
        self.assertIn("no scene that Godot can load", self.project.attempt(
            "-s", "addons/tripline/export.gd", "--", "busy.gd").stderr)
        self.draw(player())
        self.assertIn("usage:", self.export("--outptu", status=2))
        self.assertIn("cannot be written", self.export("-o", "no/folder.yaml", status=1))
        self.assertIn("does not exist", self.export("--tripline=/no/such", status=1))
        scene = (self.project.path / self.scene).read_bytes()
        self.export("-o", self.scene, status=1)
        self.assertEqual((self.project.path / self.scene).read_bytes(), scene)
        fresh = self.project.home / "fresh"
        shutil.copytree(self.project.path, fresh, ignore=shutil.ignore_patterns(".godot"))
        done = self.project.attempt("--path", fresh, "-s", "addons/tripline/export.gd", "--",
                                    self.scene)
        self.assertEqual((done.returncode, done.stderr.split()[-1]), (1, "--import"))

    def test_the_manual(self):
        manual = (harness.SOURCE / "docs/godot-levels.md").read_text()
        tree, exporting, door, merging, commands, keys = re.findall(r"```\w+\n(.*?)```", manual,
                                                                    re.S)
        branch = []
        for indent, name, kind, rest in re.findall(r"( *)(\w+) +(\w+) *(.*)\n", tree):
            node = Node(name, kind)
            for key, text in (each.split(": ", 1) for each in rest.split("; ") if each):
                node.properties[key] = (
                    Resource(text[2:].title() + "Shape3D") if key == "shape" else
                    Raw("Vector3" + text) if text[0] == "(" else text == "true" or text)
            branch[len(indent) // 2:] = [node]
            for parent in branch[-2:-1]:
                parent.children += (node,)
        branch[0].children += (area("Fire", tripline("Trigger", on_enter=commands),
                                    tripline("Entity", keys=keys), position=(-5, 1, 0)),)
        self.project.write("cellar.tscn", scenes.scene_text(branch[0]))
        subprocess.run([*self.project.command()[:4], "sh", "-ec", exporting + merging], check=True,
                       cwd=self.project.path, env=scenes.environment(), capture_output=True)
        self.assertIn(door, (self.project.path / "cellar.world.yaml").read_text())
        self.world = self.project.path / "mine.yaml"
        press = {"op": "interact", "as": "ann", "target": "Door"}
        self.assertEqual(self.happenings(*walk(), press, *walk([3, 1, 0], [0, 1, 0])[1:], press,
                                         *walk([0, 1, -4])[1:]),
                         ["denied Door", "enter Key", "interact Door"])
        self.assertLessEqual({"changed", "emit", "activate"},
                             {event["ev"] for event in self.run_world(*walk([-5, 1, 0]))})


if __name__ == "__main__":
    unittest.main()
