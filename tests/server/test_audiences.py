"""Who sees which objects, and so who hears which events."""
import json
import re
import signal
import subprocess
import tempfile
import unittest

import harness
from fixtures import (BESIDE, CHEST, FAR, HALL, Crowd, recipients_of, refused_hello,
                      wait_until_delivered, world)

BACKEND = None
EVERYONE = {"actor", "inside", "near", "far", "nowhere", BACKEND}
RECIPIENTS = {"all": EVERYONE,
              "near": {"actor", "inside", "near", BACKEND},
              "inside": {"actor", "inside", BACKEND},
              "actor": {"actor", BACKEND},
              "backend": {BACKEND}}


def story(client, entity):
    """The kinds of the events about an entity that a client has received."""
    wait_until_delivered(client)
    return [event["ev"] for event in client.events
            if entity in (event.get("entity"), event.get("object")) and event["ev"] != "welcome"]


def seen_in_snapshot(client):
    return {row["entity"] for row in client.snapshot["entities"]}


class Case(harness.Case):
    def start_with_clients(self, level):
        self.server = self.serve(level | harness.ANY_SPEED)
        self.backend = self.server.backend()
        self.actor = self.server.join(name="actor", pos=[0, 0, 200])
        self.clients = [self.actor, self.backend, self.server.join(name="inside", pos=HALL),
                        self.server.join(name="near", pos=BESIDE),
                        self.server.join(name="far", pos=FAR), self.server.join(name="nowhere")]

    def assert_recipients(self, names, ev, **fields):
        self.assertEqual(recipients_of(self.clients, ev, **fields), names, f"{ev} {fields}")


