"""A server with --data on a disk that is full, fails or hangs."""
import os
import resource
import signal
import unittest

import harness
import storage_fixture as fixture
from storage_fixture import HALL, OUTSIDE, add, numbered, resume, world_vars

ADD = {"op": "add", "entity": "$world", "var": "gold", "value": 1}


class FullDisk(fixture.Case):
    def limit_files(self, size):
        resource.prlimit(self.server.process.pid, resource.RLIMIT_FSIZE,
                         (size, resource.RLIM_INFINITY))

    def fill(self, backend):
        """Adds gold until the room is paused, and returns how many additions were announced."""
        while not backend.received("error", code="storage"):
            received = len(backend.events)
            if received > 20:
                self.limit_files(4000)  # enough for the log, but not for a database page
            backend.send([{"op": "emit", "name": "bell", "data": "x" * 10_000}, ADD])
            self.server.wait(lambda: len(backend.events) > received)
        self.assertRegex(self.server.log(), "cannot store: .*(full|too large)")
        return len(backend.received("changed"))

    def test_the_room_pauses_and_then_goes_on(self):
        backend = self.start("--threads", 2).backend()
        ann = self.server.join(name="ann", pos=OUTSIDE)
        announced = self.fill(backend)
        ann.expect("error", code="storage")
        self.assertIn("not done", add(backend, 1000)["message"])
        ann.move(*HALL)
        for room in "main", "new":
            late = self.server.connect()
            late.send({"op": "hello", "room": room})
            late.expect("error", code="storage")
            late.wait_closed()

        self.limit_files(resource.RLIM_INFINITY)
        ann.expect("enter", trigger="hall")
        self.assertIn("storing works again", self.server.log())
        self.assertEqual(world_vars(backend), {"gold": announced + 1})
        self.assertEqual([event["value"] for event in backend.received("changed")],
                         list(range(1, announced + 2)))
        self.assertEqual(world_vars(self.crash_and_start().backend()), {"gold": announced + 1})

    def test_a_crash_during_the_pause_loses_nothing_that_was_announced(self):
        backend = self.start("--threads", 1).backend()
        announced = self.fill(backend)
        self.assertGreater(announced, 5)
        self.assertEqual(world_vars(self.crash_and_start().backend()), {"gold": announced})

    def test_a_stop_during_the_pause_reports_the_unstored_ticks(self):
        backend = self.start().backend()
        announced = self.fill(backend)
        self.server.process.send_signal(signal.SIGTERM)
        while self.server.process.poll() is None:
            self.server.pump()
        self.assertEqual(self.server.process.returncode, 1, self.server.log())
        self.assertIn("the last ticks could not be stored", self.server.log())
        self.assertEqual(backend.events[-1]["code"], "shutdown")
        self.assertEqual(len(backend.received("changed")), announced)
        self.assertEqual(world_vars(self.crash_and_start().backend()), {"gold": announced})

    def test_a_kick_that_is_never_stored_is_never_announced(self):
        backend, ann = self.start().backend(), self.server.join(name="ann")
        self.limit_files(4000)
        backend.send({"op": "kick", "entity": "ann", "ban": 600})
        backend.expect("error", code="storage")
        self.server.process.send_signal(signal.SIGTERM)
        while self.server.process.poll() is None:
            self.server.pump()
        self.assertEqual([event["code"] for event in ann.received("error")], ["storage"])
        self.crash_and_start().join(name="ann")


class FaultyDisk(fixture.Case):
    def setUp(self):
        super().setUp()
        self.hangs, self.fails = self.scratch / "hangs", self.scratch / "fails"
        self.start("--threads", 2, env={
            "LD_PRELOAD": harness.program("libfaulty_disk.so"),
            "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0",
            "DISK_HANGS": str(self.hangs), "DISK_FAILS": str(self.fails)})
        self.addCleanup(self.hangs.unlink, missing_ok=True)
        self.backend = self.server.backend()

    def test_nothing_is_sent_before_it_is_synced(self):
        self.hangs.touch()
        self.backend.send(ADD)
        newcomer = self.server.connect()
        newcomer.send({"op": "hello", "role": "backend"})
        for client in self.backend, newcomer:
            client.expect("error", code="storage")
        self.assertIn("the disk does not keep up", self.server.log())
        self.assertEqual(numbered(self.backend.events) + newcomer.received("welcome"), [])

        self.hangs.unlink()
        self.backend.expect("changed", value=1)
        newcomer.expect("snapshot")
        self.assertEqual(world_vars(self.backend), {"gold": 1})

    def test_nobody_is_told_of_a_kick_before_it_is_synced(self):
        ann, bob = self.server.join(name="ann"), self.server.connect()
        self.hangs.touch()
        self.backend.send([{"op": "kick", "entity": name, "ban": 600} for name in ("ann", "bob")])
        bob.send({"op": "hello", "name": "bob"})
        self.backend.expect("error", code="storage")
        self.assertEqual(ann.received("error", code="kicked") + bob.received("error", code="banned")
                         + self.backend.received("kicked"), [])
        self.hangs.unlink()
        ann.expect("error", code="kicked")
        bob.wait_closed()

    def test_a_failed_sync_is_tried_again_and_nothing_is_doubled(self):
        self.fails.touch()
        self.backend.send(ADD)
        self.backend.expect("error", code="storage")
        self.assertRegex(self.server.log(), "cannot store: .*Input/output error")
        self.assertEqual(numbered(self.backend.events), [])

        self.fails.unlink()
        self.backend.expect("changed", value=1)
        after = resume(self.crash_and_start(), self.backend)
        self.assertEqual(world_vars(after), {"gold": 1})
        self.assertEqual(numbered(self.replay()), numbered(self.backend.events))


if __name__ == "__main__":
    unittest.main()
