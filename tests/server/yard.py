"""The world that the server's tests play in, and ways to be sure of what was not heard."""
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


def settle(*clients):
    """Afterwards each has heard all that follows from what any of them had sent."""
    for _ in range(2):
        for client in clients:
            client.call("ping")


def hearers(clients, ev, **fields):
    """The names of those who have heard such an event; a backend's is None."""
    settle(*clients)
    return {client.welcome.get("entity") for client in clients if client.heard(ev, **fields)}


def refusal(server, **hello):
    """The one event that a refused hello gets before its disconnect."""
    client = server.connect()
    client.send({"op": "hello", **hello})
    client.wait_closed()
    [error] = client.events
    return error


class Crowd:
    """Many connections from a few sockets, which say hello and count what they hear."""

    PER_SOCKET = 50

    def __init__(self, server, hellos):
        self.server, self.hosts, self.heard = server, [], {}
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
                    lambda: f"an answer to every hello, after {self.heard}")

    def count(self, ev):
        return self.heard.get(ev, 0)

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
                    for heard in msgpack.unpackb(event.packet.data):
                        self.heard[heard["ev"]] = self.count(heard["ev"]) + 1
                        self.objects.add((heard["ev"], heard.get("object")))
        return handled