class Range(Case):
    def start(self, *entities, **settings):
        self.server = self.serve(world(*entities, **settings) | harness.ANY_SPEED)
        self.backend = self.server.backend()
        self.ann = self.server.join(name="ann", pos=BESIDE)

    def test_by_default_nobody_can_follow_a_player_from_afar_or_from_nowhere(self):
        server = self.serve({"entities": []})
        spies = [server.join(pos=[5000, 0, 0]), server.join()]
        for spy in spies:
            spy.call("subscribe", positions=30)
        near = server.join(pos=[49, 0, 0])
        near.call("subscribe", positions=30)
        server.join(name="ann", pos=[0, 0, 0]).call("move", pos=[1, 0, 0])
        near.expect("moved", entity="ann", pos=[1, 0, 0])
        self.assertEqual([story(spy, "ann") for spy in spies], [[], []])

    def test_a_player_that_walks_up_is_introduced_and_one_that_walks_off_is_removed(self):
        self.start(public_vars=["hat"])
        bob = self.server.join(name="bob", pos=[-40, 0, 0])
        self.backend.call("set", entity="bob", var="hat", value="red")
        self.backend.call("set", entity="bob", var="secret", value=1)
        for x in -13, -12, -14, -14.1:  # ann is at 8, and sees 20 m with a margin of 2 m
            bob.call("move", pos=[x, 0, 0], yaw=90)
            self.assertEqual(len(story(self.ann, "bob")), {-13: 0, -12: 1, -14: 1, -14.1: 2}[x])
        bob.close()
        self.backend.expect("despawned", entity="bob")
        self.assertEqual(story(self.ann, "bob"), ["appeared", "disappeared"])
        appeared = self.ann.expect("appeared")
        self.assertEqual([appeared.get(key) for key in ("prefab", "pos", "vars", "seq")],
                         ["player", [-12, 0, 0], {"hat": "red"}, None])
        self.assertAlmostEqual(appeared["yaw"], 90)

    def test_appeared_says_what_an_object_is_inside_and_focusing(self):
        self.start({"name": "well", "pos": CHEST, "shape": "sphere", "radius": 3, "trigger": {}})
        bob = self.server.join(name="bob", pos=CHEST)
        bob.expect("focus")
        self.ann.move(0, 0, 90)
        appeared = self.ann.expect("appeared", entity="bob")
        self.assertEqual(appeared["inside"], [{"trigger": "well", "object": "bob"}])
        self.assertEqual([row["target"] for row in appeared["focused"]], ["chest"])
        bob.close()
        self.ann.expect("despawned", entity="bob")
        self.assertCountEqual(story(self.ann, "bob"), ["appeared", "exit", "unfocus", "despawned"])

    def test_a_neighbour_is_heard_entering_a_large_zone(self):
        self.start({"name": "sea", "pos": [1010, 0, 0], "shape": "box", "size": [2000, 9, 2000],
                    "trigger": {}})
        self.server.join(name="bob", pos=BESIDE).move(12, 0, 0)
        self.ann.expect("enter", trigger="sea", object="bob")

    def test_range_is_to_the_nearest_part_of_a_large_object(self):
        self.start()
        for name, x in ("ship", 127), ("wreck", 129):
            self.backend.call("spawn", name=name, pos=[x, 0, 0], shape="box", size=[200, 5, 5])
        self.assertEqual([story(self.ann, name) for name in ("ship", "wreck")], [["spawned"], []])
        self.backend.call("move", entity="ship", yaw=90)
        self.ann.expect("disappeared", entity="ship")

    def test_the_first_snapshot_is_judged_from_the_starting_place(self):
        self.start({"name": "camp", "pos": FAR, "spawn_point": True})
        self.backend.call("spawn", name="tent", pos=FAR)
        self.assertEqual(seen_in_snapshot(self.server.join(name="bob")), {"tent"})
        self.assertEqual(seen_in_snapshot(self.server.join(name="cy", pos=HALL)), {"ann"})

    def test_appeared_lists_the_children_that_are_left(self):
        self.start()
        self.backend.call("spawn", name="tank", pos=FAR,
                          children=[{"name": "gun"}, {"name": "lid"}])
        self.backend.call("despawn", entity="tank/lid")
        self.backend.call("tag", entity="tank/gun", tag="hot")
        self.ann.move(*FAR)
        self.assertEqual([(row["entity"], row["tags"])
                          for row in self.ann.expect("appeared")["children"]],
                         [("tank/gun", ["hot"])])

    def test_a_passenger_names_its_vehicle_only_to_those_who_see_that(self):
        self.start()
        for name, audience in ("car", "near"), ("ghost", "backend"):
            self.backend.call("spawn", name=name, pos=BESIDE, audience=audience)
            self.backend.call("configure", entity="ann", parent=name, root=True)
        self.assertEqual([self.ann.expect("configured").get("parent") for _ in "12"], ["car", None])

    def test_a_narrow_subscription_still_gets_matching_pairs(self):
        self.start({"name": "sea", "shape": "sphere", "radius": 200, "trigger": {}})
        bob = self.server.join(name="bob", pos=[100, 0, 0])
        for narrow in {"entities": ["sea"]}, {"entities": [], "events": ["enter", "exit"]}:
            self.ann.call("subscribe", **narrow)
            for x in 10, 100:
                bob.call("move", pos=[x, 0, 0])
        self.assertEqual(story(self.ann, "bob"), ["enter", "exit"] * 2)

    def test_a_shared_zone_does_not_show_where_a_newcomer_came_from(self):
        self.start({"name": "map", "shape": "sphere", "radius": 9000, "trigger": {}},
                   {"name": "gate", "pos": FAR, "shape": "sphere", "radius": 2,
                    "trigger": {"on_enter": {"op": "teleport", "pos": BESIDE}}})
        self.server.join(name="bob", pos=FAR)
        self.ann.expect("appeared", entity="bob")
        wait_until_delivered(self.ann)
        self.assertEqual([event for event in self.ann.events if event.get("pos") == FAR], [])

    def test_a_reload_changes_what_is_seen(self):
        path = self.world_file(world())
        server = self.serve(path)
        ann, _ = server.join(name="ann", pos=HALL), server.join(name="bob", pos=FAR)
        for settings, ev in (({"near_radius": 600}, "appeared"), ({}, "disappeared"),
                             ({"audience": "all"}, "appeared"), ({}, "disappeared")):
            path.write_text(json.dumps(world(**settings)))
            server.process.send_signal(signal.SIGHUP)
            ann.expect(ev, entity="bob")
        path.write_text(json.dumps(world()).replace('"name": "chest"',
                                                    '"name": "chest", "audience": "backend"'))
        server.process.send_signal(signal.SIGHUP)
        ann.expect("disappeared", entity="chest")

    def test_a_snapshot_lists_the_scenery_that_has_been_hidden(self):
        self.start()
        self.backend.call("configure", entity="chest", audience="backend")
        self.assertEqual(story(self.ann, "chest"), ["disappeared"])
        self.assertEqual(self.server.join().snapshot["disappeared"], ["chest"])


