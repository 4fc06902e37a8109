"""Nodes of a cluster, on the real NATS servers of broker.py.

    class Failover(cluster.Case):
        def test_the_room_moves(self):
            game = self.cluster({"entities": [...]}, nodes=2)
            ann = game.nodes[0].join(name="ann")        # follows redirects
            ann.server.crash()                          # the room's owner
            game.join(name="ann")                       # through any node that is left
            game.connect().messages("tripline-events")  # as a backend on NATS
"""
import contextlib
import itertools
import json
import re
import select
import signal
import time

import broker
import harness


def escape(room):
    """A room's name as it stands in a subject."""
    return re.sub(rb"[^A-Za-z0-9_-]", lambda found: b"=%02X" % found[0][0], room.encode()).decode()


class Node(harness.Server):
    """Waiting on one node keeps the clients of all serviced."""

    def __init__(self, cluster, name, world_path, *flags, env=None):
        self.cluster, self.name, self.paused = cluster, name, False
        super().__init__(world_path, "--node", name, *flags, env=env)

    def __str__(self):
        return f"{self.name} at {self.address}"

    def is_running(self):
        return self.process.poll() is None and not self.paused

    def pump(self, seconds=0.005):
        self.cluster.pump(seconds)

    def wait(self, condition, what="a condition", timeout=harness.TIMEOUT):
        return self.cluster.wait(condition, what, timeout)

    def hello(self, **hello):
        """A client of this very node, and its `welcome`, `redirect` or `error`."""
        client = self.connect()
        client.send({"op": "hello", **hello})
        return client, client._take(lambda event: event["ev"] in ("welcome", "redirect", "error"),
                                    "the answer to hello")

    def join(self, **hello):
        """As harness.Server's, but following redirects. `client.server` is the room's owner."""
        node, deadline = self, time.monotonic() + harness.TIMEOUT
        while True:
            client, answer = node.hello(**hello)
            if answer["ev"] == "welcome":
                client.welcome, client.snapshot = answer, client.expect("snapshot")
                return client
            if answer["ev"] == "error" or time.monotonic() > deadline:
                raise AssertionError(f"{node.name} answered {answer}\n{self.cluster.log()}")
            named = self.cluster.at(answer["address"])
            node = named if named.is_running() else node

    def pause(self):
        self.paused = True
        self.process.send_signal(signal.SIGSTOP)

    def resume(self):
        self.paused = False
        self.process.send_signal(signal.SIGCONT)

    def stop(self, how=signal.SIGTERM):
        self.resume()
        super().stop(how)


class Cluster:
    """`nats` is its broker.Servers. `nodes` has all that were ever started, in that order."""

    def __init__(self, world_path, *flags, servers=1, config="", program="nats-server"):
        self.world_path, self.flags, self.nodes = world_path, flags, []
        self._names = (f"node-{n}" for n in itertools.count(1))
        self._cleanups = contextlib.ExitStack()
        self.nats = broker.Servers(servers, config, self.wait, program)
        self._cleanups.callback(self.nats.release)
        try:
            self.nats.start()
        except BaseException:
            self.release()
            raise

    def start(self, *flags, name=None, url=None, world_path=None, env=None):
        """One more node, with these flags after the cluster's."""
        node = Node(self, name or next(self._names), world_path or self.world_path,
                    "--nats", url or self.nats.url, *self.flags, *flags, env=env)
        self.nodes.append(node)
        self._cleanups.callback(self._release_node, node)
        return node

    def running(self):
        return [node for node in self.nodes if node.is_running()]

    def at(self, address):
        """The newest node that has had this address."""
        return {node.address: node for node in self.nodes}[address]

    def join(self, **hello):
        return self.running()[0].join(**hello)

    def backend(self, **hello):
        return self.join(role="backend", **hello)

    def connect(self, **options):
        """A broker.Client."""
        client = broker.Client(self.nats.running()[0], self.wait, **options)
        self._cleanups.callback(client.close)
        return client

    def events(self, room="main", prefix="tripline"):
        """All that the stream of events has of a room so far."""
        with contextlib.closing(self.connect()) as client:
            messages = client.messages(f"{prefix}-events", f"{prefix}.events.{escape(room)}")
        return [event for message in messages for event in json.loads(message.data)]

    def pump(self, seconds=0.005):
        live = [client for node in self.nodes for client in node.clients
                if not client.closed and not client.paused]
        if not sum(client.pump() for client in live):
            select.select(live, [], [], seconds)

    def wait(self, condition, what="a condition", timeout=harness.TIMEOUT):
        """As harness.Server's. It gives up at once if a node fails that was not crashed."""
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            if time.monotonic() > deadline or any(
                    node.process.poll() and not node.crashed for node in self.nodes):
                raise AssertionError(f"gave up waiting for {what() if callable(what) else what}\n"
                                     f"{self.log()}")
            self.pump()
        return result

    def log(self):
        return "".join(f"--- {node.name}, status {node.process.poll()}\n{node.log()[-6000:]}"
                       for node in self.nodes)

    def release(self):
        """Stops the nodes, which must end cleanly, and then NATS."""
        self._cleanups.close()

    def _release_node(self, node):
        try:
            # It could not drain without NATS.
            if not node.crashed and 2 * len(self.nats.running()) <= len(self.nats):
                node.crash()
            if not node.crashed:
                node.stop()
        finally:
            self.nodes.remove(node)
            node.crashed = True
            node.release()


class Case(harness.Case):
    def cluster(self, world, *flags, nodes=0, **nats):
        """`nodes` with these `flags`, on NATS as Cluster takes it."""
        cluster = Cluster(self.world_file(world), *flags, **nats)
        self.addCleanup(cluster.release)
        for _ in range(nodes):
            cluster.start()
        return cluster
