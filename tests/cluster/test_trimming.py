"""What survives when the journal is trimmed: closed rooms, damaged rooms and recent entries."""
import re
import time
import unittest

import clock
import nodes
import receiver
import web
from nodes import fixture

SHORT_HISTORY = "--history", 1, "--room-linger", 0
LAST_FRAGMENT = 3


def varints(*numbers):
    """Encodes numbers as the journal does: seven bits a byte, lowest first."""
    return b"".join(
        bytes(number >> shift & 127 | 128 * (number >> shift > 127)
              for shift in range(0, number.bit_length() or 1, 7)) for number in numbers)


class Case(nodes.Case):
    def wait_for_trim(self, *kept_rooms):
        self.game.wait(lambda: self.keys("tripline-journal", "tripline.journal") == set(kept_rooms),
                       "the sweep")


class Rooms(Case):
    def test_closed_rooms_reopen_and_damaged_ones_stay_refused(self):
        a, = self.begin(*nodes.SHORT_LEASE, *web.HTTP, nodes=1)
        for room in "gap", "gap", "garbage", "resting":
            backend = a.backend(room=room)
            fixture.add(backend, 5)
        a.crash()
        left = self.damage("gap")
        client = self.game.connect()
        client.request("tripline.journal.garbage", b"\xff" * 40)
        # Imitate a replica that lost some writes and reused their sequence numbers.
        last = client.messages("tripline-journal", "tripline.journal.resting")[-1]
        client.request("tripline.journal.impostor", last.data)
        damaged = "gap", "garbage", "impostor"

        b = self.game.start(*SHORT_HISTORY)
        idle = b.backend(room="idle")
        fixture.add(idle, 3)
        for room in damaged:
            self.assertEqual(b.hello(room=room)[1].get("code"), "storage")
        # Warnings are rate limited, and another damaged room's may have come first.
        cause = re.compile(r'"gap".*message \d+ of its journal is missing')
        b.wait(lambda: cause.search(b.log()) or not b.hello(room="gap"), "the warning")
        self.assertRegex(b.log(), cause)
        self.wait_for_trim("idle")
        self.assertEqual(fixture.add(idle)["ev"], "ok")
        b.crash()

        c = self.game.start(*SHORT_HISTORY)
        self.assertEqual(fixture.world_vars(c.backend(room="idle"))["gold"], 4)
        again = c.backend(room="resting")
        self.assertEqual(fixture.world_vars(again)["gold"], 5)
        self.assertEqual(again.welcome["incarnation"], backend.welcome["incarnation"])
        kept = {int(message.subject.rpartition(".")[2]): message.data
                for message in client.messages("tripline-shelf", "tripline.shelf.damaged.gap.*")}
        self.assertLessEqual({(seq, each.data) for seq, each in left.items()}, kept.items())
        for room in damaged:
            self.assertEqual(c.hello(room=room)[1].get("code"), "storage")
            self.assertEqual(web.ask(c, "DELETE", f"/v1/rooms/{room}").status, 204)
        self.game.wait(lambda: not self.keys("tripline-shelf", "tripline.shelf.damaged"),
                       "the deleted rooms' journals to go")
        self.assertNotIn("gold", fixture.world_vars(c.backend(room="gap")))


class Histories(Case):
    def test_a_takeover_reads_back_as_far_as_the_webhook_needs(self):
        hook = receiver.Receiver()
        self.addCleanup(hook.stop)
        hook.status = 500
        a, = self.begin(*nodes.LONG_LEASE, "--webhook", hook.url, nodes=1)
        fixture.add(a.backend(), 5)
        a.stop()

        # These empty batches imitate a long outage. A takeover has no time to read them all.
        client = self.game.connect()
        stored = dict(client.read("tripline-journal"))
        previous = max(seq for seq, message in stored.items()
                       if message.data[0] & 3 == LAST_FRAGMENT)
        now = int(time.time() * 1000)
        for n in range(1, 3000):
            batch = varints(0, now + 200 * n, 0, 1, 0, 0) + bytes(4)
            head = varints(LAST_FRAGMENT, 1, 0, previous, 1, 1, previous, 0) + bytes(2)
            client.publish("tripline.journal.main", head + varints(len(batch)) + batch)
            previous = max(stored) + n
        self.game.wait(lambda: list(client.read("tripline-journal", start=previous)))
        b = self.game.start()
        b.backend()
        b.stop()

        hook.status = 204
        self.game.start().backend()
        self.game.wait(hook.events)
        self.assertEqual(hook.events()[0].get("value"), 5)


class Clocks(Case):
    def test_time_and_real_timers_go_on_at_a_node_whose_clock_is_behind(self):
        fuse = {"name": "fuse", "controller": {"on_activate": {
            "op": "set", "var": "burnt", "value": {"lua": "unix_time"}, "delay": 1.5,
            "clock": "real"}}}
        a, = self.begin(*nodes.LONG_LEASE, nodes=1, world=fixture.world(fuse))
        backend = a.backend()
        self.game.start(env=clock.Clock(self.world_file("").with_name("step"), -clock.DAY).env)
        backend.call("activate", entity="fuse")
        a.stop()
        lit, burnt = self.streamed(2)
        self.assertGreaterEqual(burnt["value"], round(lit["unix_time"] + 1.5, 3))
        self.assertEqual(burnt["unix_time"], burnt["value"])

    def test_a_wrong_clock_trims_nothing_recent_and_revives_no_token(self):
        self.begin(*nodes.SHORT_LEASE, *self.with_secret(), nodes=0)
        own = clock.Clock(self.world_file("").with_name("step"))
        a = self.game.start(env=own.env)
        token = nodes.token(sub="ann", jti="once")
        a.join(token=token)
        journal = self.game.connect().messages("tripline-journal")
        a.stop()

        # The removal of a token that expired long ago shows that retention has run.
        client = self.game.connect()
        young, = client.messages("KV_tripline-tokens")
        client.api("STREAM.PURGE.KV_tripline-tokens")
        client.request("$KV.tripline-tokens.old", {"exp": 1})
        client.request(young.subject, young.data)
        own.set(2 * clock.DAY)
        b = self.game.start(env=own.env)
        self.game.wait(lambda: "old" not in self.keys("KV_tripline-tokens", "$KV.tripline-tokens"),
                       "the sweep")
        self.assertEqual(client.messages("tripline-journal")[:len(journal)], journal)
        own.set(0)
        self.assertIn("has been used", b.hello(token=token)[1]["message"])

        own.set(-clock.DAY)
        forgotten = nodes.token(sub="ann", jti="old", exp=int(time.time()) - 3600)
        self.assertEqual(b.hello(token=forgotten)[1].get("code"), "unauthorized")
        self.assertIn("by the clock of NATS", b.log())


if __name__ == "__main__":
    unittest.main()
