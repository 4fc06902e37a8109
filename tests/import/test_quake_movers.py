"""Quake's trains, platforms and rotating brushes, as they move in a room."""
import math
import random
import unittest

import test_quake
from test_quake import HEIGHT, brush, entity

HALF = (1, 1, 0.5)  # from the lowest corner of a train to its middle
SLACK = 0.15  # metres that a train at 2 m/s may lose in a change of section


def train(target="a", **keys):
    """A deck of 2 by 2 by 1 m, which is drawn far from its path and goes at 2 m/s."""
    return entity("func_train", brush((50, 50, 50), (52, 52, 51)),
                  **{"name": "train", "target": target, "speed": 64, **keys})


def corner(name, x, y=0, target="", **keys):
    """Puts the middle of a train that is guided by its lowest corner at x, y, 0."""
    origin = " ".join(str(32 * (c - h)) for c, h in zip((x, y, 0), HALF))
    return entity("path_corner", targetname=name, target=target, origin=origin, **keys)


def activate(name="go"):
    return [{"op": "activate", "entity": name}]


def join(x, y, z):
    return [{"op": "hello", "name": "ann", "pos": [x, y, z + HEIGHT]}]


def walk(*pos):
    return [{"op": "move", "as": "ann", "pos": pos}]


GAMES = "Quake", "Quake 2", "Quake 3", "Half-Life"
SAMPLE = (train(targetname="go", spawnflags=2) + corner("a", 0, 0, "b", wait=0.5)
          + corner("b", 4, 0, "c", speed=96, spawnflags=3) + corner("c", 4, 4, "b", wait=-1)
          + entity("func_plat", brush((9, 0, 0), (12, 3, 4)), targetname="go")
          + entity("func_rotating", brush((20, 0, 0), (21, 4, 1)), targetname="go", spawnflags=4,
                   origin="640 0 0"))


class Level(test_quake.Level):
    def build(self, *entities, game="Quake", flags=()):
        return super().build(*entities, game=game, flags=flags)


class Together(Level):
    def test_one_name_starts_several_movers(self):
        for game in GAMES:
            self.build(SAMPLE, game=game)
            self.assertRegex(self.report, "^level: imported .* 3 solids, 3 motions\n$")
            self.events = self.play(*activate(), {"op": "step", "ticks": 300})
            self.assertEqual(self.named("error", "message"), [])
            self.assertEqual(set(self.named("arrived", "entity")), {"train", "func_plat#1"})

    def test_movers_that_are_despawned_leave_no_failing_logic(self):
        self.build(SAMPLE, game="Half-Life")
        movers = "train", "func_plat#1", "func_rotating#1"
        for ticks in 1, 90:
            self.events = self.play(*activate(), {"op": "step", "ticks": ticks},
                                    *({"op": "despawn", "entity": name} for name in movers),
                                    *activate(), {"op": "step", "ticks": 150})
            self.assertEqual(self.named("error", "message"), [])
            self.assertEqual(tuple(self.named("despawned", "entity")), movers)


