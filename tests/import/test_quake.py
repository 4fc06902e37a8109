"""Quake's maps. levels/standard.map and levels/valve.map are one level in two dialects."""
import math
import random
import re
import unittest

import importing

STANDARD = importing.read("standard.map")
FACES = re.findall(r"^\( (?:32|96) .*\n", STANDARD, re.M)  # x 1 to 3, y 2 to 5, z 0 to 4
BOX = "{\n" + "".join(FACES) + "}\n"
HEIGHT = 0.9  # of the middle of a player who stands at z = 0


def brush(low, high, texture="stone", tail="0 0 0 1 1"):
    """A box between two corners in metres. `texture` may list those of its first faces."""
    (x, y, z), (u, v, w) = ([32 * c for c in corner] for corner in (low, high))
    faces = [((x, y, z), (x, y + 1, z), (x, y, z + 1)), ((x, y, z), (x, y, z + 1), (x + 1, y, z)),
             ((x, y, z), (x + 1, y, z), (x, y + 1, z)), ((u, v, w), (u, v + 1, w), (u + 1, v, w)),
             ((u, v, w), (u + 1, v, w), (u, v, w + 1)), ((u, v, w), (u, v, w + 1), (u, v + 1, w))]
    names = texture.split()
    return "{\n" + "".join(
        "".join("( {} {} {} ) ".format(*point) for point in face) + f"{name} {tail}\n"
        for face, name in zip(faces, names + names[-1:] * 5)) + "}\n"


def slab(y=0, texture="stone", tail="0 0 0 1 1"):
    """A piece of wall, 2 m wide, that is in the way from x = -1 to x = 1 at this y."""
    return brush((-0.25, y - 1, 0), (0.25, y + 1, 3), texture, tail)


def entity(classname, brushes="", **keys):
    pairs = {"classname": classname, **keys}
    return "{\n" + "".join(f'"{k}" "{v}"\n' for k, v in pairs.items()) + brushes + "}\n"


