"""Players in `tripline run`: `hello`, `as` and `--as`."""
import json
import subprocess
import time
import unittest

import harness
import jwt

SECRET = "a secret for tests, of over 32 bytes"
WORLD = """
settings: {tick_rate: 240, near_radius: 10, public_vars: [health], team_vars: [ammo]}
prefabs:
  player: {tags: [player], shape: sphere, radius: 0.5, max_speed: 40, vars: {health: 9, ammo: 3},
           interactor: {area: {shape: sphere, radius: 2}}}
  admin: {tags: [admin]}
entities:
  - {name: wall, pos: [-3, 0, 0], shape: box, size: [1, 9, 9], solid: true}
  - {name: mine, pos: [0, 0, 1], team: red, audience: team, interactable: {}}
  - {name: lounge, pos: [4, 0, 0], shape: sphere, radius: 1, trigger: {tags: [vip]}}
  - name: safe
    pos: [1, 0, 0]
    interactable: {when: object.vars.code == 4711, on_interact: {op: script, lua: error("jam")}}
"""
STEP = {"op": "step"}
ANN = {"op": "hello", "name": "ann", "pos": [0, 0, 0], "team": "red", "vars": {"ammo": 5}}
BOB = {"op": "hello", "name": "bob", "pos": [0, 0, 0], "team": "blue", "tags": ["vip"]}
GAME = [
    {"op": "spawn", "name": "crate", "pos": [0, 0, -1], "interactable": {}},
    {"op": "spawn", "name": "far", "pos": [30, 0, 0], "interactable": {}},
    ANN,
    BOB,
    *({"op": "interact", "as": name, "target": target, "ref": target}
      for name in ("ann", "bob") for target in ("mine", "safe", "far", "nothing", "crate")),
    {"op": "interact", "as": "bob", "target": "safe"},
    {"op": "set", "entity": "ann", "var": "ammo", "value": 4},
    {"op": "set", "entity": "ann", "var": "health", "value": 8, "ref": "backend's"},
    {"op": "despawn", "as": "bob", "entity": "ann", "ref": "rights"},
    {"op": "move", "as": "bob", "entity": "ann", "pos": [1, 0, 0], "ref": "other"},
    {"op": "move", "as": "ann", "pos": [-5, 0, 0], "epoch": 0},
    {"op": "move", "as": "ann", "pos": [900, 0, 0], "epoch": 1},
    {"op": "move", "as": "bob", "pos": [4, 0, 0]},
    {"op": "move", "as": "bob", "pos": [25, 0, 0]},
]


def comparable(events):
    return [{key: value for key, value in event.items() if key != "tick"} for event in events
            if event["ev"] not in ("welcome", "pong")]


class Case(harness.Case):
    def run_script(self, *commands, listener=None, status=0):
        done = subprocess.run(
            [harness.program("tripline"), "run", self.world_file(WORLD),
             *(["--as", listener] if listener else [])],
            input="".join(json.dumps(command) + "\n" for command in commands), text=True,
            env=harness.environment(), capture_output=True, timeout=harness.TIMEOUT)
        self.assertEqual(done.returncode, status, done.stderr)
        self.stderr = done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]


class AgainstAServer(Case):
    def play_on_a_server(self):
        secret = self.world_file(SECRET)
        server = self.serve(WORLD, "--secret-file", secret)

        def join(**claims):
            return server.join(token=jwt.encode({"exp": time.time() + 600, **claims}, SECRET))

        clients = {None: join(role="backend")}
        for command in map(dict, GAME):
            if command["op"] == "hello":
                name = command.pop("name")
                clients[name] = join(sub=name, jti=name, **command)
                sender = clients[name]
            else:
                sender = clients[command.pop("as", None)]
                sender.send(command)
            for client in [sender] * 3 + list(clients.values()):
                client.call("ping")
        return clients

    def test_each_player_hears_what_a_real_one_does(self):
        clients = self.play_on_a_server()
        script = [line for command in GAME for line in (command, {**STEP, "ticks": 3})]
        for name in "ann", "bob":
            printed = self.run_script(*script, listener=name, status=1)
            self.assertEqual(comparable(printed), comparable(clients[name].events))
            self.assertNotIn("4711", json.dumps(printed))
        self.assertEqual({event["ev"] for event in printed} & {"enter", "denied", "disappeared"},
                         {"enter", "denied", "disappeared"})
        self.assertEqual([event["reason"] for event in clients["ann"].received("teleported")],
                         ["blocked", "too_fast"])


