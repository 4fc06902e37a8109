"""The limits of a world: each can be lowered and raised, and is exact."""
import json
import math
import re
import subprocess
import unittest

import harness


def nested(depth):
    """A command that is nested to this depth."""
    data = 1
    for _ in range(depth - 1):
        data = [data]
    return {"op": "emit", "name": "deep", "data": data}


def with_points(count):
    turns = (2 * math.pi * i / count for i in range(count))
    return {"name": "arena", "shape": "prism", "height": 2, "trigger": {},
            "points": [[99 * math.cos(turn), 99 * math.sin(turn)] for turn in turns]}


def with_layers(count):
    return [{"name": f"e{i}", "layer": f"l{i}"} for i in range(1, count)]  # and `default`


class Limits(harness.Case):
    def tripline(self, subcommand, entities, *flags, commands=(), **env):
        done = subprocess.run(
            [harness.program("tripline"), subcommand, self.world_file({"entities": entities}),
             *map(str, flags)], input="\n".join(map(json.dumps, commands)), text=True,
            capture_output=True, timeout=harness.TIMEOUT, env=harness.environment(**env))
        self.assertNotRegex(done.stderr, harness.SANITIZER_REPORT)
        return done

    def events_of(self, done, ev):
        return [event for event in map(json.loads, done.stdout.splitlines()) if event["ev"] == ev]

    def test_a_file_may_reach_each_limit_and_not_pass_it(self):
        for flag, entities, limits in (
                ("--max-entities", lambda count: with_layers(count + 1), [3]),
                ("--max-layers", with_layers, [2, 200]),
                ("--max-points", lambda count: [with_points(count)], [8, 1500])):
            for limit in limits:
                with self.subTest(flag, limit=limit):
                    done = self.tripline("check", entities(limit), flag, limit)
                    self.assertEqual(done.returncode, 0, done.stderr)
                    done = self.tripline("check", entities(limit + 1), flag, limit)
                    self.assertEqual(done.returncode, 1)
                    self.assertRegex(done.stderr, f" {limit} .*{flag}")
        self.assertIn(" 1024 ", self.tripline("check", [with_points(1025)]).stderr)
        self.assertIn(" 64 ", self.tripline("check", with_layers(65)).stderr)

    def test_the_size_of_the_file_from_the_environment(self):
        size = len(json.dumps({"entities": []}))
        others = {"TRIPLINE_MAX_TOKENS": "1", "TRIPLINE_MAX_ROOMS": "1", "TRIPLINE_MAX_MOVES": "1"}
        done = self.tripline("run", [], TRIPLINE_MAX_WORLD_FILE=str(size), **others)
        self.assertEqual([done.returncode, done.stderr], [0, ""])
        for subcommand in "check", "run", "serve":
            done = self.tripline(subcommand, [], TRIPLINE_MAX_WORLD_FILE=str(size - 1))
            self.assertEqual(done.returncode, 1)
            self.assertIn("--max-world-file", done.stderr)

    def test_layers_past_the_64th_are_told_apart(self):
        gate = {"name": "gate", "shape": "sphere", "radius": 1,
                "trigger": {"layers": ["l64", "l255"]}}
        spawns = [{"op": "spawn", "name": f"on{i}", "layer": f"l{i}", "pos": [0, 0, 0]}
                  for i in range(1, 257)]
        done = self.tripline("run", [*with_layers(256), gate], "--max-layers", 256, commands=spawns)
        self.assertEqual([e["object"] for e in self.events_of(done, "enter")], ["on64", "on255"])
        self.assertEqual([e["code"] for e in self.events_of(done, "error")], ["limit"])

    def test_timers(self):
        later = [{"op": "emit", "name": str(i), "delay": 0.1} for i in range(4)]
        clock = {"name": "clock", "controller": {"on_activate": later}}
        done = self.tripline("run", [clock], "--max-timers", 3, commands=[
            {"op": "activate", "entity": "clock"}, {"op": "step", "ticks": 9}])
        self.assertEqual([e["name"] for e in self.events_of(done, "emit")], ["0", "1", "2"])
        self.assertIn("--max-timers", self.events_of(done, "error")[0]["message"])

    def test_nesting_in_a_script_in_lua_and_on_the_wire(self):
        def from_lua(depth):
            data = "{" * (depth - 1) + "1" + "}" * (depth - 1)
            return {"op": "script", "lua": f"command{{op = 'emit', name = 'deep', data = {data}}}"}

        for limit, flags in (32, []), (5, ["--max-nesting", 5]), (128, ["--max-nesting", 128]):
            for form in nested, from_lua:
                done = self.tripline("run", [], *flags, commands=[form(limit), form(limit + 1)])
                self.assertEqual([e["data"] for e in self.events_of(done, "emit")],
                                 [nested(limit)["data"]], done.stderr)
                self.assertEqual(len(self.events_of(done, "error")), 1)
            backend = self.serve({"entities": []}, *flags).backend()
            for batch in nested(limit), [nested(limit)]:
                backend.send(batch)
                backend.expect("emit", data=nested(limit)["data"])
            for batch in nested(limit + 1), [nested(limit + 1)]:
                backend.send(batch)
                self.assertIn("--max-nesting", backend.expect("error", code="limit")["message"])

    def test_entities_in_each_room_of_a_server(self):
        server = self.serve({"entities": [{"name": "rock"}]}, "--max-entities", 2)
        for room in "main", "other":
            server.join(room=room)
            refused_hello = server.backend(room=room).call("spawn", name="third")
            self.assertIn("--max-entities", refused_hello["message"])
            late = server.connect()
            late.send({"op": "hello", "room": room})
            late.expect("error", code="limit")

    def test_a_room_that_runs_out_of_memory_is_closed_alone(self):
        for threads, room in (1, "main"), (2, "greedy"):
            server = self.serve({"entities": []}, "--max-room-mib", 2, "--threads", threads)
            bystander, ann = server.join(room="calm"), server.join(room=room, name="ann")
            backend = server.backend(room=room)
            backend.send([{"op": "set", "entity": "$world", "var": f"v{i}",
                           "value": str(i) * 400_000} for i in range(8)])
            for client in ann, backend:
                client.wait_closed()
                self.assertEqual(client.events[-1]["code"], "memory")
            self.assertEqual(backend.received("changed"), [])
            self.assertIn("ran out of memory (--max-room-mib)", server.log())
            bystander.call("ping")
            again = server.join(room=room, name="ann")
            self.assertNotEqual(again.welcome["incarnation"], ann.welcome["incarnation"])

    def test_memory_that_is_given_back_can_be_used_again(self):
        commands = [command for i in range(9) for command in (
            {"op": "set", "entity": "$world", "var": "v", "value": str(i) * 400_000},
            {"op": "step"})]
        done = self.tripline("run", [], "--max-room-mib", 4, commands=commands)
        self.assertEqual([done.stderr, len(self.events_of(done, "changed"))], ["", 9])

    def test_the_manual_has_the_true_defaults_and_ceilings(self):
        manual = (harness.SOURCE / "docs/limits.md").read_text(encoding="utf-8")
        rows = re.findall(r"^\| `(--[a-z-]+)` \| (\d+) \| (\d+) \|", manual, re.M)
        self.assertEqual(len(rows), 9)
        usage = " ".join(self.tripline("check", [], "--help").stdout.split())
        for flag, default, most in rows:
            self.assertRegex(usage, f"{flag} [^-]*(default {default}\\)|{default}, the default)")
            self.assertEqual(self.tripline("check", [], flag, most).returncode, 0)
            self.assertEqual(self.tripline("check", [], flag, int(most) + 1).returncode, 2)


if __name__ == "__main__":
    unittest.main()
