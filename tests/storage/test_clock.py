"""A server with --data loses no event and reuses no token when the system clock jumps."""
import unittest

import jwt
import storage_fixture as fixture
import web
from clock import DAY, Clock
from receiver import Receiver

SECRET = "a secret that is long enough for HS256"
GOLD = {"entity": "$world", "var": "gold", "value": 1}


class Case(fixture.Case):
    def setUp(self):
        super().setUp()
        self.clock = Clock(self.scratch / "clock")

    def start(self, *flags):
        return super().start(*web.HTTP, *flags, env=self.clock.env)

    def count(self, query):
        with self.database() as database:
            return database.execute(f"SELECT count(*) FROM {query}").fetchone()[0]


class Journal(Case):
    def test_a_step_forward_loses_no_event(self):
        receiver = Receiver()
        self.addCleanup(receiver.stop)
        receiver.status = 503
        first = self.start("--webhook", receiver.url).backend()
        for step in 0, DAY, 2 * DAY:  # while it runs, and while it is down
            self.clock.set(step)
            web.command(self.server, "add", **GOLD)
            self.server.stop()
            self.clock.set(step + DAY // 2)
            self.start("--webhook", receiver.url)
        receiver.status = 204
        self.server.wait(lambda: len(receiver.events()) >= 3, receiver.events)
        self.assertEqual([event.get("value") for event in receiver.events()], [1, 2, 3])

        first.events = [first.welcome]
        backend = fixture.resume(self.server, first)
        self.assertTrue(backend.welcome["resumed"])
        backend.expect("changed", value=1)
        self.assertEqual([event["value"] for event in fixture.numbered(self.replay())], [1, 2, 3])

    def test_after_a_step_back_the_journal_is_still_trimmed(self):
        self.start()
        web.command(self.server, "add", **GOLD)
        self.server.stop()
        self.clock.set(-DAY)
        self.start("--history", 0.1)
        self.server.wait(lambda: self.count("entries WHERE length(events)") == 0, "a trim")


class Connections(Case):
    def test_a_step_drops_no_client(self):
        ann, backend = self.start().join(), self.server.backend()
        for step in 3600, -3600:
            ann.paused = True  # so that an event waits for her acknowledgement
            fixture.add(backend)
            self.clock.set(step)
            fixture.add(backend)
            ann.paused = False
            self.assertEqual(ann.call("ping")["ev"], "pong")


class Tokens(Case):
    def start(self):
        return super().start("--secret-file", self.world_file(SECRET))

    def token(self, jti, seconds=600):
        return jwt.encode({"exp": self.clock.time() + seconds, "role": "backend", "jti": jti},
                          SECRET)

    def status(self, token):
        return web.ask(self.server, "GET", "/v1/rooms/main/state",
                       headers={"Authorization": f"Bearer {token}"}).status

    def test_a_used_token_stays_used_and_new_ones_stay_good(self):
        self.start()
        used = []
        for step in 0, DAY:  # the second "again" reuses the id of the expired first one
            self.clock.set(step)
            used += [self.token("again"), self.token(f"once-{step}")]
            self.assertEqual([self.status(token) for token in used[-2:]], [200, 200])
        self.server.stop()
        self.clock.set(2 * DAY)
        self.start()
        self.server.wait(lambda: self.count("notes WHERE name GLOB 'spent *'") == 0, "a trim")
        for step in 0, DAY:
            self.clock.set(step)
            for restart in False, True:
                if restart:
                    self.crash_and_start()
                self.assertEqual([self.status(token) for token in used], [401] * 4)
                self.assertEqual(self.status(self.token(f"new-{step}-{restart}", 900)), 200)

    def test_a_short_step_forward_invalidates_no_unused_token(self):
        self.start()
        used = self.token("used")
        unused = jwt.encode(jwt.decode(used, SECRET, ["HS256"]) | {"jti": "unused"}, SECRET)
        self.assertEqual(self.status(used), 200)
        self.clock.set(-DAY)
        self.assertEqual(self.status(self.token("soon forgotten")), 200)
        self.clock.set(DAY)
        self.server.wait(lambda: self.count("notes WHERE name GLOB 'spent *'") < 2, "a trim")
        self.server.stop()
        self.clock.set(0)
        self.start()
        self.assertEqual([self.status(used), self.status(unused)], [401, 200])


if __name__ == "__main__":
    unittest.main()
