"""Checks that the events that one room's clients receive are consistent with each other."""
import collections
import json

PLAYER_VARS = "coins", "interest"  # a player's own vars
PLAYERS_FIELDS = "vars", "child_vars", "children"  # which differ from client to client


class Violation(AssertionError):
    pass


def require(condition, *message):
    if not condition:
        raise Violation(" ".join(map(str, message)))


class Checker:
    def __init__(self):
        self.incarnation = None
        self.digests = {}  # by seq, a hash of the event that any client received
        self.seq = 0  # the backend's, which receives every event
        self.unix_time = 0  # of its last event
        self.inside, self.looted, self.present = set(), set(), set()
        self.gold = self.paid = 0
        self.won = {}  # chests, by account
        self.unrestored = {}  # by account, the vars that its return has yet to announce
        self.player_vars = collections.Counter()  # by account and var, as last announced
        self.counts = collections.Counter()

    def open_account(self):
        account = f"account-{len(self.won) + 1}"
        self.won[account] = 0
        return account

    def has_paid_all(self):
        """Each chest pays a coin at once, and interest a little later."""
        return all(self.player_vars[account, var] == won
                   for account, won in self.won.items() for var in PLAYER_VARS)

    def welcome(self, event):
        self.incarnation = self.incarnation or event["incarnation"]
        require(event["incarnation"] == self.incarnation, "the room was lost:", event)

    def check_event(self, event):
        common = {key: value for key, value in event.items()
                  if key not in PLAYERS_FIELDS and key != "unix_time"}
        digest = hash(json.dumps(common, sort_keys=True))
        require(self.digests.setdefault(event["seq"], digest) == digest,
                "an announced event was replaced by", event)

    def check_backend_event(self, event):
        require(event["seq"] == self.seq + 1, "lost or doubled: after", self.seq, "came", event)
        self.seq += 1
        require(event["unix_time"] >= self.unix_time, "the time went back from", self.unix_time,
                "in", event)
        self.unix_time = event["unix_time"]
        self.check_event(event)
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
            self.unrestored[event["entity"]] = {var for var in PLAYER_VARS
                                                if self.player_vars[event["entity"], var]}
        elif kind == "changed" and event["var"] in PLAYER_VARS:
            self.check_var_change(event)
        elif kind == "left":
            self.present.remove(event["entity"])
            require(event["vars"] == self.vars_of(event["entity"]), "the purse should be",
                    self.vars_of(event["entity"]), "in", event)
        elif kind == "changed" and event["var"] == "gold":
            self.gold += 1
            require(event["value"] == self.gold, "gold should be", self.gold, "in", event)

    def vars_of(self, account):
        return {var: self.player_vars[account, var] for var in PLAYER_VARS
                if self.player_vars[account, var]}

    def check_var_change(self, event):
        """After `spawned`, a var first comes back as it was. Each later change is one payment."""
        account, var = event["entity"], event["var"]
        if var in self.unrestored[account]:
            self.unrestored[account].remove(var)
            self.counts["player vars restored"] += 1
        else:
            self.player_vars[account, var] += 1
        due, won = self.player_vars[account, var], self.won[account]
        require(event["value"] == due <= won, account, "has won", won, "chests and should have",
                due, "in", event)

    def check_totals(self, snapshot):
        """Compares with a snapshot of the room at rest, when every command has been answered and
        every player is there."""
        for account, won in self.won.items():
            player_vars = snapshot["vars"].get(account, {})
            require(player_vars == {var: won for var in PLAYER_VARS if won},
                    account, "has won", won, "chests, and has", player_vars)
        require(snapshot["seq"] == self.seq == len(self.digests),
                "the room is at", snapshot["seq"], "and the backend at", self.seq, "of",
                len(self.digests), "events")
        found = collections.Counter(snapshot["vars"].get("$world", {}))
        require(found["gold"] == self.gold == self.paid,
                self.paid, "payments made", found["gold"], "gold, and", self.gold, "were announced")
        require(found["looted"] == len(self.looted),
                len(self.looted), "chests gave", found["looted"], "rewards")
        inside = {(pair["trigger"], pair["object"]) for pair in snapshot["inside"]}
        require(inside == self.inside, "enters and exits do not pair up:", inside ^ self.inside)
        self.counts |= {"events": self.seq, "payments": self.paid, "chests": len(self.looted)}


class ClusterChecker(Checker):
    """For a room that moves between nodes, and whose events also go to a stream."""

    def __init__(self):
        super().__init__()
        self.owners, self.newest = {}, 0  # by seq, the node that had the room when it was made
        self.unstreamed = collections.deque()  # received by the backend, not yet in the stream

    def check_event(self, event):
        super().check_event(event)
        self.newest = max(self.newest, event["seq"])

    def check_backend_event(self, event):
        super().check_backend_event(event)
        self.unstreamed.append(event)

    def stream_has(self, events, headers):
        """Checks the stream's next message. The backend must have received that far."""
        require(events and headers.get("Tripline-Seq") == str(events[-1]["seq"])
                and headers.get("Tripline-Incarnation") == str(self.incarnation),
                "the stream has", headers, "on", events)
        for event in events:
            due = self.unstreamed.popleft() if self.unstreamed else None
            require(event == due, "the stream has", event, "where the backend heard", due)
        self.counts["events streamed"] += len(events)


class OwnershipChecker:
    """Uses one connection that asks for no past events to check that a room has one owner.

    A node keeps a connection only while it has the room. So it made every seq from its welcome to
    the last that it sent, and no other node may have made one of those. Nor can a takeover's exits
    come later than in the connection's first tick: they would be a successor's.
    """

    def __init__(self, checker, node):
        self.checker, self.node = checker, node
        self.seq, self.first_tick = checker.newest, None

    def on_event(self, event):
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
                owner = self.checker.owners.setdefault(seq, self.node)
                require(owner == self.node, "two owners:", owner, "and", self.node, "made", seq)
            self.seq = event["seq"]
