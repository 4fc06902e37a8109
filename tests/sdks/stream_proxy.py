"""A TCP proxy that can be cut, between WebSocket clients and a server on loopback."""
import collections
import select
import socket
import threading
import time

from proxy import CLEAN, DOWN, LOOPBACK, UP


class StreamProxy:
    """It has the interface of proxy.Proxy. A connection that was cut stays silent in those
    directions. Of the `conditions`, only `delay` applies."""

    def __init__(self, server_port):
        self.server_port, self.conditions = server_port, CLEAN
        self._delayed = collections.deque()  # When it is due, the socket that read it, the bytes.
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
            wait = min(self._delayed[0][0] - time.monotonic(), 0.05) if self._delayed else 0.05
            reading = self._ends.keys() - {end for _, end, data in self._delayed if not data}
            for ready in select.select([self._front, *reading], [], [], max(wait, 0))[0]:
                if ready is self._front:
                    self._accept()
                else:
                    self._receive(ready)
            while self._delayed and self._delayed[0][0] <= time.monotonic():
                _, end, data = self._delayed.popleft()
                if end in self._ends:
                    self._forward(end, data)

    def _accept(self):
        client, server = self._front.accept()[0], socket.socket()
        if self._blocked or server.connect_ex((LOOPBACK, self.server_port)):
            client.close()
            server.close()
        else:
            self._ends.update({client: (server, UP), server: (client, DOWN)})

    def _receive(self, end):
        try:
            data = end.recv(65536)
        except OSError:
            data = b""
        self._delayed.append((time.monotonic() + self.conditions.delay, end, data))

    def _forward(self, end, data):
        other, _ = self._ends[end]
        try:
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