class Scripts(Case):
    def test_a_denial_is_printed_once_with_its_condition(self):
        events = self.run_script(ANN, STEP, {"op": "interact", "as": "ann", "target": "safe"})
        self.assertEqual([event["condition"] for event in events if event["ev"] == "denied"],
                         ["object.vars.code == 4711"])

    def test_a_hello_that_a_server_would_refuse_joins_nobody(self):
        for fields, cause in [({"token": "x"}, "a script has no tokens"),
                              ({"prefab": "admin"}, "does not have `joinable: true`"),
                              ({"name": "wall"}, 'the name "wall" is taken'),
                              ({"role": "backend"}, "joins players and observers"),
                              ({"role": "observer"}, "are for role player"),
                              ({"as": "bob"}, "`as` is for role backend"),
                              ({"team": 5}, "hello.team is 5"),
                              ({"tag": "vip"}, "unknown")]:
            events = self.run_script({**ANN, **fields}, status=1)
            self.assertEqual([event["ev"] for event in events], ["error"])
            self.assertIn(cause, self.stderr)

    def test_a_second_hello_leaves_the_first_player_as_it_was(self):
        events = self.run_script(ANN, ANN, STEP, {"op": "move", "as": "ann", "pos": [0, 0, 0],
                                                  "ref": 1}, listener="ann", status=1)
        self.assertIn('stdin:2: the name "ann" is taken', self.stderr)
        self.assertEqual([event["ev"] for event in events if event["ev"] != "focus"],
                         ["snapshot", "spawned", "changed", "ok"])

    def test_as_needs_a_player(self):
        for name, cause in (5, "must be a player's name"), ("anne", '"anne" has not joined'):
            self.run_script(ANN, {"op": "move", "as": name, "pos": [0, 0, 0]}, status=1)
            self.assertIn(cause, self.stderr)

    def test_a_listener_that_never_joins_fails_the_run(self):
        self.assertEqual(self.run_script(ANN, listener="anne", status=1), [])
        self.assertIn('no player named "anne" has joined', self.stderr)

    def test_an_error_that_the_listener_does_not_hear_still_fails_the_run(self):
        events = self.run_script({**ANN, "vars": {"code": 4711}}, STEP,
                                 {"op": "interact", "as": "ann", "target": "safe"},
                                 {**STEP, "ref": "end"}, listener="ann", status=1)
        self.assertEqual([event["ev"] for event in events[-2:]], ["interact", "ok"])
        self.assertRegex(self.stderr, "stdin: tick 2: .*jam")

    def test_a_kicked_player_hears_why_and_then_nothing_until_it_has_joined_again(self):
        kick = {"op": "kick", "entity": "ann", "reason": "spam", "ban": 60}
        bell, press = {"op": "emit", "name": "bell"}, {"op": "interact", "as": "ann"}
        events = self.run_script(ANN, STEP, kick, STEP, bell, listener="ann")
        self.assertEqual(events[-1]["message"], "kicked, and banned for 1 min: spam")
        events = self.run_script(ANN, STEP, kick, STEP, press, ANN, {**STEP, "ticks": 60 * 240},
                                 ANN, STEP, press, status=1)
        self.assertEqual([event["code"] for event in events if event["ev"] == "error"],
                         ["forbidden", "banned"])
        self.assertIn("interact", [event["ev"] for event in events])

    def test_an_observer_presses_but_does_not_move(self):
        events = self.run_script(
            {"op": "spawn", "name": "cam", "prefab": "player", "pos": [0, 0, 0]},
            {"op": "hello", "name": "cam", "role": "observer", "team": "red"}, STEP,
            {"op": "move", "as": "cam", "pos": [1, 0, 0]},
            {"op": "interact", "as": "cam", "target": "mine"}, listener="cam", status=1)
        self.assertEqual([event.get("code", event["ev"]) for event in events[-2:]],
                         ["forbidden", "interact"])


if __name__ == "__main__":
    unittest.main()
