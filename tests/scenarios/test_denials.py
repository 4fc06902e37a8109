"""The limits on denials, and the manual's example of `why`, through `tripline run`."""
import json
import re
import shlex
import subprocess
import unittest

import harness
import scenarios

PRESS = {"op": "interact", "entity": "ann", "target": "door"}


def step(ticks):
    return {"op": "step", "ticks": ticks}


class Limits(harness.Case):
    def play(self, condition, *commands):
        world = {"settings": {"tick_rate": 10}, "entities": [
            {"name": "door", "interactable": {"when": condition}},
            {"name": "ann", "interactor": {"area": {"shape": "sphere", "radius": 2}}}]}
        done = scenarios.tripline("run", self.world_file(world),
                                  input="".join(json.dumps(line) + "\n" for line in commands))
        self.assertEqual(done.returncode, 0, done.stderr)
        events = map(json.loads, done.stdout.splitlines())
        return [event for event in events if event["ev"] != "focus"]

    def test_twenty_in_ten_seconds_are_numbered_and_the_rest_are_counted(self):
        events = self.play("false", step(4), *[PRESS] * 22, step(99), PRESS, step(1), PRESS,
                           step(1000))
        self.assertEqual([(event["tick"], event["ev"], "seq" in event) for event in events],
                         [(5, "denied", True)] * 20 + [(5, "denied", False)] * 2
                         + [(104, "denied", False), (104, "denials_omitted", True),
                            (105, "denied", True)])
        self.assertEqual((events[-2]["object"], events[-2]["count"]), ("ann", 3))
        self.assertEqual(events[21]["condition"], "false")

    def test_a_long_condition_is_cut_between_characters(self):
        for padding in "", " ":
            start = f"{padding}nil == '"
            [denied] = self.play(start + "é" * 2000 + "'", step(1), PRESS)
            self.assertEqual(denied["condition"], start + "é" * 506 + "...")


class Manual(harness.Case):
    def test_the_example_of_why_prints_what_it_shows(self):
        section = (harness.SOURCE / "docs/rules.md").read_text().split("## Asking why")[1]
        world, script, session = re.findall(r"```\w+\n(.*?)```", section, re.S)
        line, shown = session.removeprefix("$ tripline").split("\n", 1)
        folder = self.world_file(world).parent
        (folder / "club.yaml").write_text(world)
        (folder / "ask.jsonl").write_text(script)
        done = subprocess.run(shlex.quote(str(scenarios.PROGRAMS / "tripline")) + line, shell=True,
                              cwd=folder, capture_output=True, text=True, timeout=harness.TIMEOUT)
        self.assertEqual((done.stdout, done.stderr), (shown, ""))


if __name__ == "__main__":
    unittest.main()
