"""The tests that every SDK must pass in a world that moves: motions, riding and actions."""
import math
import pathlib

import harness
import scenario
from scenario import SHORT_TIMEOUT

WORLD = pathlib.Path(__file__).with_name("moving.yaml")
MOVERS = ["looper", "guard", "blade", "zone", "wheel", "ferry"]
CHILDREN = ["zone_mark", "wheel/rim", "wheel/piston", "tower/vane"]
Z_UP = """
settings: {up: z, tick_rate: 60}
entities:
  - {name: guard, shape: point, motion: {path: [[0, 0, 0], [2, 0, 0], [2, 2, 1]], speed: 11,
                                         repeat: loop, face: true}}
  - {name: blade, shape: point, rot: [0.6, 0, 0, 0.8], motion: {spin: 300}}
"""


def on_carrier(carrier, local):
    """The world position of a point on an upright carrier, with Y up."""
    x, y, z = local
    sine, cosine = math.sin(math.radians(carrier["yaw"])), math.cos(math.radians(carrier["yaw"]))
    offset = x * cosine + z * sine, y, z * cosine - x * sine
    return [a + b for a, b in zip(carrier["pos"], offset)]


class Fixture(scenario.Fixture):
    def begin(self, world=WORLD, **options):
        self.start(world=world)
        self.direct = self.server.backend()
        ann = self.connect("ann", **options)
        self.next_event(ann, "spawned", entity="ann")
        return ann

    def next_event(self, client, ev, **fields):
        """Waits for such an event, and skips those before it."""
        def find():
            return next((index + 1 for index in range(client.read, len(client.events))
                         if harness.matches(client.events[index], ev, fields)), None)

        self.until(find)
        client.read = find()
        client.poll()
        return client.events[client.read - 1]

    def assert_near(self, found, expected, what=None):
        self.assertLess(math.dist(found, expected), 1e-5, (what, found, expected))

    def assert_yaw(self, found, expected, what=None):
        self.assertAlmostEqual(math.remainder(found - expected, 360), 0, 4, (what, found, expected))

    def assert_pose(self, found, expected, what):
        self.assert_near(found["pos"], expected["pos"], what)
        self.assert_yaw(found["yaw"], expected["yaw"], what)
        if "rot" in expected:  # A quaternion and its negative are the same rotation.
            sign = math.copysign(1, sum(a * b for a, b in zip(found["rot"], expected["rot"])))
            self.assert_near([sign * each for each in found["rot"]], expected["rot"], what)

    def pose_at(self, client, name, tick):
        return self.driver.ask("pose_at", client.name, name, repr(tick))

    def described(self):
        """The server's own description of each entity, by name, and the tick of that."""
        backend = self.server.backend(**{"as": "ann"})
        backend.close()
        snapshot = backend.snapshot
        return {row["entity"]: row for row in snapshot["entities"]}, snapshot["tick"]

    def assert_follows(self, client, objects, children=(), ticks=20):
        """Asserts that the client computes the poses that the server reports from now on."""
        watcher = self.server.backend()
        began = watcher.call("subscribe", positions=240)["tick"]
        self.until(lambda: watcher.events[-1]["tick"] > began + ticks)
        watcher.close()
        reports = [each for each in watcher.received("moved") if each["entity"] in objects]
        self.assertTrue(reports)
        rows, tick = self.described()
        for each in *reports, *({**rows[name], "tick": tick} for name in (*objects, *children)):
            self.assert_pose(self.pose_at(client, each["entity"], each["tick"]), each, each)

    def until_at(self, name, key, expected):
        self.until(lambda: math.dist(self.described()[0][name][key], expected) < 1e-5)

    def assert_never_put_back(self, since_tick=0):
        self.direct.call("ping")
        self.assertEqual([each for each in self.direct.received("teleported")
                          if each["reason"] != "teleport" and each["tick"] >= since_tick], [])

    def attach(self, client, carrier, mode, pos):
        self.direct.call("attach", entity=client.name, to=carrier, mode=mode, pos=pos)
        event = self.next_event(client, "attached", entity=client.name)
        self.assert_has(client.view["ride"], mode=mode, carrier=carrier)
        self.assert_has(client.view["visible"][client.name], mode=mode, carrier=carrier)
        self.assertEqual(client.view["epoch"], event["epoch"])
        return client.view["ride"]

    def assert_walks_on_after(self, client, event):
        """Asserts that the ride is over, and that the player's moves are in the world again."""
        self.assert_has(client.view["ride"], mode=None, carrier=None, pos=event["pos"])
        self.assert_has(client.view["visible"][client.name], mode=None, carrier=None)
        x, y, z = event["pos"]
        client.do("move", x, y + 1, z)
        self.until_at(client.name, "pos", [x, y + 1, z])
        self.assert_never_put_back(event["tick"])


