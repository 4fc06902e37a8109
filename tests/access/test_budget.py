"""A player that costs too much is limited, and nobody else is."""
import itertools
import json
import pathlib
import signal
import subprocess
import tempfile
import time
import unittest

import enet
import harness
import jwt
import web

SECRET = "a secret for tests, of more than 32 bytes"
SPHERE = {"shape": "sphere", "radius": 1}
PADS = [{"name": f"pad{n}", "pos": [4 * n, 0, 0], **SPHERE, "trigger": {}} for n in range(200)]
WEST, EAST, ASIDE = [-10, 0, 0], [810, 0, 0], [0, 0, 50]
GATE = {"name": "gate", "pos": [0, 0, 100], **SPHERE, "trigger": {}}


def token(**claims):
    return jwt.encode({"exp": int(time.time()) + 600, **claims}, SECRET)


def emits(count, **timing):
    return {"op": "script", "lua": f"for n = 1, {count} do command{{op='emit', name='e'}} end",
            **timing}


class OtherAddressClient(harness.Client):
    """A client with another address on loopback."""

    def open(self):
        self.host = enet.Host(enet.Address(b"127.0.0.2", 0), 1, 2, 0, 0)
        self.peer = self.host.connect(enet.Address(self.server.host.encode(), self.server.port), 2)