class SampleLevel(importing.Case):
    def test_known_points_are_in_the_right_triggers(self):
        for level in "standard.map", "valve.map":
            with self.subTest(level):
                self.load(level)
                self.assertEqual(self.document["settings"], {"up": "z"})
                self.assert_inside({
                    (2.99, 4.99, 3.99): "trigger_once#1", (0.99, 3, 1): "", (2, 3, 4.01): "",
                    (2, 5.01, 1): "", (10.99, 0.99, 0.99): "trigger_multiple#1",
                    (11.01, 1.01, 1.01): "", (15, 0.1, 0.1): "",
                    (22.9, 0.01, 0.01): "trigger_multiple#1", (0.1, 0.1, -0.4): "",
                    (-2.9, 0.1, 0.1): "trigger_multiple#2"})

    def test_the_entities(self):
        entities = self.load("standard.map")
        self.assertEqual(self.document["vars"]["message"], 'The "Old" Keep')
        self.assertEqual(self.document["vars"]["wad"], "c:\\textures\\")
        self.assertEqual(entities["trigger_once#1"], {
            "name": "trigger_once#1", "pos": [2, 3.5, 2], "shape": "hull",
            "points": [[x, y, z] for x in (-1, 1) for y in (-1.5, 1.5) for z in (-2, 2)],
            "trigger": {"once": True, "activates": "target"},
            "connectors": {"target": "trigger_once#1/targets"},
            "vars": {"classname": "trigger_once", "delay": 0.5}})
        self.assertEqual(entities["gate"], {
            "name": "gate", "pos": [2, -1, 0.5], "controller": {},
            "vars": {"classname": "func_door", "speed": 100}})
        self.assertEqual(entities["trigger_multiple#1"]["shape"], "union")
        self.assertEqual(entities["trigger_multiple#1"]["vars"]["targetname"], "ramps")
        self.assertEqual(entities["trigger_multiple#2"]["trigger"], {})
        self.assertEqual(self.report.splitlines(), [
            'standard.map:71:10: warning: target "nowhere" of "trigger_multiple#2" is skipped: '
            "no entity has that targetname",
            "standard.map: skipped further entities of a targetname, which share its controller: "
            '"gate"',
            'standard.map: skipped point entities that have no targetname: "light"',
            "standard.map: imported 7 entities, with 3 triggers, 3 controllers, 1 solid"])

    def test_targets_fire_even_from_a_trigger_that_has_a_targetname(self):
        self.load("valve.map")
        walk = [[2, 3, 1], [2, 9, 1], [2, 3, 1], [10.5, 0.5, 0.5]]
        events = self.play({"op": "spawn", "name": "ann"}, *(
            command for pos in walk
            for command in ({"op": "teleport", "entity": "ann", "pos": pos}, {"op": "step"})))
        self.assertEqual([(e["trigger"], e["controller"]) for e in events if e["ev"] == "activate"],
                         [("trigger_once#1", "trigger_once#1/targets"),
                          ("trigger_multiple#1", "gate")])

    def test_a_button_activates_its_target(self):
        self.load(self.write(entity("func_button", BOX, prompt="Push", target="gate")
                             + entity("func_door", targetname="gate")))
        events = self.play({"op": "spawn", "name": "ann", "pos": [0, 3, 1],
                            "interactor": {"area": {"shape": "sphere", "radius": 2}}},
                           {"op": "step"}, {"op": "interact", "entity": "ann"})
        self.assertEqual([e["controller"] for e in events if e["ev"] == "activate"], ["gate"])

    def test_other_dialects(self):
        def imported(text):
            return self.load(self.write(text))["a"]

        wanted = imported(entity("trigger_hurt", BOX, name="a"))
        primitives = BOX.replace("trigger 0 0 0 1 1", "( ( 1 0 0 ) ( 0 1 0 ) ) a/b 0 0 0")
        patch = "{\npatchDef2\n{\na/b\n( 1 1 0 0 0 )\n( ( ( 0 0 0 0 0 ) ) )\n}\n}\n"
        pivot = BOX.replace("trigger", "ORIGIN").replace("( 32", "( 0")
        for brushes in (BOX.replace("1 1\n", "1 1 134217728 0 0 // detail\n"),
                        BOX.replace("( ", "(").replace(" )", ")").replace("\n", "\r\n"),
                        "{\nbrushDef\n" + primitives + "}\n", BOX + patch, BOX + pivot,
                        BOX.replace("}", FACES[0] + "}")):
            self.assertEqual(imported(entity("trigger_hurt", brushes, name="a")), wanted)
        latin = entity("trigger_hurt", BOX, name="a", message="café", code="007").encode("latin-1")
        self.assertEqual(imported(latin)["vars"],
                         {"classname": "trigger_hurt", "message": "café", "code": "007"})

    def test_a_far_brush_with_faces_at_any_angle(self):
        rng, centre, faces, answers = random.Random(4), [30000, -20000, 900], "", {}
        for _ in range(60):
            turn, tilt = rng.uniform(0, math.tau), math.asin(rng.uniform(-1, 1))
            out = [math.cos(turn) * math.cos(tilt), math.sin(turn) * math.cos(tilt), math.sin(tilt)]
            east = [-math.sin(turn), math.cos(turn), 0]
            north = [out[i - 2] * east[i - 1] - out[i - 1] * east[i - 2] for i in range(3)]
            for aside in east, [0, 0, 0], north:
                x, y, z = (c + 320 * o + 64 * a for c, o, a in zip(centre, out, aside))
                faces += f"( {x} {y} {z} ) "
            faces += "trigger 0 0 0 1 1\n"
            for metres, inside in (9.998, "a"), (10.002, ""):
                answers[tuple(c / 32 + metres * o for c, o in zip(centre, out))] = inside
        self.load(self.write(entity("trigger_hurt", "{\n" + faces + "}\n", name="a")))
        self.assert_inside(answers)

    def test_layers_that_are_omitted_from_export(self):
        level = (entity("func_group", _tb_id=1, _tb_layer_omit_from_export=1)
                 + entity("func_group", _tb_id=2, _tb_layer=1)
                 + entity("trigger_once", BOX, name="draft", _tb_group=2)
                 + entity("trigger_once", BOX, name="real", _tb_layer=3))
        self.assertEqual(list(self.load(self.write(level))), ["real"])

    def test_an_open_brush_is_skipped(self):
        self.assertEqual(self.load(self.write(entity("trigger_once", BOX.replace(FACES[3], "")))),
                         {})
        self.assertIn("level:3:1: warning: this brush is skipped: its faces enclose", self.report)

    def test_damaged_files_are_refused(self):
        for content, message in [
                (STANDARD[:-4], "^level:78:1: expected a number, but found the end of the file"),
                (STANDARD.replace("( 33 64 0 )", "( 33 64 )"), "^level:24:33: expected a number"),
                (STANDARD.replace("( 33 64", "( 3,3 64"), '^level:24:27: .* "3,3", must be a num'),
                (STANDARD.replace('"0.5"', '"0.5'), "^level:20:9: this quote is not closed"),
                (STANDARD.replace("64 -32 16", "64"), "^level:55:10: a coordinate of origin"),
                (STANDARD + "\0", "NUL byte"),
                (entity("trigger_once", "{ brushDef3 {"), "^level:3:1: brushDef3.*not supported"),
                (entity("trigger_once", "{" + FACES[0] * 257 + "}"), "limit of 256 faces")]:
            with self.subTest(message):
                self.refuse(content, message)


