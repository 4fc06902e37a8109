"""examples/hub, and the example of docs/players.md."""
import json
import pathlib
import re
import subprocess
import sys
import tempfile
import time
import unittest

import harness
import jwt
import namespace
import web

HUB = harness.SOURCE / "examples/hub"
AT_THE_PRIZE = [3, 0, 0]
SECRET = "a secret for tests, of over 32 bytes"


class Case(harness.Case):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.scratch = pathlib.Path(temporary.name)


class Hub(Case):
    def start(self):
        self.server = self.serve(HUB / "world.yaml", "--data", self.scratch / "data", *web.HTTP,
                                 "--secret-file", self.scratch / "secret")

    def kill(self):
        self.server.crash()
        self.start()

    def ask(self, room, *flags):
        return subprocess.run(
            [sys.executable, "-B", HUB / "accounts.py", f"http://{self.server.http}",
             self.scratch / "secret", self.scratch / "accounts.db", "ann", room, *flags],
            capture_output=True, text=True, timeout=harness.TIMEOUT, env={"no_proxy": "*"})

    def token(self, room):
        return self.server.wait(lambda: self.ask(room).stdout.strip(), "ann to have left")

    def join(self, token):
        ann = self.server.join(token=token, pos=AT_THE_PRIZE)
        ann.call("ping")
        return ann

    def refused(self, token):
        client = self.server.connect()
        client.send({"op": "hello", "token": token})
        client.expect("error", code="unauthorized")

    @namespace.isolated(namespace.IPV4)
    def test_it_sends_its_token_in_clear_beyond_loopback_only_if_told_to(self):
        (self.scratch / "secret").write_text(SECRET)
        self.server = self.serve(HUB / "world.yaml", "--http", f"{namespace.IPV4}:0",
                                 "--secret-file", self.scratch / "secret", "--allow-plaintext")
        self.assertIn("a token is not sent", self.ask("main").stderr)
        self.join(self.ask("main", "--allow-plaintext").stdout.strip())

    def test_the_key_goes_there_and_back_once_through_kills(self):
        (self.scratch / "secret").write_text(SECRET + "\n")
        self.start()
        ann = self.join(self.token("main"))
        self.assertEqual(ann.call("interact", target="key")["ev"], "ok")
        self.assertIn("still in room main", self.ask("vault-1").stderr)
        self.kill()  # with the key in the hub

        first, second = self.token("vault-1"), self.token("vault-2")
        self.kill()  # with the key in two tokens
        self.assertEqual(self.join(first).call("interact", target="vault")["ev"], "ok")
        self.kill()  # with the key in the instance
        for token in first, second:
            self.refused(token)

        ann = self.join(self.token("main"))
        backend = self.server.backend(token=jwt.encode(
            {"role": "backend", "exp": int(time.time()) + 60}, SECRET))

        def carried():
            held = backend.call("query", entity="ann")["vars"]
            return held.get("keys"), held.get("gold")
        self.assertEqual(carried(), (1, 100))

        # The hub's own memory of the key does not bring it back after a death elsewhere.
        ann.close()
        self.join(self.token("vault-1"))
        self.server.backend(token=jwt.encode(
            {"role": "backend", "room": "vault-1", "exp": int(time.time()) + 60}, SECRET)
        ).call("despawn", entity="ann")
        self.join(self.token("main"))
        self.assertEqual(carried(), (None, None))


class Manual(Case):
    def test_the_chest_pays_after_a_crash(self):
        page = (harness.SOURCE / "docs/players.md").read_text()
        world, *_, left = re.findall(r"```(?:yaml|json)\n(.*?)```", page, re.S)
        server = self.serve(world, "--data", self.scratch)
        self.assertEqual(server.join(name="ann", pos=[1, 0, 0]).call("interact")["ev"], "ok")
        server.crash()
        server = self.serve(world, "--data", self.scratch)
        backend, ann = server.backend(), server.join(name="ann")
        backend.expect("changed", entity="ann", value=50)
        ann.close()
        self.assertEqual(
            backend.expect("left") | {"tick": 412, "seq": 97, "unix_time": 1767225613.7},
            json.loads(left))


if __name__ == "__main__":
    unittest.main()
