"""A room's `unix_time`, and real delays and cooldowns, across restarts and jumps of the clock."""
import re
import resource
import unittest

import harness
import jwt
import storage_fixture as fixture
import web
from clock import DAY, Clock
from receiver import Receiver

YEAR = 365 * DAY
SECRET = "a secret that is long enough for HS256"
HERE = [0, 0, 0]
CHEST = re.search(r"^## Real time$.*?^```yaml\n(.*?)^```$",
                  (harness.SOURCE / "docs/rules.md").read_text(encoding="utf-8"), re.M | re.S)[1]


def alarm(*delays):
    """A world whose `alarm` appends each real delay to the var `rang`, when that has passed."""
    return {"settings": {"tick_rate": 120}, "entities": [{"name": "alarm", "controller": {
        "on_activate": [{"op": "set", "entity": "$world", "var": "rang", "delay": delay,
                         "clock": "real", "value": {"lua": f"(world.rang or '') .. '{delay} '"}}
                        for delay in delays]}}]}


class Case(fixture.Case):
    def setUp(self):
        super().setUp()
        self.clock = Clock(self.scratch / "clock")

    def start(self, *flags, level=None):
        return super().start(*web.HTTP, *flags, level=level, env=self.clock.env)

    def restart(self, how, step, *flags, level=None):
        getattr(self.server, how)()
        self.clock.set(step)
        return self.start(*flags, level=level)

    def room_time(self):
        backend = self.server.backend()
        backend.call("emit", name="now")
        return backend.expect("emit", name="now")["unix_time"]

    def press(self, player):
        return player.call("interact", target="chest").get("reason")


class Events(Case):
    def test_every_backend_gets_the_same_time_and_players_get_none(self):
        receiver = Receiver()
        self.addCleanup(receiver.stop)
        backend = self.start("--webhook", receiver.url, level=CHEST).backend()
        stream = web.Stream(self.server, "/v1/rooms/main/events?after=0")
        self.addCleanup(stream.connection.close)
        before = self.clock.time()
        ann = self.server.join(name="ann", pos=HERE)
        self.press(ann)
        event = backend.expect("interact")
        self.assertTrue(before - 0.001 <= event["unix_time"] <= self.clock.time() + 0.001)
        self.assertEqual(ann.expect("interact") | {"unix_time": event["unix_time"]}, event)
        self.assertEqual([heard for heard in ann.events if "unix_time" in heard], [])

        stream.expect("interact", unix_time=event["unix_time"])
        self.assertIn(event, web.ask(self.server, "GET", "/v1/rooms/main/events?after=0").body)
        self.server.wait(lambda: any(harness.matches(posted, "interact", event)
                                     for posted in receiver.events()), receiver.events)
        self.server.crash()
        self.clock.set(DAY)
        self.assertIn(event, self.replay())

    def test_the_time_is_added_to_an_event_of_any_size(self):
        backend, ann = self.start().backend(), self.server.join(name="ann", pos=HERE)
        keys = [("shape", "capsule"), ("radius", 1), ("height", 3), ("parent", "hall"),
                ("scale", 2), ("solid", True)]
        sizes = set()
        for count in range(3, len(keys) + 1):
            backend.call("spawn", name=f"e{count}", pos=[9, 0, 0], **dict(keys[:count]))
            heard, whole = (client.expect("spawned", entity=f"e{count}")
                            for client in (ann, backend))
            self.assertGreater(whole.pop("unix_time"), 0)
            self.assertEqual(heard, whole)
            sizes.add(len(heard))
        self.assertLessEqual({14, 15}, sizes)  # MessagePack's short header holds 15 members
        self.server.crash()
        self.replay()

    def test_what_a_recovery_does_has_the_time_of_the_recovery(self):
        self.start(level=CHEST).join(name="ann", pos=HERE)
        self.restart("crash", DAY, level=CHEST).stop()
        times = {event["ev"]: event["unix_time"] for event in fixture.numbered(self.replay())}
        self.assertGreaterEqual(times["left"] - times["spawned"], DAY)