class Trains(Level):
    def assert_route(self, wanted, actions=None, delta=SLACK, shift=(0, 0, 0), name="train"):
        places = {seconds: [c + s for c, s in zip((*place, 0), shift)]
                  for seconds, place in wanted.items()}
        self.assert_track(name, places, actions, delta=delta)

    def test_a_loop_with_waits(self):
        self.build(train(), corner("a", 0, 0, "b", wait=2), corner("b", 4, 0, "c", wait=1),
                   corner("c", 4, 3, "a"))
        self.assertNotIn("warning", self.report)
        self.assert_route({1: (2, 0), 2.5: (4, 0), 4: (4, 2), 8: (0, 0), 10: (2, 0), 91: (2, 0)},
                          delta=0.001)

    def test_a_chain_that_ends(self):
        for last in corner("b", 4), corner("b", 4, 0, "a", wait=-1), corner("b", 4, 0, "b"):
            self.build(train(targetname="go"), corner("a", 0, 0, "b"), last)
            self.assert_route({1: (0, 0), 3: (2, 0), 5: (4, 0), 9: (4, 0)},
                              {2: activate(), 2.5: activate(), 6: activate()})

    def test_the_first_corner_stops_a_train_only_when_it_returns(self):
        self.build(train(), corner("a", 0, 0, "b", wait=-1), corner("b", 4, 0, "a"))
        self.assert_route({1: (2, 0), 3: (2, 0), 5: (0, 0)}, delta=0.001)

    def test_a_loop_to_a_later_corner(self):
        self.build(train(), corner("a", 0, 0, "b"), corner("b", 1, 0, "c"),
                   corner("c", 2, 0, "d", wait=1), corner("d", 2, 4, "c"))
        self.assert_route({1.8: (2, 0), 3: (2, 2), 4: (2, 4), 6.5: (2, 0), 53: (2, 2)})

    def test_which_point_is_on_the_corners(self):
        path = corner("a", 0, 0, "b"), corner("b", 4)
        pivot = brush((51.5, 49.5, 49.5), (52.5, 50.5, 50.5), "common/origin")
        for game, extra, lowest in (("Quake 2", "", (3, -1, -0.5)), ("Quake 3", "", (3, -1, -0.5)),
                                    ("Quake 3", pivot, (1, -1, -0.5)),
                                    ("Half-Life", "", (2, -2, -1))):
            deck = self.build(train()[:-2] + extra + "}\n", *path, game=game)["train"]
            low = min(deck["points"])
            self.assert_track("train", {3: [c - p for c, p in zip(lowest, low)]})

    def test_quake_2_stops_and_starts(self):
        path = corner("a", 0, 0, "b"), corner("b", 4, 0, "a", wait=-1)
        self.build(train(targetname="go", spawnflags=1), *path, game="Quake 2")
        self.assert_route({1.5: (3, 0), 4: (4, 0), 6: (2, 0), 12: (4, 0)},
                          {1: activate(), 5: activate()})
        self.build(train(targetname="go", spawnflags=2), *path, game="Quake 2")
        self.assert_route({1: (0, 0), 4: (2, 0), 7: (4, 0), 9: (2, 0)},
                          {seconds: activate() for seconds in (2, 3, 5, 8)})

    def test_the_speeds_of_corners(self):
        path = corner("a", 0, 0, "b"), corner("b", 4, 0, "a", speed=32)
        self.build(train(), *path)
        self.assert_route({3: (2, 0), 5: (2, 0)})
        self.build(train(targetname="go"), *path, game="Quake 3")
        self.assert_route({3: (3, 0), 7: (2, 0)}, delta=2 * SLACK)
        self.build(train(targetname="go"), *path, game="Half-Life")
        self.assert_route({4: (3, 0), 5.5: (2, 0), 9: (1, 0)},
                          {seconds: activate() for seconds in (1, 5, 6)}, shift=[-h for h in HALF])

    def test_a_corner_that_teleports_and_fires(self):
        bell = entity("info_notnull", targetname="bell")
        wire = entity("trigger_multiple", brush((1.9, -5, -5), (2.1, 5, 5)))
        for game, keys, shift in (
                ("Quake 2", {"spawnflags": 1, "pathtarget": "bell"}, (0, 0, 0)),
                ("Half-Life", {"spawnflags": 2, "message": "bell"}, [-h for h in HALF])):
            self.build(train(), corner("a", 0, 0, "b", wait=1, **keys), corner("b", 4, 0, "a"),
                       bell, wire, game=game)
            self.assert_route({1: (2, 0), 2.5: (0, 0), 4: (2, 0), 5.7: (0, 0)}, shift=shift,
                              delta=2 * SLACK)
            self.assertEqual(self.named("activate", "controller"), ["bell"] * 2)

    def test_random_chains_keep_their_speeds_and_waits(self):
        rng, level, chains = random.Random(7), [], {}
        for name in (f"t{number}" for number in range(40)):
            count = rng.randint(2, 5)
            following = [*range(1, count), rng.choice([None, *range(count - 1)])]
            chains[name] = [((i, rng.randint(0, 4)), rng.choice([0, 0, 0.5, 2]),
                             rng.choice([0, 0, 0, 3, 5]), rng.random() < 0.2, after)
                            for i, after in enumerate(following)]
            level.append(train(f"{name}.0", name=name))
            for i, (place, wait, speed, jumps, after) in enumerate(chains[name]):
                level += [corner(f"{name}.{i}", *place, "" if after is None else f"{name}.{after}",
                                 wait=wait, speed=32 * speed, spawnflags=2 * jumps,
                                 message=f"{name}/{i}"),
                          entity("info_notnull", targetname=f"{name}/{i}")]
        self.build(*level, game="Half-Life")
        rings = [e for e in self.play({"op": "step", "ticks": 600}) if e["ev"] == "activate"]
        for name, chain in chains.items():
            at, speed, departs = 0, chain[0][2] or 2, 0
            for ring in (e for e in rings if e["controller"].startswith(name + "/")):
                place, at = chain[at][0], chain[at][4]
                self.assertEqual(ring["controller"], f"{name}/{at}", chain)
                goal, wait, new_speed, jumps, _ = chain[at]
                due = departs + (0 if jumps else 30 * math.dist(place, goal) / speed)
                self.assertAlmostEqual(ring["tick"], due, delta=2, msg=chain)
                speed, departs = new_speed or speed, ring["tick"] + 30 * wait
            self.assertTrue(chain[at][4] is None or departs > 500, chain)

    def test_a_player_is_carried_and_walks_off(self):
        self.build(train(), corner("a", 0, 0, "b"), corner("b", 4))
        self.assert_track("ann", {3: (4, 0, 0.5 + HEIGHT), 5: (7, 0, 0.5 + HEIGHT)},
                          {0: join(0, 0, 0.5), 4: walk(3, 0, 0.5 + HEIGHT)}, delta=SLACK)
        self.assertEqual(self.named("attached", "mode"), ["walk"])
        self.assertEqual(self.named("detached", "carrier"), ["train"])

    def test_a_player_beside_a_train_is_blocked_and_not_carried(self):
        self.build(train(), corner("a", 0, 0, "b"), corner("b", 4))
        self.assert_track("ann", {4: (4, 1.3, -0.6)},
                          {0: join(4, 1.3, -1.5), 3: walk(4, -3, -0.6)})
        self.assertEqual(self.named("teleported", "by"), ["train"])
        self.assertEqual(self.named("attached", "mode"), [])

    def test_a_train_sets_off_no_trigger_but_its_rider_does(self):
        self.build(train(), corner("a", 0, 0, "b"), corner("b", 16),
                   entity("trigger_once", brush((3, -5, -5), (4, 5, 5))),
                   entity("func_door", brush((10, 3, -1), (12, 4, 2))),
                   entity("item_key1", origin="192 0 0"))
        self.assert_route({9: (16, 0)})
        self.assertEqual(self.named("enter", "trigger"), [])
        self.assert_route({9: (16, 0)}, {0: join(0, 0, 0.5)})
        self.assertLessEqual({"trigger_once#1", "func_door#1/approach"},
                             set(self.named("enter", "trigger")))

    def test_a_train_that_is_not_solid(self):
        for game, keys in ("Quake", {"solid": 0}), ("Half-Life", {"spawnflags": 8}):
            ghost = self.build(train(**keys), corner("a", 0, 0, "b"), corner("b", 4), game=game)
            self.assertEqual({"solid", "trigger", "motion"} & set(ghost["train"]), {"motion"})

    def test_a_name_that_lua_must_escape(self):
        name = "Bob's \\n car"
        self.build(train(name=name, targetname="go"), corner("a", 0, 0, "b"), corner("b", 4))
        self.assert_route({2: (2, 0)}, {1: activate()}, name=name)

    def test_broken_chains(self):
        light = entity("light", targetname="b")
        for level, message, end in [
                ([train("")], '"train" does not move: it has no target', None),
                ([train()], '"train" does not move: no path_corner has the targetname "a"', None),
                ([train(), corner("a", 3, 0, "b"), light],
                 '"train" stops here: no path_corner has the targetname "b"', (3, 0, 0)),
                ([train(), corner("a", 0, 0, "b"), corner("b", 1, 0, "c"), corner("c", 1, 0, "b")],
                 "the loop from this corner has almost no length", (1, 0, 0)),
                ([train(), corner("a", 0, 0, "b"), light, corner("b", 2), corner("b", 9)],
                 'goes to the first of 2 corners that are named "b"', (2, 0, 0))]:
            self.build(*level)
            self.assertRegex(self.report, rf"level:\d+:\d+: warning: .*{message}")
            self.assert_track("train", {9: end or (51, 51, 50.5)})

    def test_the_limit_of_corners(self):
        corners = [corner(f"c{i}", i, 0, f"c{i + 1}") for i in range(1025)]
        self.refuse(train("c0") + "".join(corners), '"train" has more than the limit of 1024')
        self.assertEqual(len(self.build(train("c1"), *corners)["train"]["motion"]["path"]), 1024)

    def test_a_merge_follows_the_corners(self):
        def level(x):
            return (train(targetname="go"), corner("a", 0, 0, "b", wait=-1),
                    corner("b", 4, 0, "c", wait=-1), corner("c", x, 0, "a", wait=1))

        wanted = self.build(*level(8), game="Quake 2")
        self.build(*level(6), game="Quake 2")
        self.assertEqual(self.build(*level(8), game="Quake 2", flags=("--merge", "world.yaml")),
                         wanted)
        self.assertNotIn("warning", self.report)


