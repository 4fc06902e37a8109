"""The clients of a soak, on stock ENet inside DTLS. All they receive goes to their room's checker.

Players race for single-use chests, whose coins the room must remember for them. A backend moves
entities through a trigger and pays gold with keyed commands, which it repeats until they are
answered.
"""
import collections
import itertools
import time

import dtls
import harness
import jwt
from checker import require

SECRET = "the soak's own secret, of over 32 bytes"
MOVERS = [f"sheep-{n}" for n in range(20)]
CHESTS_KEPT, UNANSWERED = 6, 50
KINDS = ("enter exit collider_enter collider_exit empty focus unfocus interact spawned despawned "
         "denied denials_omitted configured changed left").split()


def world(with_pond):
    loot = [{"op": "add", "entity": "$world", "var": "looted", "value": 1},
            {"op": "add", "entity": "$object", "var": "coins", "value": 1},
            {"op": "add", "entity": "$object", "var": "interest", "value": 1, "delay": 0.2}]
    hall = {"name": "hall", "shape": "sphere", "radius": 5, "trigger": {}}
    pond = {"name": "pond", "pos": [7, 0, 0], "shape": "sphere", "radius": 1, "trigger": {}}
    chest = {"interactable": {"single_use": True, "on_interact": loot}}
    return {"settings": {"tick_rate": 120},
            "prefabs": harness.ANY_SPEED["prefabs"] | {"chest": chest},
            "entities": [hall, pond] if with_pond else [hall]}


def token(**claims):
    return jwt.encode({"exp": int(time.time()) + 3600, **claims}, SECRET)


class SoakClient:
    """One simulated client, over all its connections."""

    def __init__(self, room, checker, rng):
        self.room, self.checker, self.rng = room, checker, rng

    def connect(self, server):
        self.client, self.sent_hello, self.welcomed = dtls.Client(server), False, False

    def listen(self):
        for event in self.client.events:
            if event["ev"] == "welcome":
                self.checker.welcome(event)
                self.welcomed = True
            self.on_event(event)
        self.client.events.clear()
        self.client.packets.clear()

    def play(self, resting):
        if self.client.connected and not self.sent_hello:
            self.client.send({"op": "hello", **self.hello()})
            self.sent_hello = True
        self.listen()
        if self.welcomed and not resting:
            self.act()


class Backend(SoakClient):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.unanswered, self.keys, self.chests = {}, itertools.count(), collections.deque()
        self.to_retry = []  # keys that came while the room could store nothing
        for name in MOVERS:
            self.queue_command(op="spawn", name=name, pos=[9, 0, 0])

    def queue_command(self, **command):
        key = next(self.keys)
        self.unanswered[key] = command | {"key": key, "ref": key}
        return self.unanswered[key]

    def hello(self):
        return {"token": token(role="backend", room=self.room), "after": self.checker.seq,
                "events": KINDS}

    def on_event(self, event):
        if event["ev"] == "error":
            require(event["code"] == "storage", "the backend got", event)
            self.to_retry += [event["ref"]] if "ref" in event else []
        elif event["ev"] == "welcome":
            self.to_retry = []
            self.checker.counts["commands repeated"] += len(self.unanswered)
            self.client.send(list(self.unanswered.values()))
        elif event["ev"] == "ok":
            self.checker.paid += self.unanswered.pop(event["ref"])["op"] == "add"
        else:
            self.checker.check_backend_event(event)

    def repeat(self):
        if self.to_retry:
            self.client.send([self.unanswered[key] for key in self.to_retry])
            self.to_retry = []

    def act(self):
        if len(self.unanswered) > UNANSWERED:
            return
        unspawned = {command.get("name") for command in self.unanswered.values()}
        if unspawned.intersection(MOVERS):
            return
        movers = self.rng.sample(MOVERS, 4)
        commands = [self.queue_command(op="add", entity="$world", var="gold", value=1),
                    {"op": "moves", "entities": movers,
                     "pos": [x for _ in movers for x in (self.rng.uniform(2, 9), 0, 0)]}]
        if self.rng.random() < 0.3:
            self.chests.append(f"chest-{next(self.keys)}")
            commands.append(self.queue_command(op="spawn", name=self.chests[-1], prefab="chest",
                                               pos=[0, 0, 1]))
        if len(self.chests) > CHESTS_KEPT and self.chests[0] not in unspawned:
            commands.append(self.queue_command(op="despawn", entity=self.chests.popleft()))
        self.client.send(commands)


class Player(SoakClient):
    """Presses every chest that it learns of, used or not."""

    used_token = used_jti = None
    unused_token = None  # a token that is known to be good: from a handover, or only redirected

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.account = self.checker.open_account()

    def hello(self):
        if not self.unused_token:
            self.jti = f"{self.rng.getrandbits(64)}"
            self.unused_token = token(room=self.room, sub=self.account, jti=self.jti, pos=[0, 0, 0])
        self.token, self.unused_token, self.chests = self.unused_token, None, []
        return {"token": self.token}

    def on_event(self, event):
        if event["ev"] == "welcome":
            self.used_token, self.used_jti = self.token, self.jti
        elif event["ev"] == "snapshot":
            self.chests = [known["entity"] for known in event["entities"] if "prefab" in known]
        elif "seq" in event:
            self.checker.check_event(event)
            if event["ev"] == "spawned" and "prefab" in event:
                self.chests.append(event["entity"])

    def act(self):
        self.client.move(self.rng.choice([0] * 9 + [8]), 0, self.rng.random(), reliable=False)
        if self.chests:
            self.client.send({"op": "interact", "target": self.chests.pop()})


class TokenReplayer(SoakClient):
    """Tries to join with a single-use token that a player has already used."""

    def __init__(self, player):
        super().__init__(player.room, player.checker, player.rng)
        self.player = player

    def hello(self):
        return {"token": self.player.used_token or ""}

    def on_event(self, event):
        require(event.get("code") == "unauthorized", "a spent token got", event)
        self.checker.counts["spent tokens refused"] += "has been used" in event["message"]


class LiveBackend(SoakClient):
    """A backend that asks for no past events, so all that it receives is live."""

    def hello(self):
        return {"token": token(role="backend", room=self.room), "events": KINDS}

    def on_event(self, event):
        require(event["ev"] != "error" or event["code"] == "storage", "the live backend got", event)
        if event["ev"] not in ("welcome", "snapshot", "error"):
            self.checker.check_event(event)

    def act(self):
        # Two copies of a room would not arrive at the same random value.
        self.client.send({"op": "set", "entity": "$world", "var": "mark",
                          "value": self.rng.getrandbits(48)})
