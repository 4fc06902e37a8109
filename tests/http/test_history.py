"""The `history` command, GET /v1/rooms/ROOM/history and GET /v1/status."""
import random
import signal
import unittest

import fixture
import web

HISTORY = "/v1/rooms/main/history"
NAMES = "ann", "Anna", "bob", "zoë"


def emit(name, **fields):
    return {"op": "emit", "name": name, **fields}


def names(page):
    return [event["name"] for event in page["events"]]


class History(fixture.Case):
    def post(self, commands):
        replies = self.ask("POST", "/v1/rooms/main/commands", commands).body
        self.assertEqual({reply["ev"] for reply in replies}, {"ok"})

    def test_pages_have_what_a_backend_heard_that_passes_the_filters(self):
        backend, rng = self.start().backend(), random.Random(1)
        backend.send([{"op": "spawn", "name": name, "pos": fixture.HALL} for name in NAMES])
        backend.send([rng.choice([emit(rng.choice(["Loot", "seq"]), entity=rng.choice(NAMES),
                                       data={rng.choice(["sword", "axe"]): [rng.choice(NAMES)]}),
                                  {"op": "set", "entity": rng.choice(NAMES), "var": "n",
                                   "value": n}])
                      for n in range(600)])
        backend.call("ping")
        heard = [event for event in backend.events[2:] if "seq" in event]
        for query, passes in [
                ({}, lambda e: True),
                ({"entities": "ann"}, lambda e: "ann" in (e.get("entity"), e.get("object"))),
                ({"entities": ["zoë", "hall"]},
                 lambda e: e["ev"] == "enter" or e["entity"] == "zoë"),
                ({"events": ["changed", "enter"]}, lambda e: e["ev"] in ("changed", "enter")),
                ({"contains": "seq"}, lambda e: e.get("name") == "seq"),
                ({"contains": ["lOO", "SWORD"]},
                 lambda e: e.get("name") == "Loot" and "sword" in e["data"]),
                ({"contains": "zoë", "entities": "bob"},
                 lambda e: e.get("entity") == "bob" and ["zoë"] in e.get("data", {}).values()),
                ({"after": 100, "before": 300}, lambda e: 100 < e["seq"] < 300)]:
            page = backend.call("history", **query, limit=70)
            found = page["events"]
            while "cursor" in page:
                self.assertEqual(len(page["events"]), 70)
                page = backend.call("history", **query | {"before": page["cursor"]}, limit=70)
                found = page["events"] + found
            self.assertTrue(found, query)
            self.assertEqual(found, list(filter(passes, heard)), query)
            self.assertEqual(page["from_seq"], query.get("after", 0) + 1)

    def test_a_command_reads_a_little_and_the_route_reads_on(self):
        self.start()
        self.post([emit("first", entity="chest")])
        self.post([emit("noise", data="x" * 4000)] * 1500)
        self.post([emit("last", entity="chest")])
        page = self.command("history", entities="chest")
        self.assertEqual(names(page), ["last"])
        self.assertGreater(page["cursor"], 500)
        whole = self.ask("GET", HISTORY + "?entities=chest").body
        self.assertEqual((names(whole), whole["from_seq"]), (["first", "last"], 1))
        self.assertEqual(whole["from_time"], whole["events"][0]["unix_time"])
        self.assertNotIn("cursor", whole)
        page = self.ask("GET", HISTORY + "?contains=CHEST&events=emit,enter&limit=1").body
        self.assertEqual((names(page), page["cursor"]), (["last"], 1502))
        page = self.ask("GET", HISTORY + "?entities=chest&before=1502").body
        self.assertEqual(names(page), ["first"])

    def test_it_says_where_the_history_ends(self):
        self.start("--history-bytes", 4096)
        self.post([emit(str(seq)) for seq in range(1, 201)])
        page = self.ask("GET", HISTORY + "?limit=1000").body
        self.assertGreater(page["from_seq"], 100)
        self.assertEqual(names(page), [str(seq) for seq in range(page["from_seq"], 201)])
        page = self.ask("GET", HISTORY + "?before=50").body
        self.assertEqual((page["events"], page["from_seq"]), ([], 50))

        for seconds in 0, 0.2:
            self.start("--history", seconds)
            self.post([emit("old")] * 3)
            self.server.wait(lambda: not self.ask("GET", HISTORY).body["events"])
            self.assertEqual(self.ask("GET", HISTORY).body["from_seq"], 4)

    def test_a_stored_room_keeps_its_history_through_a_crash(self):
        self.start(*self.with_data)
        self.command("emit", room="side", name="loot")
        before = self.ask("GET", "/v1/rooms/side/history").body["events"]
        self.server.crash()
        self.start(*self.with_data)
        page = self.ask("GET", "/v1/rooms/side/history").body
        self.assertEqual((names(page), page["events"], page["from_seq"]), (["loot"], before, 1))

    def test_an_event_that_is_too_deep_for_a_result_is_shortened(self):
        self.start("--max-nesting", 128)
        data = []
        for _ in range(126):
            data = [data]
        self.assertEqual(self.command("emit", name="deep", data=data)["ev"], "ok")
        self.assertEqual(self.ask("GET", HISTORY).body["events"],
                         [{"ev": "emit", "seq": 1, "truncated": True}])

    def test_refusals(self):
        server = self.start()
        for client, cause in [(server.join(name="ann"), "only for backends"),
                              (server.backend(**{"as": "ann"}), "without `as`")]:
            error = client.call("history")
            self.assertEqual(error["code"], "forbidden")
            self.assertIn(cause, error["message"])
        for query, words in {"limit=1001": "limit", "before=0": "before", "entity=a": "entity",
                             "events=interakt": "interact"}.items():
            self.refused(self.ask("GET", f"{HISTORY}?{query}"), 400, "bad_value", words)
        self.refused(self.ask("GET", f"{HISTORY}?contains={'a,' * 17}"), 400, "limit", "16")
        self.refused(self.ask("GET", "/v1/rooms/other/history"), 404, "not_found")


class Status(fixture.Case):
    def test_only_a_backend_learns_the_faults_of_the_world_file(self):
        path = self.world_file(fixture.world())
        server = self.serve(path, *web.HTTP, *self.with_secret)

        def faults():
            return web.ask(server, "GET", "/v1/status", None, fixture.bearer()).body["world_faults"]

        self.assertEqual(faults(), [])
        good = path.read_text()
        path.write_text(good.replace("single_use", "single_uze"))
        server.process.send_signal(signal.SIGHUP)
        [fault] = server.wait(faults)
        self.assertIn("single_uze", fault)
        self.assertIn(fault, server.log())
        self.refused(web.ask(server, "GET", "/v1/status"), 401, "unauthorized")
        self.refused(web.ask(server, "GET", "/v1/status", None, fixture.bearer(role="player")),
                     403, "forbidden")
        self.assertEqual(web.ask(server, "GET", "/healthz").body, {"status": "ok"})
        path.write_text(good)
        server.process.send_signal(signal.SIGHUP)
        server.wait(lambda: not faults())


if __name__ == "__main__":
    unittest.main()