class Platforms(Level):
    def platform(self, **keys):
        """Its top is drawn at z = 4, and rests at 0. Its middle is 0.5 m lower."""
        return entity("func_plat", brush((-2, -2, 3), (2, 2, 4)),
                      **{"name": "lift", "height": 128, "speed": 128, **keys})

    def assert_tops(self, wanted, actions=None):
        self.assert_track("lift", {seconds: (0, 0, top - 0.5) for seconds, top in wanted.items()},
                          actions, delta=0.3)

    def test_it_carries_a_player_up_and_returns_once_left(self):
        self.build(self.platform())
        actions = {0: join(9, 0, 0), 1: walk(0, 0, HEIGHT), 8: walk(5, 0, 0.5 + HEIGHT)}
        self.assert_tops({0.5: 0, 1.5: 2, 2.2: 4, 7: 4, 8.9: 4, 9.5: 2, 10.2: 0, 20: 0}, actions)
        self.assert_track("ann", {3: (0, 0, 4 + HEIGHT), 20: (5, 0, 4 + HEIGHT)}, actions)

    def test_it_waits_for_a_player_to_be_well_on_it(self):
        self.build(self.platform())
        self.assert_tops({3: 0}, {0: join(1.9, 0, 0)})

    def test_it_waits_at_the_top_for_a_player_who_jumped_off(self):
        self.build(self.platform())
        self.assert_tops({3.8: 4, 4.5: 2}, {0: join(0, 0, 0), 0.5: walk(5, 0, 0.5 + HEIGHT)})

    def test_with_a_low_trigger_it_goes_up_and_down(self):
        self.build(self.platform(spawnflags=1))
        self.assert_track("ann", {3.9: (0, 0, 4 + HEIGHT), 5: (0, 0, HEIGHT),
                                  7: (0, 0, 4 + HEIGHT)}, {0: join(0, 0, 0)}, delta=0.3)

    def test_the_default_height_and_speed(self):
        pillar = brush((-2, -2, 0), (2, 2, 10))
        for game, keys, height, speed in (("Quake", {}, 9.75, 150),
                                          ("Quake 2", {"lip": 32}, 9, 200)):
            lift = self.build(entity("func_plat", pillar, **keys), game=game)["func_plat#1"]
            self.assertEqual((lift["pos"][2], lift["motion"]["speed"]), (5 - height, speed / 32))
        self.build(entity("func_plat", brush((0, 0, 0), (2, 2, 0.25))))
        self.assertIn("warning: this func_plat does not move: it is no higher than", self.report)

    def test_a_named_platform_starts_raised(self):
        self.build(self.platform(targetname="go"))
        self.assert_tops({7: 4, 8.5: 2, 15: 0, 17.2: 4},
                         {0: join(0, 0, 4), 1: walk(9, 0, 0.5 + HEIGHT), 8: activate(),
                          10: walk(9, 0, HEIGHT), 16: walk(0, 0, HEIGHT)})

    def test_platforms_that_only_an_activation_moves(self):
        self.build(self.platform(targetname="go"), game="Quake 3")
        self.assert_tops({1: 0, 3.5: 4, 4.5: 2, 9: 0}, {0: join(0, 0, 0), 2: activate()})
        self.build(self.platform(targetname="go", spawnflags=1), game="Half-Life")
        self.assert_tops({1: 4, 7: 0, 20: 4}, {0: join(0, 0, 4), 2: activate(), 8: activate()})

    def test_a_killtarget_removes_it(self):
        self.build(self.platform(targetname="go"),
                   entity("trigger_relay", targetname="bomb", killtarget="go"))
        self.assert_track("ann", {9: (0, 0, 2 + HEIGHT)},
                          {0: join(0, 0, 4), 1: activate(), 2.5: activate("bomb")}, delta=0.5)
        self.assertEqual(self.named("despawned", "entity"), ["go", "lift", "lift/shaft"])