class MovingCalls(Fixture):
    """These use every call and field, which is enough for an SDK that wraps the C client."""

    def test_an_entity_that_faces_its_way_is_tilted_until_it_departs(self):
        ann, tilt = self.begin(), [0.6, 0, 0, 0.8]
        self.direct.call("spawn", name="leaner", pos=[-10, 0, 2], rot=tilt,
                         motion={"path": [[-10, 0, 2], [-10, 0, 9]], "speed": 0.01, "face": True})
        departs = self.next_event(ann, "spawned", entity="leaner")["motion"]["departs"]
        self.assert_near(self.pose_at(ann, "leaner", departs)["rot"], tilt)
        self.assert_near(self.pose_at(ann, "leaner", departs + 1)["rot"], [0, 0, 0, 1])

    def test_a_rider_follows_a_carrier_that_comes_into_view_after_it(self):
        ann = self.begin()
        self.direct.call("configure", entity="ferry", audience="backend")
        self.direct.call("spawn", name="sailor", pos=[-10, 0, 2])
        self.direct.call("attach", entity="sailor", to="ferry", pos=[1, 0, 0])
        self.next_event(ann, "attached", entity="sailor")
        self.assert_has(ann.view["visible"]["sailor"], mode="seat", carrier=None)

        self.direct.call("configure", entity="ferry", audience="all")
        self.next_event(ann, "configured", entity="sailor")
        self.assert_has(ann.view["visible"]["sailor"], mode="seat", carrier="ferry")
        self.assert_near(self.pose_at(ann, "sailor", 1e4)["pos"],
                         on_carrier(self.pose_at(ann, "ferry", 1e4), [1, 0, 0]))

        self.direct.call("configure", entity="ferry", audience="backend")
        self.next_event(ann, "configured", entity="sailor")
        self.assert_has(ann.view["visible"]["sailor"], mode="seat", carrier=None)

    def test_motions_give_the_servers_poses(self):
        ann = self.begin()
        self.assert_follows(ann, MOVERS, CHILDREN, ticks=55)
        rows, tick = self.described()
        self.assert_near(self.pose_at(ann, "zone", tick)["scale"], rows["zone"]["scale"])
        self.assertEqual(self.pose_at(ann, "zone_mark", 1e9)["scale"], [1, 3, 1])
        self.assertEqual(self.pose_at(ann, "wheel/rim", tick)["scale"], [0.5, 0.5, 0.5])
        self.assertEqual(self.pose_at(ann, "nobody", tick), {})

        # The view is at the clock's tick, which goes on without any event.
        before = ann.view["tick"]
        self.until(lambda: ann.view["tick"] > max(before, tick))
        self.assertEqual(ann.view["tick_rate"], 60)
        for name in *MOVERS, *CHILDREN:
            shown, expected = ann.view["visible"][name], self.pose_at(ann, name, ann.view["tick"])
            self.assert_pose(shown, expected, name)
            self.assert_near(shown["scale"], expected["scale"], name)
            self.assertEqual(shown["pose_tick"], ann.view["tick"])
        self.assertEqual([each for each in ann.events if each["ev"] in ("moved", "pong")], [])

    def test_a_passenger_turns_and_is_drawn_with_its_carrier(self):
        ann = self.begin()
        bob = self.connect("bob")
        self.next_event(bob, "spawned", entity="bob")
        self.attach(ann, "ferry", "seat", [2.5, 0, 0])
        self.next_event(bob, "attached", entity="ann")
        self.assert_follows(bob, ["ann"], ticks=5)

        bob.do("positions", 10)
        ann.do("turn", 99, 99, 99, 45)
        self.until(lambda: abs(bob.view["visible"]["ann"]["local_yaw"] - 45) < 1e-3)
        rider, ferry = (bob.view["visible"][name] for name in ("ann", "ferry"))
        self.assert_has(rider, mode="seat", carrier="ferry", pose_tick=bob.view["tick"])
        self.assert_near(rider["pos"], on_carrier(ferry, [2.5, 0, 0]))
        self.assert_yaw(rider["yaw"], ferry["yaw"] + 45)
        ann.do("press_on", "ferry_bell", "-")
        self.next_event(ann, "interact", target="ferry_bell")
        self.assertEqual([each for each in ann.events if each["ev"] == "error"], [])

        self.direct.call("detach", entity="ann")
        self.assert_walks_on_after(ann, self.next_event(ann, "detached", entity="ann"))

    def test_a_walker_moves_on_its_carrier_whatever_it_subscribes_to(self):
        ann = self.begin()
        ann.do("subscribe", "interact", "ferry_bell")
        self.expect_answers(ann, "ok")
        self.assertEqual(self.attach(ann, "ferry", "walk", [1, 0, 0])["pos"], [1, 0, 0])
        for x, z in (1, 1), (2, 1), (2.5, 0):
            ann.do("turn", x, 0, z, 10)
        ann.do("press_on", "ferry_bell", "-")
        self.next_event(ann, "interact", target="ferry_bell")
        rows, _ = self.described()
        self.assert_near(rows["ann"]["pos"], on_carrier(rows["ferry"], [2.5, 0, 0]))

        self.direct.call("despawn", entity="ferry")
        self.assert_walks_on_after(ann, self.next_event(ann, "detached", entity="ann"))

    def test_a_driver_moves_its_carrier_and_is_put_back_with_it(self):
        ann = self.begin()
        ride = self.attach(ann, "car", "drive", [0, 0, 1])
        self.assertEqual(ride["pos"], [-10, 0, -5])
        self.assert_yaw(ride["yaw"], 90)
        ann.do("turn", -8, 0, -5, 180)
        self.until_at("ann", "pos", [-8, 0, -6])
        self.assert_never_put_back()

        self.direct.call("teleport", entity="car", pos=[-14, 0, -5])
        self.next_event(ann, "teleported", entity="ann")
        self.assert_has(ann.view["ride"], mode="drive", carrier="car", pos=[-14, 0, -5])
        ann.do("move", -14, 0, -12)
        self.next_event(ann, "teleported", entity="ann", reason="blocked")
        self.assert_has(ann.view["ride"], mode="drive", pos=[-14, 0, -5])
        ann.do("move", -15, 0, -5)
        self.until_at("car", "pos", [-15, 0, -5])

        self.direct.call("teleport", entity="ann", pos=[0, 9, 0])
        self.assert_walks_on_after(ann, self.next_event(ann, "teleported", entity="ann"))

    def test_actions(self):
        ann = self.begin()
        ann.do("turn", -10, 0, 1, 90)
        ann.do("act", "wave", "-", "-", "-", "-")
        event = self.next_event(ann, "act", name="wave")
        self.assert_near(event["dir"], [1, 0, 0])
        self.assert_near(event["pos"], [-10, 0, 1])
        ann.do("act", "wave", 0, 0, 5, "-")
        self.next_event(ann, "denied", action="wave", reason="cooldown")
        for words in ("nan", 0, 0, "-"), (1, 0, 0, -1):
            self.assertEqual(ann.attempt("act", "fire", *words), "bad_value")
        self.assertEqual(ann.attempt("press_on", "ferry_bell", "nan"), "bad_value")

        # The duck has flown on by the time of the shot.
        tick = ann.view["tick"]
        x, y, z = ann.view["visible"]["duck"]["pos"]
        self.until(lambda: ann.view["tick"] > tick + 6)
        ann.do("act", "fire", x + 10, y, z - 1, repr(tick))
        self.next_event(ann, "hit", target="duck")

    def test_a_delay_makes_the_view_and_its_presses_late(self):
        ann = self.begin()
        self.assertEqual(ann.attempt("delay", -1), "bad_value")
        self.until(lambda: ann.view["tick"] > 20)
        ann.do("delay", 0.25)
        self.until(lambda: ann.view["tick"] < ann.events[-1]["tick"] - 10)
        before = ann.view["tick"]
        seen = self.driver.ask("seen_tick", "ann", "car")["tick"]
        ann.do("act", "wave", "-", "-", "-", "-")
        event = self.next_event(ann, "act")
        self.assertTrue(before <= seen <= ann.view["tick"])
        # Whatever the machine's load, the action's tick lies between those of the two polls.
        self.assertGreaterEqual(event["rewind"],
                                (event["tick"] - 1 - ann.view["tick"]) / 60 - 1e-6)
        self.assertLessEqual(event["rewind"], (event["tick"] - before) / 60 + 1e-6)


