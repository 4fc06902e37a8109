"""The C SDK and the programs on it encrypt, trust only the right server, and speak IPv6."""
import itertools
import pathlib
import socket
import subprocess
import tempfile
import time
import types
import unittest

import fake_nodes
import harness
import jwt
import namespace
import proxy
import sdk_drivers
import test_bots
import test_cli
import web
import worlds

SECRET, OTHER_SECRET = "a secret for tests, 32 bytes long", "another secret, also of 32 bytes!"
WORLD = {"settings": {"reconnect_grace": 60}}
DTLS_TYPES = range(20, 24)
FATAL_ALERT = bytes([21, 0xFE, 0xFD, 0, 0, 0, 0, 0, 0, 0, 99, 0, 2, 2, 40])


def token(secret=SECRET, **claims):
    return jwt.encode({"exp": 2**32, "sub": "ann", **claims}, secret, "HS256")


class Tap(proxy.Proxy):
    """`sent` has the clients' datagrams. It answers the first `alerts` of them with an alert."""

    def __init__(self, server_port, alerts=0):
        self.sent, self._alerts = [], alerts
        super().__init__(server_port)

    def client_count(self):
        return len(self._socket_of)

    def inject(self, data):
        for client in list(self._socket_of):
            self._front.sendto(data, client)

    def is_encrypted(self):
        return bool(self.sent) and all(data[0] in DTLS_TYPES and data[1] == 0xFE
                                       for data in self.sent)

    def _delay(self, way, data, through, receiver):
        if way == proxy.UP:
            self.sent.append(data)
        if way == proxy.UP and len(self.sent) <= self._alerts:
            self._front.sendto(FATAL_ALERT, self._client_of[through])
        else:
            super()._delay(way, data, through, receiver)


class Case(harness.Case):
    def secure(self, *flags, secret=SECRET, world=WORLD):
        """Starts a server with a secret. It has its `secret_file` and its `fingerprint`."""
        secret_file = self.world_file(secret)
        server = self.serve(world, "--secret-file", secret_file, *flags)
        server.secret_file = secret_file
        server.fingerprint = subprocess.check_output(
            [harness.program("tripline"), "fingerprint", "--secret-file", secret_file],
            text=True).strip()
        return server

    def tap(self, server, alerts=0):
        tap = Tap(server.port, alerts)
        self.addCleanup(tap.close)
        return tap

    def client(self, server, address, **definition):
        client = sdk_drivers.SdkClient(server, address, **definition)
        self.addCleanup(client.release)
        return client

    def nodes(self, *script):
        nodes = fake_nodes.FakeNodes(1)
        self.addCleanup(nodes.close)
        nodes.script = iter(script)
        return nodes

    def certificate(self, address):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return web.certificate(pathlib.Path(folder.name), "server", address)

    def assert_fails(self, client, status, words):
        self.assertEqual(client.failure(), status)
        self.assertIn(words, client.request("look")["cause"])


