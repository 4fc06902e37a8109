"""Hello, the three roles, and epochs."""
import unittest

import harness
from fixtures import BESIDE, CHEST, FAR, HALL, Crowd, refused_hello, wait_until_delivered, world


class Hello(harness.Case):
    def test_a_player_gets_the_events_after_its_snapshot(self):
        server = self.serve(world())
        server.join(name="ann", pos=HALL).expect("enter", object="ann")
        bob = server.join(name="bob", pos=HALL, ref=7)
        bob.expect("enter", object="bob")

        self.assertEqual([event["ev"] for event in bob.events],
                         ["welcome", "snapshot", "spawned", "enter"])
        self.assertEqual([bob.welcome[key] for key in ("entity", "room", "tick_rate", "ref")],
                         ["bob", "main", 120, 7])
        self.assertEqual(bob.snapshot["inside"], [{"trigger": "hall", "object": "ann"}])
        self.assertEqual([entity["entity"] for entity in bob.snapshot["entities"]], ["ann"])
        self.assertEqual(bob.snapshot["seq"], bob.welcome["seq"])
        self.assertEqual(bob.received("spawned")[0]["seq"], bob.welcome["seq"] + 1)

    def test_the_default_player_reaches_two_metres(self):
        server = self.serve(world(hall={"tags": ["player"]}))
        ann = server.join(pos=[2.1, 0, 100])
        self.assertEqual(ann.call("interact")["reason"], "no_focus")
        self.assertEqual(ann.call("interact", pos=[1.9, 0, 100])["ev"], "ok")
        server.backend().call("teleport", entity=ann.welcome["entity"], pos=HALL)
        ann.expect("enter", object=ann.welcome["entity"])

    def test_generated_names_avoid_those_that_are_taken(self):
        server = self.serve(world({"name": "player-1"}))
        names = [server.join(**hello).welcome["entity"] for hello in ({"name": "player-2"}, {}, {})]
        self.assertEqual(names, ["player-2", "player-3", "player-4"])

    def test_a_refused_hello_gets_one_error_and_changes_nothing(self):
        server = self.serve(world() | {"prefabs": {"boss": {}, "scout": {"joinable": True}}})
        backend = server.backend()
        server.join(name="ann", prefab="scout")
        server.join(name="eye", role="observer")
        for hello, code in [({"name": "ann"}, "duplicate_name"),
                            ({"name": "hall"}, "duplicate_name"),
                            ({"name": "eye"}, "duplicate_name"),
                            ({"name": "ann", "role": "observer"}, "duplicate_name"),
                            ({"role": "observer"}, "bad_value"),
                            ({"role": "backend", "pos": HALL}, "bad_value"),
                            ({"name": "$self"}, "bad_value"),
                            ({"prefab": "boss"}, "forbidden"),
                            ({"prefab": "nobody"}, "bad_value"),
                            ({"version": 2}, "version"),
                            ({"token": 1}, "bad_value"),
                            ({"pos": [float("nan"), 0, 0]}, "bad_value")]:
            with self.subTest(hello):
                error = refused_hello(server, ref="r", **hello)
                self.assertEqual((error["code"], error["ref"]), (code, "r"))
        wait_until_delivered(backend)
        self.assertEqual([(event["entity"], event["prefab"])
                          for event in backend.received("spawned")], [("ann", "scout")])
        self.assertEqual(backend.received("error"), [])

    def test_hello_comes_first_once_and_in_time(self):
        server = self.serve(world(), "--hello-timeout", 1)
        silent, ann = server.connect(), server.connect()
        ann.move(*HALL)
        ann.send({"op": "ping", "ref": 1})
        ann.send([{"op": "hello"}, {"op": "hello", "ref": 2}, {"op": "ping", "ref": 3}])
        ann.expect("pong", ref=3)
        self.assertEqual([(event["ref"], event["code"]) for event in ann.received("error")],
                         [(1, "forbidden"), (2, "forbidden")])
        silent.wait_closed()
        self.assertEqual([event["code"] for event in silent.events], ["timeout"])
        ann.call("ping")

    def test_a_crowd_that_arrives_together_learns_all_that_it_may_and_no_more(self):
        gift = {"name": "gift", "pos": FAR, "interactable": {"once_per_object": True}}
        server = self.serve(world(gift, audience="near", tick_rate=4))
        server.join(name="ann", pos=HALL)
        veteran, backend = server.join(name="veteran"), server.backend()
        veteran.call("interact", pos=FAR)
        veteran.close()
        Crowd(server, [{"role": "observer", "name": f"n{i}"} for i in range(256)])
        backend.call("ping")

        hellos = [{}, {}, {"name": "veteran"}, {"pos": BESIDE}, {"pos": FAR}, {}]
        clients = [server.connect() for _ in hellos]
        for number, (client, hello) in enumerate(zip(clients, hellos)):
            client.send({"op": "hello", **hello})
            client.snapshot = client.expect("snapshot")
            backend.send({"op": "spawn", "name": f"crate{number}", "audience": "all"})
        backend.call("ping")
        for client, hello in zip(clients, hellos):
            client.call("ping")
            self.assertEqual(client.snapshot["used"], ["gift"] if "name" in hello else [])
            self.assertEqual(bool(client.snapshot["inside"]), hello == {"pos": BESIDE})
            spawns = client.snapshot["entities"] + client.received("spawned")
            known = [spawn["entity"] for spawn in spawns]
            self.assertEqual(sorted(name for name in known if name.startswith("crate")),
                             [f"crate{number}" for number in range(len(hellos))])

    def test_a_disconnect_gives_exits_and_frees_the_name(self):
        server = self.serve(world())
        backend, maker = server.backend(), server.backend()
        maker.call("spawn", name="drone", pos=HALL, transient=True)
        maker.call("spawn", name="crate", pos=HALL)
        ann = server.join(name="ann", pos=HALL)
        ann.expect("enter", object="ann")
        ann.close()
        maker.close()
        for name in "ann", "drone":
            backend.expect("exit", object=name, reason="disconnected")
        self.assertEqual(server.join(name="ann").snapshot["inside"],
                         [{"trigger": "hall", "object": "crate"}])

    def test_a_respawned_player_still_leaves_when_its_connection_closes(self):
        for grace in 0, 0.01:
            server = self.serve(world(reconnect_grace=grace))
            backend, ann = server.backend(), server.join(name="ann")
            backend.call("despawn", entity="ann")
            ann.move(*HALL)
            ann.expect("error", code="unknown_entity", message='"ann" has been despawned')
            backend.call("spawn", name="ann", pos=[0, 0, 50])
            ann.move(*HALL)
            ann.expect("enter", object="ann")
            ann.close()
            backend.expect("exit", object="ann", reason="disconnected")
            self.assertEqual(server.join(name="ann").snapshot["inside"], [])