class Hiding(Case):
    def test_an_unseen_name_gets_the_answer_of_one_that_does_not_exist(self):
        keys = {"name": "stash", "interactable": {}}
        answers = []
        for entities in [], [keys | {"audience": "backend"}], [keys | {"audience": "team"}], [
                keys | {"pos": FAR, "static": False}]:
            ann = self.serve(world(*entities)).join(name="ann", pos=HALL)
            answers.append([ann.call(op, target=name) | {"tick": 0}
                            for op in ("interact", "focus", "unfocus", "drop")
                            for name in ("stash", "stahs")])
            self.assertEqual(ann.received("focus"), [])
        self.assertEqual(answers[1:], answers[:1] * 3)
        self.assertEqual(answers[0][0]["code"], "unknown_entity")

    def test_those_who_see_a_target_but_not_its_user_get_used(self):
        self.start_with_clients(world())
        self.actor.call("interact", pos=CHEST)
        self.assert_recipients({"actor", BACKEND}, "interact", target="chest", used=True)
        self.assert_recipients(EVERYONE - {"actor", BACKEND}, "used")
        used = self.clients[-1].expect("used")
        self.assertEqual((used.keys(), used["target"]), ({"ev", "tick", "seq", "target"}, "chest"))
        self.assertEqual(self.server.join().snapshot["used"], ["chest"])

    def test_a_private_crate_does_not_name_who_looted_it(self):
        crate = {"name": "crate", "pos": [4, 0, 9],
                 "interactable": {"single_use": True, "audience": "actor"}}
        self.start_with_clients(world(crate, audience="all"))
        self.actor.call("interact", pos=crate["pos"])
        self.assert_recipients({"actor", BACKEND}, "interact")
        self.assert_recipients(EVERYONE - {"actor", BACKEND}, "used", target="crate")

    def test_an_emit_about_no_entity_reaches_everyone_unless_an_audience_is_given(self):
        for room, own, recipients in (("near", {}, EVERYONE), ("actor", {}, {BACKEND}),
                                      ("near", {"audience": "backend"}, {BACKEND}),
                                      ("actor", {"audience": "all"}, EVERYONE),
                                      ("near", {"entity": "far"}, {"far", BACKEND})):
            with self.subTest(room, **own):
                self.start_with_clients(world(audience=room))
                self.backend.call("emit", name="news", **own)
                self.assert_recipients(recipients, "emit")


