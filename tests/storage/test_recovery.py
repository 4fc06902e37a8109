"""A room's state after its server has crashed or stopped, or after the room was unloaded."""
import ctypes
import ctypes.util
import struct
import time
import unittest

import jwt
import storage_fixture as fixture
from storage_fixture import CHEST, HALL, LEVER, OUTSIDE, add, numbered, resume, world_vars


def loot(server, **hello):
    """Has a new player press the chest, and returns the reply."""
    player = server.join(pos=CHEST, **hello)
    return player.call("interact", target="chest")


class Crash(fixture.Case):
    def test_used_loot_stays_used(self):
        self.assertEqual(loot(self.start())["ev"], "ok")
        server = self.crash_and_start()
        self.assertEqual(loot(server)["reason"], "used")
        self.assertEqual(world_vars(server.backend()), {"looted": 1})

    def test_cooldowns_and_timers_return(self):
        ann = self.start().join(pos=LEVER)
        ann.call("interact", target="lever")
        pressed = ann.expect("interact")
        server = self.crash_and_start()
        backend = resume(server, ann)
        self.assertEqual(backend.expect("emit", name="fuse")["tick"], pressed["tick"] + 120)
        self.assertEqual(server.join(pos=LEVER).call("interact", target="lever")["reason"],
                         "cooldown")

    def test_a_gate_stays_triggered(self):
        before = self.start().backend()
        self.server.join(pos=HALL)
        before.expect("emit", name="ring")
        after = resume(self.crash_and_start(), before)
        self.server.join(name="bob", pos=HALL)
        after.expect("enter", object="bob")
        after.call("ping")
        self.assertEqual(after.received("gate") + after.received("emit"), [])

    def test_whoever_was_inside_exits_and_only_persistent_entities_return(self):
        before = self.start().backend()
        before.call("spawn", name="crate", pos=HALL, vars={"weight": 3})
        before.call("spawn", name="ghost", pos=HALL, transient=True)
        self.server.join(name="ann", pos=HALL)
        before.expect("enter", object="ann")

        after = resume(self.crash_and_start(), before)
        self.assertEqual(after.call("query", entity="crate")["vars"], {"weight": 3})
        self.assertEqual({(event["object"], event["reason"]) for event in after.received("exit")},
                         {("ann", "restart"), ("ghost", "restart"), ("crate", "restart")})
        self.assertEqual([event["object"] for event in after.received("enter")], ["crate"])
        self.assertEqual({event["entity"] for event in after.received("despawned")},
                         {"ann", "ghost"})
        self.server.join(name="ann")

    def test_a_backend_misses_nothing_in_any_room(self):
        everything = ["changed", "collider_enter", "collider_exit", "enter", "exit", "empty",
                      "spawned", "left", "despawned", "gate", "run", "emit"]
        for room in "main", "Zürich'; --":
            with self.subTest(room):
                away = self.start("--threads", 2).backend(room=room, events=everything)
                away.close()
                connected = self.server.backend(room=room, events=everything)
                self.server.join(room=room, pos=HALL)
                add(connected)
                self.crash_and_start().backend(room=room)
                back = resume(self.crash_and_start(), away, room=room, events=everything)
                add(back)

                self.assertTrue(back.welcome["resumed"])
                received, missed = numbered(back.events), numbered(connected.events)
                self.assertEqual(received[:len(missed)], missed)
                self.assertEqual([event["seq"] for event in received],
                                 list(range(1, len(received) + 1)))
                self.assertEqual(received, numbered(self.replay("--room", room)))
                self.server.stop()

    def test_an_idempotency_key_is_remembered(self):
        first = add(self.start().backend(), 50, key="order-1")
        refused = self.server.backend().call("despawn", entity="crate", key="order-2")
        for end in "crash", "stop":
            getattr(self.server, end)()
            backend = self.start().backend()
            self.assertEqual(add(backend, 50, key="order-1")["tick"], first["tick"])
            backend.call("spawn", name="crate")
            self.assertEqual(backend.call("despawn", entity="crate", key="order-2")["message"],
                             refused["message"])
            self.assertEqual(world_vars(backend), {"gold": 50})

    def test_a_generated_name_is_not_given_again(self):
        first = self.start().join().welcome["entity"]
        self.assertNotEqual(self.crash_and_start().join().welcome["entity"], first)

    def test_a_changed_world_file_is_carried_over_by_name(self):
        pond = {"name": "pond", "pos": OUTSIDE, "shape": "sphere", "radius": 3, "trigger": {}}
        for end in "crash", "stop":
            for room in "main", "side":
                with self.subTest(end=end, room=room):
                    self.folder = self.scratch / f"{end}-{room}"
                    before = self.start().backend(room=room)
                    before.call("spawn", name="duck", pos=OUTSIDE)
                    loot(self.server, room=room)
                    getattr(self.server, end)()

                    changed = fixture.world(pond, without=["lever"])
                    after = resume(self.start(level=changed), before, room=room)
                    after.expect("enter", trigger="pond", object="duck")
                    self.assertEqual(after.call("query", entity="lever")["code"], "unknown_entity")
                    self.assertEqual(loot(self.crash_and_start(level=changed), room=room)["reason"],
                                     "used")
                    self.replay()
                    self.server.stop()

    def test_the_journal_runs_under_the_limits_that_it_had(self):
        def spawn(name):
            return self.server.backend().call("spawn", name=name).get("code", "ok")

        self.start("--max-entities", 5)
        self.assertEqual([spawn(name) for name in "abc"], ["ok", "ok", "limit"])
        self.crash_and_start()
        self.assertEqual(spawn("c"), "ok")
        for _ in range(2):
            backend = self.crash_and_start("--max-entities", 4).backend()
            self.assertEqual([known["entity"] for known in backend.snapshot["entities"]], [*"abc"])
            self.assertEqual(spawn("d"), "limit")
        self.replay()

    def test_a_room_that_runs_out_of_memory_opens_as_it_was_announced(self):
        backend = self.start("--max-room-mib", 16).backend()
        add(backend, 5)
        backend.send([{"op": "add", "entity": "$world", "var": "gold", "value": 1},
                      *({"op": "spawn", "name": f"{n}"} for n in range(100_000))])
        backend.expect("error", code="memory")
        after = resume(self.server, backend)
        self.assertEqual((after.welcome["resumed"], world_vars(after)), (True, {"gold": 5}))