class Level(importing.Case):
    def build(self, *entities, game="", flags=()):
        header = f"// Game: {game}\n" if game else ""
        return self.load(self.write(header + "".join(entities)), *flags)

    def run_for(self, *steps, at=(-20, 0)):
        """Joins ann. A step is a command, a name to activate, seconds, or her next x, y."""
        def commands(step):
            if isinstance(step, (int, float)):
                return [{"op": "step", "ticks": round(step * 30)}]
            if isinstance(step, str):
                step = {"op": "activate", "entity": step}
            elif isinstance(step, tuple):
                step = {"op": "move", "as": "ann", "pos": [*step, HEIGHT]}
            return [step, {"op": "step"}]
        self.events = self.play({"op": "hello", "name": "ann", "pos": [*at, HEIGHT]},
                                {"op": "step"},
                                *(command for step in steps for command in commands(step)))
        self.assertEqual(self.named("error", "message"), [])

    def named(self, ev, field):
        return [event.get(field) for event in self.events if event["ev"] == ev]

    def blocked(self, *steps, lanes=(0,)):
        """At each `...` among the steps, tells with X or - whether each lane of slabs is shut."""
        probes = [{"op": "why", "entity": f"probe{y}", "pos": [1, y, HEIGHT]} for y in lanes]
        joins = [{"op": "spawn", "name": f"probe{y}", "pos": [-9, y, HEIGHT]} for y in lanes]
        self.run_for(*joins, *(each for step in steps
                               for each in (probes if step is ... else [step])))
        marks = "".join({"blocked": "X", "clear": "-"}[c] for c in self.named("result", "cause"))
        return " ".join(marks[i:i + len(lanes)] for i in range(0, len(marks), len(lanes)))


