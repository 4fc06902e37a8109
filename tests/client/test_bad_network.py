"""Encrypted SDK clients behind a proxy that loses, duplicates, reorders and delays datagrams must
get the same events as a backend that is connected directly.

For a longer run: STORM_SECONDS=300 STORM_SEED=7 ctest -R bad_network
"""
import collections
import os
import random
import subprocess
import time
import unittest

import harness
import jwt
import proxy
import sdk_drivers

SECONDS, SEED = float(os.environ.get("STORM_SECONDS", 0)), int(os.environ.get("STORM_SEED", 1))
SECRET = "a secret for tests, 32 bytes long"
STEP_SECONDS, ZONES = 0.1, 6
STRIDE = 4  # metres in a step, which is below the default `max_speed`
PUBLIC = {"enter", "exit", "empty", "emit", "spawned", "despawned", "focus", "unfocus", "interact"}
WORLD = {"settings": {"reconnect_grace": 60}, "entities": [
    entity for n in range(ZONES) for entity in (
        {"name": f"zone{n}", "pos": [n * 5, 0, 0], "shape": "sphere", "radius": 2,
         "trigger": {"id": n}},
        {"name": f"lever{n}", "pos": [n * 5, 0, 0], "interactable": {}})]}


def count(client, ev, **fields):
    return sum(event["ev"] == ev and fields.items() <= event.items() for event in client.events)


def split_at_snapshots(events):
    """Returns, for each snapshot, its `seq` and the numbered events up to the next snapshot."""
    found = []
    for event in events:
        if event["ev"] == "snapshot":
            found.append((event["seq"], []))
        elif "seq" in event and event["ev"] != "welcome":
            found[-1][1].append(event)
    return found