class Teams(Case):
    """The world is the manual's."""

    def setUp(self):
        page = (harness.SOURCE / "docs/players.md").read_text()
        level = re.search(r"```yaml\n(settings: {audience.*?)```", page, re.S)[1]
        self.secret = tempfile.NamedTemporaryFile("w")
        self.addCleanup(self.secret.close)
        print("a secret for tests, of more than 32 bytes", file=self.secret, flush=True)
        self.server = self.serve(level, "--secret-file", self.secret.name)
        self.backend = self.server.backend(token=self.token("--role", "backend"))
        self.ann, self.bob, self.eve = (
            self.join("ann", "red", 5), self.join("bob", "red", 900), self.join("eve", "blue", 6))
        self.clients = [self.backend, self.ann, self.bob, self.eve]

    def token(self, *flags):
        return subprocess.check_output(
            [harness.program("tripline"), "token", "--secret-file", self.secret.name, *flags],
            text=True, env=harness.environment()).strip()

    def join(self, name, team, x):
        return self.server.join(
            token=self.token("--name", name, "--team", team, "--pos", f"{x},0,0"))

    def test_a_team_sees_its_members_and_its_mine_from_anywhere(self):
        self.assertEqual(seen_in_snapshot(self.bob), {"mine", "ann"})
        self.assertEqual(seen_in_snapshot(self.eve), {"ann"})
        self.eve.move(0, 0, 0)
        self.assert_recipients({"ann", BACKEND}, "enter", trigger="mine")
        self.assertNotIn("mine", json.dumps(self.eve.events))

    def test_an_announcement_reaches_those_who_do_not_see_the_actor(self):
        self.backend.call("teleport", entity="eve", pos=[80, 0, 0])
        self.assert_recipients({"ann", "bob", "eve", BACKEND}, "enter", trigger="hill")
        self.assertEqual(story(self.bob, "eve"), ["enter"])

    def test_each_kind_of_var_has_its_readers(self):
        for var in "health", "ammo", "gold", "secret":
            self.backend.call("set", entity="ann", var=var, value=1)
        self.assert_recipients({"ann", "bob", "eve", BACKEND}, "changed", var="health")
        self.assert_recipients({"ann", "bob", BACKEND}, "changed", var="ammo")
        self.assert_recipients({"ann", BACKEND}, "changed", var="gold")
        self.assert_recipients({BACKEND}, "changed", var="secret")
        self.assertEqual(self.join("cy", "red", 0).snapshot["vars"],
                         {"ann": {"health": 1, "ammo": 1}})

    def test_a_command_changes_a_players_team(self):
        self.backend.call("set", entity="ann", var="ammo", value=7)
        self.backend.call("configure", entity="eve", team="red")
        self.assertEqual(self.eve.expect("appeared", entity="ann")["vars"], {"ammo": 7})
        self.eve.expect("appeared", entity="mine")
        self.bob.expect("appeared", entity="eve")
        self.backend.call("configure", entity="ann", team=None)
        self.bob.expect("disappeared", entity="ann")
        self.ann.expect("disappeared", entity="mine")

    def test_a_triggers_alarm_goes_to_its_own_team(self):
        self.backend.call("spawn", name="wire", team="red", pos=[9, 0, 0], shape="sphere", radius=1,
                          trigger={"audience": "team", "on_enter": {"op": "emit", "name": "alarm"}})
        self.clients.append(self.join("fay", "blue", 900))
        self.eve.move(9, 0, 0)
        self.assert_recipients({"ann", "bob", "eve", BACKEND}, "emit")

    def test_a_second_token_shows_nothing_of_the_old_team(self):
        bob = self.join("bob", "blue", 900)
        self.assertEqual((seen_in_snapshot(bob), story(bob, "mine")), ({"bob", "eve"}, []))
        self.ann.expect("disappeared", entity="bob")

    def test_a_tokens_team_lasts_for_one_visit(self):
        self.bob.close()
        self.backend.expect("despawned", entity="bob")
        bob = self.server.join(token=self.token("--name", "bob"))
        self.assertEqual((seen_in_snapshot(bob), story(bob, "mine")), (set(), []))

    def test_a_player_keeps_its_tokens_team_until_its_exits_have_run(self):
        note = {"op": "set", "entity": "$self", "var": "last", "value": {"lua": "object.team"}}
        self.backend.call("spawn", name="camp", pos=[900, 0, 0], shape="sphere", radius=1,
                          trigger={"on_exit": note})
        self.backend.expect("enter", trigger="camp")
        self.bob.close()
        self.assertEqual(self.backend.expect("changed", var="last")["value"], "red")

    def test_an_observer_without_an_entity_sees_its_team(self):
        coach = self.server.join(
            token=self.token("--name", "coach", "--role", "observer", "--team", "red"))
        self.assertEqual(seen_in_snapshot(coach), {"mine", "ann", "bob"})

    def test_a_backend_can_look_through_a_player_and_a_player_cannot(self):
        double = self.server.backend(token=self.token("--role", "backend"), **{"as": "eve"})
        self.assertEqual(seen_in_snapshot(double), {"ann", "eve"})
        wait_until_delivered(self.eve)
        before = len(self.eve.events)
        for x in 0, 80:
            self.backend.call("teleport", entity="ann", pos=[x, 0, 0])
        wait_until_delivered(self.eve, double)
        heard = [[event for event in events if event["ev"] != "pong"]
                 for events in (double.events[2:], self.eve.events[before:])]
        for event in heard[0]:
            self.assertEqual(bool(event.pop("unix_time", None)), "seq" in event)
        self.assertEqual(heard[0], heard[1])
        self.assertEqual([event["ev"] for event in heard[0]], ["enter", "disappeared", "enter"])
        error = refused_hello(self.server, token=self.token("--name", "cy"), **{"as": "ann"})
        self.assertEqual(error["code"], "forbidden")


