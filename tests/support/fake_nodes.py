"""Fake nodes that answer `hello` from a script, to test what real nodes do rarely or never.

    nodes = FakeNodes(2)
    nodes.script = iter([[refusal("full")], [nodes[0].redirect()]])

They share the script, so a test does not depend on which of them a client tries first.
"""
import base64
import contextlib
import hashlib
import itertools
import json
import re
import select
import socket
import socketserver
import threading

import enet
import msgpack

LOOPBACK = "127.0.0.1"
WEBSOCKET_GUID = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
WHOLE_TEXT, WHOLE_BINARY = b"\x81", b"\x82"  # a frame's first byte
CLOSE = b"\x88\x02"  # the head of a close frame that has only a code


def refusal(code):
    return {"ev": "error", "tick": 0, "code": code, "message": f"the fake node says {code}"}


def hang_up(status):
    """In place of events: closes the connection with this number of tl_status, and no `error`."""
    return {"ev": "hang up", "status": status}


def redirect(address, http=None, **more):
    return {"ev": "redirect", "tick": 0, "node": "other", "address": address,
            **({"http": http} if http else {}), **more}


def welcome(entity):
    """With its snapshot."""
    return [{"ev": "welcome", "tick": 1, "entity": entity, "room": "main", "incarnation": "one",
             "tick_rate": 30, "epoch": 0, "resume": "key"},
            {"ev": "snapshot", "tick": 1, "inside": [], "focused": [], "disabled": [], "used": [],
             "vars": {}, "entities": [], "despawned": []}]


class Node:
    """`answer` gives the events for a message. After a refusal it hangs up."""

    def redirect(self, **more):
        """To this one."""
        return redirect(self.address, self.http, **more)


class Dead(Node):
    """Its ports are taken, so that nothing else can answer on them."""

    def __init__(self):
        self._sockets = socket.socket(type=socket.SOCK_DGRAM), socket.create_server((LOOPBACK, 0))
        self._sockets[0].bind((LOOPBACK, 0))
        self.address, self.http = ("%s:%d" % each.getsockname() for each in self._sockets)

    def close(self):
        for each in self._sockets:
            each.close()


def is_refusal(events):
    return bool(events) and events[-1]["ev"] == "error"


def is_hang_up(events):
    return bool(events) and events[0]["ev"] == "hang up"


class OverEnet(Node):
    http = None

    def __init__(self, answer):
        self._host, self._open = enet.Host(enet.Address(LOOPBACK.encode(), 0), 256, 2, 0, 0), True
        with socket.fromfd(self._host.socket.fileno(), socket.AF_INET, socket.SOCK_DGRAM) as bound:
            self.address = "%s:%d" % bound.getsockname()
        self._thread = threading.Thread(target=self._run, args=[answer], daemon=True)
        self._thread.start()

    def _run(self, answer):
        while self._open:
            event = self._host.service(0)
            if not event or event.type == enet.EVENT_TYPE_NONE:
                select.select([self._host.socket], [], [], 0.01)
            elif event.type == enet.EVENT_TYPE_RECEIVE:
                events = answer(self, msgpack.unpackb(event.packet.data))
                if is_hang_up(events):
                    event.peer.disconnect_later(events[0]["status"])
                elif events:
                    event.peer.send(0, enet.Packet(msgpack.packb(events),
                                                   enet.PACKET_FLAG_RELIABLE))
                if is_refusal(events):
                    event.peer.disconnect_later()

    def close(self):
        self._open = False
        self._thread.join()


class OverWebSocket(Node):
    address = ""

    def __init__(self, answer):
        node = self

        class Conversation(socketserver.StreamRequestHandler):
            def handle(self):
                with contextlib.suppress(OSError, EOFError):
                    self.shake_hands()
                    events = []
                    while not is_refusal(events):
                        events = answer(node, self.receive())
                        if is_hang_up(events):
                            code = 4000 + events[0]["status"]
                            self.wfile.write(CLOSE + code.to_bytes(2, "big"))
                        elif events:
                            self.send(events)

            def shake_hands(self):
                head = b"".join(itertools.takewhile(bytes.strip, self.rfile))
                key = re.search(rb"Sec-WebSocket-Key: (\S+)", head)
                if not key or not head.startswith(b"GET /v1/ws"):
                    raise EOFError
                proof = base64.b64encode(hashlib.sha1(key[1] + WEBSOCKET_GUID).digest())
                self.wfile.write(b"HTTP/1.1 101 Switching Protocols\r\nUpgrade: websocket\r\n"
                                 b"Connection: Upgrade\r\nSec-WebSocket-Accept: %s\r\n\r\n" % proof)

            def receive(self):
                head = self.rfile.read(2)
                if head[:1] not in (WHOLE_TEXT, WHOLE_BINARY):
                    raise EOFError
                self.kind = head[:1]
                size = head[1] & 127
                size = int.from_bytes(self.rfile.read(2), "big") if size == 126 else size
                mask = itertools.cycle(self.rfile.read(4))
                data = bytes(byte ^ next(mask) for byte in self.rfile.read(size))
                return json.loads(data) if self.kind == WHOLE_TEXT else msgpack.unpackb(data)

            def send(self, events):
                is_text = self.kind == WHOLE_TEXT
                data = json.dumps(events).encode() if is_text else msgpack.packb(events)
                size = [len(data)] if len(data) < 126 else [126, *len(data).to_bytes(2, "big")]
                self.wfile.write(self.kind + bytes(size) + data)

        self._server = socketserver.ThreadingTCPServer((LOOPBACK, 0), Conversation)
        self._server.daemon_threads = True
        self.http = "%s:%d" % self._server.server_address
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class FakeNodes(list):
    """`script` gives the events for each command but a ping. `received` has (node, command)."""

    def __init__(self, count, websocket=False):
        self.script, self.received, self._lock = iter(()), [], threading.Lock()
        super().__init__((OverWebSocket if websocket else OverEnet)(self._answer)
                         for _ in range(count))

    def _answer(self, node, message):
        if not isinstance(message, dict) or message["op"] == "move":
            return []
        if message["op"] == "ping":
            return [{"ev": "pong", "tick": 1, "ref": message.get("ref")}]
        with self._lock:
            self.received.append((node, message))
            return next(self.script, [])

    def close(self):
        for node in self:
            node.close()
