"""Rooms, and the threads that run them."""
import os
import signal
import unittest

import harness
from fixtures import CHEST, FAR, HALL, Crowd, refused_hello, wait_until_delivered, world


class Rooms(harness.Case):
    def test_rooms_share_nothing(self):
        for threads in 1, 3:
            server = self.serve(world(), "--threads", threads)
            players = [server.join(name="ann", room=room) for room in ("main", "a", "b", "ü")]
            for ann in players:
                self.assertEqual(ann.call("interact", pos=CHEST)["ev"], "ok")
            wait_until_delivered(*players)
            self.assertEqual({len(ann.received("interact")) for ann in players}, {1})
            self.assertEqual(len({ann.welcome["incarnation"] for ann in players}), 4)

    def test_an_empty_room_lingers(self):
        server = self.serve(world(), "--max-rooms", 1)
        ann = server.join(room="a")
        ann.call("interact", pos=CHEST)
        ann.close()
        self.assertIn("--max-rooms", refused_hello(server, room="b")["message"])
        self.assertEqual(server.join(room="a").snapshot["used"], ["chest"])
        server.join(room="main")

    def test_an_empty_room_closes_after_lingering_unless_it_is_main(self):
        server = self.serve(world(), "--max-rooms", 2, "--room-linger", 0, "--threads", 2)
        before = {}
        for room in "main", "a":
            before[room] = ann = server.join(room=room)
            ann.call("interact", pos=CHEST)
        self.assertEqual(refused_hello(server, room="b")["code"], "full")
        for ann in before.values():
            ann.close()

        def enter(room):
            client = server.connect()
            client.send({"op": "hello", "room": room})
            server.wait(lambda: client.events, "an answer")
            return client.received("welcome") and client

        server.wait(lambda: enter("b"), "a place for room b").close()
        again = server.wait(lambda: enter("a"), "a place for room a")
        self.assertEqual(again.expect("snapshot")["used"], [])
        self.assertNotEqual(again.events[0]["incarnation"], before["a"].welcome["incarnation"])
        self.assertEqual(server.join(room="main").snapshot["used"], ["chest"])

    def test_a_sleeping_room_keeps_time_and_a_waiting_one_stays_awake(self):
        later = [{"op": "emit", "name": "later", "delay": 0.25}]
        server = self.serve(world(hall={"on_enter": later}) | harness.ANY_SPEED, "--threads", 1)
        sleeper, ann = server.join(room="a"), server.join(pos=FAR)
        before = sleeper.call("ping")["tick"]
        ann.move(*HALL)
        self.assertEqual(ann.expect("emit")["tick"] - ann.expect("enter")["tick"], 30)
        self.assertGreaterEqual(sleeper.call("ping")["tick"] - before, 29)

    def test_a_stalled_room_says_so_and_does_not_catch_up(self):
        server = self.serve(world(hall={"stay": True}))
        clock = self.serve(world(tick_rate=1, hall={"stay": True})).join(pos=HALL)
        ann = server.join(pos=HALL)
        clock.expect("stay")
        before = ann.call("ping")["tick"]
        server.process.send_signal(signal.SIGSTOP)
        clock.expect("stay")
        clock.expect("stay")
        server.process.send_signal(signal.SIGCONT)
        self.assertLess(ann.call("ping")["tick"] - before, 100)
        self.assertIn('room "main" is running late', server.log())


class Threads(harness.Case):
    def test_with_threads_1_the_process_has_one_thread(self):
        server = self.serve(world(), "--threads", 1)
        server.join(room="a", pos=HALL).expect("enter")
        self.assertEqual(len(os.listdir(f"/proc/{server.process.pid}/task")), 1)

    def test_a_slow_room_does_not_hold_up_another_thread(self):
        server = self.serve(world(), "--threads", 2)
        slow, quick = server.backend(room="slow"), server.backend(room="quick")
        busy_script = {"op": "script", "lua": "for i = 1, 20000 do end"}
        # The work grows until the other room has had ten ticks within one of the slow room's.
        for scripts in 100, 400, 1600, 6400, 25600:
            slow.send([busy_script] * scripts + [{"op": "ping", "ref": scripts}])
            server.wait(lambda: slow.peer.reliableDataInTransit == 0, "the work to arrive")
            for _ in range(10):
                quick.call("ping")
            if not slow.received("pong", ref=scripts):
                break
        else:
            self.fail("the quick room always waited for the slow one")
        slow.expect("pong", ref=scripts)
        self.assertEqual(slow.received("error"), [])

    def test_many_rooms_on_many_threads(self):
        server = self.serve(world(), "--threads", 4)
        crowd = Crowd(server, [{"name": f"p{i}", "room": f"r{i % 50}", "pos": HALL}
                               for i in range(200)])
        entries = {("enter", f"p{i}") for i in range(200)}
        server.wait(lambda: entries <= crowd.objects, "the entries")
        server.stop()
        server.wait(lambda: crowd.count("error") == 200, "the goodbyes")
        self.assertEqual(crowd.count("exit"), 200 * 4)

    def test_a_big_room_has_the_same_events_with_the_thread_pool(self):
        names = [f"n{i}" for i in range(3000)]
        events = []
        for threads in 1, 4:
            backend = self.serve(world(), "--threads", threads).backend(events=["enter", "exit"])
            backend.send([{"op": "spawn", "name": name, "pos": FAR} for name in names])
            backend.call("ping")
            pos = [x for i in range(len(names)) for x in (-20, i % 7, i % 11)]
            backend.call("moves", entities=names, pos=pos)
            events.append([event | {"tick": 0, "unix_time": 0}
                           for event in backend.events if "at" in event])
        self.assertGreater(len(events[0]), 1000)
        self.assertEqual(events[0], events[1])


if __name__ == "__main__":
    unittest.main()
