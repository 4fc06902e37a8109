"""Kills a server at random moments under load: crashes.py [--kills N] [--seed S]

In each room, players race for single-use chests, and a backend herds entities through a trigger and
pays gold with keyed commands, which it repeats until they are answered. Some kills come while the
server starts, and some starts have a changed world file. All that the clients hear goes into
ledger.py.
"""
import argparse
import collections
import itertools
import json
import pathlib
import random
import signal
import subprocess
import sys
import tempfile
import time

sys.path.append(str(pathlib.Path(__file__).resolve().parents[1] / "support"))

import harness  # noqa: E402
import jwt  # noqa: E402
from ledger import Broken, Ledger, require  # noqa: E402

SECRET = "the soak's own secret, of over 32 bytes"
ROOMS, PLAYERS, HERD = ("main", "east", "west"), 3, [f"sheep-{n}" for n in range(20)]
CHESTS_KEPT, UNANSWERED, ROUND = 6, 50, 0.01
LONGEST_LIFE = 0.5  # seconds from its first welcome
KINDS = ("enter exit collider_enter collider_exit empty focus unfocus interact spawned despawned "
         "configured changed").split()


def world(with_pond):
    loot = {"op": "add", "entity": "$world", "var": "looted", "value": 1}
    hall = {"name": "hall", "shape": "sphere", "radius": 5, "trigger": {}}
    pond = {"name": "pond", "pos": [7, 0, 0], "shape": "sphere", "radius": 1, "trigger": {}}
    return {"settings": {"tick_rate": 120},
            "prefabs": {"chest": {"interactable": {"single_use": True, "on_interact": [loot]}}},
            "entities": [hall, pond] if with_pond else [hall]}


def token(**claims):
    return jwt.encode({"exp": int(time.time()) + 3600, **claims}, SECRET)


class Actor:
    """One part in the play, over all its connections."""

    def __init__(self, room, ledger, chance):
        self.room, self.ledger, self.chance = room, ledger, chance

    def connect(self, server):
        self.client, self.greeted, self.welcomed = harness.Client(server), False, False

    def listen(self):
        for event in self.client.events:
            if event["ev"] == "welcome":
                self.ledger.welcome(event)
                self.welcomed = True
            self.hear(event)
        self.client.events.clear()
        self.client.packets.clear()

    def play(self, resting):
        if self.client.connected and not self.greeted:
            self.client.send({"op": "hello", **self.hello()})
            self.greeted = True
        self.listen()
        if self.welcomed and not resting:
            self.act()


class Backend(Actor):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.unanswered, self.keys, self.chests = {}, itertools.count(), collections.deque()
        for name in HERD:
            self.order(op="spawn", name=name, pos=[9, 0, 0])

    def order(self, **command):
        key = next(self.keys)
        self.unanswered[key] = command | {"key": key, "ref": key}
        return self.unanswered[key]

    def hello(self):
        return {"token": token(role="backend", room=self.room), "after": self.ledger.seq,
                "events": KINDS}

    def hear(self, event):
        require(event["ev"] != "error", "the backend got", event)
        if event["ev"] == "welcome":
            self.ledger.counts["commands repeated"] += len(self.unanswered)
            self.client.send(list(self.unanswered.values()))
        elif event["ev"] == "ok":
            self.ledger.paid += self.unanswered.pop(event["ref"])["op"] == "add"
        else:
            self.ledger.backend_hears(event)

    def act(self):
        if len(self.unanswered) > UNANSWERED:
            return
        sheep = self.chance.sample(HERD, 4)
        commands = [self.order(op="add", entity="$world", var="gold", value=1),
                    {"op": "moves", "entities": sheep,
                     "pos": [x for _ in sheep for x in (self.chance.uniform(2, 9), 0, 0)]}]
        if self.chance.random() < 0.3:
            self.chests.append(f"chest-{next(self.keys)}")
            commands.append(self.order(op="spawn", name=self.chests[-1], prefab="chest",
                                       pos=[0, 0, 1]))
        if len(self.chests) > CHESTS_KEPT:
            commands.append(self.order(op="despawn", entity=self.chests.popleft()))
        self.client.send(commands)


class Player(Actor):
    """Presses every chest that it learns of, used or not."""

    spent = None

    def hello(self):
        self.token = token(room=self.room, jti=f"{self.chance.getrandbits(64)}", pos=[0, 0, 0])
        self.chests = []
        return {"token": self.token}

    def hear(self, event):
        if event["ev"] == "welcome":
            self.spent = self.token
        elif event["ev"] == "snapshot":
            self.chests = [known["entity"] for known in event["entities"] if "prefab" in known]
        elif "seq" in event:
            self.ledger.anyone_hears(event)
            if event["ev"] == "spawned" and "prefab" in event:
                self.chests.append(event["entity"])

    def act(self):
        self.client.move(self.chance.choice([0] * 9 + [8]), 0, self.chance.random(), reliable=False)
        if self.chests:
            self.client.send({"op": "interact", "target": self.chests.pop()})