class CleanShutdown(fixture.Case):
    def test_after_a_stop_persistent_entities_are_still_inside(self):
        before = self.start().backend()
        before.call("spawn", name="crate", pos=HALL)
        ann = self.server.join(name="ann", pos=HALL)
        ann.expect("enter", object="ann")
        self.server.stop()
        self.assertEqual(ann.expect("exit")["reason"], "disconnected")
        self.assertEqual(ann.events[-1]["code"], "shutdown")

        after = self.start().backend()
        self.assertEqual(after.snapshot["inside"], [{"trigger": "hall", "object": "crate"}])
        self.assertEqual(after.welcome["incarnation"], before.welcome["incarnation"])
        self.assertEqual(after.welcome["seq"], numbered(before.events)[-1]["seq"])

    def test_an_empty_room_is_only_unloaded(self):
        server = self.start("--room-linger", 0, "--max-rooms", 1, "--threads", 3)
        incarnations = set()
        for visit in range(8):
            room = f"room-{visit % 2}"
            backend = server.wait(lambda: self.enter(room), "the other room to close")
            incarnations.add(backend.welcome["incarnation"])
            add(backend)
            self.assertEqual(world_vars(backend), {"gold": visit // 2 + 1})
            backend.close()
        self.assertEqual(len(incarnations), 2)
        self.assertNotIn("restart", [event.get("reason") for event in self.replay()])

    def enter(self, room):
        client = self.server.connect()
        client.send({"op": "hello", "role": "backend", "room": room})
        client.welcome = self.server.wait(lambda: client.events)[0]
        return client.welcome["ev"] == "welcome" and client

    def test_what_follows_a_hello_waits_for_its_room(self):
        server = self.start("--threads", 2)
        for room in range(10):
            client = server.connect()
            client.send({"op": "hello", "role": "backend", "room": f"{room}"})
            client.send({"op": "add", "entity": "$world", "var": "gold", "value": room + 1})
            client.close()
        for room in range(10):
            self.assertEqual(world_vars(server.backend(room=f"{room}")), {"gold": room + 1})

    def test_events_without_a_recipient_are_stored_too(self):
        backend = self.start().backend(events=[])
        backend.send({"op": "add", "entity": "$world", "var": "gold", "value": 7})
        self.server.wait(lambda: numbered(self.replay()), "the tick to be stored")
        self.assertEqual(world_vars(self.crash_and_start().backend()), {"gold": 7})


class Secrets(fixture.Case):
    SECRET = "a secret for tests, more than 32 bytes long"

    def start(self, *flags):
        (self.scratch / "secret").write_text(self.SECRET)
        return super().start("--secret-file", self.scratch / "secret", *flags)

    def token(self, **claims):
        return jwt.encode({"exp": int(time.time()) + 600, **claims}, self.SECRET)

    def test_a_used_token_stays_used(self):
        tokens = [self.token(jti=f"{n}", room=f"{n % 2}", exp=2 ** (34 + n)) for n in range(3)]
        self.start()
        for token in tokens:
            self.server.join(token=token)
        self.crash_and_start("--max-tokens", 1)
        for token in tokens:
            client = self.server.connect()
            client.send({"op": "hello", "token": token})
            self.assertIn("has been used", client.expect("error", code="unauthorized")["message"])

    def test_no_secret_token_or_key_is_stored(self):
        token = self.token(sub="annabelle", jti="a-token's-own-id")
        ann = self.start().join(token=token, pos=HALL)
        key = ann.welcome["resume"]
        hello = {"op": "hello", "token": token, "resume": key}
        ann.send([hello, hello | {"op": "helo"}, {"hello": hello}, [hello], key, token,
                  {"op": "interact", "Token": token}, {"op": "move", "pos": key}])
        ann.call("ping")
        self.assertEqual(len(ann.received("error")), 8)
        self.server.join(resume=key).call("ping")
        self.server.crash()

        stored = b"".join(path.read_bytes() for path in self.folder.iterdir())
        self.assertIn(b"annabelle", stored)
        for secret in self.SECRET, *token.split("."), key, "a-token's-own-id":
            self.assertNotIn(secret[:12].encode(), stored)


def checksum(previous, kind, time, tick, seq, level, room, events, body):
    sodium = ctypes.CDLL(ctypes.util.find_library("sodium"))
    key = ctypes.create_string_buffer(16)
    for part in struct.pack("<6q", previous, kind, time, tick, seq, level), room.encode(), \
            events, body:
        sodium.crypto_shorthash_siphash24(key, part, ctypes.c_ulonglong(len(part)), key.raw)
    return struct.unpack("<q", key.raw[:8])[0]


class CorrectedSimulation(fixture.Case):
    """Imitates a newer build that replays a journal differently, by editing a stored move."""

    def edit_stored_move(self, old, new):
        """Changes a move in the journal."""
        old, new = struct.pack("<3f", *old), struct.pack("<3f", *new)
        with self.database() as database:
            [(id, *fields, body)] = database.execute(
                "SELECT id, previous, kind, time, tick, seq, level, room, events, body"
                " FROM entries WHERE instr(body, ?)", [old]).fetchall()
            body = body.replace(old, new)
            database.execute("UPDATE entries SET body = ?, checksum = ? WHERE id = ?",
                             [body, checksum(*fields, body), id])

    def play(self, destination, expected_reply):
        self.before = self.start().backend()
        ann = self.server.join(name="ann", pos=[20, 0, 100.5])
        ann.move(*destination)
        ann.call("ping")
        ann.call("ping")
        self.assertEqual(ann.call("interact", target="chest")["ev"], expected_reply)
        add(self.before, 5)
        self.server.crash()

    def test_what_was_announced_holds(self):
        self.play([0.5, 0, 100.5], "ok")
        self.edit_stored_move([0.5, 0, 100.5], [10.5, 0, 100.5])
        replayed = fixture.run("replay", self.folder)
        self.assertEqual(replayed.returncode, 1)
        self.assertRegex(replayed.stderr, r'differs at tick \d+\n +stored: .*"focus"')

        after = resume(self.start(), self.before)
        self.assertIn("going by those that were", self.server.log())
        self.assertEqual(after.expect("left", entity="ann")["seq"],
                         numbered(self.before.events)[-1]["seq"] + 1)
        self.assertEqual(loot(self.server)["reason"], "used")
        self.assertEqual(world_vars(after), {"looted": 1, "gold": 5})
        self.assertEqual(loot(self.crash_and_start())["reason"], "used")

    def test_a_player_that_had_left_keeps_what_it_was_told_it_got(self):
        prize = {"name": "prize", "pos": [0, 0, 300], "interactable": {"on_interact": [
            {"op": "add", "entity": "$object", "var": "gold", "value": 5},
            {"op": "tag", "entity": "$object", "tag": "winner"}]}}
        backend = self.start(level=fixture.world(prize)).backend()
        ann = self.server.join(name="ann", pos=[20, 0, 300.5])
        ann.move(0.5, 0, 300.5)
        ann.expect("focus")
        ann.call("interact", target="prize")
        ann.close()
        backend.expect("left")
        self.server.crash()
        self.edit_stored_move([0.5, 0, 300.5], [10.5, 0, 300.5])
        self.start(level=fixture.world(prize)).join(name="ann").call("ping")
        self.assertIn("going by those that were", self.server.log())
        ann = self.server.backend().call("query", entity="ann")
        self.assertEqual([ann["vars"], ann["tags"]], [{"gold": 5}, ["player", "winner"]])

    def test_what_was_not_announced_did_not_happen(self):
        self.play([10.5, 0, 100.5], "denied")
        self.edit_stored_move([10.5, 0, 100.5], [0.5, 0, 100.5])
        after = resume(self.start(), self.before)
        self.assertEqual(world_vars(after), {"gold": 5})
        self.assertEqual(after.received("unfocus"), [])
        self.assertEqual(loot(self.server)["ev"], "ok")


if __name__ == "__main__":
    unittest.main()
