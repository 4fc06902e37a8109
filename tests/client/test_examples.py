"""Runs the demo, the SDK's example, and the examples in docs/protocol.md."""
import json
import os
import re
import signal
import subprocess
import sys
import unittest

import harness
import msgpack
import proxy

DEMO = harness.SOURCE / "examples/demo.yaml"
PROTOCOL = (harness.SOURCE / "docs/protocol.md").read_text()


class Examples(harness.Case):
    def output_of(self, *command):
        return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True,
                              timeout=harness.TIMEOUT).stdout

    def test_the_sdk_example_opens_a_chest(self):
        printed = self.output_of(harness.program("client-example"), self.serve(DEMO).address)
        self.assertEqual(printed, "ann entered gate\nann entered courtyard\nann used yard_chest\n")

    def test_the_static_library_reports_a_refusal(self):
        server = self.serve(DEMO)
        server.join(name="ann")
        done = subprocess.run([harness.program("client-example-static"), server.address],
                              capture_output=True, text=True, timeout=harness.TIMEOUT)
        self.assertEqual((done.returncode, done.stderr), (1, 'the name "ann" is taken\n'))

    def test_the_manual_shows_that_example(self):
        example = (harness.SOURCE / "client/example.c").read_text()
        self.assertIn(example, (harness.SOURCE / "docs/client-sdk.md").read_text())

    def test_the_manual_draws_the_other_players(self):
        server = self.serve({"settings": {"public_vars": ["health"]}})
        bob = server.join(name="bob", pos=[1, 0, 0])
        server.backend().call("set", entity="bob", var="health", value=7)
        with subprocess.Popen([harness.program("view-example"), server.address], text=True,
                              stdout=subprocess.PIPE) as game:
            try:
                bob.expect("spawned", entity="ann")
                bob.move(2.5, 0, 0)
                printed = game.communicate(timeout=harness.TIMEOUT)[0]
            finally:
                game.kill()
        self.assertEqual(printed, "bob is at x = 2.5 with health 7\n")
        shown = re.findall(r"```c\n(.*?)```", (harness.SOURCE / "docs/client-sdk.md").read_text(),
                           re.S)[1]
        source = (harness.SOURCE / "tests/client/view_example.c").read_text()
        self.assertIn(" ".join(shown.split()), " ".join(source.split()))

    def test_the_manual_rides_a_lift_with_lag_and_is_not_put_back(self):
        server = self.serve(harness.SOURCE / "tests/sdks/lift.yaml")
        link = proxy.Proxy(server.port, proxy.Conditions(delay=0.075))
        self.addCleanup(link.close)
        self.assertEqual(self.output_of(harness.program("ride-example"), link.address),
                         "riding on lift\nriding on nothing\n")
        shown = re.findall(r"```c\n(.*?)```", (harness.SOURCE / "docs/client-sdk.md").read_text(),
                           re.S)[2]
        self.assertIn(shown, (harness.SOURCE / "tests/client/ride_example.c").read_text())

    def test_the_python_client_of_the_protocol_page(self):
        source = re.search(r"```python\n(.*?)```", PROTOCOL, re.S)[1]
        printed = self.output_of(sys.executable, "-c", source, str(self.serve(DEMO).port))
        self.assertEqual(printed, "ann entered gate\n")

    def test_the_vectors_agree_with_stock_msgpack(self):
        vectors = re.findall(r"```vector (\w+)\n(.*?)\n(.*?)```", PROTOCOL, re.S)
        self.assertGreaterEqual(len(vectors), 8)
        for kind, text, digits in vectors:
            value, data = json.loads(text), bytes.fromhex(digits)
            self.assertEqual(msgpack.unpackb(data), value)
            self.assertEqual(msgpack.packb(value, use_single_float=kind == "position"), data)


class Demo(unittest.TestCase):
    def start(self, *flags):
        demo = subprocess.Popen([DEMO.with_suffix(".sh"), *flags], stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, text=True, start_new_session=True)
        self.addCleanup(demo.terminate)
        return demo

    def finish(self, demo, status):
        # The pipe ends only once no process is left that could write to it.
        printed, _ = demo.communicate(timeout=harness.TIMEOUT)
        self.assertEqual(demo.returncode, status, printed)
        self.assertNotRegex(printed, harness.SANITIZER_REPORT)
        return printed

    def test_it_ends_by_itself(self):
        printed = self.finish(self.start("--seconds", "1", "--speed", "20"), 0)
        self.assertRegex(printed, r" s  \S+ +enters +\w+\n")
        self.assertIn("0 missing, 0 unexpected", printed)

    def test_ctrl_c_leaves_nothing_behind(self):
        demo = self.start("--seconds", "100", "--speed", "20")
        self.assertTrue(any("enters" in line for line in demo.stdout))
        os.killpg(demo.pid, signal.SIGINT)
        self.assertNotIn("lost its connection", self.finish(demo, 130))


if __name__ == "__main__":
    unittest.main()
