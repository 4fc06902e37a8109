"""A short run of `./dev soak`, and checks that its audit catches lost or doubled effects."""
import json
import pathlib
import shutil
import sys
import tempfile
import unittest

import harness

sys.path.append(str(harness.SOURCE / "tests/soak"))

import clients  # noqa: E402
import crashes  # noqa: E402
from checker import Violation  # noqa: E402


class Soak(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = pathlib.Path(scratch.name)
        self.soak = crashes.Soak(self.scratch, seed=1)

    def kill_until(self, condition):
        """Kills the server until the condition holds; a busy machine needs more rounds."""
        for _ in range(200):
            if condition():
                return
            self.soak.kill()
        self.fail("the clients get nowhere")

    def payments(self):
        return self.soak.checkers["main"].paid

    def test_nothing_is_lost_or_doubled(self):
        for _ in range(12):
            self.soak.kill()
        self.kill_until(lambda: all(checker.looted for checker in self.soak.checkers.values()))
        counts = self.soak.audit()
        for what in "payments", "exits by restart", "commands repeated", "events replayed", \
                "player vars restored":
            self.assertGreater(counts[what], 0, what)

    def test_a_server_that_loses_its_last_run_is_caught(self):
        self.kill_until(self.payments)
        earlier, paid = shutil.copytree(self.soak.folder, self.scratch / "earlier"), self.payments()
        self.kill_until(lambda: self.payments() > paid)
        shutil.rmtree(self.soak.folder)
        earlier.rename(self.soak.folder)
        self.assertRaises(Violation, self.soak.audit)

    def test_a_room_that_forgets_its_players_is_caught(self):
        self.kill_until(lambda: self.soak.checkers["main"].player_vars)
        forgetful = clients.world(False) | {"settings": {"remember": False}}
        self.soak.world.write_text(json.dumps(forgetful))
        self.assertRaisesRegex(Violation, "has won|the purse", self.soak.audit)

    def test_a_payment_that_takes_effect_twice_is_caught(self):
        self.kill_until(self.payments)
        backend = self.soak.backends[0]
        backend.queue_command(op="add", entity="$world", var="gold", value=1)
        backend.checker.paid -= 1  # as if an answered payment had been applied again
        self.assertRaisesRegex(Violation, "payments made", self.soak.audit)


if __name__ == "__main__":
    unittest.main()
