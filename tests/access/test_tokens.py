"""A server with a secret: whom it lets in, as what, and that PyJWT agrees with it."""
import base64
import hashlib
import hmac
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

SECRET = "a secret for tests, über 32 bytes long"
WORLD = {
    "settings": {"tick_rate": 120},
    "prefabs": {"player": {"shape": "point", "tags": ["player"]},
                "knight": {"shape": "point", "joinable": True}},
    "entities": [{"name": "hall", "shape": "sphere", "radius": 5, "trigger": {}}],
}


def sign(key=SECRET, algorithm="HS256", headers=None, **claims):
    return jwt.encode({"exp": int(time.time()) + 600, **claims}, key, algorithm, headers)


def base64url(data):
    return base64.urlsafe_b64encode(data).rstrip(b"=").decode()


def sign_by_hand(header, claims):
    """Signs a token that PyJWT would refuse to make."""
    signed = f"{base64url(header.encode())}.{base64url(claims.encode())}"
    return f"{signed}.{base64url(hmac.digest(SECRET.encode(), signed.encode(), hashlib.sha256))}"


def run(program, *arguments):
    return subprocess.run([harness.program(program), *map(str, arguments)], capture_output=True,
                          text=True, timeout=harness.TIMEOUT, env=harness.environment())


class Case(harness.Case):
    def secret_file(self, content=SECRET + "\r\n"):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        path = pathlib.Path(folder.name) / "secret"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def start(self, *flags, world=None):
        self.server = self.serve(world or WORLD, "--secret-file", self.secret_file(), *flags)
        return self.server

    def refused_hello(self, code="unauthorized", **hello):
        """Sends a hello that must be refused with this code, and returns the message."""
        client = self.server.connect()
        client.send({"op": "hello", **hello})
        client.wait_closed()
        [error] = client.events
        self.assertEqual(error["code"], code, error)
        return error["message"]


