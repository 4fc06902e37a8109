"""What a room remembers of players who leave."""
import json
import pathlib
import signal
import tempfile
import time
import unittest

import harness
import jwt

SECRET = "a secret for tests, of over 32 bytes"
EXAMPLES = harness.SOURCE / "examples"
HALL, CHEST, AWAY = [0, 0, 0], [0, 0, 100], [50, 0, 50]
PLAYER = {"tags": ["player", "novice"], "shape": "sphere", "radius": 0.5, "vars": {"gold": 50},
          "interactor": {"area": {"shape": "sphere", "radius": 2}},
          "children": [{"name": "hand", "shape": "point"}, {"name": "hat", "shape": "point"}]}
PAY = {"op": "add", "entity": "$object", "var": "gold", "value": 5}


def world(*entities, player=PLAYER, graphs=(), **settings):
    return {"settings": {"tick_rate": 120, "actor_vars": ["gold"], **settings},
            "prefabs": {"player": player}, "entities": list(entities), "graphs": list(graphs)}


def hall(**trigger):
    return {"name": "hall", "pos": HALL, "shape": "sphere", "radius": 5, "trigger": trigger}


def chest(*reaction, **keys):
    return {"name": "chest", "pos": CHEST, "interactable": {"on_interact": list(reaction), **keys}}


def sign(**claims):
    return jwt.encode({"exp": int(time.time()) + 600, **claims}, SECRET)


class Case(harness.Case):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.scratch = pathlib.Path(temporary.name)
        self.data = "--data", self.scratch / "data"
        self.secret = "--secret-file", self.scratch / "secret"
        self.secret[1].write_text(SECRET)

    def start(self, level, *flags):
        self.path, self.flags = self.world_file(level), flags
        return self.start_again()

    def start_again(self):
        self.server = self.serve(self.path, *self.flags)
        self.backend = self.server.backend(token=sign(role="backend"))
        return self.server

    def crash(self):
        self.server.crash()
        self.start_again()

    def reload(self, level):
        before = self.server.log().count("reloaded")
        self.path.write_text(json.dumps(level))
        self.server.process.send_signal(signal.SIGHUP)
        self.server.wait(lambda: self.server.log().count("reloaded") > before)

    def join(self, **hello):
        player = self.server.join(**hello)
        player.call("ping")
        return player

    def leave(self, player):
        """Closes the connection, and returns the `left` event that the backend gets."""
        player.close()
        return self.backend.expect("left", entity=player.welcome["entity"])

    def run_ok(self, op, **fields):
        self.assertEqual(self.backend.call(op, **fields)["ev"], "ok")

    def query(self, entity="ann"):
        keys = self.backend.call("query", entity=entity)
        return {key: value for key, value in keys.items() if key not in ("tick", "ref")}

    def gold(self, entity="ann"):
        return self.query(entity)["vars"]["gold"]


