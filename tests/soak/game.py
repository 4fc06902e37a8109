"""The actors on a cluster. They find their rooms wherever those go, and play during every wait."""
import collections
import contextlib
import itertools
import json
import random
import time

import cluster
from actors import SECRET, Backend, Latecomer, Player, Witness, token, world
from ledger import ClusterLedger, Testimony, require
from relay import Relay

ROUND, RETRY = 0.02, 0.1  # seconds between an actor's moves, and before it tries again
NOT_NOW = "storage", "shutdown", "timeout"  # what a good hello may be answered during a fault


def hang_up(client):
    """Also lets go of its socket, or a long soak would run out of them."""
    client.peer.disconnect_now()
    client.server.clients.remove(client)


class Traveller:
    """Takes an actor from node to node.

    One that `stays` keeps sending to a troubled node until that node sends it away or dies. The
    others leave at once, so that there are clients on both sides of every fault.
    """

    def __init__(self, game, actor, node, stays=False):
        self.game, self.actor, self.stays = game, actor, stays
        self.counts = actor.ledger.counts
        self.node, self.bound_for, self.due = None, node, 0
        self.warned = False  # since the last audit, that its room cannot store

    def is_served(self):
        return self.node and self.actor.welcomed and self.node not in self.game.troubled

    def play(self, resting):
        if not self.node:
            # A room keeps `collider_*` events only once a backend has asked for them.
            is_early = isinstance(self.actor, Player) and not self.actor.ledger.incarnation
            if time.monotonic() >= self.due and not is_early:
                self.connect()
            return
        client = self.actor.client
        client.paused = self.node.paused  # it still sends, but ENet would give up after 5 s
        redirect = self.overhear(client.events)
        came_too_late = not client.connected and self.node.process.poll() is not None
        over = redirect or client.closed or self.node.crashed or came_too_late
        if over or (self.node in self.game.troubled and not self.stays):
            self.actor.listen()
            self.leave(redirect)
        else:
            self.actor.play(resting)

    def connect(self):
        sound = self.game.sound()
        if sound:
            self.node = self.game.chance.choice([self.bound_for] if self.bound_for in sound
                                                else sound)
            self.actor.connect(self.node)
            self.testimony = Testimony(self.actor.ledger, self.node)
            self.is_in = False

    def overhear(self, events):
        """Takes out what is about the connection rather than the room. Returns any redirect."""
        redirect = None
        for event in events.copy():
            require(not redirect, self.node, "said", event, "after", redirect)
            self.is_in |= event["ev"] == "welcome"
            code = event["code"] if event["ev"] == "error" else None
            self.warned |= code == "storage"
            if event["ev"] == "redirect":
                redirect = events.pop(events.index(event))
            elif code in NOT_NOW and not (self.is_in and code == "storage"):
                events.remove(event)
                self.counts[f"turned away by {code}"] += 1
            elif isinstance(self.actor, (Player, Witness)):
                require(self.is_in, "a good hello to", self.node, "got", event)
                self.testimony.hear(event)
        return redirect

    def leave(self, redirect=None):
        if not self.node:
            return
        self.bound_for = redirect and self.game.at(redirect["address"])
        self.due = time.monotonic() + (0 if self.bound_for in self.game.sound() else RETRY)
        if redirect:
            self.counts["redirects after a welcome" if self.is_in else "redirects"] += 1
        if redirect and isinstance(self.actor, Player):
            self.actor.in_hand = redirect.get("token", None if self.is_in else self.actor.token)
            self.counts["passes"] += "token" in redirect
        hang_up(self.actor.client)
        self.node = None


class Table:
    """A room and those who play in it. Its `racers` set out for different nodes at once."""

    def __init__(self, game, room):
        self.game, self.room, self.ledger = game, room, ClusterLedger()
        part = room, self.ledger, game.chance
        self.backend, self.players = Backend(*part), [Player(*part) for _ in range(3)]
        nodes = itertools.cycle(game.chance.sample(game.sound(), len(game.sound())))
        self.racers = [Traveller(game, self.backend, next(nodes)),
                       Traveller(game, Witness(*part), next(nodes)),
                       Traveller(game, Witness(*part), next(nodes), stays=True)]
        first, *others = self.players
        self.movers = self.racers[:2] + [Traveller(game, other, next(nodes)) for other in others]
        self.stayers = [self.racers[2], Traveller(game, first, next(nodes), stays=True)]
        self.latecomer = Traveller(game, Latecomer(self.players[1]), None)
        self.travellers = [*self.movers, *self.stayers, self.latecomer]

    def owner(self):
        return self.game.wait(lambda: self.movers[0].is_served() and self.movers[0].node,
                              f"an owner of {self.room}")

    def progress(self):
        return self.ledger.paid, len(self.ledger.looted)

    def play(self, resting, repeating):
        for traveller in self.travellers:
            traveller.play(resting)
        if repeating and self.movers[0].is_served():
            self.backend.repeat()

    def balance(self):
        """While the game rests. Someone may still leave, and then it takes another snapshot."""
        self.game.wait(lambda: not self.backend.unanswered, f"the answers in {self.room}")
        self.game.wait(self.ledger.is_paid_up, f"the players' interest in {self.room}")
        while True:
            auditor = self.owner().join(token=token(role="backend", room=self.room))
            hang_up(auditor)
            self.game.wait(lambda: self.ledger.seq >= auditor.snapshot["seq"],
                           f"the last events of {self.room}")
            if self.ledger.newest == auditor.snapshot["seq"] and self.ledger.is_paid_up():
                return self.ledger.balance(auditor.snapshot)


