"""The clock of `tripline run`, and the limits of real delays and cooldowns."""
import json
import re
import unittest

import harness
import scenarios

START, DAY = 1767225600, 86400
STEP = {"op": "step"}


def manual(kind):
    text = (scenarios.SOURCE / "docs/rules.md").read_text(encoding="utf-8")
    return re.search(rf"^## Real time$.*?^```{kind}\n(.*?)^```$", text, re.M | re.S)[1]


def hello(name):
    return {"op": "hello", "name": name, "pos": [0, 0, 0]}


def press(name, target="chest"):
    return {"op": "interact", "as": name, "target": target}


def outcomes(events):
    return [(event["object"], event.get("seconds", 0)) for event in events
            if event["ev"] in ("interact", "denied")]


class Run(harness.Case):
    def play(self, world, script, *flags, status=0):
        lines = script if isinstance(script, str) else "\n".join(map(json.dumps, script))
        done = scenarios.tripline("run", self.world_file(world), *map(str, flags), input=lines)
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotRegex(done.stderr, harness.SANITIZER_REPORT)
        self.stderr = done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def test_the_manuals_chest_pays_each_account_once_a_day(self):
        events = self.play(manual("yaml"), manual("jsonl"))
        self.assertEqual(outcomes(events), [("ann", 0), ("ann", DAY), ("bob", 0), ("ann", 0)])
        self.assertEqual([(event["entity"], event["value"], int(event["unix_time"]) - START)
                          for event in events if event["ev"] == "changed"],
                         [("ann", 50, 0), ("bob", 50, 0), ("ann", 100, DAY)])

    def test_a_player_hears_no_time(self):
        events = self.play(manual("yaml"), manual("jsonl"), "--as", "ann")
        self.assertIn("interact", [event["ev"] for event in events])
        self.assertEqual([event for event in events if "unix_time" in event], [])

    def test_the_start_can_be_chosen(self):
        script = [{"op": "step", "ticks": 15}, {"op": "emit", "name": "now", "ref": 1}]
        emit, reply = self.play("{}", script, "--unix-time", 2e9)
        self.assertEqual(emit["unix_time"], 2e9 + 0.5)
        self.assertNotIn("unix_time", reply)
        self.play("{}", script, "--unix-time", 2e12, status=2)

    def test_only_real_delays_run_on_offline_and_they_keep_their_order(self):
        delays = [{"op": "emit", "name": name, "delay": delay, "clock": clock}
                  for name, delay, clock in [("game", 1, "game"), ("third", 30, "real"),
                                             ("first", 10, "real"), ("second", 10, "real"),
                                             ("later", 61, "real")]]
        world = {"entities": [{"name": "clock", "controller": {"on_activate": delays}}]}
        events = self.play(world, [{"op": "activate", "entity": "clock"}, STEP,
                                   {"op": "step", "offline": 60, "ticks": 99}])
        self.assertEqual([(e["name"], e["tick"]) for e in events if e["ev"] == "emit"],
                         [("first", 2), ("second", 2), ("third", 2), ("later", 31), ("game", 31)])

    def test_at_the_limit_a_press_waits_for_a_cooldown_to_end(self):
        script = [*map(hello, ["ann", "bob", "cat"]), STEP,
                  press("ann"), {"op": "step", "ticks": 30}, press("bob"), press("cat"), STEP,
                  {"op": "step", "offline": DAY - 1}, press("cat"), press("bob")]
        events = self.play(manual("yaml"), script, "--max-timers", 2, status=1)
        self.assertEqual(outcomes(events),
                         [("ann", 0), ("bob", 0), ("cat", DAY - 1), ("cat", 0), ("bob", 0.933)])
        self.assertIn("2 cooldowns are running",
                      next(event["message"] for event in events if event["ev"] == "error"))

    def test_a_despawned_interactable_leaves_no_cooldowns(self):
        chest = {"op": "spawn", "name": "chest", "pos": [0, 0, 0],
                 "interactable": {"cooldown": DAY, "cooldown_per_object": True}}
        life = [chest, STEP, press("ann"), {"op": "despawn", "entity": "chest"}, STEP]
        events = self.play("{}", [hello("ann"), *life * 3], "--max-timers", 2)
        self.assertEqual(outcomes(events), [("ann", 0)] * 3)

    def test_a_clock_is_game_or_real(self):
        for clock in "wall", {"lua": "'real'"}:
            action = {"op": "emit", "name": "x", "delay": 1, "clock": clock}
            self.play({"entities": [{"name": "a", "controller": {"on_activate": action}}]}, "",
                      status=1)
            self.assertRegex(self.stderr, "clock.*game.*real")


if __name__ == "__main__":
    unittest.main()
