"""`./dev demo --cluster`, once the programs are built."""
import contextlib
import os
import re
import signal
import subprocess
import unittest

import harness
from outside import new_folder


def members(session):
    for pid in map(int, filter(str.isdigit, os.listdir("/proc"))):
        with contextlib.suppress(ProcessLookupError):
            if os.getsid(pid) == session:
                yield pid


class Demo(unittest.TestCase):
    def start(self, *flags):
        self.scratch = new_folder(self.addCleanup)
        demo = subprocess.Popen(
            [harness.SOURCE / "examples/demo-cluster.sh", "--cluster", "--players=12", *flags],
            stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, start_new_session=True,
            env=harness.environment(TRIPLINE_BIN=harness.program(""), TMPDIR=str(self.scratch)))
        self.addCleanup(demo.terminate)
        return demo

    def finish(self, demo, status):
        printed, _ = demo.communicate(timeout=2 * harness.TIMEOUT)
        self.assertEqual(demo.returncode, status, printed)
        self.assertNotRegex(printed, harness.SANITIZER_REPORT)
        self.assertEqual(list(self.scratch.iterdir()), [])
        self.assertEqual(list(members(demo.pid)), [])
        return printed

    def test_the_bots_outlive_a_node(self):
        printed = self.finish(self.start("--seconds=6"), 0)
        victim = re.search(r"kill -9 of node (\w)", printed)[1]
        before, after = printed.split(f"Without node {victim}:")
        self.assertIn(f"node {victim} has room-", before)
        self.assertRegex(before, r"(?s) 0 failed\n.*rejoins +[1-9].*0 missing, 0 unexpected")
        self.assertEqual(sorted(re.findall(r"room-(\d)", after)), list("123456"))
        self.assertNotIn(f"node {victim}", after)

    def test_ctrl_c_leaves_nothing_behind(self):
        demo = self.start("--stay")
        self.assertTrue(any("playing" in line for line in demo.stdout))
        os.killpg(demo.pid, signal.SIGINT)
        self.finish(demo, 130)


if __name__ == "__main__":
    unittest.main()