class Latecomer(Actor):
    """Comes with a token that a player has got in with."""

    def __init__(self, player):
        super().__init__(player.room, player.ledger, player.chance)
        self.player = player

    def hello(self):
        return {"token": self.player.spent or ""}

    def hear(self, event):
        require(event.get("code") == "unauthorized", "a spent token got", event)
        self.ledger.counts["spent tokens refused"] += "has been used" in event["message"]


class Soak:
    def __init__(self, scratch, seed, history=3600):
        self.chance = random.Random(seed)
        self.world, self.folder = scratch / "world.json", scratch / "data"
        self.world.write_text(json.dumps(world(False)))
        (scratch / "secret").write_text(SECRET)
        self.flags = ["--data", self.folder, "--secret-file", scratch / "secret",
                      "--history", history, "--max-commands", 1000]
        self.ledgers = {room: Ledger() for room in ROOMS}
        self.backends = [Backend(room, self.ledgers[room], self.chance) for room in ROOMS]
        self.players = [Player(room, self.ledgers[room], self.chance) for room in ROOMS * PLAYERS]
        self.start_took = 0.05

    def start(self):
        began = time.monotonic()
        server = harness.Server(self.world, *self.flags, "--threads", self.chance.randint(1, 3))
        self.start_took = time.monotonic() - began
        return server

    def kill_while_starting(self):
        process = subprocess.Popen(
            [harness.program("tripline"), "serve", self.world, "--listen", "127.0.0.1:0",
             *map(str, self.flags)], stdout=subprocess.DEVNULL, env=harness.environment())
        time.sleep(self.chance.uniform(0, 1.2 * self.start_took))
        process.kill()
        require(process.wait() == -signal.SIGKILL, "the server would not start")

    def play(self, server, actors, until, resting=False):
        round_due = 0

        def turn():
            nonlocal round_due
            due = time.monotonic() >= round_due
            round_due = time.monotonic() + ROUND if due else round_due
            for actor in actors:
                actor.play(resting or not due)
            return until()
        server.wait(turn, "the clients")

    def kill_under_load(self):
        server = self.start()
        actors = [*self.backends, *self.players, Latecomer(self.chance.choice(self.players))]
        try:
            for actor in actors:
                actor.connect(server)
            self.play(server, actors, lambda: any(actor.welcomed for actor in actors))
            end = time.monotonic() + self.chance.uniform(0, LONGEST_LIFE)
            self.play(server, actors, lambda: time.monotonic() >= end)
        finally:
            server.crash()
            server.release()
        for actor in actors:
            actor.welcomed = False
            actor.listen()

    def kill(self):
        if self.chance.random() < 0.1:
            self.world.write_text(json.dumps(world(self.chance.random() < 0.5)))
        if self.chance.random() < 0.15:
            self.kill_while_starting()
        else:
            self.kill_under_load()

    def audit(self):
        """Returns what was counted."""
        server = self.start()
        try:
            for backend in self.backends:
                backend.connect(server)
            for backend in self.backends:
                self.play(server, self.backends,
                          lambda: backend.welcomed and not backend.unanswered, resting=True)
                snapshot = server.join(token=token(role="backend", room=backend.room)).snapshot
                self.play(server, self.backends, lambda: backend.ledger.seq >= snapshot["seq"],
                          resting=True)
                backend.ledger.balance(snapshot)
        finally:
            server.release()
        for room, ledger in self.ledgers.items():
            self.replay(room, ledger)
        return sum((ledger.counts for ledger in self.ledgers.values()), collections.Counter())

    def replay(self, room, ledger):
        command = [harness.program("tripline"), "replay", self.folder, "--room", room]
        result = subprocess.run(command, capture_output=True, text=True)
        require(result.returncode == 0, result.stderr)
        seqs = [event["seq"] for event in map(json.loads, result.stdout.splitlines())
                if "seq" in event]
        require(seqs == list(range(ledger.seq - len(seqs) + 1, ledger.seq + 1)),
                "the replay of", room, "has gaps")
        ledger.counts["events replayed"] += len(seqs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=random.getrandbits(32))
    options = parser.parse_args()
    print("seed", options.seed, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        soak = Soak(pathlib.Path(scratch), options.seed, history=60)
        try:
            for kill in range(1, options.kills + 1):
                soak.kill()
                if kill % 50 == 0:
                    size = sum(path.stat().st_size for path in soak.folder.iterdir())
                    print(f"{kill:5} kills, {size / 1e6:6.1f} MB on disk", flush=True)
            counts = soak.audit()
        except Broken as broken:
            print("BROKEN:", broken)
            return 1
    print("nothing lost or doubled:", ", ".join(f"{n} {what}" for what, n in counts.items()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
