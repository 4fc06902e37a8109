"""Data that a release has stored opens completely, from a data folder and from JetStream.

The archives in 0.1.0/ were written by that release, the second on NATS 2.9.10. Never regenerate
them. Each has the same rooms:

    main      its server was killed while ann stood in the hall; the .jsonl has a backend's events
    rested    closed cleanly, and in NATS moved to the archive stream
    own       the same, with a world of its own
    deleted   deleted

The webhook's receiver had all of main's events but the last.
"""
import json
import pathlib
import tarfile
import tempfile
import unittest

import cluster
import harness
import jwt
import receiver
import web

STORED = pathlib.Path(__file__).parent / "0.1.0"
SECRET = "the secret of the stored fixtures, 32+ bytes"


def sign(**claims):
    return jwt.encode({"exp": 4102444800, **claims}, SECRET, "HS256")


class Stored:
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.scratch = pathlib.Path(temporary.name)
        (self.scratch / "secret").write_text(SECRET)
        (self.scratch / "hook-secret").write_text(SECRET + " for hooks")
        self.hook = receiver.Receiver()
        self.addCleanup(self.hook.stop)
        lines = (STORED / f"{self.name}.jsonl").read_text().splitlines()
        self.welcome, *self.received = map(json.loads, lines)
        self.server = self.start(
            "--secret-file", self.scratch / "secret", *web.HTTP, "--history", 1e9,
            "--webhook", self.hook.url, "--webhook-secret-file", self.scratch / "hook-secret")

    def unpack(self, folder):
        with tarfile.open(STORED / f"{self.name}.tar.xz") as archive:
            archive.extractall(folder)

    def backend(self, room):
        return self.server.backend(token=sign(role="backend", room=room))

    def check_history(self):
        last = self.received[-1]["seq"]
        backend = self.server.connect()
        backend.send({"op": "hello", "token": sign(role="backend"), "after": last - 1,
                      "incarnation": self.welcome["incarnation"]})
        self.assertTrue(backend.expect("welcome")["resumed"])
        self.assertEqual(backend.expect("interact"), self.received[-1])
        backend.expect("exit", object="ann", reason="restart")
        backend.expect("emit", name="fuse")
        self.server.wait(lambda: any(event["ev"] == "emit" for event in self.hook.events()))
        self.assertEqual(self.hook.events()[0]["seq"], last)

    def check_main(self):
        backend = self.backend("main")
        backend.call("add", entity="$world", var="gold", value=50, key="order-1")
        self.assertEqual(backend.call("query", entity="$world")["vars"], {"gold": 50, "looted": 1})
        self.assertEqual(backend.call("query", entity="lamp")["vars"], {"lit": True})
        self.assertEqual(backend.call("query", entity="key")["code"], "unknown_entity")
        self.server.join(token=sign(sub="bob", pos=[6.2, 0, 0])).expect("enter", trigger="hall")

        client = self.server.connect()
        client.send({"op": "hello", "token": sign(sub="ann", jti="used-once", pos=[0, 0, 0])})
        client.expect("error", code="unauthorized")
        ann = self.server.join(token=sign(sub="ann", pos=[0, 0, 0]))
        for target, reason in ("chest", "used"), ("shrine", "used"), ("lever", "cooldown"):
            self.assertEqual(ann.call("interact", target=target)["reason"], reason)

    def check_other_rooms(self):
        self.assertEqual(self.backend("rested").call("query", entity="$world")["vars"], {"gold": 2})
        self.assertEqual(self.backend("own").call("query", entity="flag")["vars"], {"team": "red"})
        self.assertFalse(self.backend("deleted").call("query", entity="$world").get("vars"))

    def test_it_opens_whole(self):
        self.check_history()
        self.check_main()
        self.check_other_rooms()


class Folder(Stored, harness.Case):
    name = "folder"

    def start(self, *flags):
        self.unpack(self.scratch)
        return self.serve(STORED / "world.yaml", "--data", self.scratch / "data", *flags)


class JetStream(Stored, cluster.Case):
    name = "cluster"

    def start(self, *flags):
        game = self.cluster(STORED / "world.yaml", *flags)
        game.nats.kill()
        self.unpack(game.nats[0].folder)
        game.nats.start()
        return game.start()


if __name__ == "__main__":
    unittest.main()
