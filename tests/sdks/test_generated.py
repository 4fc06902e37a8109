"""Checks that the SDKs' generated message types match the schema tables."""
import json
import os
import subprocess
import sys
import unittest

import guides


def check(messages):
    return subprocess.run([sys.executable, "-B", guides.SDKS / "generate/generate.py", "--check"],
                          input=json.dumps(messages), stderr=subprocess.PIPE, text=True)


class Freshness(unittest.TestCase):
    def setUp(self):
        self.messages = json.loads(
            subprocess.check_output([os.environ["TRIPLINE_DESCRIBE"], "messages"]))

    def test_no_file_is_stale(self):
        done = check(self.messages)
        self.assertEqual((done.stderr, done.returncode), ("", 0))

    def test_a_new_field_reaches_every_sdk(self):
        self.messages["events"][0]["fields"].append(
            {"name": "mood", "doc": "How it feels.", "type": "text", "required": False})
        done = check(self.messages)
        self.assertEqual(done.returncode, 1)
        sdks = {guide.parent.name for guide in guides.SDKS.glob("*/README.md")} | {"godot"}
        self.assertEqual({line.split("/")[1] for line in done.stderr.splitlines()}, sdks)


if __name__ == "__main__":
    unittest.main()
