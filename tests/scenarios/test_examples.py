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


if __name__ == "__main__":
    unittest.main()
