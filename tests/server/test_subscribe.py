"""Choosing kinds and entities, and asking for positions."""
import unittest

import harness
import msgpack
from fixtures import BESIDE, FAR, HALL, wait_until_delivered, world


def reported_entities(client):
    return {event["entity"] for event in client.received("moved")}


class Events(harness.Case):
    def test_kinds_are_chosen_in_hello_and_changed_later(self):
        server = self.serve(world())
        plain, picky = server.backend(), server.backend(events=["collider_enter"])
        plain.call("spawn", name="cat", pos=HALL)
        self.assertEqual(picky.call("subscribe", events=["exit"])["ev"], "ok")
        plain.call("move", entity="cat", pos=FAR)
        picky.call("ping")
        self.assertEqual([event["ev"] for event in picky.events[2:]],
                         ["collider_enter", "ok", "exit", "pong"])
        self.assertEqual(plain.received("collider_enter"), [])
        self.assertEqual(picky.call("subscribe", events=["entre"])["code"], "bad_value")

    def test_entities_narrow_until_an_empty_list(self):
        server = self.serve(world())
        backend, ann = server.backend(), server.join(pos=BESIDE, events=["enter"])
        for entities, name in (["cat"], "cat"), (["cat"], "dog"), (["hall"], "elk"), ([], "fox"):
            ann.call("subscribe", entities=entities)
            backend.call("spawn", name=name, pos=HALL)
        wait_until_delivered(backend, ann)
        self.assertEqual([event["object"] for event in ann.received("enter")],
                         ["cat", "elk", "fox"])


class Positions(harness.Case):
    def test_positions_obey_the_audience(self):
        places = {"mate": HALL, "near": BESIDE, "far": FAR}
        for audience, visible in [("all", {"ann", *places}), ("near", {"ann", "mate", "near"}),
                                  ("inside", {"ann", "mate"}), ("actor", {"ann"}),
                                  ("backend", set())]:
            with self.subTest(audience):
                server = self.serve(world(audience=audience))
                backend, ann = server.backend(), server.join(name="ann", pos=HALL)
                for name, pos in places.items():
                    server.join(name=name, pos=pos).call("ping")
                for client in ann, backend:
                    client.call("subscribe", positions=60)
                wait_until_delivered(ann, backend)
                self.assertEqual(reported_entities(ann), visible)
                self.assertEqual(reported_entities(backend), {"ann", *places})

    def test_the_last_move_is_reported_though_the_room_falls_idle(self):
        server = self.serve(world(audience="all") | harness.ANY_SPEED)
        ann, bob = server.join(name="ann"), server.join(name="bob", pos=FAR)
        ann.call("subscribe", positions=5)
        ann.expect("moved", entity="bob", pos=FAR)
        for x in range(1, 20):
            bob.call("move", pos=[500, 0, x], yaw=90)
        last = ann.expect("moved", pos=[500, 0, 19])
        self.assertAlmostEqual(last["yaw"], 90, places=3)
        turns = [event["tick"] // 24 for event in ann.received("moved")]
        self.assertEqual(len(turns), len(set(turns)))

        ann.call("subscribe", positions=0)
        bob.call("move", pos=BESIDE)
        bob.call("subscribe", positions=5)
        bob.expect("moved", pos=BESIDE)
        wait_until_delivered(ann)
        self.assertEqual(ann.received("moved", pos=BESIDE), [])

    def test_an_object_at_rest_is_reported_to_a_player_that_comes_near(self):
        server = self.serve(world(audience="near") | harness.ANY_SPEED)
        server.backend().call("spawn", name="cat", pos=FAR)
        ann = server.join(name="ann", pos=HALL)
        ann.call("subscribe", positions=120)
        ann.expect("moved", entity="ann")
        for x in 490, 491, 492:
            ann.move(x, 0, 0)
            ann.expect("moved", entity="ann", pos=[x, 0, 0])
        self.assertEqual(len(ann.received("moved", entity="cat")), 1)

    def test_many_positions_go_in_small_packets_on_channel_1(self):
        server = self.serve(world())
        backend, ann = server.backend(), server.join(pos=FAR)
        names = {f"n{i}" for i in range(200)}
        backend.send([{"op": "spawn", "name": name, "pos": FAR} for name in names])
        backend.call("ping")
        ann.call("subscribe", positions=10, entities=sorted(names - {"n7"}))
        server.wait(lambda: len(reported_entities(ann)) >= 199, "all positions")
        self.assertEqual(reported_entities(ann), names - {"n7"})
        for channel, packet in ann.packets:
            moved = {event["ev"] == "moved" for event in msgpack.unpackb(packet)}
            self.assertEqual(moved, {channel == 1})
            self.assertTrue(channel == 0 or len(packet) <= 1200)


if __name__ == "__main__":
    unittest.main()
