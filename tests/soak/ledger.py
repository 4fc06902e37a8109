"""What the clients of one room have been told, and where that cannot all be true."""
import collections
import json

PURSE = "coins", "interest"  # a player's own vars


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
        self.inside, self.looted, self.present = set(), set(), set()
        self.gold = self.paid = 0
        self.won = {}  # chests, by account
        self.unrestored = {}  # by account, the vars that its return has yet to announce
        self.purses = collections.Counter()  # by account and var, as last announced
        self.counts = collections.Counter()

    def open_account(self):
        account = f"account-{len(self.won) + 1}"
        self.won[account] = 0
        return account

    def is_paid_up(self):
        """Each chest pays a coin at once, and interest a little later."""
        return all(self.purses[account, var] == won
                   for account, won in self.won.items() for var in PURSE)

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
            require(not self.unrestored.get(event["object"]), "the purse was lost before", event)
            self.inside.add(visit)
        elif kind == "exit":
            require(visit in self.inside, "exited twice:", event)
            self.inside.remove(visit)
            self.counts["exits by restart"] += event["reason"] == "restart"
        elif kind == "interact":
            require(event["target"] not in self.looted, "looted twice:", event)
            self.looted.add(event["target"])
            self.won[event["object"]] += 1
        elif kind == "spawned" and event.get("entity") in self.won:
            self.present.add(event["entity"])
            self.unrestored[event["entity"]] = {var for var in PURSE
                                                if self.purses[event["entity"], var]}
        elif kind == "changed" and event["var"] in PURSE:
            self.purse_changes(event)
        elif kind == "left":
            self.present.remove(event["entity"])
            require(event["vars"] == self.purse_of(event["entity"]), "the purse should be",
                    self.purse_of(event["entity"]), "in", event)
        elif kind == "changed" and event["var"] == "gold":
            self.gold += 1
            require(event["value"] == self.gold, "gold should be", self.gold, "in", event)

    def purse_of(self, account):
        return {var: self.purses[account, var] for var in PURSE if self.purses[account, var]}

    def purse_changes(self, event):
        """After `spawned`, a var first comes back as it was. Each later change is one payment."""
        account, var = event["entity"], event["var"]
        if var in self.unrestored[account]:
            self.unrestored[account].remove(var)
            self.counts["purses restored"] += 1
        else:
            self.purses[account, var] += 1
        due, won = self.purses[account, var], self.won[account]
        require(event["value"] == due <= won, account, "has won", won, "chests and should have",
                due, "in", event)

    def balance(self, snapshot):
        """Against a snapshot of the room at rest, when every command has been answered and every
        player is there."""
        for account, won in self.won.items():
            purse = snapshot["vars"].get(account, {})
            require(purse == {var: won for var in PURSE if won}, account, "has won", won,
                    "chests, and has", purse)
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
        self.counts |= {"events": self.seq, "payments": self.paid, "chests": len(self.looted)}


class ClusterLedger(Ledger):
    """For a room that moves between nodes, and whose events also go to a stream."""

    def __init__(self):
        super().__init__()
        self.makers, self.newest = {}, 0  # by seq, the node that had the room when it was made
        self.unstreamed = collections.deque()  # heard by the backend, not yet found in the stream

    def anyone_hears(self, event):
        super().anyone_hears(event)
        self.newest = max(self.newest, event["seq"])

    def backend_hears(self, event):
        super().backend_hears(event)
        self.unstreamed.append(event)

    def stream_has(self, events, headers):
        """Its next message, once the backend has heard that far."""
        require(events and headers.get("Tripline-Seq") == str(events[-1]["seq"])
                and headers.get("Tripline-Incarnation") == str(self.incarnation),
                "the stream has", headers, "on", events)
        for event in events:
            due = self.unstreamed.popleft() if self.unstreamed else None
            require(event == due, "the stream has", event, "where the backend heard", due)
        self.counts["events streamed"] += len(events)


class Testimony:
    """One connection that asks for no past events, as proof of who owned the room.

    A node keeps a connection only while it has the room. So it made every seq from its welcome to
    the last that it told, and no other node may have made one of those. Nor can a takeover's exits
    come later than in the connection's first tick: they would be a successor's.
    """

    def __init__(self, ledger, node):
        self.ledger, self.node = ledger, node
        self.seq, self.first_tick = ledger.newest, None

    def hear(self, event):
        if event["ev"] == "welcome":
            require(event["seq"] >= self.seq, "two owners:", self.seq, "had been told before",
                    self.node, "said", event)
            self.seq = event["seq"]
        elif event["ev"] != "snapshot" and "seq" in event:
            require(event["seq"] > self.seq, "doubled: after", self.seq, "came", event)
            self.first_tick = event["tick"] if self.first_tick is None else self.first_tick
            require(event.get("reason") != "restart" or event["tick"] == self.first_tick,
                    "two owners:", self.node, "told of its successor's", event)
            for seq in range(self.seq + 1, event["seq"] + 1):
                maker = self.ledger.makers.setdefault(seq, self.node)
                require(maker == self.node, "two owners:", maker, "and", self.node, "made", seq)
            self.seq = event["seq"]
