"""Follows docs/support.md, on a server with a secret and a data folder."""
import datetime
import os
import re
import subprocess
import time
import unittest

import harness

PAGE = (harness.SOURCE / "docs/support.md").read_text(encoding="utf-8")
DATE = re.compile(r"\d{4}-\d\d-\d\dT[\d:]{8}Z")


class Support(harness.Case):
    def shell(self, line, **variables):
        """The clients are serviced meanwhile."""
        path = os.path.dirname(harness.program("tripline")) + os.pathsep + os.environ["PATH"]
        with subprocess.Popen(["bash", "-o", "pipefail", "-c", line], text=True,
                              env=harness.environment(PATH=path, **variables),
                              stdin=subprocess.DEVNULL, stdout=subprocess.PIPE) as shell:
            self.server.wait(lambda: shell.poll() is not None, line)
            self.assertEqual(shell.returncode, 0, line)
            return shell.stdout.read()

    def test_each_command_prints_what_the_page_shows(self):
        started = int(time.time())
        secret = self.world_file("a secret for tests, of over 32 bytes")
        self.server = self.serve(re.search(r"```yaml\n(.*?)```", PAGE, re.S)[1],
                                 "--secret-file", secret, "--data", secret.parent / "data")

        def token(flags):
            command = f"tripline token --secret-file {secret} --room castle {flags}"
            return self.shell(command).strip()

        ann = self.server.join(token=token("--name ann --pos 0,0,0"))
        ann.expect("focus")
        for target in "chest", "chest", "door":
            ann.call("interact", target=target)

        staff = {"TRIPLINE_CONNECT": self.server.address, "TRIPLINE_ROOM": "castle",
                 "TRIPLINE_TOKEN": token("--role backend")}
        self.assertEqual(re.findall(r"TRIPLINE_\w+", PAGE), list(staff))
        sessions = "".join(re.findall(r"```console\n(.*?)```", PAGE, re.S))
        examples = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:[^$].*\n)*)", sessions, re.M)
        self.assertEqual(len(examples), PAGE.count("\n$ "))
        for command, shown in examples:
            printed = self.shell(command, **staff)
            self.assertEqual(DATE.sub("DATE", printed).split(), DATE.sub("DATE", shown).split())
            ban = 7200 if " kick " in command else 0
            for date in DATE.findall(printed):
                seconds = datetime.datetime.fromisoformat(date).timestamp()
                self.assertTrue(started <= seconds - ban <= time.time(), date)
            if "key=ticket" in command:
                self.assertEqual(self.shell(command, **staff), "")
        self.assertEqual(ann.expect("error", code="kicked")["reason"], "Blocking the door")


if __name__ == "__main__":
    unittest.main()
