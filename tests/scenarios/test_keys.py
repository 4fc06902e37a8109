"""A command with a `key` takes effect once, and each repeat gets the first reply."""
import json
import unittest

import harness
import scenarios

WORLD = """
entities:
- {name: hall, shape: box, size: [10, 10, 10], trigger: {}}
- {name: chest, pos: [0, 0, 1], interactable: {single_use: true}}
- {name: ann, shape: sphere, radius: 1, interactor: {area: {shape: sphere, radius: 2}}}
"""
STEP = {"op": "step"}
COUNT = {"op": "add", "entity": "$world", "var": "n", "value": 1}

# Answered at once, within a path, or at the end of the tick; by ok, result, denied or error.
COMMANDS = [
    COUNT,
    {"op": "spawn", "name": "bob", "pos": [20, 0, 0], "shape": "sphere", "radius": 1},
    {"op": "move", "entity": "bob", "pos": [0, 0, 0]},
    {"op": "teleport", "entity": "bob", "pos": [30, 0, 0]},
    {"op": "moves", "entities": ["bob", "nobody"], "pos": [0, 0, 0, 1, 1, 1]},
    {"op": "interact", "entity": "ann", "target": "chest"},
    {"op": "interact", "entity": "ann", "target": "chest"},
    {"op": "sweep", "name": "shot", "from": [-20, 0, 0], "to": [20, 0, 0]},
    {"op": "query", "entity": "hall"},
    {"op": "why", "entity": "hall", "object": "bob"},
    {"op": "script", "lua": "command{op = 'emit', name = 'bell'}"},
    {"op": "despawn", "entity": "bob"},
    {"op": "despawn", "entity": "bob"},
]


def without(event, field):
    return {name: value for name, value in event.items() if name != field}


class Keys(harness.Case):
    def play(self, *script, world=WORLD):
        done = scenarios.tripline("run", self.world_file(world),
                                  input="".join(json.dumps(line) + "\n" for line in script))
        self.assertIn(done.returncode, (0, 1))
        self.assertNotRegex(done.stderr, harness.SANITIZER_REPORT)
        self.stderr = done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def test_a_whole_float_is_the_same_key_as_its_integer(self):
        events = self.play(*(COUNT | {"key": key} for key in (9, 9.0, 9.5, "9", 1e300)))
        self.assertEqual([event["value"] for event in events if event["ev"] == "changed"],
                         [1, 2, 3, 4])

    def test_repeats_change_nothing_and_get_the_first_reply(self):
        for pause in [], [STEP]:
            plain, keyed, late = [STEP], [STEP], [STEP]
            for n, command in enumerate(COMMANDS):
                plain += [{**command, "ref": n}, *pause]
                keyed += [{**command, "key": n}, {**command, "key": n, "ref": n}, *pause]
                late += [{**COUNT, "key": n, "ref": f"late {n}"}]
            expected, got = self.play(*plain, *[STEP] * 2), self.play(*keyed, *late, STEP)

            self.assertEqual([without(event, "ref") for event in got if "seq" in event],
                             [without(event, "ref") for event in expected if "seq" in event])
            # A repeat is not a new denial.
            replies = [without(without(event, "seq"), "unix_time")
                       for event in expected if "ref" in event]
            self.assertEqual({event["ev"] for event in replies},
                             {"ok", "result", "denied", "error"})
            self.assertEqual([event for event in got if "ref" in event], replies + [
                {**reply, "ref": f"late {reply['ref']}"}
                for reply in sorted(replies, key=lambda reply: reply["ref"])])

    def test_a_good_command_without_a_ref_gets_no_reply(self):
        events = self.play({**COUNT, "key": "a"}, {**COUNT, "key": "a"}, world="{}")
        self.assertEqual([event["ev"] for event in events], ["changed"])

    def test_a_payment_is_not_repeated_after_65536_other_keys(self):
        fill = [{"op": "untag", "entity": "hall", "tag": "t", "key": key} for key in range(65537)]
        events = self.play({**COUNT, "key": "pay"}, *fill, {**COUNT, "key": "pay"})
        self.assertEqual([event["value"] for event in events if event["ev"] == "changed"], [1])

    def test_reactions_and_scripts_take_no_key(self):
        self.play(world="entities: [{name: a, shape: sphere, radius: 1,"
                        " trigger: {on_enter: {op: emit, name: e, key: 1}}}]")
        self.assertIn("not for a reaction's", self.stderr)
        [error] = self.play({"op": "script", "lua": "command{op = 'emit', name = 'e', key = 1}"},
                            world="{}")
        self.assertIn("not a script's", error["message"])


if __name__ == "__main__":
    unittest.main()
