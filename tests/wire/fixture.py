"""A server with a secret, and clients whose datagrams a test can read, lose and add to."""
import itertools
import json
import pathlib
import signal
import struct
import subprocess
import sys
import tempfile
import time
import unittest

import dtls
import harness
import jwt

sys.path.append(str(harness.SOURCE / "tests/access"))

import raw_peer  # noqa: E402

SECRET = "the wire's own secret, of over 32 bytes"
# Login services store this, so it must never change.
FINGERPRINT = "3a639b74be92522a43692c13650e5a12d88fefaf50b49ea723acdfefb29f34e6"
WORLD = {"settings": {"tick_rate": 120}, "entities": [
    {"name": "hall", "shape": "box", "size": [10, 10, 10], "trigger": {}}]}
NO_NETWORK_THREADS, TWO_NETWORK_THREADS = ("--threads", 2), ("--network-threads", 2)

_rooms = (f"room-{n}" for n in itertools.count(1))
_connect_ids = itertools.count(1)


def token(**claims):
    return jwt.encode({"exp": int(time.time()) + 3600, **claims}, SECRET)


def tripline(*arguments):
    return subprocess.run([harness.program("tripline"), *map(str, arguments)], text=True,
                          stdin=subprocess.DEVNULL, capture_output=True, timeout=harness.TIMEOUT,
                          env=harness.environment())


def connect_request(connect_id):
    """A datagram of plain ENet."""
    return struct.pack("!HH", 0xfff | raw_peer.HAS_TIME, 0) + raw_peer.connect(connect_id)


class Tap(dtls.Link):
    """`sent` and `received` have every datagram, and `decrypted` the contents of those received.
    A datagram is lost if `loses_sent` or `loses_received` returns true for it."""

    def __init__(self, server, session, **options):
        super().__init__(server, session, **options)
        self.server, self.sent, self.received, self.decrypted = server, [], [], []
        self.loses_sent = self.loses_received = lambda datagram: False

    def send_datagram(self, datagram):
        self.sent.append(datagram)
        if not self.loses_sent(datagram):
            super().send_datagram(datagram)

    def receive_datagram(self):
        while (datagram := super().receive_datagram()) is not None:
            self.received.append(datagram)
            if not self.loses_received(datagram):
                break
        return datagram

    def read(self):
        for content in super().read():
            self.decrypted.append(content)
            yield content

    def finish_handshake(self):
        """Returns the session, whether it is established or has failed."""
        def is_over():
            list(self.read())
            return self.is_ready() or self.has_ended()
        self.server.wait(is_over, "a handshake")
        return self.session

    def inject(self, *datagrams):
        """Sends these from our address, and returns all that comes until the server has handled
        them. The session sees neither, so pause its client first."""
        answers = []
        for first in range(0, max(len(datagrams), 1), 64):  # so that no socket overflows
            for datagram in datagrams[first:first + 64]:
                self.socket.send(datagram)
            answers += self._wait_until_handled()
        return answers

    def _wait_until_handled(self):
        """The server handles one socket's datagrams in order, and answers any connect request."""
        connect_id, answers = next(_connect_ids), []
        self.socket.send(connect_request(connect_id))

        def is_answered():
            while (datagram := dtls.Link.receive_datagram(self)) is not None:
                if datagram.endswith(struct.pack("!I", connect_id)):
                    return True
                answers.append(datagram)
            return False
        self.server.wait(is_answered, "the server to handle the datagrams")
        return answers


class Case(unittest.TestCase):
    """If `shared_flags` is set, all tests of the class share `server`. Each has its own `room`."""

    maxDiff = None
    shared_flags = None

    @classmethod
    def setUpClass(cls):
        cls.folder = pathlib.Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        cls.secret, cls.world = cls.folder / "secret", cls.folder / "world.json"
        cls.secret.write_text(SECRET + "\n")
        cls.world.write_text(json.dumps(WORLD))
        if cls.shared_flags is not None:
            cls.server = harness.Server(cls.world, "--secret-file", cls.secret, *cls.shared_flags)
            cls.addClassCleanup(cls.server.release)

    def setUp(self):
        self.room = next(_rooms)
        if self.shared_flags is not None:
            self.addCleanup(self.server.clients.clear)

    def serve(self, *flags, has_secret=True):
        secret = ("--secret-file", self.secret) if has_secret else ()
        self.server = harness.Server(self.world, *secret, *flags)
        self.addCleanup(self.server.release)
        return self.server

    def tap(self, name=None, ciphers=dtls.AES_GCM, **options):
        return Tap(self.server, dtls.Session.client(name, ciphers), **options)

    def key_for(self, wanted=None):
        """The fingerprint that a client gets if it names this one."""
        session = self.tap(wanted and dtls.key_name(wanted)).finish_handshake()
        self.assertTrue(session.established, (session.ended, self.server.log()))
        return session.fingerprint()

    def hang_up(self, expected):
        before = self.server.log().count(expected)
        self.server.process.send_signal(signal.SIGHUP)
        self.server.wait(lambda: self.server.log().count(expected) > before, expected)

    def join(self, name=None, link=None):
        """An encrypted player, or without a name a backend, in this test's room."""
        client = dtls.Client(self.server, link or self.tap())
        self.server.wait(lambda: client.connected or client.closed, "a connection")
        self.assertFalse(client.closed, self.server.log())
        claims = {"sub": name, "pos": [20, 0, 0]} if name else {"role": "backend"}
        client.send({"op": "hello", "token": token(room=self.room, **claims)})
        client.welcome, client.snapshot = client.expect("welcome"), client.expect("snapshot")
        return client

    def assert_served(self, *clients):
        for client in clients:
            self.assertEqual(client.call("ping")["ev"], "pong")