class Returning(Case):
    def play(self):
        self.join(name="ann", pos=AWAY, yaw=90)
        self.run_ok("set", entity="ann", var="gold", value=7)
        self.run_ok("set", entity="ann/hand", var="ring", value="gold")
        self.run_ok("tag", entity="ann", tag="hero")
        self.run_ok("untag", entity="ann", tag="novice")
        self.run_ok("configure", entity="ann", max_speed=3, interactor={"single_focus": False})
        self.run_ok("disable", entity="ann/hand")
        self.run_ok("despawn", entity="ann/hat")
        self.run_ok("spawn", name="torch", parent="ann/hand", pos=[0, 1, 0], vars={"fuel": 3},
                    interactable={"single_use": True})
        return self.state()

    def state(self):
        return [self.query(name) for name in ("ann", "ann/hand", "ann/hat", "torch")]

    def test_a_players_state_outlasts_every_way_of_leaving(self):
        def say_goodbye():
            self.server.clients[-1].peer.disconnect(1)
            self.backend.expect("left", reason="disconnected")

        def stop():
            self.server.stop()
            self.start_again()

        def crash_twice():
            self.crash()
            self.crash()

        self.start(world(), *self.data)
        played = self.play()
        for way in say_goodbye, lambda: self.leave(self.server.clients[-1]), stop, crash_twice:
            way()
            self.assertEqual(self.query("torch")["code"], "unknown_entity")
            ann = self.join(name="ann")
            self.assertEqual(self.state(), played)
            self.assertEqual(ann.welcome["pos"], AWAY)
            self.assertAlmostEqual(ann.welcome["yaw"], 90)
            ann.expect("changed", entity="ann", var="gold", value=7)
            ann.expect("spawned", entity="torch", parent="ann/hand")
            ann.expect("despawned", entity="ann/hat")

    def test_a_players_state_outlasts_the_unloading_of_its_room(self):
        server = self.start(world(chest(PAY)), *self.data, "--room-linger", 0, "--max-rooms", 2)
        ann = self.join(name="ann", room="inn", pos=CHEST)
        ann.call("interact")
        ann.close()

        def opens(room):
            client = server.connect()
            client.send({"op": "hello", "room": room})
            server.wait(lambda: client.events)
            client.close()
            return client.received("welcome")
        server.wait(lambda: opens("another"), "the inn to make way")
        server.wait(lambda: opens("inn"), "the other room to make way")
        self.join(name="ann", room="inn").expect("changed", var="gold", value=55)

    def test_the_key_of_the_door_example_outlasts_a_crash(self):
        self.start(EXAMPLES / "door/world.yaml", *self.data)
        self.assertEqual(self.join(name="ann", pos=[-6, 0, 0]).call("interact")["ev"], "ok")
        self.crash()
        ann = self.join(name="ann", pos=[0, 0, 3])
        self.assertEqual(ann.call("interact", target="door")["ev"], "ok")

    def test_guarded_rewards_are_paid_once(self):
        once = {"name": "welcome", "per": "player", "gates": [{"name": "here", "when": "true"}],
                "roots": [{"name": "gift", "gates": ["here"], "once": True, "do": PAY}]}
        self.start(world(hall(when="not object.vars.paid", on_enter=[
            PAY, {"op": "set", "var": "paid", "value": True}]), graphs=[once]), *self.data)
        for way in self.leave, lambda _: self.crash(), self.leave:
            ann = self.join(name="ann", pos=HALL)
            self.assertEqual(self.gold(), 60)
            way(ann)

    def test_joining_in_the_tick_of_leaving_loses_nothing(self):
        server = self.start(world(chest(PAY, single_use=True), tick_rate=1))
        old, new = self.join(name="ann", pos=[0, 0, 99.5]), server.connect()
        old.call("interact")
        old.move(0, 0, 99)
        old.close()
        new.send({"op": "hello", "name": "ann"})
        new.expect("changed", var="gold", value=55)

    def test_reactions_to_a_players_last_exits_are_remembered(self):
        self.start(world(hall(
            on_enter=[{"op": "configure", "max_speed": 1},
                      {"op": "spawn", "name": "mud", "parent": "$object"}],
            on_exit=[{"op": "configure", "max_speed": None}, {"op": "despawn", "entity": "mud"}])))
        self.leave(self.join(name="ann", pos=HALL))
        self.join(name="ann", pos=AWAY)
        self.assertNotIn("max_speed", self.query())
        self.assertEqual(self.query("mud")["code"], "unknown_entity")

    def test_a_child_whose_name_was_taken_returns_under_another(self):
        self.start(world())
        self.play()
        self.leave(self.server.clients[-1])
        self.run_ok("spawn", name="torch")
        self.join(name="ann")
        self.assertEqual(self.query("torch~1")["vars"], {"fuel": 3})

    def test_a_respawned_entity_is_remembered_too(self):
        self.start(world(), *self.data)
        self.join(name="ann")
        self.run_ok("despawn", entity="ann")
        self.run_ok("spawn", name="ann", prefab="player", vars={"gold": 1})
        self.crash()
        self.join(name="ann")
        self.assertEqual(self.gold(), 1)

    def test_a_player_that_goes_with_its_parent_is_remembered(self):
        self.start(world({"name": "cart"}))
        ann = self.join(name="ann", pos=AWAY)
        self.run_ok("add", entity="ann", var="gold", value=1)
        self.run_ok("configure", entity="ann", parent="cart")
        self.run_ok("despawn", entity="cart")
        self.backend.expect("left", entity="ann", reason="despawned")
        ann.close()
        self.join(name="ann")
        self.assertEqual(self.gold(), 51)


