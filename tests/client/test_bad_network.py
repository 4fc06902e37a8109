"""SDK clients behind a proxy that loses, doubles, reorders and delays, against a direct witness.

For a longer run: STORM_SECONDS=300 STORM_SEED=7 ctest -R bad_network
"""
import collections
import os
import random
import time
import unittest

import proxy
import puppets

SECONDS, SEED = float(os.environ.get("STORM_SECONDS", 0)), int(os.environ.get("STORM_SEED", 1))
BEAT, ZONES = 0.1, 6
PUBLIC = {"enter", "exit", "empty", "emit", "spawned", "despawned", "focus", "unfocus", "interact"}
WORLD = {"settings": {"reconnect_grace": 60}, "entities": [
    entity for n in range(ZONES) for entity in (
        {"name": f"zone{n}", "pos": [n * 5, 0, 0], "shape": "sphere", "radius": 2,
         "trigger": {"id": n}},
        {"name": f"lever{n}", "pos": [n * 5, 0, 0], "interactable": {}})]}


def count(puppet, ev, **fields):
    return sum(event["ev"] == ev and fields.items() <= event.items() for event in puppet.events)


def stretches(events):
    """For each snapshot, its `seq` and the numbered events up to the next one."""
    found = []
    for event in events:
        if event["ev"] == "snapshot":
            found.append((event["seq"], []))
        elif "seq" in event and event["ev"] != "welcome":
            found[-1][1].append(event)
    return found


class Storm(puppets.Case):
    def setUp(self):
        self.server = self.serve(WORLD)
        self.witness = self.server.backend()
        self.dice, self.beats, self.places = random.Random(SEED), 0, {}
        self.players = {name: self.join(name, name=name, pos=[-9, 0, 0])
                        for name in ("ann", "bob", "cut")}
        self.backends = {name: self.join(f"{name} backend", backend=True)
                         for name in ("steady", "cut")}
        self.everyone = [*self.players.values(), *self.backends.values()]
        for puppet in self.everyone:
            puppet.until("snapshot")

    def join(self, seed, **definition):
        return self.puppet(self.server, proxy.STORM, f"{SEED} {seed}", **definition)

    def beat(self):
        self.beats += 1
        for name, player in self.players.items():
            if self.dice.random() < 0.3:
                self.places[name] = [self.dice.randrange(ZONES * 5), 0, 0]
                player.do("move", self.places[name])
            if self.dice.random() < 0.05:
                player.order("press")
        for name, backend in self.backends.items():
            backend.do("send", {"op": "add", "entity": "$world", "var": name, "value": 1,
                                "key": f"{name} {self.beats}", "ref": self.beats})
        # Some take several datagrams.
        self.witness.send({"op": "emit", "name": "beat", "data": "x" * (self.beats % 20 * 100)})
        due = time.monotonic() + BEAT
        self.server.wait(lambda: time.monotonic() > due)

    def play_until(self, condition):
        deadline = time.monotonic() + SECONDS + 90
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            self.beat()

    def play(self):
        """Returns how often it has cut the two links."""
        victims, cuts, end = (self.players["cut"], self.backends["cut"]), 0, time.time() + SECONDS
        while cuts == 0 or time.time() < end:
            cuts += 1
            calm_until = self.beats + self.dice.randrange(10, 20 + int(SECONDS))
            self.play_until(lambda: self.beats >= calm_until)
            for victim in victims:
                victim.link.cut()
            self.play_until(lambda: all(count(v, "error", code="network") >= cuts for v in victims))
            for victim in victims:
                victim.link.mend()
            self.play_until(lambda: all(count(v, "welcome") > cuts for v in victims))
        return cuts

    def come_to_rest(self):
        for backend in self.backends.values():
            self.server.wait(lambda: count(backend, "ok") >= self.beats, "all replies")
        for player in self.players.values():
            player.do("send", {"op": "ping"})  # which comes after its last press
            player.until("pong")
        for name, place in self.places.items():
            self.server.wait(lambda: self.witness.call("query", entity=name)["pos"] == place,
                             f"{name}'s last position")
        self.witness.call("emit", name="end")
        for puppet in self.everyone:
            puppet.until("emit", name="end")
        return self.witness.expect("emit", name="end")["seq"]

    def witnessed(self, after, up_to, kinds=None):
        return [event for event in self.witness.events[2:]
                if after < event.get("seq", 0) <= up_to and (not kinds or event["ev"] in kinds)]

    def check_backend(self, name, end):
        events = self.backends[name].events
        (start, heard), = stretches(events)
        self.assertEqual([e for e in heard if e["seq"] <= end], self.witnessed(start, end))
        self.assertEqual([e["ref"] for e in events if e["ev"] == "ok"],
                         list(range(1, self.beats + 1)))
        self.assertEqual(self.server.backend().snapshot["vars"]["$world"][name], self.beats)

    def check_player(self, name):
        player = self.players[name]
        for start, heard in stretches(player.events):
            last = heard[-1]["seq"] if heard else start
            self.assertEqual(heard, self.witnessed(start, last, PUBLIC))

        visits = collections.Counter()
        for event in player.events:
            if event["ev"] in ("enter", "exit"):
                visit = event["trigger"], event["id"], event["object"]
                visits[visit] += 1 if event["ev"] == "enter" else -1
                self.assertIn(visits[visit], (0, 1), event)
        inside = {(row["trigger"], row["object"])
                  for row in self.server.backend().snapshot["inside"]}
        self.assertEqual({(trigger, who) for trigger, _, who in +visits}, inside)
        self.assertEqual(set(player.view()[0]), {trigger for trigger, who in inside if who == name})

    def test_events_stay_complete_and_in_order(self):
        cuts = self.play()
        end = self.come_to_rest()
        for name in self.backends:
            self.check_backend(name, end)
        for name in self.players:
            self.check_player(name)

        self.assertEqual([count(puppet, "error", code="network") for puppet in self.everyone],
                         [0, 0, cuts, 0, cuts], "a link died of the weather")
        self.assertEqual(self.witness.heard("despawned"), [])
        self.assertGreater(len(self.witness.heard("exit")), 20)
        fates = sum((puppet.link.counts for puppet in self.everyone), collections.Counter())
        self.assertGreater(min(fates[fate] for fate in ("lost", "doubled", "overtaken")), 100)
        print(f"seed {SEED}: {end} events, {cuts} cuts, datagrams {dict(fates)}")


if __name__ == "__main__":
    unittest.main()
