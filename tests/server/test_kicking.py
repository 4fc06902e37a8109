"""The commands kick, unban and bans."""
import json
import re
import subprocess
import time
import unittest

import clock
import harness
import test_remembering
import web
from fixtures import refused_hello
from test_remembering import AWAY, CHEST, HALL, chest, hall, sign, world

MANUAL = re.search(r"## Kicks and bans.*?\n## ", (harness.SOURCE / "docs/players.md").read_text(),
                   re.S)[0]
KICKED, BANNED = 29, 30  # their numbers in tl_status


class Case(test_remembering.Case):
    def refusal(self, **hello):
        return refused_hello(self.server, **hello)

    def assert_ended(self, client, **error):
        client.wait_closed()
        self.assertTrue(harness.matches(client.events[-1], "error", {"code": "kicked", **error}),
                        client.events[-3:])

    def error_of(self, op, **fields):
        reply = self.backend.call(op, **fields)
        self.assertEqual(reply["ev"], "error")
        return reply["code"], reply["message"]

    def banned(self):
        return [ban["account"] for ban in self.backend.call("bans")["bans"]]


class Kicking(Case):
    def test_a_player_leaves_at_once_and_is_remembered(self):
        self.start(world(hall(), reconnect_grace=600), *web.HTTP)
        ann, bob = self.join(name="ann", pos=HALL), self.join(name="bob", pos=HALL)
        self.run_ok("set", entity="ann", var="gold", value=7)
        self.assertEqual(bob.call("kick", entity="ann")["code"], "forbidden")
        before = len(self.backend.events)
        self.assertEqual(web.command(self.server, "kick", entity="ann", reason="spam")["ev"], "ok")

        self.assert_ended(ann, message="kicked: spam", reason="spam", ban=None)
        ann.expect("exit", object="ann", reason="disconnected")
        self.backend.expect("despawned", entity="ann")
        kicked, *rest = self.backend.events[before:]
        self.assertTrue(harness.matches(kicked, "kicked", {
            "entity": "ann", "account": "ann", "reason": "spam", "banned_until": None}))
        self.assertEqual([event["ev"] for event in rest], ["exit", "left", "despawned"])
        bob.expect("despawned", entity="ann")
        self.assertNotIn("spam", json.dumps(bob.events))

        self.assertEqual(self.refusal(name="ann", resume=ann.welcome["resume"])["code"], "kicked")
        self.join(name="ann")
        self.assertEqual(self.gold(), 7)

    def test_every_kind_of_client_is_ended(self):
        self.start(world(chest(hold=600), reconnect_grace=600), *self.secret)
        self.run_ok("spawn", name="eye", prefab="player", pos=CHEST)
        guest, dead = self.join(token=sign()), self.join(token=sign(sub="dead"))
        self.join(token=sign(sub="eye", role="observer"))
        observer = self.join(token=sign(sub="eye", role="observer"))  # takes the first one over
        observer.send({"op": "interact", "target": "chest"})
        self.backend.expect("hold", object="eye")
        self.run_ok("despawn", entity="dead")
        for client in guest, dead, observer:
            self.run_ok("kick", entity=client.welcome["entity"])
            self.assert_ended(client, message="kicked")
            self.assertEqual(self.refusal(resume=client.welcome["resume"])["code"], "kicked")
        self.backend.expect("hold_end", object="eye")
        self.assertEqual(self.query("eye")["pos"], CHEST)
        self.assertEqual(self.error_of("kick", entity="eye")[0], "unknown_entity")

    def test_a_player_in_its_grace_learns_of_it_on_returning(self):
        self.start(world(reconnect_grace=600))
        guest = self.join()
        guest.close()
        self.run_ok("kick", entity="player-1", reason="idle")
        self.backend.expect("left", entity="player-1")
        self.assertEqual(self.refusal(resume=guest.welcome["resume"])["message"], "kicked: idle")

    def test_an_absent_player_may_join_afresh_but_not_reconnect(self):
        self.start(world(), *self.data)
        ann = self.join(name="ann")
        returning = {"name": "ann", "incarnation": ann.welcome["incarnation"]}
        self.crash()
        self.run_ok("kick", entity="ann", reason="bye")
        self.crash()
        self.assertEqual(self.refusal(**returning)["reason"], "bye")
        self.leave(self.join(name="ann"))
        self.join(**returning)

    def test_a_kick_is_no_way_to_travel(self):
        self.start(world(player={"shape": "point", "max_speed": 1}, remember=False), *self.secret)
        ann = self.join(token=sign(sub="ann"), pos=HALL)
        self.run_ok("kick", entity="ann")
        self.assert_ended(ann)
        self.assertEqual(self.join(token=sign(sub="ann"), pos=[5000, 0, 0]).welcome["pos"], HALL)

    def test_nothing_counts_for_the_rest_of_the_tick(self):
        self.start(world(chest(), tick_rate=2), *self.secret, "--threads", 1)
        self.run_ok("spawn", name="eye", prefab="player", pos=CHEST)
        eye = self.server.join(token=sign(sub="eye", role="observer"))
        ann, second = self.server.join(token=sign(sub="ann")), self.server.connect()
        self.run_ok("set", entity="ann", var="gold", value=7)
        self.backend.send([{"op": "kick", "entity": "eye"}, {"op": "kick", "entity": "ann"},
                           {"op": "spawn", "name": "ann", "prefab": "player"},
                           {"op": "despawn", "entity": "ann"}])
        eye.send({"op": "interact", "target": "chest"})
        second.send({"op": "hello", "token": sign(sub="ann"), "resume": ann.welcome["resume"]})
        for client in eye, ann, second:
            self.assert_ended(client)
        self.assertEqual(second.received("welcome") + self.backend.received("interact"), [])
        self.server.join(token=sign(sub="ann"))
        self.assertEqual(self.gold(), 7)

    def test_the_reason_stays_text_and_has_a_limit(self):
        self.start(world(), *web.HTTP)
        ann = web.Socket(self.server).join(name="ann")
        self.assertEqual(self.error_of("kick", entity="ann", reason="é" * 128 + "!"),
                         ("limit", "kick.reason has 257 bytes, over the limit of 256"))
        reason = "%s\n\x1b[2J\x9b<b>\"$self\" ".ljust(127, "x") + "é" * 64
        self.run_ok("kick", entity="ann", reason=reason, ban=1e9 - 3601)
        shown = reason.replace("\n\x1b", "  ").replace("\x9b", "  ")
        self.assert_ended(ann, reason=reason,
                          message=f"kicked, and banned for 11574 d 1 h: {shown}")
        self.assertEqual(self.backend.expect("kicked")["reason"], reason)
        again = web.Socket(self.server)
        again.send({"op": "hello", "name": "ann"})
        again.wait_closed()
        self.assertEqual([ann.code, again.code], [4000 + KICKED, 4000 + BANNED])