class Case(harness.Case):
    def folder(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return pathlib.Path(folder.name)

    def start(self, entities, *flags, rate=10, secret=False, **settings):
        """At 10 events a second, a burst is 50, and 600 take longer than any test to earn back."""
        self.world = {"settings": {"tick_rate": 60, **settings}, "entities": [GATE, *entities],
                      **harness.ANY_SPEED}
        self.path = self.world_file(self.world)
        if secret:
            (path := self.folder() / "secret").write_text(SECRET)
            flags += "--secret-file", path
        self.server = self.serve(self.path, *web.HTTP, *flags,
                                 env={"TRIPLINE_MAX_EVENTS": str(rate)} if rate else {})
        self.backend = self.server.backend(**({"token": token(role="backend")} if secret else {}))
        return self.server

    def socket(self):
        client = web.Socket(self.server)
        self.addCleanup(client.vanish)
        return client

    def try_join(self, client=None, **hello):
        """Sends a hello, and returns the client once it has been welcomed or refused."""
        client = client or self.server.connect()
        self.server.wait(lambda: client.connected)
        client.send({"op": "hello", **hello})
        self.server.wait(lambda: client.events)
        return client

    def is_limited(self, player):
        return player.call("focus_next").get("code") == "limit"

    def exceed_budget(self, player):
        """Crosses all the pads in one move, which exceeds a small budget."""
        player.call("move", pos=EAST)
        self.assertTrue(self.is_limited(player))

    def assert_can_play(self, player):
        name = player.welcome["entity"]
        epoch = self.backend.call("query", entity=name).get("epoch", 0)
        player.move(*GATE["pos"], 0, epoch)
        player.expect("enter", trigger="gate", object=name)
        self.assertEqual(player.received("error"), [])


class Events(Case):
    def test_a_player_that_races_across_the_map_is_limited_and_others_are_not(self):
        data = self.folder() / "data"
        server = self.start(PADS, "--data", data, rate=None, audience="all")
        began = time.monotonic()
        listeners = [server.join(name="ann", pos=ASIDE), self.socket().join(name="bob", pos=ASIDE)]
        racers = [server.join(name="x", pos=WEST), self.socket().join(name="y", pos=WEST)]
        for _ in range(40):
            for racer in racers:
                for pos in [EAST, WEST] * 4:
                    racer.move(*pos)
            racers[0].call("ping")
        for racer in racers:
            self.assertIn("--max-events", racer.expect("error", code="limit")["message"])
        for listener in listeners:
            self.assert_can_play(listener)

        # Unlimited, each would cause 128,000. Each crossing also has its collider's event.
        allowed = 2000 * (5 + time.monotonic() - began) + 2 * 8 * 800
        for name in "xy":
            received = [event for event in listeners[0].events if event.get("object") == name]
            self.assertTrue(1000 < len(received) < allowed / 2, len(received))
        server.stop()
        replay = subprocess.run([harness.program("tripline"), "replay", data], text=True,
                                capture_output=True, env=harness.environment())
        self.assertEqual((replay.returncode, replay.stderr), (0, ""))
        self.assertEqual(
            [event for event in map(json.loads, replay.stdout.splitlines())
             if event["ev"] == "enter"], self.backend.received("enter"))

    def test_a_limited_players_last_move_is_held_and_not_lost(self):
        ann = self.start(PADS, rate=140).join(name="ann", pos=WEST)
        ann.call("move", pos=EAST)
        ann.move(*WEST)
        ann.move(*GATE["pos"])
        ann.expect("enter", trigger="gate")

    def test_a_limited_player_still_gets_events_and_can_ping_and_release(self):
        ann = self.start(PADS).join(name="ann", pos=WEST)
        self.exceed_budget(ann)
        ann.move(*WEST)
        self.assertEqual([ann.call(op).get("code") for op in ("ping", "release", "interact")],
                         [None, None, "limit"])
        self.assertEqual(self.backend.call("query", entity="ann")["pos"], EAST)
        self.backend.call("emit", name="news")
        ann.expect("emit", name="news")

    def test_work_counts_though_it_makes_no_event(self):
        locked = [{**pad, "trigger": {"when": "#string.rep('x', 9999) == 0"}} for pad in PADS]
        ann = self.start(locked).join(name="ann", pos=WEST)
        self.exceed_budget(ann)
        self.assertEqual(self.backend.received("enter"), [])

    def test_one_costly_press_is_waived_but_repeated_ones_are_not(self):
        for name, reaction in (("at once", emits(2000)),
                               ("in waves", [emits(40, delay=n / 50) for n in range(1, 21)])):
            with self.subTest(name):
                button = {"name": "button", "pos": ASIDE, "interactable": {"on_interact": reaction}}
                server = self.start([button], rate=20)
                count = 2000 if name == "at once" else 800
                ann, bob = (server.join(name=name, pos=ASIDE) for name in ("ann", "bob"))
                for player in ann, bob:
                    player.expect("focus", object=player.welcome["entity"])
                    player.call("interact")
                server.wait(lambda: len(ann.received("emit")) == 2 * count)
                self.assert_can_play(ann)
                presses = 1
                while bob.call("interact").get("code") != "limit":
                    presses += 1
                    self.assertLess(presses, 5)
                    server.wait(lambda: len(bob.received("emit")) == (presses + 1) * count)

    def test_reactions_to_a_hold_or_a_dwell_count(self):
        def press(player):
            player.call("interact")

        def step_in(player):
            player.call("move", pos=WEST)
            player.call("move", pos=ASIDE)

        for timing in {}, {"delay": 0.02}:
            reaction = emits(500, **timing)
            for act, keys in (
                    (press, {"interactable": {"hold": 0.02, "on_interact": reaction}}),
                    (step_in, {**SPHERE, "trigger": {"dwell": 0.02, "on_enter": reaction}})):
                with self.subTest(act.__name__, **timing):
                    server = self.start([{"name": "bell", "pos": ASIDE, **keys}], rate=20,
                                        audience="all")
                    bob = server.join(name="bob", pos=EAST)
                    ann = server.join(name="ann", pos=ASIDE if act is press else WEST)
                    for count in 500, 1000:  # the first is waived
                        act(ann)
                        server.wait(lambda: len(bob.received("emit")) == count)
                    self.assertTrue(self.is_limited(ann))
                    self.assert_can_play(bob)

    def test_turning_counts_but_looking_at_a_crowd_does_not(self):
        eyes = {"single_focus": False, "max_angle": 60, "area": {"shape": "sphere", "radius": 3}}
        coins = [{"name": f"coin{n}", "pos": [0, 0, 2],
                  "interactable": {"focus_when": "#string.rep('x', 999) > 0"}} for n in range(100)]
        server = self.serve({"prefabs": {"player": {**SPHERE, "interactor": eyes}},
                             "settings": {"tick_rate": 60}, "entities": coins},
                            "--max-events", 100)
        ann = server.join(pos=[0, 0, 0])
        for yaw in [1, 0] * 15:
            self.assertEqual(ann.call("move", yaw=yaw)["ev"], "ok")
        self.assertEqual((len(ann.received("focus")), ann.received("error")), (100, []))
        for yaw in [180, 0] * 15:
            ann.move(0, 0, 0, yaw)
            ann.call("ping")
        self.assertIn("--max-events", ann.expect("error", code="limit")["message"])

    def test_a_player_is_not_charged_for_what_is_done_to_it(self):
        def crowd(radius):
            return [{"name": f"c{n}", "pos": [0, 0, -99], "shape": "sphere", "radius": radius,
                     "trigger": {}} for n in range(200)]

        server = self.start(crowd(1) + PADS)
        ann = server.join(name="ann", pos=ASIDE)

        def while_it_walks(action, ev):
            expected, steps = len(ann.received(ev)) + 200, itertools.cycle([0.01, 0])

            def step():
                last = [{"pos": ASIDE, "epoch": 0}, *ann.received("teleported")][-1]
                ann.move(last["pos"][0], next(steps), last["pos"][2], 0, last["epoch"])
                return len(ann.received(ev)) >= expected

            step()
            action()
            server.wait(lambda: step() or time.sleep(0.002), lambda: self.backend.received("error"))

        def reload():
            self.path.write_text(json.dumps(self.world | {"entities": [GATE, *crowd(160)]}))
            server.process.send_signal(signal.SIGHUP)

        def send(*commands):
            return lambda: self.backend.send(list(commands))

        for _ in range(2):  # the first of anything could be waived
            while_it_walks(send({"op": "teleport", "entity": "ann", "pos": [0, 0, -99]}), "enter")
            while_it_walks(send({"op": "teleport", "entity": "ann", "pos": ASIDE}), "exit")
            blades = [{"op": "spawn", "name": f"blade{n}", "pos": [-50, 0, 50], **SPHERE,
                       "trigger": {}} for n in range(200)]
            swings = [{"op": "move", "entity": b["name"], "pos": [50, 0, 50]} for b in blades]
            ends = [{"op": "despawn", "entity": blade["name"]} for blade in blades]
            while_it_walks(send(*blades, *swings, *ends), "exit")
        self.backend.call("ping")
        ann.call("ping")
        for pos in WEST, EAST, ASIDE:
            self.backend.call("move", entity="ann", pos=pos)
        ann.call("ping")
        while_it_walks(reload, "enter")
        self.assertEqual(ann.received("error", code="limit"), [])
        self.assertFalse(self.is_limited(ann))

    def test_jumping_in_and_out_of_sight_of_a_crowd_counts_but_being_visited_does_not(self):
        crates = [{"name": f"crate{n}", "pos": EAST, "static": False} for n in range(600)]
        server = self.start(crates)
        ann, bob = server.join(name="ann", pos=WEST), server.join(name="bob", pos=ASIDE)
        ann.call("move", pos=EAST)
        self.assertEqual(len(ann.received("appeared")), 600)
        self.assertTrue(self.is_limited(ann))
        self.backend.send([{"op": "teleport", "entity": crate["name"], "pos": ASIDE}
                           for crate in crates])
        bob.expect("appeared", entity="crate599")
        self.assertFalse(self.is_limited(bob))

    def test_reconnecting_brings_no_new_budget(self):
        server = self.start(PADS, secret=True, reconnect_grace=0)
        ann = server.join(token=token(sub="ann"), pos=WEST)
        self.exceed_budget(ann)
        for hello in {"token": token(sub="ann", n=1)}, {}:
            ann = server.join(resume=ann.welcome["resume"], **hello)
            self.assertTrue(self.is_limited(ann))
        ann.close()
        self.backend.expect("despawned", entity="ann")
        self.assertIn("--max-events",
                      self.try_join(token=token(sub="ann")).expect("error", code="full")["message"])
        self.assert_can_play(server.join(token=token(sub="bob"), pos=ASIDE))

    def test_joining_as_another_guest_brings_no_new_budget(self):
        server, shared = self.start(PADS, secret=True), token()
        early, racer = server.join(token=shared, pos=ASIDE), server.join(token=shared, pos=WEST)
        self.exceed_budget(racer)
        racer.close()
        self.backend.expect("despawned")
        for client in None, self.socket():
            self.try_join(client, token=shared).expect("error", code="full")
        self.try_join(OtherAddressClient(server), token=shared).expect("welcome")
        self.try_join(token=token(n=1)).expect("welcome")
        self.assert_can_play(early)

    def test_joining_and_leaving_in_a_crowd_of_triggers(self):
        self.start([{**pad, "pos": ASIDE} for pad in PADS])
        joins = 0
        while (ann := self.try_join(name="ann", pos=ASIDE)).events[0]["ev"] == "welcome":
            ann.expect("enter", trigger="pad199")
            ann.close()
            self.backend.expect("despawned")
            joins += 1
            self.assertLess(joins, 4)
        self.assertIn("--max-events", ann.expect("error", code="full")["message"])


class Snapshots(Case):
    def start_large(self, **settings):
        """Makes snapshots 3 MB large. Each costs 6 s of a budget whose burst is 30 s."""
        self.start([], rate=None, secret=True, public_vars=["map"], audience="all", **settings)
        self.backend.send([{"op": "spawn", "name": f"s{n}", "vars": {"map": "x" * 1_000_000}}
                           for n in range(3)])
        self.backend.call("ping")

    def until_refused(self, join):
        """Returns the last client that was let in."""
        clients = [None]
        while (client := join(clients[-1])).events[0]["ev"] == "welcome":
            clients.append(client)
            self.assertLess(len(clients), 15)
        self.assertIn("joined too often", client.expect("error", code="full")["message"])
        self.assertGreater(len(clients), 5)
        return clients[-1]

    def test_taking_over_in_a_loop(self):
        self.start_large()
        ann = token(sub="ann")
        last = self.until_refused(lambda _: self.try_join(self.socket(), token=ann, pos=ASIDE))
        last.welcome = last.events[0]
        self.assert_can_play(last)
        self.try_join(token=token(sub="bob")).expect("welcome")

    def test_resuming_in_a_loop(self):
        self.start_large(reconnect_grace=60)
        self.until_refused(lambda last: self.try_join(
            **({"resume": last.events[0]["resume"]} if last else {"token": token()})))

    def test_guests_that_keep_rejoining_are_limited_but_guests_that_stay_are_not(self):
        self.start_large()
        shared = token()
        for _ in range(9):
            self.try_join(self.socket(), token=shared).expect("welcome")

        def come_and_go(last):
            if last:
                last.close()
                self.backend.expect("despawned")
            return self.try_join(self.socket(), token=shared)

        self.until_refused(come_and_go)

    def test_subscribing_in_a_loop(self):
        crates = [{"name": f"{n:0100}", "pos": [n, 0, 0], **SPHERE} for n in range(3000)]
        server = self.start([], rate=None, audience="all")
        self.backend.send([{"op": "spawn", **crate} for crate in crates])
        self.backend.call("ping")
        began, ann = time.monotonic(), server.join(name="ann", pos=ASIDE)
        for _ in range(50):
            self.assertEqual(ann.call("subscribe", positions=60)["ev"], "ok")
        sent = sum(len(packet) for channel, packet in ann.packets if channel == 1)
        self.assertLess(sent, (16 + time.monotonic() - began) * 512 * 1024)

        # What it asked for last still comes, and so do changes meanwhile.
        last = crates[-1]["name"]
        asked = ann.call("subscribe", entities=[last, "ann"])["tick"]
        ann.move(1, 0, 50)
        server.wait(lambda: ann.received("moved", entity="ann", pos=[1, 0, 50]))
        server.wait(lambda: any(seen["tick"] >= asked
                                for seen in ann.received("moved", entity=last)))


if __name__ == "__main__":
    unittest.main()