class Admission(Case):
    def test_each_bad_token_is_refused_with_its_cause(self):
        server = self.start("--max-rooms", 2)
        backend, good, now = server.join(token=sign(role="backend")), sign(sub="ann"), time.time()
        header, _, signature = good.split(".")
        for token, cause in [
                ("", "not a JWT"), ("a.b", "not a JWT"), (good + ".x", "not a JWT"),
                (good + "=", "not a JWT"), (good + "\n", "not a JWT"), (good + "é", "not a JWT"),
                ("..", "header"), (sign(None, "none"), "HS256"), (sign(algorithm="HS512"), "HS256"),
                (sign_by_hand('{"alg":"none"}', '{"exp":9e9}'), "HS256"),
                (sign(headers={"crit": ["b64"]}), "crit"),
                (sign("another secret"), "not signed"), (sign(SECRET + "\r\n"), "not signed"),
                (good[:-len(signature)], "not signed"), (good[:-3], "not signed"),
                (f"{header}.{sign(role='backend').split('.')[1]}.{signature}", "not signed"),
                (jwt.encode({"sub": "ann"}, SECRET), "exp"), (sign(exp=None), "exp"),
                (sign(exp="never"), "exp"), (sign(exp=now - 1), "expired"),
                (sign(exp=0), "expired"), (sign(nbf=now + 500), "nbf"),
                (sign(exp=now * 1000), "`exp` looks like milliseconds"),
                (sign(nbf=now * 1000), "`nbf` looks like milliseconds"),
                (sign(aud="billing"), "aud"), (sign(aud=["billing", "Tripline"]), "aud"),
                (sign(aud=[]), "aud"), (sign(aud=""), "aud"), (sign(aud=7), "aud"),
                (sign(role="admin"), "role"), (sign(sub="$world"), "sub"), (sign(pos=[0]), "pos"),
                (sign_by_hand('{"alg":"HS256"}', "[]"), "claims"),
                (sign_by_hand('{"alg":"HS256"}', '{"exp":1,"exp":9e9}'), "claims")]:
            with self.subTest(token):
                self.assertIn(cause, self.refused_hello(token=token, room="elsewhere"))
        for role in "player", "observer", "backend":
            self.assertIn("needs a `token`", self.refused_hello(role=role, name="ann"))
            self.refused_hello(role=role, room="elsewhere", resume="0" * 64)
        self.refused_hello(name="ann", resume="0" * 64)

        # None of them spawned anything, or opened a room.
        server.join(token=sign(room="last"))
        backend.call("ping")
        self.assertEqual(backend.received("spawned"), [])

    def test_an_audience_must_include_ours(self):
        server = self.start()
        for audience in "tripline", ["https://billing.example/a b", "tripline"], None:
            server.join(token=sign(aud=audience))

    def test_the_issuer_may_be_some_seconds_ahead(self):
        self.start().join(token=sign(nbf=time.time() + 9))

    def test_claims_overrule_the_hello(self):
        server = self.start()
        backend = server.join(token=sign(role="backend", room="keep"), pos=[1, 2, 3])
        token = sign(sub="Zoë", room="keep", prefab="knight", pos=[9, 0, 0], tags=["red"],
                     iat=1, iss="lobby")
        zoe = server.join(token=token, name="bob", role="backend", room="main", pos=[0, 0, 0])
        self.assertEqual([zoe.welcome["entity"], zoe.welcome["room"]], ["Zoë", "keep"])
        backend.expect("spawned", entity="Zoë", prefab="knight", pos=[9, 0, 0], tags=["red"])
        self.assertEqual(zoe.call("despawn", entity="hall")["code"], "forbidden")

    def test_absent_claims_get_defaults_except_for_pos(self):
        ann = self.start().join(token=sign(), name="ann", role="backend", room="keep",
                                prefab="knight", pos=[9, 0, 0])
        self.assertEqual(ann.welcome["room"], "main")
        ann.expect("spawned", entity="player-1", prefab="player", pos=[9, 0, 0])

    def test_only_a_server_without_a_secret_takes_tags_team_and_vars_from_a_hello(self):
        wishes = {"tags": ["admin"], "team": "red", "vars": {"gold": 9}}

        def granted(backend):
            ann = backend.call("query", entity="ann")
            return {"tags": [tag for tag in ann["tags"] if tag != "player"],
                    "team": ann.get("team"), "vars": ann["vars"]}

        server = self.serve(WORLD)
        server.join(name="ann", **wishes)
        self.assertEqual(granted(server.backend()), wishes)

        server, resume = self.start(), {}
        backend = server.join(token=sign(role="backend"))
        for token in sign(sub="ann"), sign(sub="ann"), sign(sub="ann", exp=1), "forged", None:
            resume = {"resume": server.join(token=token, **wishes, **resume).welcome["resume"]}
            self.assertEqual(granted(backend), {"tags": [], "team": None, "vars": {}})

    def test_tags_add_to_those_of_the_prefab(self):
        for world in WORLD, {"entities": []}:
            ann = self.start(world=world).join(token=sign(tags=["vip", "player"]))
            self.assertEqual(sorted(ann.expect("spawned")["tags"]), ["player", "vip"])

    def test_a_jti_is_good_once_in_all_rooms(self):
        server = self.start("--threads", 3)
        racers = [server.connect() for _ in range(9)]
        for number, client in enumerate(racers):
            client.send({"op": "hello", "token": sign(jti="one", room=f"room-{number}")})
        server.wait(lambda: all(client.events for client in racers))
        self.assertEqual(sorted(client.events[0].get("code", "") for client in racers),
                         [""] + ["unauthorized"] * 8)
        for client in racers:
            client.close()
        self.assertIn("has been used", self.refused_hello(token=sign(jti="one")))

    def test_a_refused_hello_does_not_use_its_token_up(self):
        server, token = self.start(), sign(jti="one")
        self.refused_hello("bad_value", token=token, after=1)
        server.join(token=token)

    def test_used_tokens_are_bounded_and_none_is_forgotten(self):
        server = self.start("--max-tokens", 1)
        server.join(token=sign(jti="one"))
        self.assertIn("--max-tokens", self.refused_hello("full", token=sign(jti="two")))
        self.refused_hello(token=sign(jti="one"))
        server.join(token=sign(role="backend"))

    def test_a_token_replaces_the_old_session_of_its_player(self):
        server = self.start()
        backend = server.join(token=sign(role="backend"))
        old = server.join(token=sign(sub="ann", jti="one"), pos=[0, 0, 0])
        self.refused_hello(token=sign(sub="ann", jti="one"))
        old.call("ping")
        new = server.join(token=sign(sub="ann", jti="two"))
        old.expect("error", code="replaced")
        self.assertEqual(new.snapshot["inside"], [{"trigger": "hall", "object": "ann"}])
        backend.call("ping")
        self.assertEqual(backend.received("exit"), [])

    def test_joining_again_is_no_way_round_max_speed(self):
        for grace in 0, 0.01:
            server = self.start("--speed-burst", 1000, world={
                "settings": {"tick_rate": 120, "reconnect_grace": grace},
                "prefabs": {"player": {"shape": "point", "max_speed": 1}}})
            backend = server.join(token=sign(role="backend"))

            def visit(claims, **hello):
                """Joins and leaves. Returns the spawn's x and the number of teleports."""
                ann = server.join(token=sign(sub="ann", **claims), **hello)
                ann.call("ping")
                ann.close()
                backend.expect("despawned", entity="ann")
                return ann.expect("spawned")["pos"][0], len(ann.received("teleported"))

            self.assertEqual(visit({}, pos=[5000, 0, 0]), (5000, 0))
            self.assertEqual(visit({}, pos=[0, 0, 0]), (5000, 1))
            self.assertEqual(visit({}), (5000, 0))
            self.assertEqual(visit({}, pos=[5900, 0, 0]), (5900, 0))
            self.assertEqual(visit({}, pos=[6800, 0, 0]), (5900, 1))  # the burst is spent
            self.assertEqual(visit({"pos": [0, 0, 0]}), (0, 0))

    def test_a_resume_key_works_with_a_used_token_or_none(self):
        server, token = self.start(), sign(sub="ann", jti="one", room="keep")
        ann = server.join(token=token)
        for hello in {"token": token, "name": "overruled"}, {"room": "keep"}:
            ann = server.join(resume=ann.welcome["resume"], **hello)
            self.assertEqual([ann.welcome["entity"], ann.welcome["resumed"]], ["ann", True])
        self.refused_hello(token=token, resume="0" * 64)
        self.refused_hello(role="backend", room="keep", resume=ann.welcome["resume"])

    def test_no_part_of_a_token_is_logged(self):
        token = sign("another secret", sub="ann")
        for code, hello in (("unauthorized", {"token": token}), ("bad_value", {token: 1}),
                            ("bad_value", {"role": token})):
            self.start()
            self.refused_hello(code, **hello)
            self.assertIn(code, self.server.log())
            for private in SECRET, *token.split("."):
                self.assertNotIn(private[:12], self.server.log())

    def test_a_server_without_a_secret_ignores_tokens(self):
        ann = self.serve(WORLD).join(name="ann", token=sign(sub="bob"))
        self.assertEqual(ann.welcome["entity"], "ann")

    def test_bots_make_their_own_tokens(self):
        bots = ["tripline-bots", "--connect", self.start().address, "--json", "--players", 4,
                "--rooms", 2, "--seconds", 0.2, "--allow-unverified",
                "--world", self.world_file(WORLD)]
        done = run(*bots, "--secret-file", self.secret_file())
        self.assertEqual(done.returncode, 0, done.stderr)
        done = run(*bots)
        self.assertEqual(json.loads(done.stdout)["failed"], 4)
        self.assertIn("token", done.stderr)


