"""The world that the server's tests use, and helpers to check which clients got which events."""
import enet
import msgpack

HALL = [0, 0, 0]
BESIDE = [8, 0, 0]  # outside the hall, and within 20 m of its centre
FAR = [500, 0, 0]
CHEST = [0, 0, 100]


def world(*entities, hall=None, **settings):
    return {
        "settings": {"tick_rate": 120, "near_radius": 20, **settings},
        "entities": [
            {"name": "hall", "pos": HALL, "shape": "box", "size": [10, 10, 10],
             "trigger": hall or {}},
            {"name": "chest", "pos": CHEST, "interactable": {"single_use": True}},
            *entities],
    }


def wait_until_delivered(*clients):
    """Waits until each client has received all events caused by what any of them has sent."""
    for _ in range(2):
        for client in clients:
            client.call("ping")


def recipients_of(clients, ev, **fields):
    """The names of the clients that have received such an event. A backend's name is None."""
    wait_until_delivered(*clients)
    return {client.welcome.get("entity") for client in clients if client.received(ev, **fields)}


def refused_hello(server, **hello):
    """The one event that a refused hello gets before its disconnect."""
    client = server.connect()
    client.send({"op": "hello", **hello})
    client.wait_closed()
    [error] = client.events
    return error


class Crowd:
    """Many connections from a few sockets, which say hello and count the events they get."""

    PER_SOCKET = 50

    def __init__(self, server, hellos):
        self.server, self.hosts, self.counts = server, [], {}
        self.objects = set()
        self.closed = self.paused = False
        self._hellos = iter(hellos)
        server.clients.append(self)
        for first in range(0, len(hellos), self.PER_SOCKET):
            count = min(self.PER_SOCKET, len(hellos) - first)
            self.host = enet.Host(None, count, 2, 0, 0)
            self.hosts.append(self.host)
            for _ in range(count):
                self.host.connect(enet.Address(server.host.encode(), server.port), 2)
            self.pump()
        server.wait(lambda: self.count("welcome") + self.count("error") >= len(hellos),
                    lambda: f"an answer to every hello, after {self.counts}")

    def count(self, ev):
        return self.counts.get(ev, 0)

    def fileno(self):
        return self.host.socket.fileno()

    def pump(self):
        handled = 0
        for host in self.hosts:
            while (event := host.service(0)) and event.type != enet.EVENT_TYPE_NONE:
                handled += 1
                if event.type == enet.EVENT_TYPE_CONNECT:
                    hello = msgpack.packb({"op": "hello", **next(self._hellos)})
                    event.peer.send(0, enet.Packet(hello, enet.PACKET_FLAG_RELIABLE))
                elif event.type == enet.EVENT_TYPE_RECEIVE:
                    for received in msgpack.unpackb(event.packet.data):
                        self.counts[received["ev"]] = self.count(received["ev"]) + 1
                        self.objects.add((received["ev"], received.get("object")))
        return handled