class Roles(harness.Case):
    def test_a_player_acts_only_for_itself(self):
        server = self.serve(world())
        ann, backend = server.join(name="ann", pos=FAR), server.backend()
        server.join(name="bob", pos=FAR)
        for op, fields in [("move", {"entity": "bob", "pos": HALL}), ("teleport", {"pos": HALL}),
                           ("interact", {"target": "chest", "force": True}),
                           ("spawn", {"name": "x"}), ("query", {"entity": "bob"}), ("step", {})]:
            self.assertEqual(ann.call(op, **fields)["code"], "forbidden", op)
        self.assertEqual(backend.call("step")["code"], "forbidden")
        backend.move(*HALL)
        backend.expect("error", code="forbidden")
        self.assertEqual(backend.received("enter") + backend.received("interact"), [])

    def test_an_observer_follows_an_entity_that_comes_and_goes(self):
        server = self.serve(world(audience="actor"))
        eye, backend = server.join(role="observer", name="eye"), server.backend()
        for _ in range(2):
            backend.call("spawn", name="eye", pos=HALL)
            eye.expect("enter", object="eye")
            backend.call("despawn", entity="eye")
            eye.expect("exit", object="eye", reason="despawned")

    def test_an_observer_can_press_but_cannot_move_and_its_entity_outlasts_it(self):
        server = self.serve(world(audience="actor"))
        backend = server.backend()
        backend.call("spawn", name="eye", pos=CHEST, shape="sphere", radius=1,
                     interactor={"area": {"shape": "sphere", "radius": 2}})
        eye = server.join(role="observer", name="eye")
        self.assertEqual([focus["target"] for focus in eye.snapshot["focused"]], ["chest"])
        eye.move(*HALL)
        eye.expect("error", code="forbidden")
        self.assertEqual(eye.call("move", pos=HALL)["code"], "forbidden")
        self.assertEqual(eye.call("interact")["ev"], "ok")
        eye.close()
        self.assertEqual(backend.call("query", entity="eye")["pos"], CHEST)


class Epochs(harness.Case):
    def test_moves_from_before_a_teleport_are_dropped_and_reported_once(self):
        server = self.serve(world() | harness.ANY_SPEED)
        ann, backend = server.join(name="ann", pos=BESIDE), server.backend()
        backend.call("teleport", entity="ann", pos=FAR)
        epoch = ann.expect("teleported")["epoch"]

        def walk_on():
            ann.move(*HALL)
            backend.call("ping")
            return ann.received("error")

        server.wait(walk_on, "stale_epoch")
        ann.send({"op": "move", "pos": HALL})
        walk_on()
        wait_until_delivered(ann)
        self.assertEqual([event["code"] for event in ann.received("error")], ["stale_epoch"])
        self.assertEqual(ann.received("enter"), [])
        ann.move(*HALL, 0, epoch)
        ann.expect("enter")


if __name__ == "__main__":
    unittest.main()