class Delays(Case):
    def test_a_crash_during_a_chest_s_delay_pays_on_return(self):
        self.start(world(chest(PAY, {"op": "emit", "name": "creak"}, single_use=True, delay=1)),
                   *self.data)
        self.join(name="ann", pos=CHEST).call("interact")
        self.crash()
        self.backend.expect("emit", name="creak")  # the rest of the reaction does not wait
        self.crash()
        for _ in range(2):
            ann = self.join(name="ann")
            self.assertEqual(self.gold(), 55)
            self.leave(ann)

    def test_deferred_commands_keep_their_order_and_are_evaluated_when_they_run(self):
        lua = 'command{op = "add", entity = object, var = "gold", value = 1}'
        self.start(world(chest(*({**command, "delay": 1} for command in [
            {"op": "tag", "entity": "$object", "tag": "lucky"},
            {**PAY, "when": "object.tags.lucky"},
            {**PAY, "op": "set", "value": {"lua": "object.vars.gold * 2"}},
            {"op": "script", "lua": lua},
            {**PAY, "entity": {"lua": "world.winner"}},
            {"op": "spawn", "name": "medal", "parent": "$object/hand"},
            {"op": "set", "entity": "$world", "var": "winner", "value": "nobody"}]))))
        self.run_ok("set", entity="$world", var="winner", value="ann")
        ann = self.join(name="ann", pos=CHEST)
        ann.call("interact")
        self.leave(ann)
        self.backend.expect("changed", value="nobody")
        self.join(name="ann")
        self.assertEqual([self.gold(), self.query("medal")["parent"]], [116, "ann/hand"])

    def test_a_named_timer_is_still_replaced_after_a_return(self):
        self.start(world(hall(on_enter=[{**PAY, "delay": 1, "timer": "wage"},
                                        {"op": "emit", "name": "done", "delay": 1.1}])))
        self.leave(self.join(name="ann", pos=HALL))
        self.join(name="ann")
        entered = [self.backend.expect("enter")["tick"] for _ in range(2)]
        self.backend.expect("emit", name="done", tick=entered[1] + 132)
        self.assertEqual(self.gold(), 55 if entered[1] - entered[0] <= 120 else 60)

    def test_a_timer_that_leaving_started_is_cancelled_by_returning(self):
        self.start(world(hall(on_exit=[{"op": "despawn", "delay": 0.1, "timer": "out"},
                                       {"op": "emit", "name": "done", "delay": 0.1}],
                              on_enter={"op": "emit", "name": "safe", "timer": "out"})))
        self.leave(self.join(name="ann", pos=HALL))
        self.backend.expect("emit", name="done")
        self.join(name="ann")
        self.assertEqual(self.gold(), 50)

    def test_a_delayed_despawn_of_a_child_still_happens(self):
        self.start(world(chest({"op": "spawn", "name": "buff", "parent": "$object"},
                               {"op": "despawn", "entity": "buff", "delay": 1},
                               {"op": "emit", "name": "done", "delay": 1})))
        ann = self.join(name="ann", pos=CHEST)
        ann.call("interact")
        self.leave(ann)
        self.backend.expect("emit", name="done")
        self.join(name="ann")
        self.assertEqual(self.query("buff")["code"], "unknown_entity")

    def test_nothing_waits_for_a_player_that_was_forgotten(self):
        self.start(world(chest({**PAY, "delay": 1}, {"op": "emit", "name": "done", "delay": 1})))
        ann = self.join(name="ann", pos=CHEST)
        ann.call("interact")
        self.leave(ann)
        self.run_ok("forget", entity="ann")
        self.join(name="ann")
        self.backend.expect("emit", name="done")
        self.assertEqual(self.gold(), 50)


