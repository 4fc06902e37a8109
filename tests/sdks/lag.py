"""A player with 150 ms of lag swings in every frame at three targets that run past it."""
import collections
import json
import math
import time
import typing

import proxy
import scenario

ROUND_TRIP = 0.15
TICK_RATE, MAX_REWIND = 30, 0.25  # the server's defaults
PLAYER, REACH = [-10, 0, 0], 1.5
SPEED, RUN = 6, 3.5  # A target runs to and fro along x, this far to each side of the player.
TARGETS = {"rat": "a motion", "cart": "a backend", "bob": "another player"}
FRAME = 1 / 120


def world(**settings):
    return json.dumps({
        "settings": settings,
        "prefabs": {
            "player": {"shape": "point", "interactor": {"area": {"shape": "sphere",
                                                                 "radius": REACH}}},
            "runner": {"shape": "point", "static": False, "max_speed": False, "joinable": True,
                       "interactable": {}}},
        "entities": [
            {"name": "cart", "prefab": "runner", "pos": running_at(0)},
            {"name": "rat", "prefab": "runner", "motion": {
                "path": [running_at(0), running_at(2 * RUN / SPEED)], "speed": SPEED,
                "repeat": "bounce"}}]})


def running_at(seconds):
    return [PLAYER[0] - RUN + abs(math.remainder(SPEED * seconds, 4 * RUN)), 0, 0]


class Press(typing.NamedTuple):
    accepted: bool
    in_reach_on_screen: bool
    never_in_reach: bool  # by the server's reports, from the oldest tick of the rewind on
    lag: float  # seconds from the pose on the screen to the answer's tick

    @property
    def is_fair(self):
        """A stalled machine can add more lag than any rewind is meant to cover."""
        return self.in_reach_on_screen and 0 <= self.lag <= MAX_REWIND


class LagCompensation(scenario.Fixture):
    fair_presses = 120  # at each target

    def swing_until(self, is_enough, **settings):
        """Returns the answered presses at each target, once is_enough() holds for all of them."""
        self.start("--max-commands", 1000, world=world(**settings))
        self.proxy.conditions = proxy.Conditions(delay=ROUND_TRIP / 2)
        self.direct, self.paths = self.server.backend(), collections.defaultdict(dict)
        self.direct.call("subscribe", events=["error"], positions=TICK_RATE)
        bob = self.server.join(name="bob", prefab="runner", pos=running_at(0))
        ann = self.connect("ann")
        self.until(lambda: TARGETS.keys() <= ann.view["visible"].keys())
        ann.do("positions", TICK_RATE)
        self.expect_answers(ann, "ok")
        swings, presses = collections.deque(), {name: [] for name in TARGETS}
        began = time.monotonic()

        def run_frame():
            seconds = time.monotonic() - began
            self.direct.send({"op": "move", "entity": "cart", "pos": running_at(seconds + 0.4)})
            bob.move(*running_at(seconds + 0.8), reliable=False)
            ann.poll()
            swings.extend((name, self.driver.ask("swing", "ann", name)) for name in TARGETS)
            self.read_reports()
            for answer in ann.events:
                if answer["ev"] in ("interact", "denied"):
                    name, seen = swings.popleft()
                    self.assertEqual(answer["target"], name)
                    presses[name].append(self.judge(seen, answer))
            ann.events.clear()
            time.sleep(max(began + seconds + FRAME - time.monotonic(), 0))
            return all(map(is_enough, presses.values()))

        self.server.wait(run_frame, lambda: self.summarize(presses), timeout=60)
        print(f"\nwith {settings or 'the defaults'}:\n{self.summarize(presses)}")
        return presses

    def read_reports(self):
        for event in self.direct.received("moved"):
            self.paths[event["entity"]][event["tick"]] = event["pos"][0] - PLAYER[0]
        self.direct.events.clear()

    def judge(self, seen, answer):
        path = self.paths[answer["target"]]
        oldest = math.floor(answer["tick"] - 1 - MAX_REWIND * TICK_RATE)
        offsets = [path.get(tick) for tick in range(oldest, answer["tick"] + 1)]
        return Press(answer["ev"] == "interact", math.dist(seen["pos"], PLAYER) < REACH,
                     None not in offsets and (min(offsets) > REACH + 1e-3
                                              or max(offsets) < -REACH - 1e-3),
                     (answer["tick"] - seen["pose_tick"]) / TICK_RATE)

    def summarize(self, presses):
        def share(chosen):
            return f"{sum(press.accepted for press in chosen)} of {len(chosen)}"

        return "\n".join(
            f"moved by {TARGETS[name]}: accepted"
            f" {share([each for each in answered if each.in_reach_on_screen])} in reach on screen,"
            f" {share([each for each in answered if each.is_fair])} of those within the rewind,"
            f" {share([each for each in answered if each.never_in_reach])} never in reach"
            for name, answered in presses.items())

    def has_enough(self, presses, fair):
        return (sum(each.is_fair for each in presses) >= fair
                and sum(each.never_in_reach for each in presses) >= fair / 4)

    def test_presses_are_judged_as_the_player_saw_them(self):
        found = self.swing_until(lambda presses: self.has_enough(presses, self.fair_presses))
        for name, presses in found.items():
            fair = [each.accepted for each in presses if each.is_fair]
            self.assertGreaterEqual(sum(fair), 0.99 * len(fair), name)
            self.assertEqual([each for each in presses if each.never_in_reach and each.accepted],
                             [], name)

    def test_without_a_rewind_fair_presses_miss(self):
        found = self.swing_until(lambda presses: self.has_enough(presses, self.fair_presses / 2),
                                 max_rewind=0)
        for name, presses in found.items():
            fair = [each.accepted for each in presses if each.is_fair]
            self.assertTrue(0 < sum(fair) < 0.9 * len(fair), (name, sum(fair), len(fair)))
