"""The C SDK, tripline-cli and the bots, with someone on the path or with only IPv6 between."""
import json
import subprocess
import sys
import unittest

import fixture
import harness
import two_hosts
import wiretap
from certificates import Certificate
from fixture import FINGERPRINT, token

sys.path.append(str(harness.SOURCE / "tests/client"))

import sdk_drivers  # noqa: E402


class Case(fixture.Case):
    prefix = ()

    def sdk(self, address, **definition):
        client = sdk_drivers.SdkClient(self.server, address, prefix=self.prefix, **definition)
        self.addCleanup(client.release)
        return client

    def player_token(self, name, **claims):
        return token(sub=name, room=self.room, pos=[6, 0, 0], **claims)

    def walk_in(self, address, given_token):
        player = self.sdk(address, token=given_token)
        player.until("snapshot")
        player.do("move", [4, 0, 0])
        player.until("enter", trigger="hall")
        return player

    def run_program(self, name, address, *flags, status=0):
        done = subprocess.run(
            [*self.prefix, harness.program(name), "--connect", address, *map(str, flags)],
            stdin=subprocess.DEVNULL, capture_output=True, text=True, env=harness.environment(),
            timeout=harness.TIMEOUT)
        self.assertEqual(done.returncode, status, done.stderr)
        return done

    def cli(self, address, status=0, **claims):
        given_token = token(role="backend", room=self.room, **claims)
        command = {"op": "emit", "name": "harvest", "data": "pumpkins"}
        return self.run_program("tripline-cli", address, "--room", self.room, "--token",
                                given_token, json.dumps(command), status=status)

    def bots(self, address, *flags, status=0):
        return self.run_program("tripline-bots", address, "--world", self.world, "--secret-file",
                                self.secret, "--players", 3, "--seconds", 0.1,
                                "--allow-unverified", *flags, status=status)


class OnThePath(Case):
    shared_flags = fixture.NO_NETWORK_THREADS
    JWT_START = "eyJhbGciOi"  # the bots make their own tokens

    def through(self, relay_type, *arguments):
        relay = relay_type(self.server.port, *arguments)
        self.addCleanup(relay.close)
        return relay

    def assert_hidden(self, play, *texts):
        """`play` gets an address, and the claims for its token. The plain run is the control."""
        for claims in {}, {"srv": FINGERPRINT}:
            self.room += "+"
            recorder = self.through(wiretap.Recorder)
            play(recorder.address, claims)
            wanted = [self.JWT_START, "welcome", *texts]
            self.assertEqual(recorder.found(*wanted), [] if claims else wanted)

    def test_a_recording_of_the_sdk_has_no_token_name_or_event(self):
        self.assert_hidden(
            lambda address, claims: self.walk_in(address, self.player_token("annabel", **claims)),
            "annabel", "resume", "trigger")

    def test_a_recording_of_the_cli_has_none(self):
        self.assert_hidden(lambda address, claims: self.cli(address, **claims),
                           "harvest", "pumpkins")

    def test_a_recording_of_the_bots_has_none(self):
        self.assert_hidden(
            lambda address, claims: self.bots(address, *([] if claims else ["--allow-plaintext"])),
            "snapshot", "entity")

    def test_a_server_with_another_key_never_gets_a_token(self):
        other = Certificate()
        impostor = self.through(wiretap.Impostor, *other.write(self.folder))
        for options in {}, {"allow_plaintext": True}, {"ca_pem": Certificate().pem.decode()}:
            ann = self.sdk(impostor.address, token=self.player_token("ann", srv=FINGERPRINT),
                           **options)
            self.assertEqual(ann.failure(), "unauthorized")
        for refused in (self.cli(impostor.address, status=1, srv=FINGERPRINT),
                        self.bots(impostor.address, status=1)):
            self.assertIn("not trusted", refused.stderr)
        self.assertTrue(impostor.saw_only_dtls())
        self.assertFalse(impostor.was_trusted())

        trusting_token = self.player_token("bob", srv=other.fingerprint)
        self.walk_in(impostor.address, trusting_token)
        self.assertTrue(impostor.found(trusting_token))

    def test_a_certificate_that_only_has_the_real_one_in_its_chain_is_not_trusted(self):
        real = Certificate()
        impostor = self.through(wiretap.Impostor, *Certificate(issuer=real).write(self.folder))
        ann = self.sdk(impostor.address, token=self.player_token("ann", srv=real.fingerprint))
        self.assertEqual(ann.failure(), "unauthorized")
        self.assertFalse(impostor.was_trusted())

    def test_forgeries_towards_the_sdk_change_nothing(self):
        forger = self.through(wiretap.Forger)
        ann = self.walk_in(forger.address, self.player_token("ann", srv=FINGERPRINT))
        forger.begin()
        while not forger.has_finished():
            ann.do("send", {"op": "ping"})
            self.assertEqual(len(ann.until("pong")), 1)
        ann.do("move", [6, 0, 0])
        self.assertEqual(len(ann.until("exit", trigger="hall", reason="left")), 1)


class OnlyIpv6(Case):
    def test_all_play_by_address_and_by_name_and_nothing_is_fragmented(self):
        hosts = two_hosts.TwoHosts(self)
        self.prefix = hosts.client
        chain = Certificate("rsa", issuer=Certificate("rsa"))
        certificate, key = chain.write(self.folder)
        self.server = harness.Server(self.world, "--secret-file", self.secret, "--listen", "[::]:0",
                                     "--tls-cert", certificate, "--tls-key", key,
                                     prefix=hosts.server)
        self.addCleanup(self.server.release)
        for host in f"[{two_hosts.IPV6}]", two_hosts.NAME:
            self.room += "+"
            address = f"{host}:{self.server.port}"
            self.bots(address)
            ann = self.walk_in(address, self.player_token("ann", srv=chain.fingerprint))
            backend = self.sdk(address, backend=True,
                               token=token(role="backend", room=self.room, srv=FINGERPRINT))
            backend.until("snapshot")
            backend.do("send", {"op": "emit", "name": "large", "data": "x" * 50_000})
            ann.until("emit", data="x" * 50_000)
            self.cli(address, srv=FINGERPRINT)
            ann.until("emit", name="harvest")
        self.assertEqual(hosts.fragments(), 0)


if __name__ == "__main__":
    unittest.main()
