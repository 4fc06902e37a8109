"""Which servers the client trusts, and what it says when it cannot.

Debian's Godot has no DTLS under its ENet, so most of these use the relay in driver/relayed.gd."""
import subprocess
import unittest
from unittest import mock

import driven
import drivers
import encrypted
import forgeries
import harness
import outside
import scenario
import two_hosts
import web
import wiretap
from certificates import Certificate


class Fixture(driven.OverEnet, scenario.Fixture):
    start_with_secret = encrypted.Encrypted.start_with_secret
    through = encrypted.Encrypted.through

    def setUp(self):
        super().setUp()
        self.folder = outside.new_folder(self.addCleanup)
        self.trust(None)

    def trust(self, path):
        self.driver.ask("trust", path or "-")

    def root_of(self, secret):
        path = self.folder / f"{secret}.crt"
        path.write_bytes(subprocess.check_output([
            harness.program("tripline"), "fingerprint", "--secret-file", self.world_file(secret),
            "--pem"]))
        return path

    def own_certificate(self, name, address="127.0.0.1"):
        """Returns its path, and the server's flags for it."""
        path, key = web.certificate(self.folder, name, address)
        path = path.rename(path.with_suffix(".crt"))
        return path, ["--tls-cert", path, "--tls-key", key]

    def assert_refused(self, address, token, code, advice):
        client = drivers.Client(self.driver, f"client-{len(self.driver.clients)}")
        client.attempt("join", address, "player", 30, 120, token)
        self.expect_close(client, code)
        self.assertIn(advice, client.view["message"])

    def move_to(self, hosts):
        self.driver = driven.Driver(*self.driver_arguments(), prefix=hosts.client)
        self.addCleanup(self.driver.close)


class Dtls(Fixture, encrypted.Encrypted, harness.Case):
    @classmethod
    def driver_arguments(cls):
        return ["relay"]

    def walk_in(self, name, address=None, **claims):
        """In the shared tests, the root stands in for the pinned key."""
        self.trust(self.root_of(scenario.SECRET) if claims else None)
        return super().walk_in(name, address, **claims)

    def test_a_server_with_another_key_never_gets_the_token(self):
        self.start_with_secret()
        impostor = self.through(wiretap.Impostor, *Certificate().write(self.folder))
        self.trust(self.root_of(scenario.SECRET))
        self.assert_refused(impostor.address, scenario.token(sub="ann"), "unauthorized", "--pem")
        self.assertTrue(impostor.saw_only_dtls())
        self.assertFalse(impostor.was_trusted())

    def test_forgeries_towards_the_client_change_nothing(self):
        # Godot ends its session on some of them, and the client then resumes. Godot does not check
        # a datagram's size against its buffer, so the largest ones are left out.
        alterations = forgeries.alterations
        self.enterContext(mock.patch("forgeries.alterations", lambda real: [
            each for each in alterations(real) if len(each) <= 4096]))
        self.start_with_secret()
        forger = self.through(wiretap.Forger)
        ann, _ = self.walk_in("ann", srv=self.fingerprint)
        forger.begin()
        self.until(lambda: ann.attempt("press") or forger.has_finished())
        forger.AT_A_TIME = 0  # Forgeries can spoil any handshake.
        ann.do("move", -10, 0, 0)
        self.until(lambda: not ann.view["inside"])
        self.assertLessEqual({*map(scenario.summarize, ann.events[ann.read:])}, {
            "denied no_focus", "error limit", "error network", "welcome ann resumed", "snapshot",
            "exit porch left", "empty porch"})

    def test_the_root_serves_without_srv_and_beside_the_servers_own_certificate(self):
        self.start_with_secret(*self.own_certificate("server")[1])
        recorder, token = self.through(wiretap.Recorder), scenario.token(sub="ann")
        root = self.root_of(scenario.SECRET)
        root.write_bytes(b"\xef\xbb\xbf" + root.read_bytes().replace(b"\n", b"\r\n"))  # by Notepad
        self.trust(root)
        self.player("ann", token=token)
        self.assertEqual(recorder.found(token, "welcome"), [])

    def test_the_root_of_another_secret_and_a_certificate_for_another_host(self):
        path, flags = self.own_certificate("server", "127.0.0.2")
        self.start_with_secret(*flags)
        for trusted, name in (self.root_of("other" * 7), ".tripline"), (path, '"127.0.0.1"'):
            self.trust(trusted)
            self.assert_refused(self.server.address, scenario.token(), "unauthorized", name)

    def test_a_closed_port_is_not_taken_for_a_wrong_key(self):
        self.start_with_secret()
        self.server.stop()
        self.trust(self.root_of(scenario.SECRET))
        self.assert_refused(self.server.address, "-", "network", "no server is at that port")

    def test_a_player_that_meets_an_impostor_keeps_its_resume_key(self):
        self.start_with_secret()
        relay, real_port = self.through(wiretap.Recorder), self.server.port
        ann, _ = self.walk_in("ann", srv=self.fingerprint, jti="once")
        other = self.serve({}, "--secret-file", self.world_file("other" * 7))
        relay.server_port = other.port
        self.expect(ann, "error network", "error unauthorized")
        relay.server_port = real_port
        self.until(lambda: any(event.get("resumed") for event in ann.events))

    def test_a_token_that_names_a_key_is_never_sent_in_the_clear(self):
        self.start_with_secret()
        recorder = self.through(wiretap.Recorder)
        self.assert_refused(recorder.address, scenario.token(srv=self.fingerprint), "forbidden",
                            "tripline fingerprint --secret-file FILE --pem")
        self.assertEqual(recorder.datagrams, [])

    def test_playing_across_a_network_with_only_ipv6(self):
        hosts = two_hosts.TwoHosts(self)
        subprocess.run([*hosts.client, two_hosts.IP, "address", "add", "127.0.0.1/8", "dev", "lo"],
                       check=True)  # for the relay
        path, flags = self.own_certificate("server", f"127.0.0.1,DNS:{two_hosts.NAME}")
        self.start_with_secret("--listen", "[::]:0", *flags, prefix=hosts.server)
        # This replaces the system's CAs.
        settings = driven.project().path / "override.cfg"
        settings.write_text(f'[network]\ntls/certificate_bundle_override="{path}"\n')
        self.addCleanup(settings.unlink)
        self.move_to(hosts)
        by_number, by_name = (f"{host}:{self.server.port}"
                              for host in (f"[{two_hosts.IPV6}]", two_hosts.NAME))
        self.walk_in("ann", by_number, srv=self.fingerprint)
        self.walk_in("bob", by_name, srv=self.fingerprint)
        self.walk_in("cat", by_name)
        self.assert_refused(by_number, scenario.token(), "forbidden", "--pem")
        self.assert_refused(f"ws://{by_name}", scenario.token(), "forbidden", "wss://")
        self.assertEqual(hosts.fragments(), 0)


