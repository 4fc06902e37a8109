"""--webhook, against a receiver that comes and goes."""
import contextlib
import pathlib
import re
import sqlite3
import ssl
import subprocess
import tempfile
import unittest
import urllib.parse

import cluster
import fixture
import harness
import web
from clock import DAY, Clock
from receiver import Receiver

MANUAL = {}
exec(re.search(r"```python\n(.*?)```", (harness.SOURCE / "docs/backends.md").read_text(), re.S)[1],
     MANUAL)


class Webhooks(fixture.Case):
    def setUp(self):
        super().setUp()
        self.receiver = Receiver()
        self.addCleanup(self.receiver.stop)

    def start(self, *flags):
        return super().start("--webhook", self.receiver.url, *flags)

    def emit(self, numbers, room="main", name="bell"):
        self.ask("POST", f"/v1/rooms/{room}/commands",
                 [{"op": "emit", "name": name, "data": number} for number in numbers])

    def wait_for(self, number, room="main"):
        self.server.wait(lambda: any(e.get("data") == number for e in self.receiver.events(room)),
                         lambda: f"{number} after {self.receiver.events(room)[-3:]}")
        return self.receiver.events(room)

    def test_batches_are_signed_and_filtered(self):
        server = self.start("--webhook-secret-file", self.folder / "secret",
                            "--webhook-events", "collider_enter,emit")
        ann = server.join(pos=fixture.HALL)
        ann.expect("enter")
        self.emit(range(2500))
        events = self.wait_for(2499)
        self.assertEqual([e["ev"] for e in events], ["collider_enter"] + ["emit"] * 2500)
        self.assertEqual(events[0]["incarnation"], ann.welcome["incarnation"])
        self.assertLess(len(self.receiver.posts), 20)
        for headers, body in self.receiver.posts:
            signature, secret = headers["Tripline-Signature"], fixture.SECRET.encode()
            self.assertTrue(MANUAL["is_genuine"](signature, body, secret))
            self.assertFalse(MANUAL["is_genuine"](signature, body + b" ", secret))

    def test_over_tls_the_certificate_of_the_receiver_is_checked(self):
        cert, key = self.certificate("receiver")
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(cert, key)
        self.receiver = Receiver(context)
        self.addCleanup(self.receiver.stop)
        server = self.start(*self.with_data)
        self.emit([1])
        server.wait(lambda: "certificate" in server.log())
        server.stop()
        self.assertEqual(self.receiver.attempts, 0)
        self.start(*self.with_data, "--webhook-ca", cert)
        self.wait_for(1)

    def test_a_receiver_that_is_down_across_restarts_gets_every_event_in_order(self):
        rooms = "main", "b", "c"
        self.start(*self.with_data, "--room-linger", 0)
        crash, stop = harness.Server.crash, harness.Server.stop
        for restarts, (end, status) in enumerate([(crash, 500), (stop, None), (crash, 301)]):
            for room in rooms[:3 - restarts]:
                self.emit(range(20 * restarts, 20 * restarts + 10), room)
            if restarts == 0:
                self.wait_for(9, "c")
            self.receiver.status, attempts = status, self.receiver.attempts
            for room in rooms[:3 - restarts]:
                self.emit(range(20 * restarts + 10, 20 * restarts + 20), room)
            self.server.wait(lambda: self.receiver.attempts > attempts + 1, "another attempt")
            end(self.server)
            self.start(*self.with_data, "--room-linger", 0)
        self.receiver.status = 204
        for room, count in zip(rooms, (60, 40, 20)):
            self.assertEqual([e.get("data") for e in self.wait_for(count - 1, room)],
                             [*range(count)])

        self.server.stop()
        self.receiver.posts.clear()
        self.start(*self.with_data)
        self.emit([60])
        self.assertEqual([e["data"] for e in self.wait_for(60)], [60])
        self.assertEqual(self.receiver.events("b"), [])

    def test_a_receiver_that_hangs_blocks_nothing_and_is_sent_a_gap(self):
        server = self.start("--history-bytes", 8192, "--threads", 1)
        self.receiver.listening.clear()
        for first in range(0, 1000, 20):
            self.emit(range(first, first + 20))
        self.assertGreater(web.metrics(server)["webhook_lag_seconds"], 0)
        self.assertLessEqual(web.metrics(server)["webhook_queue_bytes"], 8192)
        self.receiver.listening.set()
        self.assertEqual(self.gaps(self.wait_for(999)), 1)
        server.wait(lambda: web.metrics(server)["webhook_gaps_total"] == 1)

    def test_what_has_outlived_the_history_across_a_restart_is_a_gap(self):
        self.start(*self.with_data)
        self.receiver.status = 500
        self.emit(range(10), "b")
        self.server.stop()
        self.assertIn("10 events have not reached the webhook", self.server.log())
        self.receiver.status = 204
        self.start(*self.with_data, "--history", 0)
        self.server.wait(lambda: self.receiver.events("b"))
        self.emit([10], "b")
        self.assertEqual(self.gaps(self.wait_for(10, "b")), 1)

    def test_the_last_events_of_a_deletion_and_of_a_shutdown_arrive(self):
        server = self.start(*self.with_data)
        for room in "main", "b":
            server.join(room=room, pos=fixture.HALL).expect("enter")
        self.ask("DELETE", "/v1/rooms/b")
        self.emit([1], "b")
        server.stop()
        for room in "main", "b":
            self.assertIn("exit", [event["ev"] for event in self.receiver.events(room)])
        self.assertEqual(self.receiver.events("b")[-1]["seq"], 1)

    def test_the_receiver_never_has_the_secret_of_tokens(self):
        for name, secret in ("copy", fixture.SECRET + " \r\n"), ("other", fixture.SECRET + "!"):
            (self.folder / name).write_text(secret)
        for name in None, "secret", "copy":
            done = subprocess.run(
                [harness.program("tripline"), "serve", self.world_file(fixture.world()), "--listen",
                 "127.0.0.1:0", *self.with_secret, "--webhook", self.receiver.url,
                 *(["--webhook-secret-file", self.folder / name] if name else [])],
                capture_output=True, text=True, timeout=harness.TIMEOUT, env=harness.environment())
            self.assertEqual([done.returncode, done.stdout], [1, ""])
            self.assertIn("needs a --webhook-secret-file that holds a different", done.stderr)
        server = self.start(*self.with_secret, "--webhook-secret-file", self.folder / "other")
        server.join(token=fixture.token(role="player"))
        headers, body = server.wait(lambda: self.receiver.posts)[0]
        self.assertTrue(MANUAL["is_genuine"](headers["Tripline-Signature"], body,
                                             fixture.SECRET.encode() + b"!"))

    def test_a_backlog_goes_out_in_bodies_below_100_kb(self):
        self.start()
        self.receiver.listening.clear()
        self.emit(range(3000))
        self.emit(["\x01" * 4000] * 20 + [3000])  # six times as large in JSON
        self.receiver.listening.set()
        self.assertEqual(self.gaps(self.wait_for(3000)), 0)
        self.assertIn(max(len(body) for _, body in self.receiver.posts), range(50_000, 100_000))

    def test_an_oversized_body_is_split_and_an_oversized_event_becomes_a_gap(self):
        self.start()
        self.receiver.limit = 5000
        self.emit([*range(300), "x" * 5000, *range(300, 600)])
        events = self.wait_for(599)
        self.assertEqual(self.gaps(events), 1)
        self.assertEqual([e.get("data") for e in events], [*range(300), None, *range(300, 600)])
        self.assertLess(self.receiver.attempts, 100)

    def test_a_large_event_goes_to_a_receiver_that_takes_it(self):
        self.start()
        self.emit([0, "x" * 200_000, 1])
        self.assertEqual([e["data"] for e in self.wait_for(1)], [0, "x" * 200_000, 1])

    def test_what_is_refused_for_all_of_the_history_becomes_a_gap(self):
        self.start("--history", 0)
        self.receiver.status = 400
        self.emit([1, 2])
        self.server.wait(lambda: b'"gap"' in self.receiver.last_body)
        self.receiver.status = 204
        self.server.wait(self.receiver.events)
        self.assertEqual([(e["after"], e["through"]) for e in self.receiver.events()], [(0, 2)])

    def test_a_busy_room_neither_delays_a_quiet_one_nor_pushes_it_out(self):
        self.start("--history-bytes", 800_000, "--threads", 1)
        self.receiver.listening.clear()
        self.emit([-1])
        self.server.wait(lambda: self.receiver.attempts)
        for number in range(20):
            self.emit([number], "quiet")
            self.emit(range(1000 * number, 1000 * number + 1000))
        self.receiver.listening.set()
        self.assertEqual(self.gaps(self.wait_for(19999)), 1)
        self.assertEqual(self.gaps(self.wait_for(19, "quiet")), 0)
        posts = [n for n, (_, body) in enumerate(self.receiver.posts) if b"quiet" in body]
        self.assertEqual(posts, [1])
        self.assertGreater(len(self.receiver.posts), 10)

    def stored_backlog(self):
        """Returns the size of each stored part of the webhook backlog."""
        with contextlib.closing(sqlite3.connect(self.folder / "data/tripline.db")) as database:
            return [size for size, in database.execute(
                "SELECT length(body) FROM notes WHERE name GLOB 'backlog *'")]

    def test_deleted_rooms_events_outlast_restarts_and_new_rooms_of_their_name(self):
        self.receiver.status = 503
        self.start(*self.with_data)
        self.emit(range(6000), "b")  # more than one part
        self.ask("DELETE", "/v1/rooms/b")
        self.emit([6000], "b")
        self.server.crash()
        self.start(*self.with_data)
        self.server.join(room="b", pos=fixture.HALL).expect("enter")
        self.ask("DELETE", "/v1/rooms/b")
        self.emit([6001], "b")
        self.server.stop()
        self.receiver.status = 204
        self.start(*self.with_data)
        events = self.wait_for(6001, "b")
        self.assertEqual([e["data"] for e in events if e["ev"] == "emit"], [*range(6002)])
        self.assertIn("exit", [e["ev"] for e in events[6001:-1]])

        self.server.wait(lambda: not self.stored_backlog())
        self.server.stop()
        self.receiver.posts.clear()
        self.start(*self.with_data)
        self.emit([6002], "b")
        self.assertEqual(len(self.wait_for(6002, "b")), 1)

    def test_a_room_that_is_deleted_while_it_is_closed_is_read_first(self):
        self.receiver.status = 503
        server = self.start(*self.with_data, "--room-linger", 0)
        self.emit([1, 2], "c")
        self.server.wait(lambda: web.metrics(self.server)["rooms"] == 1, "c to close")
        self.assertEqual(self.ask("DELETE", "/v1/rooms/c").status, 204)
        server.crash()
        self.receiver.status = 204
        self.start(*self.with_data)
        self.assertEqual([e["data"] for e in self.wait_for(2, "c")], [1, 2])
        self.assertEqual(self.ask("GET", "/v1/rooms/c/state").status, 404)

    def test_events_of_a_deleted_room_become_a_gap_after_the_history(self):
        self.receiver.status = 503
        self.start(*self.with_data, "--history", 1)
        self.emit(["x" * 1000], "b")
        self.ask("DELETE", "/v1/rooms/b")
        self.server.wait(lambda: max(self.stored_backlog()) < 1000)
        self.server.crash()
        self.receiver.status = 204
        self.start(*self.with_data)
        self.assertEqual(self.gaps(self.server.wait(lambda: self.receiver.events("b"))), 1)

    def gaps(self, events):
        """Returns the number of gaps, and asserts that events and gaps cover every seq."""
        seq = 0
        for event in events:
            self.assertEqual(event["after"] if event["ev"] == "gap" else event["seq"] - 1, seq)
            seq = event.get("seq") or event["through"]
        return sum(event["ev"] == "gap" for event in events)


