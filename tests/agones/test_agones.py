"""Tests what a server reports to the Agones sidecar."""
import os
import re
import resource
import signal
import subprocess
import unittest

import harness
from sidecar import HANG, Sidecar

WORLD = {"entities": [{"name": "hall"}]}


def wait_for_health(server, sidecar, times=1):
    wanted = sidecar.taken.count("/health") + times
    server.wait(lambda: sidecar.taken.count("/health") >= wanted, "health")


class Lifecycle(harness.Case):
    def test_ready_then_health_then_shutdown(self):
        sidecar, proxy = Sidecar(self), Sidecar(self)
        proxies = dict.fromkeys(["http_proxy", "ALL_PROXY"], "http://%s:%d" % proxy.server_address)
        server = self.serve(WORLD, env=sidecar.env | proxies | {"no_proxy": "", "NO_PROXY": ""})
        ann = server.join(name="ann")
        wait_for_health(server, sidecar, 2)

        last_events = []
        sidecar.answer = lambda path: path == "/shutdown" and last_events.extend(ann.events) or 200
        server.stop()
        self.assertRegex(" ".join(sidecar.calls), r"^/ready( /health){2,} /shutdown$")
        self.assertEqual(last_events[-1]["code"], "shutdown")
        self.assertEqual((proxy.calls, proxy.malformed), ([], []))
        self.assertNotIn("Agones", server.log())

    def test_a_sidecar_that_is_late_and_then_fails(self):
        sidecar = Sidecar(self, listening=False)
        server = self.serve(WORLD, env=sidecar.env)
        server.wait(lambda: "cannot report to Agones" in server.log())
        server.join(name="ann")
        sidecar.answer = lambda path: 200 if path in sidecar.calls or path == "/health" else 503
        sidecar.listen()
        wait_for_health(server, sidecar)
        server.stop()
        self.assertRegex(" ".join(sidecar.calls),
                         r"^/ready /ready( /health)+ /shutdown /shutdown$")
        self.assertEqual(re.findall("cannot report|sidecar answers", server.log()),
                         ["cannot report", "sidecar answers"])

    def test_a_sidecar_that_hangs_holds_up_neither_players_nor_the_exit(self):
        sidecar = Sidecar(self)
        sidecar.answer = lambda path: HANG
        server = self.serve(WORLD, "--threads", 1, env=sidecar.env)
        server.wait(lambda: sidecar.calls)
        self.assertEqual(server.join(name="ann").call("ping")["ev"], "pong")
        server.stop()
        self.assertEqual(sidecar.calls[-1], "/shutdown")
        self.assertRegex(server.log(), "Agones has not heard of the shutdown: .*Timeout")

    def test_health_is_still_reported_with_a_full_disk(self):
        sidecar, world = Sidecar(self), self.world_file(WORLD)
        server = self.serve(world, "--data", world.parent / "data", env=sidecar.env)
        backend = server.backend()
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4000, resource.RLIM_INFINITY))
        backend.send({"op": "emit", "name": "bell"})
        backend.expect("error", code="storage")
        wait_for_health(server, sidecar, 2)
        server.crash()

    def test_a_loop_that_is_stuck_reports_no_health(self):
        sidecar, clock = Sidecar(self), Sidecar(self)
        other = self.serve(WORLD, env=clock.env)
        log, log_input = os.pipe()
        stuck = subprocess.Popen(
            [harness.program("tripline"), "serve", self.world_file(WORLD), "--listen=127.0.0.1:0"],
            stdout=subprocess.DEVNULL, stderr=log_input, env=harness.environment(**sidecar.env))
        for step in (os.close, log), (os.close, log_input), (stuck.wait,), (stuck.kill,):
            self.addCleanup(*step)
        wait_for_health(other, sidecar)

        # Fill the log pipe and make the server log a line, which blocks its main loop.
        os.set_blocking(log_input, False)
        with self.assertRaises(BlockingIOError):
            while True:
                os.write(log_input, b".")
        os.set_blocking(log_input, True)
        stuck.send_signal(signal.SIGHUP)

        def silent():
            before = len(sidecar.calls)
            wait_for_health(other, clock, 3)
            return len(sidecar.calls) == before

        other.wait(silent, "silence")
        os.read(log, 1 << 20)
        wait_for_health(other, sidecar)


class Startup(harness.Case):
    def test_a_bad_port(self):
        for port in "0", "65536", "-1", "80x", "1/ready", " 9358":
            with self.assertRaisesRegex(AssertionError, re.escape(
                    f'AGONES_SDK_HTTP_PORT is "{port}", must be a port from 1 to 65535')):
                self.serve(WORLD, env={"AGONES_SDK_HTTP_PORT": port})

    def test_an_empty_variable_counts_as_unset(self):
        server = self.serve(WORLD, env={"AGONES_SDK_HTTP_PORT": ""})
        server.stop()
        self.assertNotIn("Agones", server.log())

    def test_a_server_that_cannot_start_reports_nothing(self):
        sidecar = Sidecar(self)
        with self.assertRaisesRegex(AssertionError, "in use"):
            self.serve(WORLD, "--listen", self.serve(WORLD).address, env=sidecar.env)
        self.assertEqual(sidecar.calls, [])


if __name__ == "__main__":
    unittest.main()