class Walls(Level):
    def assert_contents(self, game, **wanted):
        """Each keyword is a kind, and lists textures, which may come with what follows them."""
        faces = [(kind, each if isinstance(each, tuple) else (each,))
                 for kind, textures in wanted.items() for each in textures]
        entities = self.build(entity("worldspawn", "".join(
            slab(4 * i, *face) for i, (_, face) in enumerate(faces))), game=game)
        found = {each["pos"][1] / 4: "solid" if each["solid"] is True else "clip"
                 for each in entities.values()}
        self.assertEqual([(found.get(i, "empty"), face) for i, (_, face) in enumerate(faces)],
                         faces)

    def test_the_contents_of_brushes(self):
        def flags(numbers, texture="e1u1/wall", alignment="0 0 0 1 1"):
            return texture, f"{alignment} {numbers}"
        self.assert_contents(
            "", solid=["sky1", "{fence", "skip", "skip stone", "*water1 stone", "waterfall",
                       "lava2", "clipboard", ("stone", "0 0 0 1 1 -1")],
            clip=["clip", "CLIP", "special/clip"],
            empty=["*water0", "*LAVA1", "*teleport", "hint hintskip", "hint skip", "trigger",
                   "origin"])
        self.assert_contents(
            "", solid=[flags("0 0 0"), flags("134217728 0 0"), flags("2 16 0"),
                       flags("1 0 0", "e1u1/lava")],
            clip=[flags("196608 128 0"), "e1u1/clip"],
            empty=[flags("32 9 100"), flags("8 0 0", alignment="[ 1 0 0 0 ] [ 0 1 0 0 ] 0 1 1"),
                   flags("64 0 0"), flags("131072 0 0"), flags("0 256 0"), flags("0 512 0"),
                   flags("16777216 0 0"), "e1u1/bluwter", "e1u1/skip"])
        self.assert_contents(
            "", solid=["common/caulk", "base/wall common/caulk", "common/nodrawsolid",
                       "base/lavarock"],
            clip=["common/clip", "common/full_clip", "base/grate common/clip"],
            empty=["liquids/pool common/caulk", "keep/lava common/nodraw", "common/botclip",
                   "common/areaportal", "base/flag common/nodraw", "common/hint common/skip"])
        self.assert_contents("Half-Life", solid=["NULL", "{grate"], clip=["CLIP", "CLIPBEVEL"],
                             empty=["!water", "WATER4", "AAATRIGGER", "SKIP"])
        self.assertIn('skipped liquid brushes in: "worldspawn" (2)', self.report)
        self.assertIn('such as hints, in: "worldspawn" (2)', self.report)

    def test_which_classes_block(self):
        solid = ["worldspawn", "func_group", "func_detail", "func_detail_wall", "func_detail_fence",
                 "func_wall", "func_static", "func_breakable"]
        passable = ["func_illusionary", "func_detail_illusionary", "func_water", "func_ladder",
                    "func_bobbing", "func_tracktrain", "func_button", "trigger_hurt"]
        classes = [*((name, {}) for name in solid), ("func_bobbing", {"solid": 1}),
                   *((name, {}) for name in passable), ("func_wall", {"solid": 0})]
        self.build(*(entity(name, slab(4 * i), **keys) for i, (name, keys) in enumerate(classes)))
        self.assertEqual(self.blocked(..., lanes=range(0, 4 * len(classes), 4)), "X" * 9 + "-" * 9)
        for name in passable[:6]:
            self.assertRegex(self.report, f'stop no player: .*"{name}"')

    def test_a_sloping_brush_keeps_its_shape(self):
        ramp = STANDARD[STANDARD.index("{\n( 320"):].split("//")[0]  # x + y + z <= 13, from x = 10
        self.build(entity("worldspawn", ramp.replace("trigger", "stone")))
        self.run_for((12, 2), (10.5, 0.5), at=(14, 2))
        self.assertEqual(self.named("teleported", "by"), ["brush#1"])
        self.assertEqual(self.named("teleported", "pos")[0][:2], [12, 2])

    def test_clip_brushes_block_moves_but_not_sight(self):
        button = entity("func_button", brush((0.5, -0.2, 1), (0.7, 0.2, 1.4)))
        for wall, focus in [(entity("worldspawn", slab(0, "clip")), ["func_button#1"]),
                            (entity("func_wall", slab(0, "clip") + slab(9)), ["func_button#1"]),
                            (entity("worldspawn", slab()), [])]:
            self.build(wall, button)
            self.run_for((1, 0), at=(-1, 0))
            self.assertEqual(self.named("focus", "target"), focus)
            self.assertEqual(self.named("teleported", "reason"), ["blocked"])

    def test_a_wall_with_more_brushes_than_a_union_has_parts(self):
        self.build(entity("func_wall", "".join(slab(2 * i) for i in range(1026)),
                          targetname="wall"),
                   entity("trigger_relay", targetname="bomb", killtarget="wall"))
        self.assertEqual(self.blocked(..., "bomb", ..., lanes=(0, 2050, 2054)), "XX- ---")

    def test_what_exists_in_only_one_mode(self):
        level = (entity("func_wall", slab(0), spawnflags=1792) + entity("info_player_start")
                 + entity("func_wall", slab(4), spawnflags=2048)
                 + entity("info_player_deathmatch", origin="0 -320 24") * 4)
        level = level.replace('start"', 'start"\n"origin" "0 -640 24"')
        self.assertNotIn("info_player_start#1", self.build(level))
        self.assertIn('not in deathmatch: "info_player_start", "func_wall"', self.report)
        self.assertEqual(self.blocked(..., lanes=(0, 4)), "X-")
        self.assertIn("info_player_start#1", self.build(level, entity("monster_dog")))
        self.assertEqual(self.blocked(..., lanes=(0, 4)), "-X")

    def test_comments_with_semicolons(self):
        level = entity("worldspawn", slab())
        wanted = self.build(level)
        self.assertEqual(self.build("; by hand {\n", level.replace("\n", ";a \"note\n")), wanted)