class Forgetting(Case):
    def join_and_set_gold(self, **hello):
        player = self.join(pos=AWAY, **hello)
        self.run_ok("set", entity=player.welcome["entity"], var="gold", value=7)
        return player

    def assert_starts_afresh(self, name="ann"):
        player = self.join(name=name)
        self.assertEqual([self.gold(name), "pos" in player.welcome], [50, False])
        self.leave(player)

    def test_despawn_and_forget_drop_the_state_of_present_and_absent_players(self):
        self.start(world())
        for op in "despawn", "forget":
            self.leave(self.join_and_set_gold(name="ann"))
            self.run_ok(op, entity="ann")
            self.assert_starts_afresh()
            ann = self.join_and_set_gold(name="ann")
            self.run_ok(op, entity="ann")
            ann.close()
            self.assert_starts_afresh()
        self.assertEqual(self.backend.call("forget", entity="anne")["code"], "unknown_entity")
        self.assertEqual(self.join().call("forget", entity="ann")["code"], "forbidden")

    def test_a_guest_is_not_remembered(self):
        self.start(world())
        left = self.leave(self.join_and_set_gold())
        self.assertEqual([left["vars"], left.get("account")], [{"gold": 7}, None])
        self.assert_starts_afresh(left["entity"])
        self.assertNotEqual(self.join().welcome["entity"], left["entity"])

    def test_remember_false_starts_everyone_afresh_and_destroys_nothing(self):
        self.start(world())
        ann = self.join_and_set_gold(name="ann")
        self.reload(world(remember=False))
        self.leave(ann)
        self.assert_starts_afresh()
        self.leave(self.join_and_set_gold(name="bob"))
        self.assert_starts_afresh("bob")
        self.reload(world())
        self.join(name="ann")
        self.assertEqual(self.gold(), 7)

    def test_the_longest_absent_is_evicted_with_its_state(self):
        self.start(world(), "--max-remembered", 2)
        watcher = self.join()
        for name in "ann", "bob", "ann", "cy":
            self.leave(self.join_and_set_gold(name=name))
        evicted = self.backend.expect("evicted")
        self.assertEqual([evicted[key] for key in ("entity", "account", "vars", "tags", "pos")],
                         ["bob", "bob", {"gold": 7}, ["novice", "player"], AWAY])
        watcher.call("ping")
        self.assertEqual(watcher.received("left") + watcher.received("evicted"), [])
        self.join(name="ann")
        self.assertEqual(self.gold(), 7)
        self.assert_starts_afresh("bob")


class Tokens(Case):
    def test_a_token_s_tags_last_one_visit_and_its_vars_stay(self):
        self.start(world(), *self.secret, *self.data)
        self.join(token=sign(sub="ann", jti="1", tags=["admin", "novice"], vars={"gold": 9}))
        self.assertEqual([self.gold(), self.query()["tags"]], [9, ["admin", "novice", "player"]])
        self.crash()
        self.join(token=sign(sub="ann"))
        self.assertEqual([self.gold(), self.query()["tags"]], [9, ["novice", "player"]])

    def test_a_token_that_takes_the_entity_over_brings_its_own_claims(self):
        self.start(world(), *self.secret)
        self.join(token=sign(sub="ann", tags=["admin", "vip"]))
        token = sign(sub="ann", jti="1", tags=["vip", "red"], vars={"gold": 3})
        ann = self.join(token=token)
        self.assertTrue(ann.welcome["resumed"])
        self.assertEqual([self.gold(), self.query()["tags"]],
                         [3, ["novice", "player", "red", "vip"]])
        self.run_ok("set", entity="ann", var="gold", value=0)
        self.leave(self.join(token=token, resume=ann.welcome["resume"]))
        self.join(token=sign(sub="ann"))
        self.assertEqual([self.gold(), self.query()["tags"]], [0, ["novice", "player"]])

    def test_null_unsets_a_remembered_var(self):
        self.start(world(), *self.secret)
        self.leave(self.join(token=sign(sub="ann", jti="1", vars={"key": True})))
        self.join(token=sign(sub="ann", jti="2", vars={"key": None}))
        self.assertEqual(self.query()["vars"], {"gold": 50})

    def test_a_reload_does_not_bring_back_a_token_s_tag_that_was_taken(self):
        self.start(world(), *self.secret)
        self.join(token=sign(sub="ann", tags=["admin"]))
        self.run_ok("configure", entity="ann", tags=["player"])
        self.reload(world(player=PLAYER | {"tags": ["player", "new"]}))
        self.assertEqual(self.query()["tags"], ["new", "player"])

    def test_the_name_of_an_entity_that_a_reload_removed_is_not_free(self):
        self.start(world({"name": "guard"}), *self.secret)
        self.reload(world())
        self.leave(self.join(token=sign(sub="guard", jti="1", vars={"gold": 1})))
        self.reload(world({"name": "guard"}))
        self.assertEqual(self.query("guard")["ev"], "result")
        self.run_ok("forget", entity="guard")
        self.join(token=sign(sub="guard"))
        self.assertEqual(self.gold("guard~1"), 50)

    def test_vars_need_a_jti(self):
        self.start(world(), *self.secret)
        for claims, cause in [({"vars": {"gold": 9}}, "jti"),
                              ({"vars": {"a": []}, "jti": "1"}, "vars")]:
            client = self.server.connect()
            client.send({"op": "hello", "token": sign(sub="ann", **claims)})
            self.assertIn(cause, client.expect("error", code="unauthorized")["message"])

    def test_a_token_without_sub_cannot_take_a_name(self):
        self.start(world(), *self.secret)
        self.leave(self.join(token=sign(sub="ann", jti="1", vars={"gold": 9})))
        guest = self.join(token=sign(), name="ann")
        self.assertEqual([guest.welcome["entity"], self.gold("player-1")], ["player-1", 50])
        observer = self.server.connect()
        observer.send({"op": "hello", "token": sign(role="observer"), "name": "ann"})
        self.assertIn("`sub`", observer.expect("error")["message"])

    def test_an_account_whose_name_is_taken_gets_another(self):
        self.start(world({"name": "guard"}), *self.secret, *self.data)
        guard = self.join(token=sign(sub="guard", jti="1", vars={"gold": 9}))
        self.assertEqual(guard.welcome["entity"], "guard~1")
        for hello in {"token": sign(sub="guard")}, {"token": sign(sub="guard", jti="1")}, {}:
            guard = self.join(resume=guard.welcome["resume"], **hello)
            self.assertEqual([guard.welcome["entity"], guard.welcome["resumed"]], ["guard~1", True])
        self.assertEqual(self.leave(guard)["account"], "guard")
        self.assertEqual(self.join(token=sign(sub="guard~1")).welcome["entity"], "guard~1~1")
        self.crash()
        self.join(token=sign(sub="guard"))
        self.assertEqual(self.gold("guard~1"), 9)

    def test_state_follows_an_account_whose_name_a_new_level_takes(self):
        shrine = chest(PAY, once_per_object=True)
        self.start(world(shrine), *self.secret)
        guard = self.join(token=sign(sub="guard", pos=CHEST))
        guard.call("interact")
        self.run_ok("set", entity="guard/hand", var="gold", value=1)
        self.leave(guard)
        self.reload(world(shrine, {"name": "guard"}))
        guard = self.join(token=sign(sub="guard"))
        self.assertEqual([self.gold("guard~1"), self.gold("guard~1/hand")], [55, 1])
        self.assertEqual(guard.call("interact", target="chest")["reason"], "used")

    def test_a_restart_is_no_way_round_max_speed(self):
        self.start(world(player=PLAYER | {"max_speed": 1}), *self.secret, *self.data)
        self.join(token=sign(sub="ann"), pos=HALL)
        self.crash()
        ann = self.join(token=sign(sub="ann"), pos=[5000, 0, 0])
        ann.expect("teleported", reason="too_fast", pos=HALL)
        self.crash()
        self.join(token=sign(sub="ann"), pos=[1, 0, 0]).expect("spawned", pos=[1, 0, 0])


