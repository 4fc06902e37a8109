"""A backend over ENet hears exactly what `tripline run` prints for the same commands.

A server's ticks are not ours to count. So each tick's commands are left to die down before the
next, and only those scenarios are taken whose events are the same after short and long pauses.
`--all` plays all of them, not a sample.
"""
import itertools
import json
import random
import re
import sys
import tempfile
import unittest

import harness
import scenarios

READS_THE_CLOCK = re.compile(r"\b(tick|time|unix_time|since|step)\b")
SHORT_PAUSE, LONG_PAUSE = 3, 1001  # ticks
SAMPLE = 12


def batches(scenario):
    """Each tick's commands, after a first tick without any."""
    return [[], *([command for _, command in group]
                  for _, group in itertools.groupby(scenario.commands, lambda pair: pair[0]))]


def without_ticks(events):
    """Of `unix_time`, only its presence is kept."""
    return [event | {"tick": None, "unix_time": "unix_time" in event} for event in events
            if event["ev"] not in ("welcome", "snapshot", "pong")]


def on_the_wire(event):
    """`tripline run` prints one denial for both the backends' copy and the reply."""
    if event["ev"] != "denied" or "ref" not in event:
        return [event]
    return [{key: value for key, value in event.items() if key not in left_out}
            for left_out in (["ref"], ["seq", "unix_time", "condition", "seconds", "by"])]


def world_of(scenario):
    """At the highest tick rate, to be quick."""
    return re.sub(r"tick_rate: \d+", "tick_rate: 240", scenario.world)


def printed(scenario, pause):
    script = "".join(json.dumps(command) + "\n" for batch in batches(scenario)
                     for command in [*batch, {"op": "step", "ticks": pause}])
    with tempfile.NamedTemporaryFile("w", suffix=".yaml", encoding="utf-8") as world:
        world.write(world_of(scenario))
        world.flush()
        output = scenarios.tripline("run", world.name, input=script).stdout
    return without_ticks(event for line in output.splitlines()
                         for event in on_the_wire(json.loads(line)))


class OverTheWire(harness.Case):
    def __init__(self, scenario, expected):
        super().__init__()
        self.scenario, self.expected = scenario, expected

    def __str__(self):
        return self.scenario.name

    def runTest(self):
        kinds = sorted({event["ev"] for event in self.expected} | self.scenario.kinds)
        # A new room, so that the backend is there for its first tick.
        backend = self.serve(world_of(self.scenario)).backend(room="new", events=kinds)
        for batch in batches(self.scenario):
            if batch:
                backend.send(batch)
            for _ in range(SHORT_PAUSE):
                backend.call("ping")
        backend.close()
        self.assertEqual(without_ticks(backend.events), self.expected)


def timeless_cases():
    candidates = scenarios.read_all()
    random.Random(1).shuffle(candidates)
    for one in candidates:
        has_players = any(command["op"] == "hello" or "as" in command
                          for _, command in one.commands)
        if not has_players and not READS_THE_CLOCK.search(one.world + json.dumps(one.commands)):
            expected = printed(one, SHORT_PAUSE)
            if expected and expected == printed(one, LONG_PAUSE):
                yield OverTheWire(one, expected)


def main():
    chosen = itertools.islice(timeless_cases(), None if "--all" in sys.argv else SAMPLE)
    result = unittest.TextTestRunner().run(unittest.TestSuite(chosen))
    return 0 if result.testsRun >= SAMPLE and result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
