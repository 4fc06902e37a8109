"""How nodes create their streams, and what they do when those vanish."""
import shutil
import unittest

import nodes
import web
from nodes import fixture

CREATED = "has created an empty one"
MIB = 1 << 20


def account(limits):
    return (f"accounts {{ game {{ jetstream {{ {limits} }}, users: [{{user: game}}] }} }}\n"
            "no_auth_user: game")


class Losses(nodes.Case):
    def streams(self):
        return set(self.game.nats[0].streams())

    def test_only_the_first_node_says_that_it_has_created_the_cluster(self):
        self.assertEqual([CREATED in node.log() for node in self.begin()], [True, False])

    def test_a_node_serves_only_the_streams_that_it_has_joined(self):
        a, = self.begin(*nodes.SHORT_LEASE, *web.HTTP, nodes=1)
        backend = a.backend()
        fixture.add(backend, 5)
        store = self.game.nats[0].folder / "jetstream"
        self.game.nats.kill()
        store.rename(store.with_name("mislaid"))
        self.game.nats.start()
        self.game.wait(lambda: "tripline-journal has vanished" in a.log(), "a to notice")
        self.assertEqual(self.streams(), set())

        b = self.game.start()
        self.assertIn(CREATED, b.log())
        self.game.wait(lambda: "have been replaced" in a.log(), "a to notice that too")
        self.assertEqual(a.hello(room="new")[1]["code"], "storage")
        self.assertEqual(web.ask(a, "GET", "/healthz").status, 503)
        self.assertEqual(self.keys("KV_tripline-nodes", "$KV.tripline-nodes"), {b.name})
        self.assertEqual(self.keys("tripline-journal", "tripline.journal"), set())

        b.stop()
        self.game.nats.kill()
        shutil.rmtree(store)
        store.with_name("mislaid").rename(store)
        self.game.nats.start()
        self.game.wait(lambda: fixture.add(backend)["ev"] == "ok", "the room to go on")
        self.assertEqual(fixture.world_vars(backend)["gold"], 6)

    def test_a_cluster_without_its_journal_is_refused(self):
        a, = self.begin(*nodes.SHORT_LEASE, nodes=1)
        backend = a.backend()
        self.game.connect().api("STREAM.DELETE.tripline-journal")
        backend.send({"op": "add", "entity": "$world", "var": "gold", "value": 1})
        backend.expect("error", code="storage")
        self.game.wait(lambda: "tripline-journal has vanished" in a.log(), "a to notice")
        self.assertIn("tripline-journal: it is gone", self.refused_start())
        self.assertNotIn("tripline-journal", self.streams())
        a.crash()

    def test_the_journal_and_the_archive_are_enough_to_start_from(self):
        a, = self.begin(*nodes.SHORT_LEASE, nodes=1)
        fixture.add(a.backend(), 5)
        a.stop()
        for stream in self.streams() - {"tripline-journal", "tripline-shelf"}:
            self.game.connect().api(f"STREAM.DELETE.{stream}")
        b = self.game.start()
        self.assertIn("KV_tripline-tokens was missing", b.log())
        self.assertEqual(fixture.world_vars(b.backend())["gold"], 5)


class Accounts(nodes.Case):
    def sizes(self):
        return {name: stream["config"]["max_bytes"]
                for name, stream in self.game.nats[0].streams().items()}

    def test_streams_get_sizes_where_the_account_requires_them(self):
        a, = self.begin(nodes=1, config=account(
            "max_file: 200MB, disk_max_stream_bytes: 40MB, max_bytes_required: true"))
        self.assertEqual(fixture.add(a.backend())["ev"], "ok")
        self.assertEqual(self.sizes()["tripline-journal"], 40 * MIB)
        self.assertLessEqual(sum(self.sizes().values()), 100 * MIB)
        self.assertIn("lower --nats-max-mib",
                      self.refused_start("--cluster", "large", "--nats-max-mib", 500))
        self.assertEqual(fixture.add(self.game.start("--cluster", "second").backend())["ev"], "ok")

    def test_a_full_journal_pauses_rooms_and_loses_nothing(self):
        a, = self.begin("--nats-max-mib", 1, nodes=1)
        backend = a.backend()
        fixture.add(backend, 5)
        for _ in range(10):
            backend.send({"op": "emit", "name": "long", "data": ["x" * 200] * 200})
        backend.expect("error", code="storage")
        self.assertIn("maximum bytes exceeded", a.log())
        client = self.game.connect()
        config = client.api("STREAM.INFO.tripline-journal")["config"] | {"max_bytes": 9 * MIB}
        client.api("STREAM.UPDATE.tripline-journal", config)
        self.game.wait(lambda: fixture.add(backend)["ev"] == "ok", "the room to go on")
        a.stop()
        self.assertEqual(fixture.world_vars(self.game.start().backend())["gold"], 6)

    def test_a_stream_that_gathers_two_clusters_events_drops_none(self):
        a, = self.begin(nodes=1)
        client = self.game.connect()
        for node in a, self.game.start("--cluster", "other"):
            backend = node.backend()
            for _ in range(3):
                fixture.add(backend)
                self.game.wait(lambda: backend.received("changed")[-1] in self.game.events(
                    prefix="tripline" if node is a else "other"), "a message of its own")
        client.api("STREAM.CREATE.all", {
            "name": "all", "duplicate_window": 60 * 10**9,
            "sources": [{"name": "tripline-events"}, {"name": "other-events"}]})
        self.game.wait(lambda: len(client.messages("all")) == 6, "all six messages")


if __name__ == "__main__":
    unittest.main()
