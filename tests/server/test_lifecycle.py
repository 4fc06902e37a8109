"""Starting, refusing to start, and closing."""
import re
import signal
import socket
import subprocess
import unittest

import harness
from fixtures import HALL, world


class Starting(harness.Case):
    def fails(self, status, *flags, level=None, env=None):
        """Runs a server that must exit with this status, and returns its stderr."""
        command = [harness.program("tripline"), "serve", self.world_file(level or world()), *flags]
        result = subprocess.run(command, capture_output=True, text=True, timeout=harness.TIMEOUT,
                                env=harness.environment(TRIPLINE_LISTEN="127.0.0.1:0",
                                                        **(env or {})))
        self.assertEqual((result.returncode, result.stdout), (status, ""), result.stderr)
        if status == 1:
            self.assertEqual(len(result.stderr.splitlines()), 1, result.stderr)
        return result.stderr

    def test_a_port_in_use(self):
        with socket.socket(type=socket.SOCK_DGRAM) as other:
            other.bind(("127.0.0.1", 0))
            address = f"127.0.0.1:{other.getsockname()[1]}"
            self.assertIn(f"{address}: address already in use", self.fails(1, "--listen", address))

    def test_a_port_that_another_server_shares_among_its_hosts(self):
        server = self.serve(world(), "--max-clients", 10000)
        for clients in "10", "10000":
            self.assertIn("in use",
                          self.fails(1, "--listen", server.address, "--max-clients", clients))
        server.join()

    def test_a_faulty_world(self):
        self.assertRegex(self.fails(1, level="entities:\n  - {name: a, shpe: box}\n"),
                         r"world.yaml:2:15: .*shape")

    def test_beyond_loopback_needs_insecure(self):
        self.assertIn("--insecure", self.fails(1, "--listen", "0.0.0.0:0"))

    def test_usage_errors(self):
        self.assertIn("HOST:PORT", self.fails(2, "--listen", "7777"))
        self.assertIn("--threads", self.fails(2, "--threads", "0"))
        self.assertIn("--nats URL", self.fails(2, "--node", "a"))

    def test_the_manual_lists_every_flag(self):
        manual = "".join((harness.SOURCE / "docs" / page).read_text()
                         for page in ("server.md", "limits.md", "backends.md", "cluster.md"))
        usage = subprocess.check_output([harness.program("tripline"), "serve", "--help"], text=True)
        flags = set(re.findall(r"^ +(--[a-z-]+)", usage, re.M)) - {"--help", "--version"}
        self.assertGreater(len(flags), 10)
        self.assertEqual({flag for flag in flags if f"`{flag}" not in manual}, set())


class Closing(harness.Case):
    def test_a_signal_gives_everyone_their_exits_and_a_goodbye(self):
        for how, threads in (signal.SIGINT, 1), (signal.SIGTERM, 3):
            server = self.serve(world(audience="actor"), "--threads", threads)
            backend, stranger = server.backend(), server.connect()
            players = [server.join(name="ann", room=room, pos=HALL) for room in ("main", "a", "b")]
            for ann in players:
                ann.expect("enter")
            server.stop(how)
            for client in backend, *players:
                client.expect("exit", object="ann", reason="disconnected")
            for client in backend, stranger, *players:
                client.wait_closed()
                self.assertEqual(client.events[-1]["code"], "shutdown")

    def test_shutdown_survives_an_unresponsive_client_and_repeated_signals(self):
        server = self.serve(world())
        server.join().paused = True
        ann = server.join()
        server.process.send_signal(signal.SIGHUP)
        server.wait(lambda: "nothing has changed" in server.log(), "the signal")
        ann.call("ping")
        server.process.send_signal(signal.SIGINT)
        ann.wait_closed()
        server.stop()


if __name__ == "__main__":
    unittest.main()