class Prefabs(Case):
    def test_a_change_reaches_those_who_are_connected_and_those_who_return(self):
        self.start(world())
        ann = self.join(name="ann", pos=HALL)
        self.leave(self.join(name="bob", pos=HALL))
        self.run_ok("set", entity="ann", var="gold", value=7)
        self.reload(world(player=PLAYER | {"max_speed": 1, "vars": {"gold": 60, "hp": 3},
                                           "children": [{"name": "tail", "shape": "point"}]}))
        ann.expect("configured", entity="ann")
        ann.move(900, 0, 0)
        ann.expect("teleported", reason="too_fast")
        self.join(name="bob")
        for name, gold in ("ann", 7), ("bob", 60):
            self.assertEqual(self.query(name)["vars"], {"gold": gold, "hp": 3})
            self.assertEqual([self.query(f"{name}/{part}")["ev"] for part in ("tail", "hand")],
                             ["result", "error"])

    def test_a_var_that_returned_to_its_default_still_belongs_to_the_player(self):
        self.start(world())
        ann = self.join(name="ann")
        for amount in 10, -10:
            self.run_ok("add", entity="ann", var="gold", value=amount)
        self.leave(ann)
        self.leave(self.join(name="ann"))
        self.reload(world(player=PLAYER | {"vars": {"gold": 0}}))
        self.join(name="ann")
        self.assertEqual(self.gold(), 50)

    def test_a_temporarily_wrong_prefab_loses_nothing(self):
        self.start(world(), *self.data)
        played = Returning.play(self)
        bare = {"shape": "point", "vars": {"gold": 7}, "tags": ["hero"]}
        for wrong in world(player=bare), {"settings": {"tick_rate": 120}}:
            for leaves in False, True:
                self.reload(wrong)
                if leaves:
                    self.crash()
                    self.leave(self.join(name="ann"))
                self.reload(world())
                if leaves:
                    self.join(name="ann")
                self.assertEqual(self.state(), played)

    state = Returning.state


if __name__ == "__main__":
    unittest.main()
