"""The clients of a soak, on stock ENet. All that they hear goes into their room's ledger.

Players race for single-use chests, whose coins the room must remember for them. A backend herds
entities through a trigger and pays gold with keyed commands, which it repeats until they are
answered.
"""
import collections
import itertools
import time

import harness
import jwt
from ledger import require

SECRET = "the soak's own secret, of over 32 bytes"
HERD = [f"sheep-{n}" for n in range(20)]
CHESTS_KEPT, UNANSWERED = 6, 50
KINDS = ("enter exit collider_enter collider_exit empty focus unfocus interact spawned despawned "
         "configured changed left").split()


def world(with_pond):
    loot = [{"op": "add", "entity": "$world", "var": "looted", "value": 1},
            {"op": "add", "entity": "$object", "var": "coins", "value": 1},
            {"op": "add", "entity": "$object", "var": "interest", "value": 1, "delay": 0.2}]
    hall = {"name": "hall", "shape": "sphere", "radius": 5, "trigger": {}}
    pond = {"name": "pond", "pos": [7, 0, 0], "shape": "sphere", "radius": 1, "trigger": {}}
    return {"settings": {"tick_rate": 120},
            "prefabs": {"chest": {"interactable": {"single_use": True, "on_interact": loot}}},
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
        self.put_off = []  # keys that came while the room could store nothing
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
        if event["ev"] == "error":
            require(event["code"] == "storage", "the backend got", event)
            self.put_off += [event["ref"]] if "ref" in event else []
        elif event["ev"] == "welcome":
            self.put_off = []
            self.ledger.counts["commands repeated"] += len(self.unanswered)
            self.client.send(list(self.unanswered.values()))
        elif event["ev"] == "ok":
            self.ledger.paid += self.unanswered.pop(event["ref"])["op"] == "add"
        else:
            self.ledger.backend_hears(event)

    def repeat(self):
        if self.put_off:
            self.client.send([self.unanswered[key] for key in self.put_off])
            self.put_off = []

    def act(self):
        if len(self.unanswered) > UNANSWERED:
            return
        unborn = {command.get("name") for command in self.unanswered.values()}
        if unborn.intersection(HERD):
            return
        sheep = self.chance.sample(HERD, 4)
        commands = [self.order(op="add", entity="$world", var="gold", value=1),
                    {"op": "moves", "entities": sheep,
                     "pos": [x for _ in sheep for x in (self.chance.uniform(2, 9), 0, 0)]}]
        if self.chance.random() < 0.3:
            self.chests.append(f"chest-{next(self.keys)}")
            commands.append(self.order(op="spawn", name=self.chests[-1], prefab="chest",
                                       pos=[0, 0, 1]))
        if len(self.chests) > CHESTS_KEPT and self.chests[0] not in unborn:
            commands.append(self.order(op="despawn", entity=self.chests.popleft()))
        self.client.send(commands)


class Player(Actor):
    """Presses every chest that it learns of, used or not."""

    spent = spent_jti = None
    in_hand = None  # a token that is known to be good: a pass, or one that was only redirected

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.account = self.ledger.open_account()

    def hello(self):
        if not self.in_hand:
            self.jti = f"{self.chance.getrandbits(64)}"
            self.in_hand = token(room=self.room, sub=self.account, jti=self.jti, pos=[0, 0, 0])
        self.token, self.in_hand, self.chests = self.in_hand, None, []
        return {"token": self.token}

    def hear(self, event):
        if event["ev"] == "welcome":
            self.spent, self.spent_jti = self.token, self.jti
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


class Witness(Actor):
    """A backend that asks for no past events, so all that it hears is new from its server."""

    def hello(self):
        return {"token": token(role="backend", room=self.room), "events": KINDS}

    def hear(self, event):
        require(event["ev"] != "error" or event["code"] == "storage", "the witness got", event)
        if event["ev"] not in ("welcome", "snapshot", "error"):
            self.ledger.anyone_hears(event)

    def act(self):
        # Two copies of a room cannot come to this by themselves.
        self.client.send({"op": "set", "entity": "$world", "var": "mark",
                          "value": self.chance.getrandbits(48)})