class Moving(MovingCalls):
    def test_motions_with_z_up(self):
        self.assert_follows(self.begin(Z_UP), ["guard", "blade"])

    def test_a_motion_that_is_changed_or_interrupted(self):
        ann = self.begin()
        for op, name, fields in (
                ("configure", "looper", {"motion": {"speed": 9}}),
                ("configure", "guard", {"motion": {"path": [[1, 1, 1], [2, 1, 1]], "speed": 40,
                                                   "repeat": "once"}}),
                ("configure", "blade", {"motion": None}),
                ("configure", "wheel/rim", {"pos": [0, 1, 2]}),
                ("configure", "zone", {"motion": {"scale_to": 4, "scale_seconds": 0.1}}),
                ("disable", "ferry", {}),
                ("teleport", "wheel", {"pos": [0, 7, 0]})):
            self.direct.call(op, entity=name, **fields)
            self.next_event(ann, "configured", entity=name)
        self.assert_follows(ann, MOVERS, CHILDREN)
        self.until(lambda: ann.view["visible"]["guard"]["pos"] == [2, 1, 1]
                   and ann.view["visible"]["zone"]["scale"] == [4, 4, 4])

    def test_what_is_reported_carries_its_motion_and_its_children(self):
        ann = self.begin()
        ann.do("positions", 60)
        self.direct.call("spawn", name="load", prefab="thing", parent="car", pos=[0, 0, 2])
        self.direct.call("move", entity="blade", pos=[5, 5, 5])
        self.direct.call("move", entity="car", pos=[-12, 0, -5], rot=[0.6, 0, 0, 0.8])
        self.until(lambda: [ann.view["visible"][name]["pos"] for name in ("blade", "car")]
                   == [[5, 5, 5], [-12, 0, -5]])
        self.assert_follows(ann, ["blade"], ticks=3)
        rows, _ = self.described()
        for name in "car", "load":
            self.assert_pose(ann.view["visible"][name], rows[name], name)

    def test_a_rider_resumes_and_learns_what_it_has_missed(self):
        ann, bob = self.begin(timeout=SHORT_TIMEOUT), self.connect("bob", timeout=SHORT_TIMEOUT)
        cat = self.connect("cat", timeout=SHORT_TIMEOUT)
        for each in bob, cat:
            self.next_event(each, "spawned", entity=each.name)
        self.attach(ann, "ferry", "walk", [1, 0, 0])
        self.attach(bob, "ferry", "seat", [0, 0, 1])
        self.proxy.cut()
        ann.do("move", 1, 0, 2)
        self.direct.call("detach", entity="bob")
        self.direct.call("attach", entity="cat", to="car", mode="drive")
        for each in ann, bob, cat:
            self.next_event(each, "error", code="network")
        self.proxy.restore()

        self.next_event(ann, "welcome", resumed=True)
        self.until_at("ann", "local_pos", [1, 0, 2])
        self.assert_has(ann.view["ride"], mode="walk", carrier="ferry")
        self.assertNotIn("teleported", [each["ev"] for each in ann.events])
        self.next_event(cat, "attached", entity="cat", carrier="car", mode="drive")
        self.next_event(cat, "teleported", entity="cat")
        self.assert_has(cat.view["ride"], mode="drive", carrier="car", pos=[-10, 0, -5])
        cat.do("move", -11, 0, -5)
        self.until_at("car", "pos", [-11, 0, -5])
        self.next_event(bob, "detached", entity="bob")
        self.assert_walks_on_after(bob, self.next_event(bob, "teleported", entity="bob"))
