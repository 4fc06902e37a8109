"""What the clients of one room have been told, and where that cannot all be true."""
import collections
import json


class Broken(AssertionError):
    pass


def require(condition, *complaint):
    if not condition:
        raise Broken(" ".join(map(str, complaint)))


class Ledger:
    def __init__(self):
        self.incarnation = None
        self.told = {}  # by seq, a hash of what anyone was told
        self.seq = 0  # the backend's, which hears everything
        self.inside, self.looted = set(), set()
        self.gold = self.paid = 0
        self.counts = collections.Counter()

    def welcome(self, event):
        self.incarnation = self.incarnation or event["incarnation"]
        require(event["incarnation"] == self.incarnation, "the room was lost:", event)

    def anyone_hears(self, event):
        digest = hash(json.dumps(event, sort_keys=True))
        require(self.told.setdefault(event["seq"], digest) == digest,
                "an announced event was replaced by", event)

    def backend_hears(self, event):
        require(event["seq"] == self.seq + 1, "lost or doubled: after", self.seq, "came", event)
        self.seq += 1
        self.anyone_hears(event)
        kind, visit = event["ev"], (event.get("trigger"), event.get("object"))
        if kind == "enter":
            require(visit not in self.inside, "entered twice:", event)
            self.inside.add(visit)
        elif kind == "exit":
            require(visit in self.inside, "exited twice:", event)
            self.inside.remove(visit)
            self.counts["exits by restart"] += event["reason"] == "restart"
        elif kind == "interact":
            require(event["target"] not in self.looted, "looted twice:", event)
            self.looted.add(event["target"])
        elif kind == "changed" and event["var"] == "gold":
            self.gold += 1
            require(event["value"] == self.gold, "gold should be", self.gold, "in", event)

    def balance(self, snapshot):
        """Against a snapshot of the room at rest, when every command has been answered."""
        require(snapshot["seq"] == self.seq == len(self.told),
                "the room is at", snapshot["seq"], "and the backend at", self.seq, "of",
                len(self.told), "events")
        found = collections.Counter(snapshot["vars"].get("$world", {}))
        require(found["gold"] == self.gold == self.paid,
                self.paid, "payments made", found["gold"], "gold, and", self.gold, "were announced")
        require(found["looted"] == len(self.looted),
                len(self.looted), "chests gave", found["looted"], "rewards")
        inside = {(pair["trigger"], pair["object"]) for pair in snapshot["inside"]}
        require(inside == self.inside, "enters and exits do not pair up:", inside ^ self.inside)
        self.counts.update({"events": self.seq, "payments": self.paid, "chests": len(self.looted)})