class Trust(Case):
    def test_a_fingerprint_comes_before_a_ca_and_a_ca_before_the_claim(self):
        cert, key = self.certificate("127.0.0.1")
        server = self.secure("--tls-cert", cert, "--tls-key", key)
        other_cert, other_key = self.certificate("127.0.0.2")
        misnamed = self.secure("--tls-cert", other_cert, "--tls-key", other_key)
        other_ca, wrong = other_cert.read_text(), "0" * 64
        for options in ({"token": token(srv=server.fingerprint)},
                        {"token": token(srv=wrong), "ca_pem": cert.read_text()},
                        {"token": token(srv=wrong), "ca_pem": other_ca,
                         "fingerprint": server.fingerprint}):
            tap = self.tap(server)
            self.client(server, tap.address, **options).until("welcome")
            self.assertTrue(tap.is_encrypted())
        for address, options, words in [
                (server.address, {"fingerprint": wrong}, "expected fingerprint"),
                (server.address, {"ca_pem": other_ca}, "not trusted"),
                (misnamed.address, {"ca_pem": other_ca}, "IP address mismatch")]:
            self.assert_fails(self.client(server, address, token=token(srv=server.fingerprint),
                                          **options), "unauthorized", words)

    def test_a_join_goes_past_nodes_with_another_key(self):
        right, wrong = self.secure(), self.secure(secret=OTHER_SECRET)
        impostors = [self.tap(wrong) for _ in range(7)]
        listed = ",".join(tap.address for tap in impostors)
        pinned = token(srv=right.fingerprint)
        self.assert_fails(self.client(right, listed, token=pinned), "unauthorized", "fingerprint")
        self.assertTrue(all(tap.is_encrypted() for tap in impostors))
        for name in "ann", "bob", "cat":
            client = self.client(right, f"{listed},{right.address}",
                                 token=token(sub=name, srv=right.fingerprint))
            self.assertEqual(len(client.until("welcome")), 1)

    def test_another_key_costs_neither_the_resume_key_nor_the_pin(self):
        right, wrong = self.secure(), self.secure(secret=OTHER_SECRET)
        tap = self.tap(right)
        ann = self.client(right, tap.address, token=token(srv=right.fingerprint), timeout_ms=1000)
        ann.until("welcome")
        ann.do("token", token(exp=1))  # Only the resume key can bring her back.
        self.assertEqual(ann.request("token", token(srv="soon"))["status"], "bad_value")
        tap.server_port = wrong.port
        for _ in range(2):
            self.assertIn("fingerprint", ann.until("error", code="unauthorized")[-1]["message"])
        tap.server_port = right.port
        self.assertTrue(ann.until("welcome")[-1]["resumed"])
        self.assertTrue(tap.is_encrypted())

    def test_a_plain_client_encrypts_once_a_token_names_a_key(self):
        server = self.secure()
        tap = self.tap(server)
        ann = self.client(server, tap.address, token=token(), timeout_ms=1000)
        ann.until("welcome")
        self.assertFalse(tap.is_encrypted())
        ann.do("token", token(srv=server.fingerprint))
        tap.cut()
        ann.until("error", code="network")
        tap.sent.clear()
        tap.restore()
        ann.until("welcome")
        self.assertIn(b"\x17\xfe\xfd", [data[:3] for data in tap.sent])
        self.assertNotIn(b"hello", b"".join(tap.sent))

    def test_a_plain_server_is_no_fallback(self):
        nodes = self.nodes(fake_nodes.welcome("ann"))
        ann = self.client(self.serve({}), nodes[0].address, token=token(srv="0" * 64),
                          timeout_ms=500, allow_plaintext=True)
        self.assert_fails(ann, "timeout", "DTLS handshake")
        self.assertEqual(nodes.received, [])

    @namespace.isolated(namespace.IPV4)
    def test_a_token_leaves_loopback_in_clear_only_if_allowed(self):
        server = self.secure("--listen", "0.0.0.0:0", "--allow-plaintext")
        remote = f"{namespace.IPV4}:{server.port}"
        self.client(server, remote, token=token(), allow_plaintext=True).until("welcome")
        self.client(server, remote, token=token(srv=server.fingerprint)).until("welcome")

        with socket.socket(type=socket.SOCK_DGRAM) as listener:
            listener.bind((namespace.IPV4, 0))
            elsewhere = "%s:%d" % listener.getsockname()
            nodes = self.nodes([fake_nodes.redirect(elsewhere)],
                               [fake_nodes.redirect(elsewhere, token="handover")])
            for address, options in [(elsewhere, {"token": token()}),
                                     (nodes[0].address, {"token": token()}),
                                     (nodes[0].address, {})]:
                self.assert_fails(self.client(server, address, **options), "forbidden", "`srv`")
            self.assertRaises(BlockingIOError, listener.recv, 1, socket.MSG_DONTWAIT)

    @namespace.isolated(namespace.IPV4)
    def test_a_token_that_is_set_in_mid_attempt_does_not_join_that_attempt(self):
        remote = f"{namespace.IPV4}:7777"
        ann = self.client(self.serve({}), remote)
        ann.do("token", token())
        ann.server = self.secure("--listen", remote, "--allow-plaintext")
        self.assert_fails(ann, "unauthorized", "token")


