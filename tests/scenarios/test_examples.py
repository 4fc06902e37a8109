"""The example worlds and the manual's levels do what they say."""
import json
import os
import re
import subprocess
import tempfile
import unittest

import scenarios

EXAMPLES = ["capture-point", "door", "lava", "race", "shop", "two-plates"]


def blocks(page):
    text = (scenarios.SOURCE / "docs" / page).read_text(encoding="utf-8")
    return re.findall(r"^```(\w+)\n(.*?)^```$", text, re.M | re.S)


class Examples(unittest.TestCase):
    def test_each_loads_without_warnings_and_gives_its_events(self):
        for name in EXAMPLES:
            with self.subTest(name):
                folder = scenarios.SOURCE / "examples" / name
                done = scenarios.tripline("run", folder / "world.yaml", folder / "script.jsonl")
                self.assertEqual((done.returncode, done.stderr), (0, ""), done.stdout[-999:])
                [expected] = scenarios.read(folder / "events.txt")
                if report := expected.mismatch(map(json.loads, done.stdout.splitlines())):
                    self.fail(report)

    def test_the_tutorial_prints_what_it_shows(self):
        steps = blocks("tutorial.md")
        self.assertGreater(len(steps), 8)
        path = f"{scenarios.PROGRAMS}{os.pathsep}{os.environ['PATH']}"
        with tempfile.TemporaryDirectory() as folder:
            for (kind, text), (next_kind, next_text) in zip(steps, [*steps[1:], ("", "")]):
                if kind == "sh":
                    done = subprocess.run(["bash", "-eo", "pipefail", "-c", text], cwd=folder,
                                          env={**os.environ, "PATH": path}, timeout=120,
                                          capture_output=True, text=True, check=False)
                    self.assertEqual((done.returncode, done.stderr), (0, ""), text)
                    self.assertEqual(done.stdout, next_text if next_kind == "text" else "")

    def test_the_altar_of_the_scripting_page(self):
        [(_, world)] = blocks("scripting.md")
        scenario = scenarios.read_scenario("scripting.md", world, "the altar: changed emit", [
            "1 > spawn ida 0,0,0 tags=[pilgrim]", "changed ida faith 9", "emit gift ida"])
        self.assertIsNone(scenarios.play(scenario))

    def test_the_scenario_of_the_contributing_page(self):
        heading, *lines = dict(blocks("contributing.md"))["text"].splitlines()
        scenario = scenarios.read_scenario("contributing.md", "", heading, lines)
        self.assertIsNone(scenarios.play(scenario))


class MovingWorld(unittest.TestCase):
    """The worlds of docs/moving.md."""

    def play(self, word, kinds, script):
        [world] = [text for _, text in blocks("moving.md") if word in text]
        lines = [line.strip() for line in script.strip().splitlines()]
        scenario = scenarios.read_scenario("moving.md", world, f"{word}: {kinds}", lines)
        if report := scenarios.play(scenario):
            self.fail(report)

    def test_the_blade_hits_everyone_in_each_turn(self):
        self.play("name: blade", "changed", """
            1 > spawn ida 0,0,-5 tags=[player]
              > spawn bob -3,0,1 tags=[player]
            4   changed ida health -10
            9   changed bob health -10
            19  changed ida health -20
            24  changed bob health -20
            30 end""")

    def test_the_guard_spots_who_is_ahead_and_in_the_open(self):
        self.play("name: guard", "emit arrived", """
            1 > spawn behind -3,1,0 tags=[player]
              > spawn hidden 10,1,14 tags=[player]
              > spawn wall 10,1,12 shape=box size=9,4,0.2 solid=true
              > spawn ida 13.05,1,0 tags=[player]
            76  emit spotted ida
            150 arrived guard 2
            330 arrived guard 3
            340 end""")

    def test_the_zone_leaves_players_in_the_storm(self):
        self.play("name: zone", "tagged emit", """
            1 > spawn ida 275.1,0,0 tags=[player]
              > spawn bob 49,90,0 tags=[player]
            900  tagged ida in_storm
            1800 emit last_round""")

    def test_the_lift_carries_a_player_who_then_walks_off(self):
        self.play("name: lift", "attached detached arrived teleported", """
            1 > spawn ida 3,1,0 tags=[player]
            2 > move as=ida pos=1,1,0
                attached ida lift walk local_pos=1,0.867,0
            90  arrived lift 2
            100 > move as=ida pos=-2,0.867,0
                detached ida lift pos=-2,6.867,0
            270 arrived lift 1""")

    def test_the_car_takes_a_driver_and_a_passenger(self):
        self.play("name: car", "attached detached teleported denied", """
            1 > spawn ida 2,0,1 prefab=player
              > spawn bob 1,0,0 prefab=player
            2 > interact as=ida target=car/wheel
              > interact as=bob target=car/wheel
              > interact as=bob target=car/seat
                attached ida car drive
                denied bob car/wheel condition
                attached bob car seat
            3 > move as=ida pos=0,0,30 yaw=90
              > move as=bob yaw=180
            4 > act as=bob name=leave
                detached bob car pos=-1,0,30 yaw=-90""")

    def test_the_gun_hits_a_player_and_cools_down(self):
        self.play("ammo: 6", "changed denied", """
            1 > hello ida 0,0,0
              > hello bob 0,0,9
            2 > act as=ida name=fire dir=0,0,1
                changed ida ammo 5
                changed bob health 75
            5 > act as=ida name=fire
                denied ida reason=cooldown""")


if __name__ == "__main__":
    unittest.main()