class Places(Level):
    FLOOR = entity("worldspawn", brush((-30, -30, -1), (30, 30, 0)) + slab(9))

    def test_spawn_points(self):
        self.build(self.FLOOR, entity("info_player_start", origin="64 0 24", angle=90),
                   entity("info_player_coop", origin="96 0 0", angles="0 45 0"),
                   entity("info_player_deathmatch", origin="0 288 24"),
                   entity("info_player_intermission", origin="0 0 320"))
        self.assertIn("warning: this spawn point is skipped: it is inside a wall", self.report)
        events = self.play(*({"op": "hello", "name": name} for name in "abc"))
        self.assertEqual([(e["pos"], round(2 * math.degrees(math.asin(e["rot"][2]))))
                          for e in events if e["ev"] == "spawned"],
                         [([2, 0, 0.75], 90), ([3, 0, 0.9], 45), ([2, 0, 0.75], 90)])

    def test_a_teleporter(self):
        self.build(self.FLOOR, entity("trigger_teleport", slab(0, "trigger"), target="far"),
                   entity("info_teleport_destination", targetname="far", origin="640 0 0"))
        self.run_for((0, 0), at=(-2, 0))
        self.assertEqual(self.named("teleported", "pos"), [[20, 0, 0.9]])
        self.run_for({"op": "sweep", "name": "shot", "from": [-2, 0, 1], "to": [2, 0, 1]})
        self.assertEqual(self.named("enter", "object"), ["shot"])

    def test_a_player_leaves_a_sealed_room_of_a_server_only_through_its_door(self):
        walls = [((-9, -4, -1), (0, 4, 0)), ((-9, -4, 3), (0, 4, 4)), ((-10, -4, 0), (-9, 4, 3)),
                 ((-9, -5, 0), (0, -4, 3)), ((-9, 4, 0), (0, 5, 3)), ((0, -4, 0), (1, -1, 3)),
                 ((0, 1, 0), (1, 4, 3))]
        self.build(entity("worldspawn", "".join(brush(*wall) for wall in walls)),
                   entity("info_player_start", origin="-64 0 24"),
                   entity("func_door", slab(), targetname="gate"),
                   entity("func_button", brush((-3, 0, 1), (-2.8, 0.2, 1.2)), target="gate"))
        ann = self.serve(self.world).join(name="ann")
        self.assertEqual(ann.welcome["pos"], [-2, 0, 0.75])
        epoch = ann.welcome["epoch"]
        for pos in [-2, 0, -2], [-2, 0, 5], [-11, 0, 1], [-2, -6, 1], [-2, 6, 1], [2, 0, 1]:
            ann.move(*pos, 0, epoch)
            epoch = ann.expect("teleported", reason="blocked")["epoch"]
        ann.expect("focus", target="func_button#1")
        ann.send({"op": "interact"})
        ann.expect("disabled", entity="func_door#1")
        self.assertEqual(ann.call("move", pos=[2, 0, 1], epoch=epoch)["ev"], "ok")