class Audiences(Case):
    def test_each_audience_gets_a_crossing_once_and_a_matching_snapshot(self):
        for audience, recipients in RECIPIENTS.items():
            with self.subTest(audience):
                self.start_with_clients(world(audience=audience))
                self.actor.move(*HALL)
                self.assert_recipients(recipients, "enter", object="actor")
                self.actor.move(0, 0, 300)
                self.assert_recipients(recipients, "exit", object="actor")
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

    def test_nobody_is_near_a_player_without_a_position(self):
        self.start_with_clients(world(audience="near"))
        unplaced = self.server.connect()
        unplaced.send([{"op": "hello", "name": "ghost"}, {"op": "move", "pos": [-500, 0, 0]}])
        self.clients.pop().close()
        self.backend.expect("despawned", entity="nowhere")
        self.backend.expect("spawned", entity="ghost")
        self.assert_recipients({BACKEND}, "spawned", entity="ghost")
        self.assert_recipients({BACKEND}, "despawned")

    def test_those_near_a_player_hear_it_come_and_go(self):
        self.start_with_clients(world(audience="near"))
        self.server.join(name="guest", pos=[510, 0, 0]).close()
        self.backend.expect("despawned", entity="guest")
        for ev in "spawned", "despawned":
            self.assert_recipients({"far", BACKEND}, ev, entity="guest")

    def test_a_component_overrules_the_room(self):
        self.start_with_clients(world(audience="all", hall={"audience": "backend", "stay": True}))
        self.actor.move(*HALL)
        self.assert_recipients({BACKEND}, "enter")
        self.assert_recipients({BACKEND}, "stay")
        self.assertEqual(self.server.join().snapshot["inside"], [])

    def test_a_triggers_own_controller_shares_its_audience_unless_it_has_one(self):
        traps = [{"name": name, "shape": "sphere", "radius": 0.1, "pos": [0, 0, 150],
                  "trigger": {"audience": "backend"}, "controller": controller}
                 for name, controller in (("quiet", {}), ("loud", {"audience": "all"}))]
        self.start_with_clients(world(*traps))
        self.actor.move(0, 0, 150)
        self.assert_recipients({BACKEND}, "activate", controller="quiet")
        self.assert_recipients(EVERYONE, "activate", controller="loud")

    def test_changes_reach_those_who_see_the_entity(self):
        self.start_with_clients(world())
        self.backend.call("spawn", name="crate", pos=FAR)
        for entity, recipients in (("hall", EVERYONE), ("crate", {"far", BACKEND}),
                                   ("actor", {"actor", BACKEND})):
            self.backend.call("configure", entity=entity, tags=["red"])
            self.backend.call("disable", entity=entity)
            self.assert_recipients(recipients, "configured", entity=entity)
            self.assert_recipients(recipients, "disabled", entity=entity)
        snapshot = self.server.join(pos=FAR).snapshot
        self.assertEqual(snapshot["disabled"], [{"entity": "hall"}, {"entity": "crate"}])
        self.assertEqual([row["entity"] for row in snapshot["entities"]], ["hall", "far", "crate"])

    def test_some_kinds_of_event_have_fixed_recipients_even_under_all(self):
        graph = {"name": "g", "run": "call", "gates": [{"name": "a", "when": ["true"]}],
                 "roots": [{"name": "r", "gates": ["a"], "do": [{"op": "script", "lua": "f()"}]}]}
        self.start_with_clients(world(audience="all", hall={"stay": True}) | {"graphs": [graph]})
        self.backend.call("teleport", entity="actor", pos=HALL)
        self.backend.call("evaluate", graph="g")
        self.actor.send({"op": "interact"})
        self.assert_recipients(RECIPIENTS["actor"], "denied")
        self.assert_recipients(RECIPIENTS["actor"], "teleported")
        self.assert_recipients(RECIPIENTS["actor"], "stay", object="actor")
        for ev in "gate", "run", "error":
            self.assert_recipients({BACKEND}, ev)
        self.assertIn('room "main": script:', self.server.log())

    def test_vars_are_secret_unless_the_settings_list_them(self):
        self.start_with_clients(world(audience="all", public_vars=["score"], actor_vars=["gold"]))
        for entity in "actor", "$world":
            for var in "score", "gold", "secret":
                self.backend.call("set", entity=entity, var=var, value=1)
        self.assert_recipients(EVERYONE, "changed", var="score")
        self.assert_recipients(RECIPIENTS["actor"], "changed", var="gold", entity="actor")
        self.assertEqual(len(self.actor.received("changed", var="gold")), 1)
        self.assert_recipients({BACKEND}, "changed", var="secret")
        self.assertEqual(self.server.join().snapshot["vars"],
                         {"actor": {"score": 1}, "$world": {"score": 1}})

        self.backend.call("spawn", name="eye", vars={"gold": 5, "secret": 6})
        eye = self.server.join(role="observer", name="eye")
        self.assertEqual(eye.snapshot["vars"]["eye"], {"gold": 5})

    def test_all_who_see_a_trigger_get_the_empty_of_its_reset(self):
        self.start_with_clients(world(audience="actor"))
        wait_until_delivered(self.backend)
        self.backend.call("reset", entity="hall")
        self.assert_recipients(EVERYONE, "empty")

    def test_a_tick_is_one_packet(self):
        self.start_with_clients(world(audience="all"))
        wait_until_delivered(*self.clients)
        before = len(self.actor.packets)
        self.backend.send([{"op": "spawn", "name": f"n{i}", "pos": HALL} for i in range(100)])
        self.actor.expect("enter", object="n99")
        self.assertEqual(len(self.actor.packets), before + 1)

    def test_a_crowd_under_all_gets_one_warning(self):
        server = self.serve(world(audience="all"))
        Crowd(server, [{"role": "observer", "name": f"n{i}"} for i in range(256)])
        self.assertNotIn("audience", server.log())
        server.join().call("ping")
        server.join().call("ping")
        self.assertEqual(server.log().count("audience: all"), 1)


if __name__ == "__main__":
    unittest.main()