class BadNetwork(sdk_drivers.Case):
    def setUp(self):
        secret = self.world_file(SECRET)
        self.fingerprint = subprocess.check_output(
            [harness.program("tripline"), "fingerprint", "--secret-file", secret],
            text=True).strip()
        # Here a position that is lost again and again holds up the next ones for many seconds.
        self.server = self.serve(WORLD, "--speed-burst", 10, "--secret-file", secret)
        self.direct = self.direct_backend()
        self.rng, self.steps = random.Random(SEED), 0
        self.positions = {name: [-9, 0, 0] for name in ("ann", "bob", "cut")}
        self.players = {name: self.join(name, {"sub": name, "pos": pos})
                        for name, pos in self.positions.items()}
        self.backends = {name: self.join(f"{name} backend", {"role": "backend"}, backend=True)
                         for name in ("steady", "cut")}
        self.everyone = [*self.players.values(), *self.backends.values()]
        # A handshake takes four round trips, so a join may need all three of its attempts.
        self.server.wait(lambda: all(count(client, "snapshot") for client in self.everyone),
                         "the joins", timeout=90)

    def token(self, **claims):
        return jwt.encode({"exp": 2**32, "room": "main", "srv": self.fingerprint, **claims}, SECRET)

    def direct_backend(self):
        return self.server.backend(token=self.token(role="backend"))

    def join(self, seed, claims, **definition):
        return self.start_client(self.server, proxy.LOSSY, f"{SEED} {seed}",
                                 token=self.token(**claims), **definition)

    def step(self):
        self.steps += 1
        for name, player in self.players.items():
            if self.rng.random() < 0.5:
                x = self.positions[name][0]
                way = 1 if x < 0 else -1 if x > ZONES * 5 else self.rng.choice([-1, 1])
                self.positions[name] = [x + way * STRIDE, 0, 0]
                player.do("move", self.positions[name])
            if self.rng.random() < 0.05:
                player.request("press")
        for name, backend in self.backends.items():
            backend.do("send", {"op": "add", "entity": "$world", "var": name, "value": 1,
                                "key": f"{name} {self.steps}", "ref": self.steps})
        # Some take several datagrams.
        self.direct.send({"op": "emit", "name": "beat", "data": "x" * (self.steps % 20 * 100)})
        due = time.monotonic() + STEP_SECONDS
        self.server.wait(lambda: time.monotonic() > due)

    def play_until(self, condition):
        deadline = time.monotonic() + SECONDS + 90
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            self.step()

    def play(self):
        """Plays, cutting and restoring two connections. Returns how many times it has cut them."""
        victims, cuts, end = (self.players["cut"], self.backends["cut"]), 0, time.time() + SECONDS
        while cuts == 0 or time.time() < end:
            cuts += 1
            cut_at = self.steps + self.rng.randrange(10, 20 + int(SECONDS))
            self.play_until(lambda: self.steps >= cut_at)
            for victim in victims:
                victim.proxy.cut()
            self.play_until(lambda: all(count(v, "error", code="network") >= cuts for v in victims))
            for victim in victims:
                victim.proxy.restore()
            self.play_until(lambda: all(count(v, "welcome") > cuts for v in victims))
        return cuts

    def wait_until_idle(self):
        for backend in self.backends.values():
            self.server.wait(lambda: count(backend, "ok") >= self.steps, "all replies")
        for player in self.players.values():
            player.do("send", {"op": "ping"})  # Its pong comes after the result of the last press.
            player.until("pong")
        for name, position in self.positions.items():
            self.server.wait(lambda: self.direct.call("query", entity=name)["pos"] == position,
                             f"{name}'s last position")
        self.direct.call("emit", name="end")
        for client in self.everyone:
            client.until("emit", name="end")
        return self.direct.expect("emit", name="end")["seq"]

    def expected_events(self, after, up_to, kinds=None):
        return [event for event in self.direct.events[2:]
                if after < event.get("seq", 0) <= up_to and (not kinds or event["ev"] in kinds)]

    def check_backend(self, name, end):
        events = self.backends[name].events
        (start, received), = split_at_snapshots(events)
        self.assertEqual([e for e in received if e["seq"] <= end], self.expected_events(start, end))
        self.assertEqual([e["ref"] for e in events if e["ev"] == "ok"],
                         list(range(1, self.steps + 1)))
        self.assertEqual(self.direct_backend().snapshot["vars"]["$world"][name], self.steps)

    def check_player(self, name):
        player = self.players[name]
        for start, received in split_at_snapshots(player.events):
            last = received[-1]["seq"] if received else start
            self.assertEqual(received, [
                {key: value for key, value in event.items() if key != "unix_time"}
                for event in self.expected_events(start, last, PUBLIC)])

        overlaps = collections.Counter()
        for event in player.events:
            if event["ev"] in ("enter", "exit"):
                overlap = event["trigger"], event["id"], event["object"]
                overlaps[overlap] += 1 if event["ev"] == "enter" else -1
                self.assertIn(overlaps[overlap], (0, 1), event)
        inside = {(row["trigger"], row["object"])
                  for row in self.direct_backend().snapshot["inside"]}
        self.assertEqual({(trigger, who) for trigger, _, who in +overlaps}, inside)
        self.assertEqual(set(player.view()[0]), {trigger for trigger, who in inside if who == name})
        self.assertCountEqual(player.visible(), self.players)

    def test_events_stay_complete_and_in_order(self):
        cuts = self.play()
        end = self.wait_until_idle()
        for name in self.backends:
            self.check_backend(name, end)
        for name in self.players:
            self.check_player(name)

        self.assertEqual([count(client, "error", code="network") for client in self.everyone],
                         [0, 0, cuts, 0, cuts], "a connection that was not cut was lost")
        self.assertEqual(self.direct.received("despawned"), [])
        self.assertEqual(self.direct.received("teleported"), [])
        self.assertGreater(len(self.direct.received("exit")), 20)
        totals = sum((client.proxy.counts for client in self.everyone), collections.Counter())
        self.assertGreater(min(totals[outcome] for outcome in ("lost", "doubled", "overtaken")),
                           100)
        print(f"seed {SEED}: {end} events, {cuts} cuts, datagrams {dict(totals)}")


if __name__ == "__main__":
    unittest.main()