class InCluster(cluster.Case):
    def setUp(self):
        self.receiver = Receiver()
        self.addCleanup(self.receiver.stop)
        self.receiver.status = 503
        self.game = self.cluster(fixture.world(), "--webhook", self.receiver.url, "--lease", 1,
                                 *web.HTTP)

    def emit(self, node, number, room):
        web.command(node, "emit", room=room, name="bell", data=number)

    def delivered(self, room, count):
        self.game.wait(lambda: len(self.receiver.events(room)) >= count, "the webhook")
        return [event.get("data") for event in self.receiver.events(room)]

    def stored_backlog(self):
        client = self.game.connect()
        info = client.api("STREAM.INFO.tripline-shelf",
                          {"subjects_filter": "tripline.shelf.backlog.>"})
        client.close()
        return info["state"].get("subjects")

    def test_deleted_rooms_events_outlast_their_nodes_and_new_rooms_of_their_name(self):
        node = self.game.start()
        for room in "gone.>", "again":
            self.emit(node, 1, urllib.parse.quote(room))
            web.ask(node, "DELETE", f"/v1/rooms/{urllib.parse.quote(room)}")
        self.emit(node, 2, "again")
        node.crash()
        node = self.game.start()
        self.assertEqual(web.ask(node, "DELETE", "/v1/rooms/again").status, 204)
        self.emit(node, 3, "again")
        node.stop()
        self.assertEqual(len(self.stored_backlog()), 3)

        self.receiver.status = 204
        self.game.start()
        self.assertEqual(self.delivered("gone.>", 1), [1])
        self.assertEqual(self.delivered("again", 3), [1, 2, 3])
        self.game.wait(lambda: not self.stored_backlog(), "the backlog to go")

    def test_nodes_with_different_clocks_lose_no_event(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        for step in 0, DAY, -DAY:
            node = self.game.start(env=Clock(pathlib.Path(folder.name) / "clock", step).env)
            self.emit(node, step, "main")
            node.stop()
        self.receiver.status = 204
        self.game.start()
        self.assertEqual(self.delivered("main", 3), [0, DAY, -DAY])


if __name__ == "__main__":
    unittest.main()