class Game(cluster.Cluster):
    """Each node reaches NATS through its own `relays`. `troubled` has those to keep away from."""

    def __init__(self, scratch, seed, servers, lease):
        self.chance, self.lease = random.Random(seed), lease
        self.tables, self.troubled, self.relays = [], set(), {}
        self.resting, self._closed_counts = False, collections.Counter()
        self._rooms = itertools.chain(["main"], (f"hall {n}.é" for n in itertools.count(1)))
        self._annexes = itertools.count(1)
        self._round_due = self._rounds = 0
        self._streamed = 0  # the number of the last message that was checked
        (scratch / "world.json").write_text(json.dumps(world(False)))
        (scratch / "secret").write_text(SECRET)
        super().__init__(scratch / "world.json", "--secret-file", scratch / "secret",
                         "--max-commands", 1000, "--lease", lease, servers=servers)

    def add_node(self, name=None):
        for gone in [node for node in self.relays if node.process.poll() is not None]:
            for relay in self.relays.pop(gone):
                relay.close()
        relays = [Relay(server.port) for server in self.nats]
        for relay in relays:
            self._cleanups.callback(relay.close)
        node = self.start("--threads", self.chance.randint(1, 2), name=name,
                          url=",".join(f"nats://{relay.address}" for relay in relays))
        self.relays[node] = relays
        return node

    def sound(self):
        return [node for node in self.running() if node not in self.troubled]

    def open_table(self):
        self.tables.append(Table(self, next(self._rooms)))
        return self.tables[-1]

    def close_table(self, table):
        self.tables.remove(table)
        self._closed_counts += table.ledger.counts
        for traveller in table.travellers:
            traveller.leave()

    def release(self):
        for table in self.tables.copy():
            self.close_table(table)
        super().release()

    def counts(self):
        return sum((table.ledger.counts for table in self.tables), self._closed_counts)

    def pump(self, seconds=0.005):
        super().pump(seconds)
        due = time.monotonic() >= self._round_due
        if due:
            self._round_due, self._rounds = time.monotonic() + ROUND, self._rounds + 1
        for table in self.tables:
            table.play(self.resting or not due, repeating=due and self._rounds % 10 == 0)

    def play_for(self, seconds):
        end = time.monotonic() + seconds
        self.wait(lambda: time.monotonic() >= end)

    def play_on(self, stayers_too=True):
        """Until all are on sound nodes, and then each room has paid and been looted again."""
        wanted = [traveller for table in self.tables
                  for traveller in table.movers + (table.stayers if stayers_too else [])]
        self.wait(lambda: all(traveller.is_served() for traveller in wanted),
                  lambda: "a welcome for " + ", ".join(
                      f"{type(one.actor).__name__} of {one.actor.room} on {one.node}"
                      for one in wanted if not one.is_served()))
        for table, before in [(table, table.progress()) for table in self.tables]:
            self.wait(lambda: all(now > then + 2 for now, then in zip(table.progress(), before)),
                      f"play to go on in {table.room}")

    def audit(self):
        self.play_on()
        self.resting = True
        for table in self.tables:
            table.balance()
        self.check_stream()
        self.try_spent_tokens()
        self.resting = False
        for table in self.tables:
            for traveller in table.travellers:
                traveller.warned = False

    def check_stream(self):
        tables = {f"tripline.events.{cluster.escape(table.room)}": table for table in self.tables}

        def has_caught_up():
            for self._streamed, message in client.read("tripline-events", start=self._streamed + 1):
                if table := tables.get(message.subject):
                    events = json.loads(message.data)
                    self.wait(lambda: table.ledger.seq >= events[-1]["seq"],
                              f"the backend to hear {events[-1]}, which the stream has")
                    table.ledger.stream_has(events, message.headers)
            return not any(table.ledger.unstreamed for table in self.tables)

        with contextlib.closing(self.connect()) as client:
            self.wait(has_caught_up, "the stream to have all that the backends heard")

    def try_spent_tokens(self):
        """On each node, for a room that is its own, so that it cannot leave it to another."""
        for node in self.sound():
            room = f"annex {next(self._annexes)}"
            keeper, answer = self.insist(node, role="backend", room=room)
            require(answer["ev"] == "welcome", node, "answered for a new room", answer)
            for table in self.tables:
                jti = self.chance.choice(table.players).spent_jti
                cheat, answer = self.insist(node, room=room, jti=jti)
                hang_up(cheat)
                require("has been used" in answer.get("message", ""), "a spent token got", answer)
                table.ledger.counts["spent tokens refused"] += 1
            hang_up(keeper)

    def insist(self, node, **claims):
        """As node.hello, but again while a stream that the rooms do not need has no leader."""
        def attempt():
            client, answer = node.hello(token=token(**claims))
            if answer.get("code") != "storage":
                return client, answer
            hang_up(client)
            return None
        return self.wait(attempt, f"{node} to reach NATS")