class Network(Case):
    def test_a_forged_alert_costs_one_attempt(self):
        server = self.secure()
        pinned = token(srv=server.fingerprint)
        self.client(server, self.tap(server, alerts=1).address, token=pinned).until("welcome")
        self.assert_fails(self.client(server, self.tap(server, alerts=99).address, token=pinned),
                          "timeout", "the DTLS handshake failed")

    def test_a_handshake_that_is_answered_but_runs_out_of_time_is_tried_again(self):
        class Stalls(Tap):
            """Of the first attempt, only the first hello gets through."""

            def _delay(self, way, *datagram):
                if way == proxy.DOWN or not self.sent or self.client_count() > 1:
                    super()._delay(way, *datagram)

        server = self.secure()
        tap = Stalls(server.port)
        self.addCleanup(tap.close)
        self.client(server, tap.address, token=token(srv=server.fingerprint),
                    timeout_ms=1000).until("welcome")

    def test_forged_datagrams_neither_end_a_connection_nor_keep_it_alive(self):
        server = self.secure()
        tap = self.tap(server)
        ann = self.client(server, f"{tap.address},{tap.address.replace('127.0.0.1', 'localhost')}",
                          token=token(srv=server.fingerprint))
        ann.until("snapshot")
        forgeries = [FATAL_ALERT, b"", b"\xff" * 2000, *tap.sent]
        for data in forgeries:
            tap.inject(data)
        ann.do("send", {"op": "ping"})
        self.assertNotIn("error", [event["ev"] for event in ann.until("pong")])

        tap.cut()
        endless = itertools.cycle(forgeries)
        server.wait(lambda: tap.inject(next(endless)) or ann.events[-1]["ev"] == "error",
                    "the silence to be noticed", timeout=8)

    def test_a_player_whose_address_changes_resumes_without_a_grace_period(self):
        server = self.secure(world={})
        taps = self.tap(server), self.tap(server)
        clients = [self.client(server, taps[0].address, token=token(srv=server.fingerprint)),
                   self.client(server, taps[1].address, token=token(sub="bob"))]
        for client, tap in zip(clients, taps):
            client.until("snapshot")
            tap.rebind()
        began = time.monotonic()
        for client in clients:
            lost, welcome = client.until("welcome")[-2:]
            self.assertEqual((lost["code"], welcome["resumed"]), ("network", True))
        self.assertLess(time.monotonic() - began, 9)

    def test_an_outage_that_ends_leaves_the_connection_as_it_was(self):
        server = self.secure()
        tap = self.tap(server)
        ann = self.client(server, tap.address, token=token(srv=server.fingerprint))
        ann.until("snapshot")
        tap.cut()
        ann.do("send", {"op": "ping"})
        server.wait(lambda: tap.client_count() > 1, "the client to try another path")
        tap.restore()
        self.assertNotIn("error", [event["ev"] for event in ann.until("pong")])

    @namespace.isolated()
    def test_a_port_that_is_closed_at_first_ends_no_attempt(self):
        address = "127.0.0.1:7777"
        ann = self.client(self.serve({}), address)
        ann.do("look")  # It has polled, and so has caused an ICMP error.
        ann.server = self.serve({}, "--listen", address)
        ann.until("welcome")

    def test_the_last_error_of_a_server_arrives(self):
        server = self.secure()
        ann = self.client(server, server.address, token=token(srv=server.fingerprint))
        ann.until("snapshot")
        self.client(server, server.address, token=token(srv=server.fingerprint))
        self.assertEqual(ann.failure(), "replaced")

    @namespace.isolated(namespace.IPV6)
    def test_ipv6_in_an_address_and_in_a_redirect(self):
        server = self.secure("--listen", "[::]:0")
        self.client(server, f"[{namespace.IPV6}]:{server.port}",
                    token=token(srv=server.fingerprint)).until("welcome")
        nodes = self.nodes([fake_nodes.redirect(f"[::1]:{server.port}")])
        self.client(server, nodes[0].address, token=token(sub="bob")).until("welcome")


class Programs(Case, test_cli.Case):
    start_bots, finish = test_bots.Case.start, test_bots.Case.finish

    def test_the_cli(self):
        cert, key = self.certificate("127.0.0.1")
        server = self.secure("--tls-cert", cert, "--tls-key", key)
        plain_token = "--token", token(role="backend")
        for flags in (("--secret-file", server.secret_file), (*plain_token, "--ca", cert),
                      (*plain_token, "--fingerprint", server.fingerprint)):
            tap = self.tap(server)
            self.assertIn("pong", self.cli(tap, *flags, "ping"))
            self.assertTrue(tap.is_encrypted())
        for flags, status, words in [(("--fingerprint", "0" * 64), 1, "not trusted"),
                                     (("--fingerprint", "abc"), 2, "64 hex digits"),
                                     (("--ca", self.folder / "none"), 1, "cannot be read"),
                                     (("--ca", key), 1, "BEGIN CERTIFICATE")]:
            self.cli(server, *plain_token, *flags, "ping", status=status)
            self.assertIn(words, self.messages)

    def test_the_bots(self):
        town = worlds.town(10)
        server = self.secure(world=town)
        flags = "--secret-file", server.secret_file, *test_bots.FAST, "--seconds", 0.2
        flags += ("--allow-unverified",)
        for more, is_encrypted in ((), True), (("--allow-plaintext",), False):
            tap = self.tap(server)
            summary = self.finish(self.start_bots(tap.address, town, *flags, *more), 0)
            self.assertEqual((summary["joins"], tap.is_encrypted()), (30, is_encrypted))
        self.finish(self.start_bots(server.address, town, *flags, "--fingerprint", "0" * 64), 1)
        self.assertIn("not trusted", self.stderr_text)

    @namespace.isolated(namespace.IPV6, ipv4_loopback=False)
    def test_plaintext_beyond_loopback(self):
        server = self.secure("--listen", "[::]:0", "--allow-plaintext")
        remote = types.SimpleNamespace(address=f"[{namespace.IPV6}]:{server.port}")
        self.cli(remote, "--token", token(role="backend"), "ping", status=1)
        self.assertIn("unencrypted", self.messages)
        self.cli(remote, "--token", token(role="backend"), "--allow-plaintext", "ping")
        self.finish(self.start_bots(remote.address, WORLD, "--secret-file", server.secret_file,
                                    "--allow-plaintext", "--seconds", 0.1, "--allow-unverified"), 0)


if __name__ == "__main__":
    unittest.main()