class Rotators(Level):
    PIVOT = brush((9.5, 19.5, 29.5), (10.5, 20.5, 30.5), "origin")

    def blocked_ends(self, seconds, actions=()):
        """Returns the directions from the pivot in which a point 4 m away is inside the solid."""
        ends = {sign + "xyz"[axis]: [c + (4 if sign == "+" else -4) * (i == axis)
                                     for i, c in enumerate((10, 20, 30))]
                for axis in range(3) for sign in "+-"}
        events = self.play(
            *({"op": "spawn", "name": end, "pos": [c + 1 for c in pos]}
              for end, pos in ends.items()),
            *actions, {"op": "step", "ticks": 30 * seconds},
            *({"op": "why", "entity": end, "pos": pos} for end, pos in ends.items()))
        self.assertEqual([event for event in events if event["ev"] == "error"], [])
        return " ".join(e["entity"] for e in events if e.get("cause") == "blocked")

    def fan(self, axis=0, **keys):
        """An arm that reaches 5 m along an axis, with a clip brush as its tip."""
        def piece(start, end, texture):
            low, high = [9.75, 19.75, 29.75], [10.25, 20.25, 30.25]
            low[axis], high[axis] = low[axis] + start, low[axis] + end
            return brush(low, high, texture)
        return entity("func_rotating", piece(0, 3, "stone") + piece(3, 5, "clip") + self.PIVOT,
                      **{"name": "fan", "speed": 90, **keys})

    def test_axes_and_directions(self):
        for arm, flags, ends in ((0, 0, "+x +x"), (0, 1, "+y -x"), (0, 3, "-y -x"),
                                 (1, 5, "+z -y"), (1, 7, "-z -y"), (2, 9, "+x -z")):
            with self.subTest(flags=flags):
                self.build(self.fan(arm, spawnflags=flags), game="Quake 2")
                self.assertEqual(f"{self.blocked_ends(1)} {self.blocked_ends(2)}", ends)
        self.build(self.fan(spawnflags=2), game="Quake 3")
        self.assertEqual(self.blocked_ends(1), "+y")

    def test_activations_start_and_stop_it(self):
        second = [{"op": "step", "ticks": 30}]
        self.build(self.fan(targetname="go"), game="Half-Life")
        self.assertEqual(self.blocked_ends(2, second + activate() + second + activate()), "+y")
        self.build(self.fan(targetname="go", spawnflags=1), game="Half-Life")
        self.assertEqual(self.blocked_ends(1, second + activate() + second + activate()), "-x")

    def test_the_limit_of_speed(self):
        self.refuse(self.fan(speed=36001, targetname="go"), "^level:4:9: speed is 36001, must be")

    def test_a_turntable_carries_a_player(self):
        self.build(entity("func_rotating", brush((-4, -4, -1), (4, 4, 0)), speed=90, spawnflags=1))
        self.assertIn("turns about its middle: it has no origin brush", self.report)
        self.assert_track("ann", {1: (0, 3, HEIGHT), 2: (-3, 0, HEIGHT)}, {0: join(3, 0, 0)},
                          delta=0.2)


if __name__ == "__main__":
    unittest.main()