class Doors(Level):
    """A slab takes 1 s to open at this speed: 96 units upward, less a lip of 8."""
    SLOW = {"angle": -1, "speed": 88}

    def door(self, y=0, **keys):
        return entity("func_door", slab(y), **self.SLOW, **keys)

    def test_a_door_is_open_until_it_has_shut_again(self):
        self.build(self.door(targetname="gate", wait=2))
        self.assertEqual(self.blocked(..., "gate", ..., 3.7, ..., 0.4, ...), "X - - X")
        self.assertEqual(self.blocked("gate", 3, "gate", 3, ..., 1.1, ...), "- X")
        self.assertEqual(self.blocked("gate", {"op": "deactivate", "entity": "gate"}, ...), "X")

    def test_a_door_that_stays_open(self):
        self.build(self.door(targetname="gate", wait=-1))
        self.assertEqual(self.blocked(..., "gate", 60, ...), "X -")

    def test_a_door_that_toggles(self):
        self.build(self.door(targetname="gate", spawnflags=32),
                   self.door(2, targetname="gate", spawnflags=32))
        self.assertEqual(self.blocked("gate", 60, ..., "gate", ..., 1.1, ..., *["gate"] * 3,
                                      9, ..., lanes=(0, 2)), "-- -- XX --")

    def test_a_door_that_starts_open(self):
        self.build(self.door(targetname="gate", spawnflags=1, wait=2))
        self.assertEqual(self.blocked(..., "gate", ..., 1, ..., 2, ...), "- - X -")

    def test_a_named_door_does_not_open_on_approach(self):
        self.build(self.door(targetname="gate"))
        self.run_for((-1, 0), 1, (1, 0), at=(-6, 0))
        self.assertEqual(self.named("teleported", "by"), ["func_door#1"])

    def test_a_runner_passes_a_door_even_if_half_a_second_of_moves_comes_at_once(self):
        self.build(self.door())
        for first in 0, 5, 10:
            moves = [{"op": "move", "as": "ann", "pos": [-10 + i * 8 / 30, 0, HEIGHT]}
                     for i in range(60)]
            bunches = [moves[max(i, 0):i + 15] for i in range(first - 15, 60, 15)]
            self.events = self.play({"op": "hello", "name": "ann", "pos": [-10, 0, HEIGHT]}, *(
                each for bunch in bunches for each in ({"op": "step", "ticks": 15}, *bunch)))
            self.assertEqual(self.named("teleported", "by"), [])
            self.assertEqual(self.named("disabled", "entity"), ["func_door#1"])

    def test_a_door_stays_open_while_someone_is_near(self):
        self.build(self.door(target="bell"), entity("info_notnull", targetname="bell"))
        self.assertEqual(self.blocked(..., 1, (-2, 0), 30, ..., (-20, 0), 5, ...), "X - X")
        self.assertEqual(self.named("activate", "controller").count("bell"), 1)

    def test_a_trigger_holds_its_door_open(self):
        self.build(self.door(targetname="gate"),
                   entity("trigger_multiple", brush((-3, -1, 0), (-1, 1, 2)), target="gate"))
        self.assertEqual(self.blocked(1, (-2, 0), 30, ..., (-20, 0), 5, ...), "- X")

    def test_linked_doors(self):
        lanes = 0, 2, 4, 6, 10
        self.build(self.door(0), self.door(4, targetname="gate"), self.door(2),
                   self.door(6, spawnflags=4, targetname="other"), self.door(10))
        self.assertEqual(self.blocked(1, (-2, 0), ..., "gate", ..., lanes=lanes), "XXXXX ---XX")
        self.build(self.door(0, team="a", targetname="gate"), self.door(2, health=1),
                   self.door(10, team="a"), game="Quake 2")
        self.assertEqual(self.blocked("gate", ..., lanes=(0, 2, 10)), "-X-")

    def test_doors_that_target_each_other(self):
        self.build(self.door(0, targetname="a", target="b"),
                   self.door(4, targetname="b", target="a"))
        self.assertEqual(self.blocked("a", ..., 6, ..., lanes=(0, 4)), "-- XX")

    def test_a_key_door(self):
        self.build(self.door(spawnflags=8), entity("item_key1", origin="-384 0 24"),
                   entity("item_key2", origin="-96 96 24"))
        self.assertEqual(self.blocked(1, (-2, 0), ..., (-3, 3), 0.1, ..., (-20, 0), 60, ...),
                         "X - -")
        self.assertEqual(self.named("tagged", "tag"), ["silver_key", "gold_key"])

    def test_a_press_does_not_replace_the_key(self):
        self.build(self.door(spawnflags=16, prompt="Open"))
        self.assertEqual(self.blocked(1, (-1, 0), {"op": "interact", "as": "ann"}, ...), "X")
        self.assertEqual(self.named("denied", "reason"), ["condition"])

    def test_what_is_shot_opens_when_the_backend_activates_it(self):
        for classname, keys in (("func_door", {"health": 5}), ("func_door_secret", {}),
                                ("func_breakable", {})):
            self.build(entity(classname, slab(), **keys))
            self.assertIn(f'your backend must activate: "{classname}#1"', self.report)
            self.assertEqual(self.blocked(1, (-1, 0), ..., f"{classname}#1", ...), "X -")

    def test_flags_mean_what_the_game_says(self):
        self.build(self.door(spawnflags=8), game="Quake 2")
        self.assertEqual(self.blocked(..., 1, (-1, 0), ...), "X -")
        self.build(self.door(0, spawnflags=256), self.door(4, spawnflags=8), game="Half-Life")
        self.assertEqual(self.blocked(1, (-1, 0), ..., {"op": "interact", "as": "ann"}, ...,
                                      lanes=(0, 4)), "X- --")
        self.build(entity("func_wall", slab(), spawnflags=3, targetname="wall"), game="Quake 2")
        self.assertEqual(self.blocked(..., "wall", ..., "wall", ...), "- X -")


