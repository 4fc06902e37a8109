"""--webhook, against a receiver that comes and goes."""
import re
import ssl
import unittest

import harness
import keep
import web
from receiver import Receiver

MANUAL = {}
exec(re.search(r"```python\n(.*?)```", (harness.SOURCE / "docs/webhooks.md").read_text(), re.S)[1],
     MANUAL)


class Webhooks(keep.Case):
    def setUp(self):
        super().setUp()
        self.receiver = Receiver()
        self.addCleanup(self.receiver.stop)

    def start(self, *flags):
        return super().start("--webhook", self.receiver.url, *flags)

    def emit(self, numbers, room="main", name="bell"):
        self.ask("POST", f"/v1/rooms/{room}/commands",
                 [{"op": "emit", "name": name, "data": number} for number in numbers])

    def until(self, number, room="main"):
        self.server.wait(lambda: any(e.get("data") == number for e in self.receiver.events(room)),
                         lambda: f"{number} after {self.receiver.events(room)[-3:]}")
        return self.receiver.events(room)

    def test_batches_are_signed_and_filtered(self):
        server = self.start("--webhook-secret-file", self.folder / "secret",
                            "--webhook-events", "collider_enter,emit")
        ann = server.join(pos=keep.HALL)
        ann.expect("enter")
        self.emit(range(2500))
        events = self.until(2499)
        self.assertEqual([e["ev"] for e in events], ["collider_enter"] + ["emit"] * 2500)
        self.assertEqual(events[0]["incarnation"], ann.welcome["incarnation"])
        self.assertLess(len(self.receiver.posts), 20)
        for headers, body in self.receiver.posts:
            signature, secret = headers["Tripline-Signature"], keep.SECRET.encode()
            self.assertTrue(MANUAL["is_genuine"](signature, body, secret))
            self.assertFalse(MANUAL["is_genuine"](signature, body + b" ", secret))

    def test_over_tls_the_receiver_s_certificate_is_checked(self):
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
        self.until(1)

    def test_a_receiver_that_is_down_across_restarts_gets_every_event_in_order(self):
        rooms = "main", "b", "c"
        self.start(*self.with_data, "--room-linger", 0)
        crash, stop = harness.Server.crash, harness.Server.stop
        for life, (end, status) in enumerate([(crash, 500), (stop, None), (crash, 301)]):
            for room in rooms[:3 - life]:
                self.emit(range(20 * life, 20 * life + 10), room)
            if life == 0:
                self.until(9, "c")
            self.receiver.status, attempts = status, self.receiver.attempts
            for room in rooms[:3 - life]:
                self.emit(range(20 * life + 10, 20 * life + 20), room)
            self.server.wait(lambda: self.receiver.attempts > attempts + 1, "another attempt")
            end(self.server)
            self.start(*self.with_data, "--room-linger", 0)
        self.receiver.status = 204
        for room, count in zip(rooms, (60, 40, 20)):
            self.assertEqual([e.get("data") for e in self.until(count - 1, room)], [*range(count)])

        self.server.stop()
        self.receiver.posts.clear()
        self.start(*self.with_data)
        self.emit([60])
        self.assertEqual([e["data"] for e in self.until(60)], [60])
        self.assertEqual(self.receiver.events("b"), [])

    def test_one_that_hangs_holds_nothing_up_and_is_told_of_the_gap(self):
        server = self.start("--history-bytes", 8192, "--threads", 1)
        self.receiver.listening.clear()
        for first in range(0, 1000, 20):
            self.emit(range(first, first + 20))
        self.assertGreater(web.metrics(server)["webhook_lag_seconds"], 0)
        self.assertLessEqual(web.metrics(server)["webhook_queue_bytes"], 8192)
        self.receiver.listening.set()
        self.assertEqual(self.gaps(self.until(999)), 1)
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
        self.assertEqual(self.gaps(self.until(10, "b")), 1)

    def test_a_deleted_room_s_and_a_stop_s_last_events_arrive(self):
        server = self.start(*self.with_data)
        for room in "main", "b":
            server.join(room=room, pos=keep.HALL).expect("enter")
        self.ask("DELETE", "/v1/rooms/b")
        self.emit([1], "b")
        server.stop()
        for room in "main", "b":
            self.assertIn("exit", [event["ev"] for event in self.receiver.events(room)])
        self.assertEqual(self.receiver.events("b")[-1]["seq"], 1)

    def gaps(self, events):
        """How many there are. With them, no number may be missing."""
        seq = 0
        for event in events:
            self.assertEqual(event["after"] if event["ev"] == "gap" else event["seq"] - 1, seq)
            seq = event.get("seq") or event["through"]
        return sum(event["ev"] == "gap" for event in events)


if __name__ == "__main__":
    unittest.main()
