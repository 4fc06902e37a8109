"""How a node reaches NATS, and what keeps it out of a cluster."""
import json
import os
import re
import shutil
import signal
import subprocess
import unittest

import broker
import harness
import nkeys
import nodes
import web
from nodes import fixture

NEW_WORLD = fixture.world({"name": "well"})
OLD_NATS = "nats-server-2.9.10"


def has_well(backend):
    return backend.call("query", entity="well")["ev"] == "result"


class Connections(nodes.Case):
    def test_a_password_is_used_and_never_logged(self):
        self.begin(nodes=0, config="authorization { user: game, password: hunter2 }")
        address = self.game.nats[0].address
        log = self.refused_start(url=f"nats://game:hunter3@{address}")
        self.assertIn("Authorization", log)
        node = self.game.start(url=f"nats://game:hunter2@{address}")
        self.assertEqual(fixture.add(node.backend())["ev"], "ok")
        self.assertNotIn("hunter", log + node.log())

    def test_a_node_comes_back_after_its_login_was_refused_for_a_while(self):
        def restart_nats(password):
            self.game.nats.kill()
            self.game.nats.configure(f"authorization {{ user: game, password: {password} }}")
            self.game.nats.start()

        def request_succeeds():
            request = {"op": "add", "entity": "$world", "var": "gold", "value": 1, "key": "once"}
            reply = client.request("tripline.commands.other", request)
            return reply.data and b'"ok"' in reply.data

        self.begin(nodes=0, config="authorization { user: game, password: hunter2 }")
        url = f"nats://game:hunter2@{self.game.nats[0].address}"
        a, b = self.game.start(url=url), self.game.start(url=url)
        backend = a.backend()
        fixture.add(backend)
        restart_nats("hunter3")
        self.game.wait(lambda: all("cannot connect to NATS again" in node.log() for node in (a, b)),
                       "nats.c to give up")
        restart_nats("hunter2")
        self.game.wait(lambda: fixture.add(backend)["ev"] == "ok", "the room to go on")
        self.assertEqual([event["value"] for event in backend.received("changed")], [1, 2])
        self.game.wait(lambda: b.hello()[1].get("node") == a.name, "b to hear a's heartbeats")
        client = self.game.connect(**{"user": "game", "pass": "hunter2"})
        self.game.wait(request_succeeds, "a request over NATS")
        self.game.wait(lambda: 3 == sum(len(json.loads(message.data)) for message in
                                        client.messages("tripline-events")), "the event stream")
        self.assertNotIn("hunter", self.game.log())

    def test_a_creds_file(self):
        config, creds = nkeys.config_and_creds()
        self.begin(nodes=0, config=config)
        self.assertIn("Authorization", self.refused_start())
        self.assertIn("No such file", self.refused_start("--nats-creds", "missing.creds"))
        self.assertIn("JWT and seed", self.refused_start("--nats-creds", self.world_file("no")))
        for text in creds, "\ufeff" + creds.replace("\n", "\r\n"):
            node = self.game.start("--nats-creds", self.world_file(text))
            self.assertEqual(fixture.add(node.backend())["ev"], "ok")

    def test_tls_both_ways(self):
        folder = self.world_file("").parent
        (cert, key), (other_cert, _) = (web.certificate(folder, name) for name in ("ours", "other"))
        self.begin(nodes=0, config=f'tls {{ cert_file: "{cert}", key_file: "{key}", '
                                   f'ca_file: "{cert}", verify: true, timeout: 10 }}')
        client_cert = "--nats-cert", cert, "--nats-key", key
        self.assertRegex(self.refused_start("--nats-ca", other_cert, *client_cert),
                         "SSL|certificate")
        self.refused_start("--nats-ca", cert)
        node = self.game.start("--nats-ca", cert, *client_cert)
        self.assertEqual(fixture.add(node.backend())["ev"], "ok")

    def test_tls_needs_a_trusted_certificate_for_that_very_host(self):
        cert, key = web.certificate(self.world_file("").parent, "elsewhere", "127.0.0.2")
        self.begin(nodes=0, config=f'tls {{ cert_file: "{cert}", key_file: "{key}", timeout: 10 }}')
        self.assertIn("mismatch", self.refused_start("--nats-ca", cert))
        self.assertIn("self-signed", self.refused_start(url=f"tls://{self.game.nats[0].address}"))

    def test_invalid_flags_are_refused(self):
        for flags, words in [(("--data", "d"), "leave out --data"),
                             (("--cluster", "a.b"), "letters"),
                             (("--advertise", "host"), "HOST:PORT"), (("--node", ""), "--node"),
                             (("--advertise", "a\r\nb:1"), "HOST:PORT"),
                             ((*web.HTTP, "--advertise-http", "ftp://host:1"), "https://HOST"),
                             ((*web.HTTP, "--advertise-http", "https://host/game"), "no path"),
                             (("--advertise", "2001:db8::1:7777"), "[HOST]:PORT"),
                             (("--advertise", "[fe80::1%lo]:7777"), "[HOST]:PORT"),
                             (("--advertise", "[::1]:0"), "from 1"),
                             ((*web.HTTP, "--advertise-http", "https://::1"), "brackets"),
                             (("--nats-cert", "c"), "need each other")]:
            with self.subTest(flags):
                result = fixture.run("serve", "world.yaml", "--nats", "nats://127.0.0.1:1", *flags)
                self.assertEqual(result.returncode, 2)
                self.assertIn(words, result.stderr)

    def test_the_manual(self):
        script = re.search(r"```sh\n(.*?)```", (harness.SOURCE / "docs/cluster.md").read_text(),
                           re.S)[1]
        # A port is claimed by binding it in UDP, so a node's own claim must be released.
        ports = {old: broker.claim_port() for old in ("4222", "7777", "7778")}
        for old, (port, claim) in ports.items():
            script = script.replace(old, str(port))
            self.addCleanup(claim.close) if old == "4222" else claim.close()
        script = script.replace("-js", f"-js -a 127.0.0.1 -p {ports['4222'][0]}")
        path = f"{os.path.abspath(harness.program(''))}:{os.environ['PATH']}:/usr/sbin"
        result = subprocess.run(
            ["bash", "-ec", f"trap 'kill -9 $(jobs -p)' EXIT\n{script}"], text=True,
            cwd=self.world_file(fixture.world()).parent, env=harness.environment(PATH=path),
            capture_output=True, timeout=harness.TIMEOUT)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        self.assertEqual(result.stdout.count("ready udp="), 2)