class Cooldowns(Case):
    def test_the_manuals_chest_pays_once_a_day_across_restarts(self):
        self.assertIsNone(self.press(self.start(level=CHEST).join(name="ann", pos=HERE)))
        for how, step, reason in [("crash", DAY // 2, "cooldown"), ("stop", DAY - 600, "cooldown"),
                                  ("stop", DAY, None), ("crash", DAY + 600, "cooldown")]:
            ann = self.restart(how, step, level=CHEST).join(name="ann", pos=HERE)
            self.assertEqual(self.press(ann), reason, (how, step))
        self.assertIsNone(self.press(self.server.join(name="bob", pos=HERE)))
        self.assertEqual(web.command(self.server, "query", entity="ann")["vars"], {"gold": 100})
        self.replay()

    def test_it_belongs_to_the_account_and_not_to_the_name(self):
        secret = self.scratch / "secret"
        secret.write_text(SECRET)
        self.start("--secret-file", secret, "--allow-plaintext", level=CHEST)

        def join(**claims):
            claims["exp"] = self.clock.time() + 600
            return self.server.join(token=jwt.encode(claims, SECRET))

        backend, guard = join(role="backend"), join(sub="guard", pos=HERE)
        self.assertIsNone(self.press(guard))
        backend.call("forget", entity="guard")
        guard.close()
        backend.expect("despawned", entity="guard")
        backend.call("spawn", name="guard", pos=HERE,
                     interactor={"area": {"shape": "sphere", "radius": 2}})
        guard = join(sub="guard", pos=HERE)
        self.assertEqual((guard.welcome["entity"], self.press(guard)), ("guard~1", "cooldown"))
        self.assertEqual(backend.call("interact", entity="guard", target="chest")["ev"], "ok")

    def test_it_outlasts_reloads_that_remove_the_chest_and_change_the_tick_rate(self):
        self.press(self.start(level=CHEST).join(name="ann", pos=HERE))
        self.restart("stop", 0, level={"settings": {"tick_rate": 60}})
        ann = self.restart("crash", DAY // 2, level=CHEST).join(name="ann", pos=HERE)
        self.assertEqual(self.press(ann), "cooldown")
        self.clock.set(DAY)
        self.assertIsNone(self.press(ann))


class Delays(Case):
    def rang(self, room="main"):
        return web.command(self.server, "query", room, entity="$world").get("vars", {}).get("rang")

    def test_what_came_due_runs_in_order_before_the_first_command(self):
        level = alarm(3000, 1000, DAY, 2000)
        self.start(level=level)
        for room in "main", "cellar":
            web.command(self.server, "activate", room, entity="alarm")
        self.restart("stop", 3000, level=level)
        for room in "main", "cellar":
            web.command(self.server, "script", room, lua="assert(world.rang == '1000 2000 3000 ')")
            self.assertEqual(self.rang(room), "1000 2000 3000 ")
        self.assertEqual([event for event in self.replay() if event["ev"] == "error"], [])

    def test_a_room_sleeps_until_its_timer_is_due(self):
        backend = self.start(level=alarm(DAY)).backend()
        backend.call("activate", entity="alarm")
        started = backend.expect("activate")["unix_time"]
        ticks = []

        def is_asleep():
            ticks.append(web.metrics(self.server)["tick_seconds_count"])
            return len(ticks) > 50 and ticks[-50] == ticks[-1]

        self.server.wait(is_asleep, "the room to sleep")
        self.clock.set(DAY)
        self.assertGreaterEqual(backend.expect("changed")["unix_time"], started + DAY)

    def test_it_runs_on_while_the_room_is_paused(self):
        backend = self.start(level=alarm(DAY)).backend()
        backend.call("activate", entity="alarm")
        pid, unlimited = self.server.process.pid, resource.RLIM_INFINITY
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (4000, unlimited))  # less than a page
        backend.send({"op": "emit", "name": "unstorable"})
        backend.expect("error", code="storage")
        self.clock.set(DAY)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        backend.expect("changed", var="rang")

    def test_a_command_that_came_due_waits_for_its_player(self):
        level = {"entities": [{"name": "chest", "interactable": {"on_interact": {
            "op": "add", "entity": "$object", "var": "gold", "value": 5, "delay": DAY,
            "clock": "real"}}}]}
        self.press(self.start(level=level).join(name="ann", pos=HERE))
        self.restart("crash", DAY, level=level)
        backend = self.restart("stop", DAY, level=level).backend()
        self.server.join(name="ann")
        backend.expect("changed", entity="ann", var="gold", value=5)


class WrongClocks(Case):
    def test_the_time_never_goes_back_and_timers_go_on(self):
        level = alarm(0.05)
        self.clock.set(YEAR)
        self.start(level=level)
        times = [self.room_time()]
        self.clock.set(0)
        times.append(self.room_time())
        self.assertRegex(self.server.log(), r"room .?main.? is \d{8} s ahead")
        for how, step in ("crash", -DAY), ("stop", -2 * DAY):
            self.restart(how, step, level=level)
            times.append(self.room_time())
        self.assertEqual(times, sorted(times))
        backend = self.server.backend()
        backend.call("activate", entity="alarm")
        backend.expect("changed", var="rang")
        self.replay()

    def test_a_room_that_is_far_ahead_counts_the_time_for_which_it_was_closed(self):
        self.clock.set(YEAR)
        self.start(level=CHEST)
        self.room_time()
        self.clock.set(0)
        self.press(self.server.join(name="ann", pos=HERE))
        for how, step, reason in [("crash", DAY // 2, "cooldown"), ("stop", DAY + 1000, None)]:
            ann = self.restart(how, step, level=CHEST).join(name="ann", pos=HERE)
            self.assertEqual(self.press(ann), reason)

    def test_a_clock_that_is_corrected_ends_no_cooldown_early(self):
        self.press(self.start(level=CHEST).join(name="ann", pos=HERE))
        self.restart("stop", -2 * DAY, level=CHEST)
        self.room_time()
        ann = self.restart("stop", -60, level=CHEST).join(name="ann", pos=HERE)
        self.assertEqual(self.press(ann), "cooldown")


if __name__ == "__main__":
    unittest.main()
