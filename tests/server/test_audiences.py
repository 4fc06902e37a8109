"""Who is told of what, in events and in snapshots."""
import unittest

import harness
from yard import BESIDE, CHEST, FAR, HALL, Crowd, hearers, settle, world

BACKEND = None
EVERYONE = {"actor", "inside", "near", "far", "nowhere", BACKEND}
TOLD = {"all": EVERYONE,
        "near": {"actor", "inside", "near", BACKEND},
        "inside": {"actor", "inside", BACKEND},
        "actor": {"actor", BACKEND},
        "backend": {BACKEND}}


class Audiences(harness.Case):
    def gather(self, level):
        self.server = self.serve(level)
        self.backend = self.server.backend()
        self.actor = self.server.join(name="actor", pos=[0, 0, 200])
        self.clients = [self.actor, self.backend, self.server.join(name="inside", pos=HALL),
                        self.server.join(name="near", pos=BESIDE),
                        self.server.join(name="far", pos=FAR), self.server.join(name="nowhere")]

    def assert_told(self, names, ev, **fields):
        self.assertEqual(hearers(self.clients, ev, **fields), names, f"{ev} {fields}")

    def test_each_audience_hears_a_crossing_and_its_players_once(self):
        for audience, told in TOLD.items():
            with self.subTest(audience):
                self.gather(world(audience=audience))
                self.actor.move(*HALL)
                self.assert_told(told, "enter", object="actor")
                self.actor.move(0, 0, 300)
                self.assert_told(told, "exit", object="actor")
                for client in self.clients:
                    numbers = [event["seq"] for event in client.events[2:] if "seq" in event]
                    self.assertEqual(numbers, sorted(set(numbers)))

                late = self.server.join(name="late", pos=BESIDE)
                stranger = self.server.join(name="stranger", pos=[-500, 0, 0])
                self.assertEqual(bool(late.snapshot["inside"]), audience in ("all", "near"))
                self.assertEqual(bool(stranger.snapshot["inside"]), audience == "all")
                self.assertEqual({entity["entity"] for entity in late.snapshot["entities"]},
                                 {"all": EVERYONE - {BACKEND},
                                  "near": {"inside", "near"}}.get(audience, set()))

    def test_nobody_is_near_a_player_that_is_nowhere(self):
        self.gather(world(audience="near"))
        ghost = self.server.connect()
        ghost.send([{"op": "hello", "name": "ghost"}, {"op": "move", "pos": [-500, 0, 0]}])
        self.clients.pop().close()
        self.backend.expect("despawned", entity="nowhere")
        self.backend.expect("spawned", entity="ghost")
        self.assert_told({BACKEND}, "spawned", entity="ghost")
        self.assert_told({BACKEND}, "despawned")

    def test_those_near_a_player_hear_it_come_and_go(self):
        self.gather(world(audience="near"))
        self.server.join(name="guest", pos=[510, 0, 0]).close()
        self.backend.expect("despawned", entity="guest")
        for ev in "spawned", "despawned":
            self.assert_told({"far", BACKEND}, ev, entity="guest")

    def test_a_component_overrules_the_room(self):
        self.gather(world(audience="all", hall={"audience": "backend", "stay": True}))
        self.actor.move(*HALL)
        self.assert_told({BACKEND}, "enter")
        self.assert_told({BACKEND}, "stay")
        self.assertEqual(self.server.join().snapshot["inside"], [])

    def test_a_triggers_own_controller_shares_its_audience_unless_it_has_one(self):
        traps = [{"name": name, "shape": "sphere", "radius": 0.1, "pos": [0, 0, 150],
                  "trigger": {"audience": "backend"}, "controller": controller}
                 for name, controller in (("quiet", {}), ("loud", {"audience": "all"}))]
        self.gather(world(*traps))
        self.actor.move(0, 0, 150)
        self.assert_told({BACKEND}, "activate", controller="quiet")
        self.assert_told(EVERYONE, "activate", controller="loud")

    def test_changes_to_the_world_reach_all_unless_they_are_about_a_player(self):
        self.gather(world(audience="actor"))
        self.actor.call("interact", pos=CHEST)
        self.assert_told(EVERYONE, "interact", target="chest")
        self.assert_told(TOLD["actor"], "focus", target="chest")
        self.assertEqual(self.server.join().snapshot["used"], ["chest"])

        self.backend.call("spawn", name="crate", pos=FAR)
        for entity, told in ("crate", EVERYONE), ("actor", TOLD["actor"]):
            self.backend.call("configure", entity=entity, tags=["red"])
            self.backend.call("disable", entity=entity)
            self.assert_told(told, "configured", entity=entity)
            self.assert_told(told, "disabled", entity=entity)
        snapshot = self.server.join().snapshot
        self.assertEqual(snapshot["disabled"], [{"entity": "crate"}])
        self.assertEqual([entity["entity"] for entity in snapshot["entities"]], ["crate"])

        self.clients.remove(self.actor)
        self.actor.close()
        self.backend.expect("despawned", entity="actor")
        self.assert_told({BACKEND}, "despawned", entity="actor")

    def test_some_kinds_keep_to_their_own_hearers_even_under_all(self):
        graph = {"name": "g", "run": "call", "gates": [{"name": "a", "when": ["true"]}],
                 "roots": [{"name": "r", "gates": ["a"], "do": [{"op": "script", "lua": "f()"}]}]}
        self.gather(world(hall={"stay": True}) | {"graphs": [graph]})
        self.backend.call("teleport", entity="actor", pos=HALL)
        self.backend.call("evaluate", graph="g")
        self.actor.send({"op": "interact"})
        self.assert_told({"actor"}, "denied")
        self.assert_told(TOLD["actor"], "teleported")
        self.assert_told(TOLD["actor"], "stay", object="actor")
        for ev in "gate", "run", "error":
            self.assert_told({BACKEND}, ev)
        self.assertIn('room "main": script:', self.server.log())

    def test_vars_are_secret_unless_the_settings_list_them(self):
        self.gather(world(public_vars=["score"], actor_vars=["gold"]))
        for entity in "actor", "$world":
            for var in "score", "gold", "secret":
                self.backend.call("set", entity=entity, var=var, value=1)
        self.assert_told(EVERYONE, "changed", var="score")
        self.assert_told(TOLD["actor"], "changed", var="gold", entity="actor")
        self.assertEqual(len(self.actor.heard("changed", var="gold")), 1)
        self.assert_told({BACKEND}, "changed", var="secret")
        self.assertEqual(self.server.join().snapshot["vars"],
                         {"actor": {"score": 1}, "$world": {"score": 1}})

        self.backend.call("spawn", name="eye", vars={"gold": 5, "secret": 6})
        eye = self.server.join(role="observer", name="eye")
        self.assertEqual(eye.snapshot["vars"]["eye"], {"gold": 5})

    def test_those_whom_a_reset_releases_hear_of_it(self):
        self.gather(world(audience="actor"))
        settle(self.backend)
        self.backend.call("reset", entity="hall")
        self.assert_told({"inside", BACKEND}, "empty")

    def test_all_who_saw_an_observers_entity_come_see_it_go(self):
        self.gather(world(audience="actor"))
        self.backend.call("spawn", name="eye", pos=FAR)
        self.server.join(role="observer", name="eye")
        self.backend.call("despawn", entity="eye")
        self.assert_told(EVERYONE, "despawned", entity="eye")

    def test_a_tick_is_one_packet(self):
        self.gather(world())
        settle(*self.clients)
        before = len(self.actor.packets)
        self.backend.send([{"op": "spawn", "name": f"n{i}", "pos": HALL} for i in range(100)])
        self.actor.expect("enter", object="n99")
        self.assertEqual(len(self.actor.packets), before + 1)

    def test_a_crowd_under_all_gets_one_warning(self):
        server = self.serve(world())
        Crowd(server, [{"role": "observer", "name": f"n{i}"} for i in range(256)])
        self.assertNotIn("audience", server.log())
        server.join().call("ping")
        server.join().call("ping")
        self.assertEqual(server.log().count("audience: all"), 1)


if __name__ == "__main__":
    unittest.main()