class Compatibility(nodes.Case):
    def test_a_name_is_refused_while_a_live_node_has_it(self):
        a, = self.begin(*nodes.SHORT_LEASE, nodes=1)
        fixture.add(a.backend())
        self.assertIn(f"the node at {a.address} is named", self.refused_start(name=a.name))
        a.crash()
        self.assertEqual(fixture.world_vars(self.game.start(name=a.name).backend())["gold"], 1)

    def test_another_format_is_refused(self):
        a, = self.begin(nodes=1)
        a.stop()
        self.game.connect().request("$KV.tripline-leases.charter", {"format": 4})
        self.assertIn("format 4, and this version has format 3", self.refused_start())

    def test_another_world_is_refused_until_no_node_has_the_old(self):
        a, = self.begin(*nodes.SHORT_LEASE, nodes=1)
        fixture.add(a.backend())
        same = self.world_file("# a comment\n" + json.dumps(fixture.world(), indent=1))
        self.game.start(world_path=same).stop()
        new = self.world_file(NEW_WORLD)
        self.assertIn(f'node "{a.name}" runs a different world', self.refused_start(world_path=new))
        a.crash()
        backend = self.game.start(world_path=new).backend()
        self.assertEqual((fixture.world_vars(backend)["gold"], has_well(backend)), (1, True))

    def test_a_node_that_replaces_the_world_gets_all_new_rooms(self):
        a, = self.begin(*nodes.LONG_LEASE, *web.HTTP, nodes=1)
        old = a.backend(room="old")
        fixture.add(old)
        b = self.game.start("--replace-world", world_path=self.world_file(NEW_WORLD))
        self.assertIs(a.backend(room="new").server, b)
        self.assertIn("another world file", a.log())
        self.assertEqual(web.metrics(a)["cluster_world_differs"], 1)
        self.assertFalse(has_well(old))
        a.stop()
        moved = b.backend(room="old")
        self.assertEqual((fixture.world_vars(moved)["gold"], has_well(moved)), (1, True))

    def test_a_reload_of_each_node_in_turn(self):
        a, b = self.begin(*web.HTTP)
        self.game.world_path.write_text(json.dumps(NEW_WORLD))
        a.process.send_signal(signal.SIGHUP)
        self.game.wait(lambda: web.metrics(b)["cluster_world_differs"], "b to fall behind")
        self.assertIs(b.backend(room="first").server, a)
        b.process.send_signal(signal.SIGHUP)
        self.game.wait(lambda: "reloaded" in b.log(), "b to reload")
        backend = b.backend(room="second")
        self.assertEqual((backend.server, has_well(backend)), (b, True))


class Replicas(nodes.Case):
    def copies(self):
        return {stream["config"]["num_replicas"]
                for server in self.game.nats for stream in server.streams().values()}

    def test_a_single_nats_server_keeps_one_replica(self):
        for node in self.begin():
            self.assertIn("keeps one copy", node.log())
        self.assertEqual(self.copies(), {1})

    @unittest.skipUnless(shutil.which(OLD_NATS), f"{OLD_NATS} is not on the PATH")
    def test_an_old_nats_is_allowed_only_one_replica(self):
        self.begin(*nodes.LONG_LEASE, nodes=1, program=OLD_NATS)[0].stop()
        self.begin(*nodes.LONG_LEASE, nodes=0, servers=2, program=OLD_NATS)
        self.assertRegex(self.refused_start(), '"2.9.10", whose replicas .* 2.10.27 or later')
        self.assertEqual(self.copies(), set())
        node = self.game.start("--nats-replicas", 1)
        self.assertEqual(fixture.add(node.backend())["ev"], "ok")
        node.stop()

        client = self.game.connect()
        config = client.api("STREAM.INFO.tripline-events")["config"] | {"num_replicas": 2}
        client.api("STREAM.UPDATE.tripline-events", config)
        self.assertIn("tripline-events: it is replicated", self.refused_start("--nats-replicas", 1))

    def test_a_later_node_adds_replicas(self):
        self.begin(*nodes.LONG_LEASE, nodes=0, servers=3)
        first = self.game.start("--nats-replicas", 1)
        self.game.wait(lambda: self.copies() == {1}, "streams of one copy")
        fixture.add(first.backend(), 7)
        first.stop()
        later = self.game.start()
        self.game.wait(lambda: self.copies() == {3}, "streams of three copies")
        self.assertEqual(fixture.world_vars(later.backend())["gold"], 7)


if __name__ == "__main__":
    unittest.main()
