"""The guide from Tiled to a running game, and the commands at the top of the importers' page."""
import os
import pathlib
import re
import subprocess
import sys
import unittest

import harness
import importing


def code_blocks(heading):
    """The language and the text of each block in this section of the importers' page."""
    page = (harness.SOURCE / "docs/importing.md").read_text(encoding="utf-8")
    section = page.split(f"# {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"^```(\w+)\n(.*?)^```", section, re.S | re.M)


class Manual(importing.Case):
    def output_of(self, *command):
        programs = pathlib.Path(harness.program("tripline")).resolve().parent
        done = subprocess.run(command, cwd=self.folder, stdout=subprocess.PIPE, text=True,
                              stderr=subprocess.STDOUT, timeout=harness.TIMEOUT, check=False,
                              env=harness.environment(PATH=f"{programs}:{os.environ['PATH']}"))
        self.assertEqual(done.returncode, 0, done.stdout)
        return done.stdout

    def test_the_guide(self):
        printed, port = "", None
        for language, code in code_blocks("From Tiled to a running game"):
            if language == "text":
                self.assertEqual(printed, code)
                printed = ""
            elif language == "python":
                printed += self.output_of(sys.executable, "-c", code.replace("7777", str(port)))
            elif code.startswith("tripline serve"):
                world, *flags = code.split()[2:]
                port = self.serve(self.folder / world, *flags).port
            else:
                printed += self.output_of("sh", "-ec", code)
        self.assertEqual((printed, port is None), ("", False))

    def test_the_first_commands(self):
        self.write(importing.read("yard.tmx"), "keep.tmx")
        self.assertIn("0 added, 0 moved or reshaped, 10 unchanged",
                      self.output_of("sh", "-ec", code_blocks("Importing levels")[0][1]))


if __name__ == "__main__":
    unittest.main()
