"""Several secrets at once, and changing them by SIGHUP."""
import json
import os
import re
import signal
import subprocess
import threading
import time
import unittest

import cluster
import dtls
import fixture
import harness
import jwt
import web
from fixture import FINGERPRINT, SECRET
from receiver import Receiver

NEW = "the next secret, also of over 32 bytes"
STRANGER = "nobody's secret, also of over 32 bytes"
RELOADED = "reread --secret-file"


def sign(secret, **claims):
    return jwt.encode({"exp": int(time.time()) + 3600, **claims}, secret)


def fingerprint(path):
    return fixture.tripline("fingerprint", "--secret-file", path).stdout.strip()


class Case(fixture.Case):
    def setUp(self):
        super().setUp()
        self.spare = self.folder / "spare"
        self.secret.write_text(SECRET)
        self.spare.write_text(NEW)

    def hello(self, pinned=None, **hello):
        client = dtls.Client(self.server, self.tap(pinned and dtls.key_name(pinned)))
        self.server.wait(lambda: client.connected, "a connection")
        client.send({"op": "hello", **hello})
        self.server.wait(lambda: client.events, "an answer")
        return client

    def accepts(self, secret):
        token = sign(secret, role="backend")
        answer = self.hello(token=token).events[0]
        status = web.ask(self.server, "GET", "/v1/rooms",
                         headers={"Authorization": f"Bearer {token}"}).status
        self.assertIn((answer.get("code"), status), [(None, 200), ("unauthorized", 401)])
        return status == 200

    def accepted(self, *secrets):
        return [secret for secret in secrets or (SECRET, NEW, STRANGER) if self.accepts(secret)]


class Several(Case):
    def test_each_secret_is_accepted_and_has_its_key(self):
        self.serve("--secret-file", self.spare, *web.HTTP)
        self.assertEqual(self.accepted(), [SECRET, NEW])
        self.assertEqual(self.key_for(), FINGERPRINT)
        self.assertEqual(self.key_for(fingerprint(self.spare)), fingerprint(self.spare))

    def test_the_environment_can_give_several(self):
        self.server = harness.Server(self.world, *web.HTTP, env={
            "TRIPLINE_SECRET_FILE": str(self.spare), "TRIPLINE_SECRET_FILE_2": str(self.secret),
            "TRIPLINE_SECRET_FILE_9": "beyond the limit"})
        self.addCleanup(self.server.release)
        self.assertEqual(self.accepted(), [SECRET, NEW])
        self.assertEqual(self.key_for(), fingerprint(self.spare))
        self.assertEqual(re.findall(r'"(\w+)" is ignored', self.server.log()),
                         ["TRIPLINE_SECRET_FILE_9"])

    def test_every_program_signs_with_the_first(self):
        both = ["--secret-file", str(self.secret), "--secret-file", str(self.spare)]
        token = fixture.tripline("token", *both, "--name", "ann").stdout.strip()
        self.assertEqual(jwt.decode(token, SECRET, ["HS256"])["srv"], FINGERPRINT)
        self.assertEqual(fixture.tripline("fingerprint", *both).stdout.strip(), FINGERPRINT)
        done = subprocess.run(
            [harness.program("tripline-cli"), "--connect", self.serve().address, *both, "ping"],
            env=harness.environment(), capture_output=True, text=True, timeout=harness.TIMEOUT)
        self.assertEqual(done.returncode, 0, done.stderr)

    def test_a_ninth_secret_is_refused(self):
        done = fixture.tripline("serve", self.world, *["--secret-file", self.secret] * 9)
        self.assertEqual(done.returncode, 2)
        self.assertIn("--secret-file may be given 8 times", done.stderr)


