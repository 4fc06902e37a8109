"""Plays through one platform's self-contained library, against the real server.

usage: playing.py PLATFORM [TEST...]
"""
import http.client
import pathlib
import ssl
import sys
import unittest
from unittest import mock

import clustered
import drivers
import encrypted
import harness
import moving
import outside
import platforms
import scenario
import walls
from certificates import Certificate

HERE = pathlib.Path(__file__).parent
PLATFORM = WINE = RUNNER = FOLDER = DRIVER = None


def setUpModule():
    global WINE, RUNNER, FOLDER, DRIVER
    FOLDER = outside.new_folder(unittest.addModuleCleanup)
    if PLATFORM.startswith("windows"):
        WINE = platforms.start_wine(unittest.addModuleCleanup)
    RUNNER = WINE.command if WINE else platforms.linux_runner(PLATFORM)
    DRIVER = [*RUNNER, platforms.compile_game(PLATFORM, HERE / "driver.c", FOLDER)]


def flags_for(certificate, add_cleanup):
    chain, key = certificate.write(outside.new_folder(add_cleanup))
    return ["--tls-cert", chain, "--tls-key", key]


class Pinned(scenario.Fixture):
    """A client that is given a fingerprint always encrypts."""

    certificate = Certificate()

    def setUp(self):
        super().setUp()
        # With a certificate, the server's HTTP is encrypted too.
        context = ssl.create_default_context(cadata=self.certificate.der)
        context.check_hostname = False
        self.enterContext(mock.patch("web.connect", lambda server: http.client.HTTPSConnection(
            server.http, timeout=harness.TIMEOUT, context=context)))

    def server_flags(self):
        return flags_for(self.certificate, self.addCleanup)

    def driver_command(self):
        return [*DRIVER, "fingerprint", self.certificate.fingerprint]


class Scenario(Pinned, scenario.Scenario, harness.Case):
    pass


class Moving(Pinned, clustered.Clustered, walls.Walls, walls.LostPackets, moving.MovingCalls,
             harness.Case):
    pass


class Encryption(encrypted.Encrypted, harness.Case):
    def driver_command(self):
        return DRIVER

    def test_playing_across_a_network_with_only_ipv6(self):
        if WINE:  # Its server makes the sockets, so that must start anew on the client's host.
            self.driver.close()
            WINE.stop()
            self.addCleanup(WINE.start)
            self.addCleanup(WINE.stop)
        super().test_playing_across_a_network_with_only_ipv6()

    def trusting(self, authority):
        self.driver = drivers.Driver([*DRIVER, "ca", authority.pem.decode()])
        self.addCleanup(self.driver.close)

    def test_the_trimmed_openssl_checks_each_kind_of_certificate(self):
        for kind in "ecdsa", "p384", "p521", "rsa", "ed25519":
            with self.subTest(kind):
                root = Certificate(kind)
                own_kind = "ecdsa" if kind == "ed25519" else kind  # Only a CA may use Ed25519.
                self.start(*flags_for(Certificate(own_kind, Certificate(kind, root)),
                                      self.addCleanup))
                by_name = f"localhost:{self.server.port}"
                self.trusting(root)
                self.player("ann", address=by_name).do("leave")
                self.expect_close(self.connect("bob", address=self.server.address), "unauthorized")
                self.trusting(Certificate(kind))
                self.expect_close(self.connect("cat", address=by_name), "unauthorized")

    def test_joining_a_server_whose_port_is_closed_at_first(self):
        self.start_with_secret()
        address = self.server.address
        self.server.stop()
        ann = self.connect("ann", address=address,
                           token=scenario.token(sub="ann", srv=self.fingerprint))
        for _ in range(3):  # The first sends, and the others meet the ICMP error.
            ann.poll()
        self.start_with_secret("--listen", address)
        self.expect(ann, "welcome ann")


class Games(harness.Case):
    def test_unloading_leaves_the_library_in_memory(self):
        game = platforms.compile_game(PLATFORM, HERE / "unloading.c", FOLDER, linked=False)
        name = platforms.library(PLATFORM).name
        outside.run(*RUNNER, game, name if WINE else FOLDER / name,
                    f"localhost:{self.serve({}).port}", timeout=60)

    def test_the_example_opens_a_chest(self):
        game = platforms.compile_game(PLATFORM, outside.GAME, FOLDER)
        printed = outside.run(*RUNNER, game, self.serve(outside.DEMO).address, timeout=60)
        self.assertEqual(printed, outside.PLAYED)


if __name__ == "__main__":
    PLATFORM = sys.argv.pop(1)
    unittest.main()