class Unrelayed(Fixture, harness.Case):
    def test_a_godot_without_dtls_under_its_enet_says_so(self):
        self.start_with_secret()
        recorder, token = self.through(wiretap.Recorder), scenario.token(sub="ann")
        self.trust(self.root_of(scenario.SECRET))
        ann = self.connect("ann", token=token)
        self.until(lambda: ann.view["state"] != "joining")
        self.assertEqual(recorder.found(token), [])
        if ann.view["state"] != "joined":  # An official build joins.
            self.assert_has(ann.view, failure="unsupported")
            self.assertIn("godotengine.org", ann.view["message"])
            self.assertEqual(recorder.datagrams, [])

    def test_wss_needs_the_right_certificate_and_name(self):
        path, flags = self.own_certificate("server")
        self.start_with_secret("--http", "127.0.0.1:0", *flags)
        port = self.server.http.rsplit(":", 1)[1]
        for trusted, host in ((None, "127.0.0.1"), (self.own_certificate("other")[0], "127.0.0.1"),
                              (self.root_of(scenario.SECRET), "127.0.0.1"), (path, "localhost")):
            self.trust(trusted)
            self.assert_refused(f"wss://{host}:{port}", scenario.token(), "network", "not trusted")
        self.player("ann", address=f"wss://127.0.0.1:{port}", token=scenario.token(sub="ann"))

    def test_a_name_for_loopback_needs_no_trust(self):
        self.start_with_secret("--http", "127.0.0.1:0")
        for name, address in ("ann", self.server.address), ("bob", f"ws://{self.server.http}"):
            self.player(name, address=address.replace("127.0.0.1", "localhost"),
                        token=scenario.token(sub=name, room=name))


if __name__ == "__main__":
    unittest.main()