class Changing(Case):
    def test_the_steps_of_the_manual_refuse_no_token_and_disconnect_nobody(self):
        section = (harness.SOURCE / "docs/security.md").read_text().split("## Changing the sec")[1]
        start, steps = section.split("```")[1:4:2]
        self.assertIn("--secret-file secret --secret-file spare", start)
        subprocess.run(start.splitlines()[1], shell=True, cwd=self.folder, check=True)
        self.serve("--secret-file", self.spare, *web.HTTP)
        ann = self.join("ann")
        steps = iter(re.findall(r"^.*kill.*$", steps, re.MULTILINE))

        def next_step():
            before = self.server.log().count(RELOADED)
            subprocess.run(next(steps), shell=True, cwd=self.folder, check=True,
                           env=harness.environment(server=str(self.server.process.pid)))
            self.server.wait(lambda: self.server.log().count(RELOADED) == before + 2)
            self.assert_served(ann)
            self.assertEqual(self.key_for(FINGERPRINT), FINGERPRINT)

        next_step()
        new, new_key = self.spare.read_text().strip(), fingerprint(self.spare)
        self.assertIn(f'"{self.spare}", whose fingerprint is {new_key}', self.server.log())
        self.assertEqual((self.accepted(SECRET, new), self.key_for()), ([SECRET, new], FINGERPRINT))
        next_step()
        self.assertEqual((self.accepted(SECRET, new), self.key_for()), ([SECRET, new], new_key))
        next_step()
        self.assertEqual((self.accepted(SECRET, new), self.key_for()), ([new], new_key))

    def test_a_player_resumes_with_a_token_and_a_key_that_were_removed(self):
        self.serve()
        token = sign(SECRET, sub="ann", room=self.room, tags=["admin"])
        welcome = self.hello(FINGERPRINT, token=token, name="overridden").expect("welcome")
        self.secret.write_text(NEW)
        self.hang_up(RELOADED)
        for refused in {}, {"resume": "0" * 64}:
            self.assertEqual(self.hello(token=token, **refused).events[0]["ev"], "error")
        again = self.hello(FINGERPRINT, token=token, name="overridden", resume=welcome["resume"])
        resumed = again.expect("welcome")
        self.assertEqual((resumed["entity"], resumed["room"]), ("ann", self.room))

        forged = sign(STRANGER, sub="ann", room=self.room, tags=["owner"], team="red", jti="1",
                      vars={"gold": 9}, pos=[50, 0, 0])
        resumed = self.hello(token=forged, resume=resumed["resume"]).expect("welcome")
        backend = self.hello(token=sign(NEW, role="backend", room=self.room))
        ann = backend.call("query", entity="ann")
        self.assertEqual((ann["tags"], ann["vars"], ann.get("team"), ann.get("pos")),
                         (["admin", "player"], {}, None, None))
        as_backend = self.hello(token=sign(STRANGER, role="backend", room=self.room),
                                resume=resumed["resume"])
        self.assertEqual(as_backend.events[0]["code"], "unauthorized")

    def test_one_faulty_file_changes_no_secret(self):
        self.serve("--secret-file", self.spare, *web.HTTP, "--log-format", "json")
        self.secret.write_text(STRANGER)
        self.spare.write_text("\r\n")
        self.hang_up("is empty")
        self.spare.unlink()
        self.hang_up("cannot be read: No such file")
        self.assertEqual((self.accepted(), self.key_for()), ([SECRET, NEW], FINGERPRINT))
        errors = [line["message"] for line in map(json.loads, self.server.log().splitlines())
                  if line["level"] == "error"]
        self.assertIn(str(self.spare), errors[0])
        self.assertNotIn(STRANGER, self.server.log())

    def test_a_pipe_keeps_the_secret_that_it_gave(self):
        pipe = self.folder / "pipe"
        os.mkfifo(pipe)
        threading.Thread(target=pipe.write_text, args=[STRANGER], daemon=True).start()
        self.serve("--secret-file", pipe, *web.HTTP)
        self.secret.write_text(NEW)
        self.hang_up(RELOADED)
        self.assertEqual(self.accepted(), [NEW, STRANGER])

    def test_the_webhooks_secret_changes_too_but_never_to_a_token_secret(self):
        manual, own = {}, self.folder / "webhook"
        backends = (harness.SOURCE / "docs/backends.md").read_text()
        exec(re.search(r"```python\n(.*?)```", backends, re.S)[1], manual)
        receiver = Receiver()
        self.addCleanup(receiver.stop)
        own.write_text("the receiver's secret, of over 32 bytes")
        self.serve("--secret-file", self.spare, "--webhook", receiver.url,
                   "--webhook-secret-file", own)
        backend = self.join()

        def assert_signs_with(secret):
            count = len(receiver.posts)
            backend.call("emit", name="bell")
            headers, body = self.server.wait(lambda: receiver.posts[count:])[0]
            self.assertTrue(manual["is_genuine"](headers["Tripline-Signature"], body,
                                                 secret.encode()))

        own.write_text(STRANGER)
        self.hang_up("reread --webhook-secret-file")
        assert_signs_with(STRANGER)
        own.write_text(NEW)
        self.hang_up("holds a different secret")
        assert_signs_with(STRANGER)


class InACluster(Case, cluster.Case):
    def test_a_player_is_handed_over_after_its_secret_was_removed(self):
        game = self.cluster(self.world, "--secret-file", self.secret, nodes=2)
        ann = game.join(token=sign(SECRET, sub="ann", tags=["vip"], srv=FINGERPRINT))
        bob = game.join(token=sign(SECRET, sub="bob"))
        self.secret.write_text(NEW)
        for node in game.running():
            node.process.send_signal(signal.SIGHUP)
        game.wait(lambda: all(RELOADED in node.log() for node in game.running()))
        ann.server.stop()
        tokens = [player.expect("redirect")["token"] for player in (ann, bob)]
        self.assertEqual([jwt.decode(token, NEW, ["HS256"]).get("srv") for token in tokens],
                         [fingerprint(self.secret), None])
        self.assertIn("vip", game.join(token=tokens[0]).expect("spawned", entity="ann")["tags"])

    def test_a_restart_without_sighup_hands_nobody_over_to_the_new_secret(self):
        game = self.cluster(self.world, "--secret-file", self.secret, nodes=1)
        stranger = game.join(token=sign(SECRET, sub="ann"))
        self.secret.write_text(NEW)
        new = game.start()
        stranger.server.stop()
        _, answer = new.hello(token=stranger.expect("redirect")["token"])
        self.assertEqual(answer["code"], "unauthorized")


if __name__ == "__main__":
    unittest.main()
