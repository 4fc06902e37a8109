"""Injects each fault of `./dev soak` once, and then audits what the clients received."""
import json
import pathlib
import shutil
import sys
import tempfile
import unittest

import harness

sys.path.append(str(harness.SOURCE / "tests/soak"))

import clients  # noqa: E402
import faults  # noqa: E402
from cluster_load import ClusterLoad  # noqa: E402
from checker import Violation, ClusterChecker, OwnershipChecker  # noqa: E402

LONG_LEASE = 2 * harness.TIMEOUT  # too long to run out, so rooms move only by handover


class Case(harness.Case):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.scratch = pathlib.Path(scratch.name)

    def begin(self, nodes=2, servers=1, lease=1):
        self.load = ClusterLoad(self.scratch, 1, servers, lease)
        self.addCleanup(self.load.release)
        faults.begin(self.load, nodes)

    def inject(self, fault, *counters):
        """Injects a fault and audits. Each of `counters` must rise, or the fault had no effect."""
        before = self.load.counts()
        try:
            fault(self.load)
            self.load.audit()
        except Violation as violation:
            self.fail(f"{violation}\n{self.load.log()}")
        counted = self.load.counts() - before
        for counter in "payments", "chests", "events streamed", "spent tokens refused", *counters:
            self.assertGreater(counted[counter], 0, counter)
        return counted


class Nodes(Case):
    def test_nodes_race_for_rooms(self):
        self.begin(nodes=2, lease=LONG_LEASE)
        self.inject(faults.race, "redirects")
        self.load.add_node()
        self.inject(faults.race, "redirects")
        for room in self.load.rooms:
            self.assertEqual(set(room.checker.owners.values()), {room.owner()})

    def test_the_owner_is_killed_and_then_another(self):
        self.begin(nodes=3)
        for _ in range(2):
            self.inject(faults.kill, "exits by restart")

    def test_the_owner_is_stopped_past_its_lease_and_continued(self):
        self.begin()
        self.inject(faults.freeze, "exits by restart", "redirects after a welcome")
        self.inject(faults.pause_briefly)

    def test_the_owner_is_cut_off_from_nats(self):
        self.begin()
        for fault in faults.delay, faults.sever:
            self.inject(fault, "exits by restart", "redirects after a welcome")
        self.inject(faults.lose_answers)

    def test_a_drain_and_a_rolling_restart_are_no_crash(self):
        self.begin(nodes=3, lease=LONG_LEASE)
        for fault in faults.drain, faults.roll:
            self.assertEqual(self.inject(fault, "handover tokens")["exits by restart"], 0)


class Nats(Case):
    def test_the_leader_of_three_servers_is_lost_and_then_the_owner(self):
        self.begin(servers=3, lease=2)
        self.inject(faults.lose_nats_leader)
        self.inject(faults.kill, "exits by restart")

    def test_the_only_server_is_lost_and_comes_back(self):
        self.begin()
        self.inject(faults.lose_all_nats)

    def test_all_three_servers_are_lost_and_come_back(self):
        self.begin(servers=3, lease=2)
        self.inject(faults.lose_all_nats)


class Audit(Case):
    """Checks that the audit itself detects each kind of violation."""

    def test_two_servers_that_both_have_a_room_are_caught(self):
        def serve(folder):
            return self.serve(clients.world(False), "--data", self.scratch / folder)

        def connect(server):
            return server.backend(), OwnershipChecker(checker, server.address)

        serve("one").stop()
        shutil.copytree(self.scratch / "one", self.scratch / "two")
        checker = ClusterChecker()
        (first, its), (second, other) = connect(serve("one")), connect(serve("two"))
        for backend in first, second:
            backend.call("set", entity="$world", var="mark", value=1)
        for event in first.events:
            its.on_event(event)
        with self.assertRaisesRegex(Violation, "two owners: .* made 1"):
            for event in second.events:
                other.on_event(event)

    def test_an_owner_that_outlives_its_successors_start_is_caught(self):
        checker = ClusterChecker()
        old = OwnershipChecker(checker, "old")
        old.on_event({"ev": "welcome", "seq": 0})
        old.on_event({"ev": "enter", "seq": 1, "tick": 5})
        with self.assertRaisesRegex(Violation, "successor"):
            old.on_event({"ev": "exit", "seq": 2, "tick": 6, "reason": "restart"})
        checker.check_event({"ev": "enter", "seq": 9})
        with self.assertRaisesRegex(Violation, "9 had been told"):
            OwnershipChecker(checker, "old").on_event({"ev": "welcome", "seq": 1})

    def test_a_backend_that_misses_an_event_or_hears_one_twice_is_caught(self):
        checker = ClusterChecker()
        checker.check_backend_event({"ev": "spawned", "seq": 1, "unix_time": 1})
        for seq in 1, 3:
            with self.assertRaisesRegex(Violation, "lost or doubled"):
                checker.check_backend_event({"ev": "spawned", "seq": seq})

    def test_a_nats_that_forgets_what_it_has_acknowledged_is_caught(self):
        def restart(meanwhile):
            self.load.healthy()[0].crash()
            self.load.nats.kill()
            meanwhile()
            self.load.nats.start()
            self.load.add_node()
            self.load.audit()

        def go_back():
            shutil.rmtree(store)
            shutil.move(self.scratch / "earlier", store)

        self.begin(nodes=1)
        store = self.load.nats[0].folder / "jetstream"
        restart(lambda: shutil.copytree(store, self.scratch / "earlier"))
        self.assertRaisesRegex(Violation, "had been told|resume_expired|replaced", restart, go_back)

    def test_a_message_that_the_stream_has_twice_is_caught(self):
        self.begin(nodes=1, lease=LONG_LEASE)
        self.load.audit()
        client = self.load.connect()
        _, first = next(client.read("tripline-events", "tripline.events.main"))
        ours = {name: text for name, text in first.headers.items() if name.startswith("Tripline")}
        self.assertIn("seq", json.loads(client.request(first.subject, first.data, ours).data))
        self.assertRaisesRegex(Violation, "where the backend heard", self.load.audit)


if __name__ == "__main__":
    unittest.main()
