"""A TCP link to a server on loopback that can be cut."""
import contextlib
import socket
import threading

from proxy import DOWN, LOOPBACK, UP


def hang_up(*links):
    for link in links:
        with contextlib.suppress(OSError):
            link.shutdown(socket.SHUT_RDWR)


class Relay:
    """Clients connect to `address`."""

    def __init__(self, server_port):
        self._server_port, self._links, self._refusing = server_port, set(), False
        self._gates = {UP: threading.Event(), DOWN: threading.Event()}
        self._abandoned_gates = []
        self.restore()
        self._front = socket.create_server((LOOPBACK, 0))
        self.address = "%s:%d" % self._front.getsockname()
        threading.Thread(target=self._accept, daemon=True).start()

    def hold(self, *ways):
        """Keeps back what goes these ways, or both. It arrives after `restore`, however late."""
        for way in ways or (UP, DOWN):
            self._gates[way].clear()

    def sever(self):
        """Ends all connections, and new ones at once."""
        self._refusing = True
        hang_up(*self._links.copy())

    def restore(self):
        self._refusing = False
        for gate in self._gates.values():
            gate.set()

    def abandon_held(self):
        """Restores the link, but connections with something held stay silent, as behind a NAT."""
        self._abandoned_gates += self._gates.values()
        self._gates = {UP: threading.Event(), DOWN: threading.Event()}
        self.restore()

    def close(self):
        hang_up(self._front)
        self.sever()
        for gate in *self._gates.values(), *self._abandoned_gates:
            gate.set()

    def _accept(self):
        with self._front, contextlib.suppress(OSError):
            while True:
                client, _ = self._front.accept()
                threading.Thread(target=self._serve, args=[client], daemon=True).start()

    def _serve(self, client):
        self._links.add(client)
        with client, socket.socket() as server, contextlib.suppress(OSError):
            if not self._refusing:
                server.connect((LOOPBACK, self._server_port))
                down = threading.Thread(target=self._carry, args=[DOWN, server, client],
                                        daemon=True)
                down.start()
                self._carry(UP, client, server)
                down.join()
        self._links.remove(client)

    def _carry(self, way, source, sink):
        with contextlib.suppress(OSError):
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 16):
                self._gates[way].wait()
                sink.sendall(data)
        self._gates[way].wait()
        # What the source said before it left is still to be delivered, so only its way ends.
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_WR)
