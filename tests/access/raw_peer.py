"""Builds ENet datagrams by hand, to test input that the ENet library would never send."""
import socket
import struct

import msgpack

ACKNOWLEDGE, CONNECT, VERIFY_CONNECT, DISCONNECT, PING, RELIABLE, UNRELIABLE, FRAGMENT = range(1, 9)
SIZES = {ACKNOWLEDGE: 8, VERIFY_CONNECT: 44, DISCONNECT: 8, PING: 4, RELIABLE: 6, 10: 12, 11: 16}
NEEDS_ACK, HAS_TIME = 0x80, 0x8000


def connect(number=1):
    return struct.pack("!BBHHBB10I", CONNECT | NEEDS_ACK, 255, 1, 0, 255, 255, 1400,
                       65536, 2, 0, 0, 5000, 2, 2, number, 0)


def reliable(sequence, data=b"", channel=0):
    return struct.pack("!BBHH", RELIABLE, channel, sequence, len(data)) + data


def unreliable(after, sequence, data, channel=1):
    return struct.pack("!BBHHH", UNRELIABLE, channel, after, sequence, len(data)) + data


def fragment(start, number, count, data, channel=0):
    return struct.pack("!BB3H4I", FRAGMENT, channel, start + number, start, len(data), count,
                       number, count * len(data), number * len(data)) + data


class RawPeer:
    """A client of a harness.Server. While `acknowledges` is false, it acknowledges nothing."""

    def __init__(self, server, acknowledges=True):
        self.server, self.acknowledges = server, acknowledges
        self.socket = socket.socket(type=socket.SOCK_DGRAM)
        self.socket.connect((server.host, server.port))
        self.header, self.connect_replies, self.events, self.reason = 0xfff, 0, [], None
        self.closed = self.paused = False
        self.sequence = 0
        server.clients.append(self)
        self.send(connect())
        server.wait(lambda: self.connect_replies, "an answer to a connect")

    def fileno(self):
        return self.socket.fileno()

    def close(self):
        self.closed = True
        self.socket.close()

    def send(self, commands):
        self.socket.send(struct.pack("!HH", self.header | HAS_TIME, 0) + commands)

    def command(self, **fields):
        self.sequence += 1
        self.send(reliable(self.sequence, msgpack.packb(fields)))

    def expect(self, ev, **fields):
        wanted = {"ev": ev, **fields}.items()
        return self.server.wait(lambda: [e for e in self.events if wanted <= e.items()], ev)[0]

    def pump(self):
        try:
            datagram = self.socket.recv(2000, socket.MSG_DONTWAIT)
        except (BlockingIOError, ConnectionRefusedError):
            return 0
        header, sent_at = struct.unpack_from("!HH", datagram)
        rest = datagram[4 if header & HAS_TIME else 2:]
        while rest:
            rest = self._handle_command(rest, sent_at)
        return 1

    def _handle_command(self, commands, sent_at):
        flags, channel, sequence = struct.unpack_from("!BBH", commands)
        kind = flags & 0x0f
        size = SIZES[kind]
        if kind == VERIFY_CONNECT:
            self.connect_replies += 1
            slot, session = struct.unpack_from("!4xHxB", commands)
            if self.acknowledges:
                self.header = slot | session << 12
        elif kind == DISCONNECT:
            self.closed, self.reason = True, int.from_bytes(commands[4:8], "big")
        elif kind == RELIABLE:
            size += int.from_bytes(commands[4:6], "big")
            self.events += msgpack.unpackb(commands[6:size])
        if flags & NEEDS_ACK and self.acknowledges:
            self.send(struct.pack("!BBHHH", ACKNOWLEDGE, channel, sequence, sequence, sent_at))
        return commands[size:]