class TokenCommand(Case):
    def make(self, *flags, status=0, secret=SECRET):
        done = run("tripline", "token", "--secret-file", self.secret_file(secret), *flags)
        self.assertEqual(done.returncode, status, done.stderr)
        self.stderr = done.stderr
        return done.stdout.strip()

    def test_pyjwt_reads_its_tokens(self):
        for flags, seconds, wanted in (
                (["--name", 'Zoë"'], 60, {"sub": 'Zoë"', "role": "player"}),
                (["--role", "backend"], 3600, {"role": "backend"}),
                (["--name", "a", "--role", "observer", "--room", "keep", "--ttl", 500], 500,
                 {"sub": "a", "role": "observer", "room": "keep"})):
            before = int(time.time())
            claims = jwt.decode(self.make(*flags), SECRET, ["HS256"])
            self.assertIn(claims.pop("exp") - seconds, range(before - 1, int(time.time()) + 1))
            self.assertEqual(bool(claims.pop("jti", None)), claims["role"] != "backend")
            self.assertRegex(claims.pop("srv"), "^[0-9a-f]{64}$")
            self.assertEqual([claims, self.stderr], [wanted, ""])

    def test_the_examples_of_the_manual(self):
        manual = (harness.SOURCE / "docs/security.md").read_text(encoding="utf-8")
        shell, python = (re.search(f"```{kind}\n(.*?)```", manual, re.S)[1]
                         for kind in ("sh", "python"))
        make_secret, _, make_token, save_fingerprint = shell.splitlines()
        secret = self.secret_file()

        def output(*command):
            return subprocess.check_output(command, cwd=secret.parent, text=True).strip()

        output("sh", "-c", make_secret)
        output("sh", "-c", save_fingerprint.replace("tripline", harness.program("tripline"), 1))
        server = self.serve(WORLD, "--secret-file", secret)
        for token in (output(harness.program("tripline"), *make_token.split()[1:]),
                      output(sys.executable, "-c", python)):
            welcome = server.join(token=token).welcome
            self.assertEqual([welcome["entity"], welcome["room"]], ["ann", "match-7"])
            self.assertEqual(jwt.decode(token, options={"verify_signature": False})["srv"],
                             (secret.parent / "fingerprint").read_text().strip())

    def test_its_tokens_suit_a_server_with_an_audience_of_its_own(self):
        server = self.start("--token-audience", "arena")
        for token in self.make("--name", "ann"), sign(aud="arena"):
            server.join(token=token)
        self.assertIn("arena", self.refused_hello(token=sign(aud="tripline")))

    def test_only_a_backend_may_use_its_token_again(self):
        server = self.start()
        player, backend = self.make("--name", "ann"), self.make("--role", "backend")
        for token in player, self.make("--name", "ann"), backend, backend:
            server.join(token=token)
        self.refused_hello(token=player)

    def test_a_secret_may_be_any_bytes(self):
        for secret in b"\0\xff\n" * 20 + b"x", b" k" * 32, b"long" * 999, b"short":
            jwt.decode(self.make("--name", "ann", secret=secret + b" \t\n"), secret, ["HS256"])
            self.assertEqual("warning" in self.stderr, secret == b"short")

    def test_usage_errors(self):
        for flags, cause in ([], "--name"), (["--name", "a", "--role", "god"], "role"), (
                ["--name", "$world"], "sub"), (["--name", "a", "--ttl", 0], "--ttl"):
            self.assertEqual(self.make(*flags, status=2), "")
            self.assertIn(cause, self.stderr)

    def test_no_server_starts_on_a_bad_secret(self):
        for path, cause in ((self.secret_file(" \n"), "is empty"), ("", "No such file"),
                            (self.secret_file().parent, "directory"), ("/dev/zero", "limit")):
            done = run("tripline", "serve", self.world_file(WORLD), "--listen", "127.0.0.1:0",
                       "--secret-file", path)
            self.assertEqual([done.returncode, done.stdout], [1, ""])
            self.assertIn(cause, done.stderr)


class Binding(Case):
    def test_listening_beyond_loopback_needs_a_secret_or_insecure(self):
        in_own_network = ["unshare", "--map-root-user", "--net"]
        if subprocess.run([*in_own_network, "true"], capture_output=True).returncode != 0:
            self.skipTest("this system gives no network namespace to bind in")
        for flags in [], ["--insecure"], ["--secret-file", self.secret_file()]:
            with subprocess.Popen([*in_own_network, harness.program("tripline"), "serve", *flags,
                                   self.world_file(WORLD), "--listen", "0.0.0.0:7777"],
                                  stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True,
                                  env=harness.environment()) as server:
                ready = server.stdout.readline()
                server.terminate()
            self.assertEqual(ready, "ready udp=0.0.0.0:7777\n" if flags else "")


if __name__ == "__main__":
    unittest.main()