class Banning(Case):
    def test_the_manual(self):
        kick, kicked, error, listed, unban = (
            json.loads(block) for block in re.findall(r"```json\n(.*?)```", MANUAL, re.S))
        self.start(re.search(r"```yaml\n(.*?)```", MANUAL, re.S)[1])
        ann = self.join(name="ann")
        self.run_ok(**kick)
        ann.wait_closed()
        self.assertEqual(ann.events[-1], error)
        event = self.backend.expect("kicked")
        self.assertEqual(event.keys(), kicked.keys())
        self.assertAlmostEqual(event["banned_until"], event["unix_time"] + kick["ban"], delta=0.01)
        self.assertEqual(self.backend.call("bans")["bans"],
                         [listed["bans"][0] | {"banned_until": event["banned_until"]}])
        self.run_ok(**unban)
        self.backend.expect("unbanned", entity="ann", account="ann")

        self.run_ok("spawn", name="crate", shape="point", tags=["player"], pos=[0, 0, 40])
        for client in self.join(name="ann"), self.join():
            client.move(0, 0, 40)
            self.assert_ended(client, reason="out of bounds")
        self.assertEqual(self.banned(), ["ann"])
        self.assertIn("is a guest", self.backend.expect("error", entity="vault")["message"])

    def test_a_refusal_says_why_and_keeps_the_token(self):
        self.start(world(), *self.secret)
        self.run_ok("kick", entity="ann", reason="fraud", ban=7200)
        token = sign(sub="ann", jti="once")
        for hello in {"token": token}, {"token": sign(sub="ann", role="observer")}:
            error = self.refusal(ref=5, **hello)
            self.assertEqual([error["code"], error["reason"], error["ref"]], ["banned", "fraud", 5])
            self.assertRegex(error["message"], r"^banned for another (2 h|1 h 5\d min): fraud$")
        self.assertEqual(self.refusal(name="ann", resume="a guess")["code"], "unauthorized")
        self.join(token=sign(sub="ann", room="other"))
        self.run_ok("unban", entity="ann")
        self.join(token=token)

    def test_a_numbered_name_stands_for_its_account(self):
        self.start(world({"name": "guard"}, remember=False), *self.secret)
        guard, other = self.join(token=sign(sub="guard")), self.join(token=sign(sub="guard~1"))
        self.assertEqual([each.welcome["entity"] for each in (guard, other)],
                         ["guard~1", "guard~1~1"])
        self.run_ok("kick", account="guard~1", ban=600)
        self.assert_ended(other)
        self.run_ok("kick", entity="guard~1", ban=600)
        self.assert_ended(guard)
        self.assertEqual(self.banned(), ["guard~1", "guard"])
        for left in ["guard"], []:
            self.run_ok("unban", entity="guard~1")
            self.assertEqual(self.banned(), left)
        guard = self.join(token=sign(sub="guard"))
        self.run_ok("kick", entity="guard")
        self.assert_ended(guard)
        self.assertEqual(self.query("guard")["object"], "guard")

    def test_mistakes_change_nothing(self):
        self.start(world(hall()))
        guest = self.join()
        for op, fields, code, cause in [
                ("kick", {"entity": "player-1", "ban": 60}, "bad_value", "is a guest"),
                ("kick", {"entity": "player-1", "ban": -1}, "bad_value", "at least 0"),
                ("kick", {"entity": "nobody"}, "unknown_entity", "no player named"),
                ("kick", {"entity": "hall"}, "unknown_entity", "no player named"),
                ("kick", {"entity": "$world", "ban": 60}, "unknown_entity", "no player named"),
                ("kick", {"ban": 60}, "bad_value", "entity is missing"),
                ("unban", {"entity": "nobody"}, "unknown_entity", "is not banned")]:
            found, message = self.error_of(op, **fields)
            self.assertEqual(found, code)
            self.assertIn(cause, message)
        self.assertEqual(guest.call("ping")["ev"], "pong")
        self.assertEqual(self.banned() + self.backend.received("kicked"), [])

    def test_leaving_does_not_put_off_a_delayed_ban(self):
        self.start(world(hall(on_exit=[
            {"op": "kick", "entity": "$object", "ban": 600, "delay": 0.02},
            {"op": "unban", "entity": "$object", "delay": 0.05}])))
        self.leave(self.join(name="ann", pos=HALL))
        self.assertIn("banned_until", self.backend.expect("kicked", account="ann"))
        self.backend.expect("unbanned", account="ann")

    def test_a_delayed_ban_finds_an_account_that_the_room_has_forgotten(self):
        system = clock.Clock(self.scratch / "clock")
        later = {"entity": "$object", "clock": "real"}
        path = self.world_file(world({"name": "guard"}, hall(on_enter=[
            {"op": "kick", "ban": 3600, "delay": 600, **later},
            {"op": "unban", "delay": 1200, **later}]), remember=False))

        def start(step):
            system.set(step)
            self.server = self.serve(path, *self.data, *self.secret, env=system.env)
            self.backend = self.server.backend(token=token(role="backend"))

        def token(**claims):
            return sign(exp=time.time() + 3600, **claims)

        start(0)
        self.leave(self.join(token=sign(sub="guard"), pos=HALL))
        self.server.stop()
        start(500)
        namesake = self.join(token=token(sub="guard~1"), pos=AWAY)
        self.assertEqual(namesake.welcome["entity"], "guard~1")
        system.set(700)
        self.assertEqual(self.backend.expect("kicked")["account"], "guard")
        self.assertEqual((self.banned(), namesake.call("ping")["ev"]), (["guard"], "pong"))
        self.server.crash()
        start(1300)
        self.assertEqual(self.banned(), [])

    def test_a_reaction_lengthens_a_ban_but_only_a_backend_shortens_one(self):
        self.start(world(hall(on_exit={"op": "kick", "entity": "$object", "ban": 600,
                                       "reason": "deserter"})))

        def reasons():
            return [ban["reason"] for ban in self.backend.call("bans")["bans"]]

        for name, seconds in ("ann", 7 * clock.DAY), ("bob", 60):
            self.join(name=name, pos=HALL)
            self.run_ok("kick", entity=name, ban=seconds, reason="cheat")
        self.assertEqual(reasons(), ["cheat", "deserter"])
        self.run_ok("kick", entity="ann", ban=60, reason="appeal")
        self.assertEqual(reasons(), ["deserter", "appeal"])

    def test_a_ban_outlasts_everything_but_its_time(self):
        system = clock.Clock(self.scratch / "clock")
        self.path = self.world_file(world())

        def start(data=self.data[1]):
            self.server = self.serve(self.path, "--data", data, "--max-remembered", 1,
                                     env=system.env)
            self.backend = self.server.backend()

        start()
        self.join(name="ann", pos=AWAY)
        self.join(name="bob", pos=AWAY)
        self.run_ok("script", lua='command{op = "kick", entity = "ann", ban = 86400}')
        self.run_ok("kick", entity="bob", ban=10 * clock.DAY, reason="twice")
        self.run_ok("kick", entity="cat", ban=10 * clock.DAY)
        self.run_ok("unban", entity="cat")
        self.backend.expect("evicted", entity="ann")
        self.run_ok("kick", entity="bob")
        self.run_ok("despawn", entity="bob")
        self.run_ok("forget", entity="$world")
        self.reload(world(hall(), remember=False))
        bans = self.backend.call("bans")["bans"]
        self.assertEqual([ban["account"] for ban in bans], ["ann", "bob"])
        for end in harness.Server.crash, harness.Server.stop:
            end(self.server)
            start()
            self.assertEqual(self.backend.call("bans")["bans"], bans)
            self.assertEqual(self.refusal(name="ann")["code"], "banned")

        self.server.stop()
        for words in (["backup", *self.data, self.scratch / "copy"],
                      ["restore", self.scratch / "copy", "--data", self.scratch / "restored"]):
            subprocess.run([harness.program("tripline"), *words], check=True,
                           capture_output=True, env=harness.environment(**system.env))
        system.set(2 * clock.DAY)
        start(self.scratch / "restored")
        self.assertEqual(self.backend.call("bans")["bans"], bans[1:])
        self.assertRegex(self.refusal(name="bob")["message"], "another (8 d|7 d 23 h): twice")
        self.join(name="ann")

    def test_a_ban_runs_out_in_a_room_that_sleeps(self):
        self.start(world())
        self.run_ok("kick", entity="ann", ban=0.2)
        until = self.backend.expect("kicked")["banned_until"]
        self.server.wait(lambda: time.time() > until + 0.05)
        self.join(name="ann")


if __name__ == "__main__":
    unittest.main()
