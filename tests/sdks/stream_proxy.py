"""A TCP proxy that can be cut, between WebSocket clients and a server on loopback."""
import select
import socket
import threading

from proxy import DOWN, LOOPBACK, UP


class StreamProxy:
    """It has the interface of proxy.Proxy. A connection that was cut stays silent in those
    directions."""

    def __init__(self, server_port):
        self.server_port = server_port
        self._front = socket.create_server((LOOPBACK, 0))
        self.address = "ws://%s:%d/v1/ws" % self._front.getsockname()
        self._ends = {}  # For each socket: its counterpart, and the direction of its bytes.
        self._blocked, self._silenced = (), set()
        self._open = True
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def cut(self, *ways):
        self._blocked = ways or (UP, DOWN)
        self._silenced |= {end for end, (_, way) in self._ends.copy().items()
                           if way in self._blocked}

    def restore(self):
        self._blocked = ()

    def close(self):
        self._open = False
        self._thread.join()
        for opened in (self._front, *self._ends, *self._silenced):
            opened.close()

    def _run(self):
        while self._open:
            for ready in select.select([self._front, *self._ends], [], [], 0.05)[0]:
                if ready is self._front:
                    self._accept()
                elif ready in self._ends:
                    self._forward(ready)

    def _accept(self):
        client, server = self._front.accept()[0], socket.socket()
        if self._blocked or server.connect_ex((LOOPBACK, self.server_port)):
            client.close()
            server.close()
        else:
            self._ends.update({client: (server, UP), server: (client, DOWN)})

    def _forward(self, end):
        other, _ = self._ends[end]
        try:
            data = end.recv(65536)
            if end not in self._silenced:
                other.sendall(data)
        except OSError:
            data = b""
        if data:
            return
        del self._ends[end]
        if end not in self._silenced:
            self._ends.pop(other, None)
            other.close()
            end.close()
