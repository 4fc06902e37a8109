"""A backend over ENet hears exactly what `tripline run` prints for the same commands.

A server's ticks are not ours to count, so this takes the scenarios in which time plays no part,
and lets each tick's commands die down before the next. `--all` plays all of those, not a sample.
"""
import itertools
import json
import re
import sys
import unittest

import harness
import scenarios

TIMED = re.compile(r"delay|dwell|stay|hold|cooldown|continuous|sweep_interval|tick|time|graphs"
                   r"|settings|random|\"step\"")
QUIET_TICKS = 3
SAMPLE = 20


def timeless():
    return [one for one in scenarios.read_all()
            if not TIMED.search(one.world + json.dumps(one.commands))]


def batches(scenario):
    """Each tick's commands, after a first tick without any."""
    return [[], *([command for _, command in group]
                  for _, group in itertools.groupby(scenario.commands, lambda pair: pair[0]))]


def without_ticks(events):
    return [{key: value for key, value in event.items() if key != "tick"} for event in events
            if event["ev"] not in ("welcome", "snapshot", "pong")]


class OverTheWire(harness.Case):
    def __init__(self, scenario):
        super().__init__()
        self.scenario = scenario

    def __str__(self):
        return self.scenario.name

    def printed(self, world):
        script = "".join(json.dumps(command) + "\n" for batch in batches(self.scenario)
                         for command in [*batch, {"op": "step", "ticks": QUIET_TICKS}])
        output = scenarios.tripline("run", world, input=script).stdout
        return [json.loads(line) for line in output.splitlines()]

    def heard(self, world, kinds):
        # A new room, so that the backend is there for its first tick.
        backend = self.serve(world).backend(room="new", events=kinds)
        for batch in batches(self.scenario):
            if batch:
                backend.send(batch)
            for _ in range(QUIET_TICKS):
                backend.call("ping")
        backend.close()
        return backend.events

    def runTest(self):
        world = self.world_file("settings: {tick_rate: 240}\n" + self.scenario.world)
        printed = self.printed(world)
        self.assertTrue(printed)
        heard = self.heard(world, sorted({event["ev"] for event in printed} | self.scenario.kinds))
        self.assertEqual(without_ticks(heard), without_ticks(printed))


def main():
    chosen = timeless()
    if "--all" not in sys.argv:
        chosen = chosen[::max(1, len(chosen) // SAMPLE)]
    result = unittest.TextTestRunner().run(unittest.TestSuite(map(OverTheWire, chosen)))
    return 0 if result.testsRun >= SAMPLE and result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