class Targets(Level):
    BELL = entity("info_notnull", targetname="bell")

    def rings(self, *steps):
        """Returns the ticks at which the bell is activated."""
        self.run_for(*steps, at=(-3, 0))
        return [e["tick"] for e in self.events if e.get("controller") == "bell"]

    def test_some_triggers_ignore_touch(self):
        for classname, keys, game in [
                ("trigger_relay", {}, ""), ("trigger_counter", {"count": 1}, ""),
                ("trigger_multiple", {"spawnflags": 1}, ""), ("trigger_once", {"health": 1}, ""),
                ("trigger_secret", {"spawnflags": 1}, ""),
                ("trigger_multiple", {"spawnflags": 2}, "Quake 2")]:
            with self.subTest(classname, **keys):
                self.build(entity(classname, slab(0, "trigger"), target="bell", targetname="it",
                                  **keys), self.BELL, game=game)
                self.assertEqual(self.rings((0, 0), 1), [])
                self.assertEqual(len(self.rings("it")), 1)

    def test_a_trigger_that_starts_off(self):
        self.build(entity("trigger_once", slab(), target="bell", targetname="it", spawnflags=4),
                   self.BELL, game="Quake 2")
        self.assertEqual(self.rings((3, 0)) + self.rings("it"), [])
        self.assertEqual(len(self.rings("it", (3, 0))), 1)

    def test_relays_that_share_a_name_all_fire_after_their_delays(self):
        self.build(*(entity("trigger_relay", targetname="go", target="bell", delay=delay)
                     for delay in (0, 1, 2.5)), self.BELL)
        first, *later = self.rings("go", 3)
        self.assertEqual([tick - first for tick in later], [30, 75])

    def test_a_multi_manager(self):
        self.build(entity("multi_manager", targetname="go", bell=0, **{"bell#1": 2}), self.BELL)
        first, second = self.rings("go", 3)
        self.assertEqual(second - first, 60)

    def test_a_counter_fires_once_at_its_count(self):
        for delay in 0, 1:
            self.build(entity("trigger_counter", targetname="go", target="bell", count=3,
                              delay=delay), self.BELL)
            self.assertEqual(self.rings("go", "go", 2), [])
            self.assertEqual(self.rings(*["go"] * 6, 2), [4 + 30 * delay])

    def test_a_single_use_trigger_fires_once_by_touch_or_by_name(self):
        self.build(entity("trigger_once", slab(), target="bell", targetname="it"), self.BELL)
        self.assertEqual(len(self.rings((0, 0), "it")), 1)
        self.assertEqual(len(self.rings("it", (0, 0))), 1)

    def test_a_trigger_has_a_delay_and_a_killtarget(self):
        self.build(entity("trigger_once", brush((-16, -1, 0), (-15, 1, 2)), killtarget="bars",
                          delay=1),
                   entity("func_wall", slab(), targetname="bars"))
        self.assertEqual(self.blocked((-15, 0), ..., 1, ...), "X -")

    def test_a_relay_that_kills_itself(self):
        self.build(entity("trigger_relay", targetname="go", target="bell", killtarget="go"),
                   entity("trigger_multiple", slab(), target="go"), self.BELL)
        self.assertEqual(len(self.rings((0, 0), (-3, 0), (0, 0))), 1)

    def test_a_button_waits_between_presses(self):
        press = {"op": "interact", "as": "ann"}
        for wait, count in (2, 2), (-1, 1):
            self.build(entity("func_button", slab(), target="bell", wait=wait), self.BELL)
            self.assertEqual(len(self.rings((-1, 0), press, 1, press, 1, press)), count)

    def test_what_cannot_fire_is_reported(self):
        self.build(entity("monster_dog", target="bell"), entity("light", target="bell"), self.BELL)
        self.assertIn('the targets, which your backend must fire, of: "monster_dog"\n', self.report)


if __name__ == "__main__":
    unittest.main()
