"""What a backend does over HTTP."""
import json
import re
import signal
import subprocess
import unittest
import urllib.parse

import fixture
import harness
import jsonschema
import web
from fixture import HALL, OUTSIDE

MAIN = "/v1/rooms/main"
YAML = {"Content-Type": "application/yaml; charset=utf-8"}
ARENA = "entities: [{name: pit, shape: sphere, radius: 3, trigger: {}}]\n"
DELETED = 4027


def numbered(events):
    return [e for e in events if "seq" in e and e["ev"] not in ("welcome", "snapshot")]


class MixedTransports(fixture.Case):
    def test_an_enet_player_a_websocket_player_and_an_http_backend_agree(self):
        server = self.start()
        stream = self.stream(f"{MAIN}/events")
        ann, bob = server.join(name="ann", pos=OUTSIDE), self.socket().join(name="bob", pos=OUTSIDE)
        for player in ann, bob:
            player.move(*HALL)
            player.expect("focus", object=player.welcome["entity"])
        self.assertEqual(bob.call("interact")["ev"], "ok")
        self.assertEqual(ann.call("interact", target="chest")["reason"], "used")
        self.assertEqual(self.command("despawn", entity="hall")["ev"], "ok")
        for client in ann, bob, stream:
            client.expect("despawned", entity="hall")

        history = self.ask("GET", f"{MAIN}/events").body
        self.assertEqual(stream.events, history)
        self.assertLessEqual({"enter", "exit", "focus", "interact"}, {e["ev"] for e in history})
        for event in history:
            del event["unix_time"]
        for player in ann, bob:
            self.assertEqual(numbered(player.events), [
                e for e in history if e["seq"] > player.welcome["seq"] and e["ev"] != "denied"])
        self.assertEqual(self.ask("GET", f"{MAIN}/state").body["used"], ["chest"])


class Commands(fixture.Case):
    def test_replies_come_in_order_with_the_refs_of_their_commands(self):
        self.start()
        replies = self.ask("POST", f"{MAIN}/commands", [
            {"op": "query", "entity": "hall", "ref": "q"},
            {"op": "spawn", "name": "é", "pos": HALL},
            {"op": "spwan", "ref": 1}, {"op": "ping"}, {"op": "hello"}, {}]).body
        self.assertEqual([(r["ev"], r.get("ref"), r.get("code")) for r in replies],
                         [("result", "q", None), ("ok", None, None), ("error", 1, "unknown_op"),
                          ("pong", None, None), ("error", None, "forbidden"),
                          ("error", None, replies[5]["code"])])
        self.assertEqual(self.ask("POST", f"{MAIN}/commands", []).body, [])

    def test_a_key_works_across_requests_and_one_connection_serves_many(self):
        self.start()
        connection = web.connect(self.server)
        self.addCleanup(connection.close)
        for key in [1, 2, 1] * 5:
            pay = {"op": "add", "entity": "$world", "var": "gold", "value": 5, "key": key}
            self.assertEqual(self.ask("POST", f"{MAIN}/commands", pay, over=connection).status, 200)
            self.refused(self.ask("POST", f"{MAIN}/nothing", pay, over=connection), 404,
                         "not_found")
            self.assertEqual(self.ask("HEAD", "/healthz", over=connection).status, 200)
        self.assertEqual(self.command("query", entity="$world")["vars"], {"gold": 10})

    def test_a_bad_body_does_nothing(self):
        self.start()
        spawn = '{"op": "spawn", "name": "a"}'
        for body, code in [("", "malformed"), (spawn[:-1], "malformed"), (b"\xff", "malformed"),
                           (f"[{spawn}, 3]", "bad_value"), ("[1, 2, 3]", "bad_value"),
                           ("[" * 99 + "]" * 99, "limit")]:
            self.refused(self.ask("POST", f"{MAIN}/commands", body), 400, code)
        self.assertEqual(self.ask("POST", f"{MAIN}/commands",
                                  "\ufeff" + spawn + "\r\n").body[0]["ev"],
                         "ok")

    def test_large_bodies_go_both_ways(self):
        self.start()
        spawns = [{"op": "spawn", "name": f"crate {n}", "pos": [n, 99, 0]} for n in range(5000)]
        self.assertEqual([r["ev"] for r in self.ask("POST", f"{MAIN}/commands", spawns).body],
                         ["ok"] * 5000)
        self.assertEqual(len(self.ask("GET", f"{MAIN}/state").body["entities"]), 5000)
        self.assertEqual(len(self.socket().join(role="backend").snapshot["entities"]), 5000)


class Events(fixture.Case):
    def emit(self, count):
        self.ask("POST", f"{MAIN}/commands", [{"op": "emit", "name": "x" * 99}] * count)

    def seqs(self, query):
        return [event["seq"] for event in self.ask("GET", f"{MAIN}/events?{query}").body]

    def test_an_array_is_paged_and_filtered(self):
        self.start()
        self.assertEqual(self.seqs("after=0"), [])
        self.emit(3)
        self.command("disable", entity="hall")
        self.assertEqual(self.seqs("after=1"), [2, 3, 4])
        self.assertEqual(self.seqs("after=1&limit=2"), [2, 3])
        self.assertEqual(self.seqs("events=disabled,enter"), [4])
        self.assertEqual(self.seqs("&%61fter=%31&events=disabled%2Center&"), [4])
        for query in "after=1;limit=2", "after=1%26limit=2", "after%3D1", "after=1%0A":
            self.refused(self.ask("GET", f"{MAIN}/events?{query}"), 400, "bad_value")
        for query in "after=-1", "after=", "after=1.5", "limit=0", "events=entre", "aftre=1":
            self.refused(self.ask("GET", f"{MAIN}/events?{query}"), 400, "bad_value")

    def test_events_too_old_or_of_another_incarnation_get_410(self):
        self.start("--history-bytes", 4096)
        incarnation = self.ask("GET", f"{MAIN}/events").headers["Tripline-Incarnation"]
        self.emit(200)
        self.assertEqual(self.seqs(f"after=199&incarnation={incarnation}"), [200])
        for query in "after=1", "after=201", "after=199&incarnation=other":
            gone = self.ask("GET", f"{MAIN}/events?{query}")
            self.refused(gone, 410, "resume_expired")
            self.assertEqual(gone.headers["Tripline-Incarnation"], incarnation)
            self.assertEqual(self.stream(f"{MAIN}/events?{query}").response.status, 410)

    def test_a_stream_resumes_even_before_its_first_event(self):
        self.start()
        self.emit(2)
        first = self.stream(f"{MAIN}/events")
        incarnation = first.response.getheader("Tripline-Incarnation")
        self.assertEqual(first.response.getheader("X-Accel-Buffering"), "no")
        self.assertEqual(first.response.readline().decode(), f"id: {incarnation}:2\n")
        first.close()
        self.emit(2)
        again = self.stream(f"{MAIN}/events?after=0", {"Last-Event-ID": f"{incarnation}:2"})
        self.emit(1)
        self.assertEqual([again.next()["seq"] for _ in range(3)], [3, 4, 5])
        self.assertEqual(again.last_id, f"{incarnation}:5")
        self.server.stop()
        self.assertIsNone(again.next())

    def resume(self, last_id, path=f"{MAIN}/events"):
        return self.ask("GET", path, None,
                        {"Accept": "text/event-stream", "Last-Event-ID": last_id})

    def test_a_stream_never_resumes_in_another_incarnation(self):
        self.start()
        first = self.stream(f"{MAIN}/events")
        self.emit(1)
        first.next()
        self.server.crash()
        self.start()
        self.emit(3)
        for last_id in first.last_id, "1":
            again = self.stream(f"{MAIN}/events", {"Last-Event-ID": last_id}).response
            self.assertEqual(again.status, 410)
            self.assertEqual(json.load(again)["code"], "resume_expired")
        self.refused(self.resume("a:b"), 400, "bad_value", "Last-Event-ID")

    def test_a_stream_of_a_stored_room_resumes_across_a_crash(self):
        self.start(*self.with_data)
        first = self.stream("/v1/rooms/b/events")
        self.command("emit", room="b", name="before")
        first.next()
        self.command("emit", room="b", name="missed")
        self.server.crash()
        self.start(*self.with_data)
        again = self.stream("/v1/rooms/b/events", {"Last-Event-ID": first.last_id})
        self.assertEqual(again.next()["name"], "missed")

    def test_a_deleted_room_ends_its_readers_and_they_do_not_make_it_again(self):
        for flags in (), self.with_data:
            self.start(*flags)
            stream, ann = self.stream("/v1/rooms/b/events"), self.socket().join(room="b")
            incarnation = ann.welcome["incarnation"]
            self.assertEqual(self.ask("DELETE", "/v1/rooms/b").status, 204)
            ann.wait_closed()
            self.assertEqual((ann.events[-1]["code"], ann.code), ("deleted", DELETED))
            while stream.next():
                pass
            self.assertEqual(stream.events[-1]["code"], "deleted")
            self.refused(self.resume(stream.last_id, "/v1/rooms/b/events"), 410, "resume_expired")
            self.refused(self.ask("GET", f"/v1/rooms/b/events?incarnation={incarnation}"), 410,
                         "resume_expired")
            self.assertEqual([room["room"] for room in self.ask("GET", "/v1/rooms").body], ["main"])


class Rooms(fixture.Case):
    def names(self):
        return [room["room"] for room in self.ask("GET", "/v1/rooms").body]

    def test_a_room_is_created_reloaded_and_deleted(self):
        server = self.start("--room-linger", 0)
        self.refused(self.ask("GET", "/v1/rooms/arena/state"), 404, "not_found")
        made = self.ask("PUT", "/v1/rooms/arena", ARENA, YAML)
        self.assertEqual((made.status, made.body["warnings"]), (201, []))
        self.command("ping", room="passing")
        server.wait(lambda: self.names() == ["arena", "main"])
        ann = server.join(room="arena", pos=HALL)
        ann.expect("enter", trigger="pit")
        self.assertEqual(ann.welcome["incarnation"], made.body["incarnation"])
        self.assertEqual(self.ask("GET", "/v1/rooms").body[0]["players"], 1)

        self.assertEqual(self.ask("PUT", "/v1/rooms/arena", fixture.world()).status, 200)
        ann.expect("exit", trigger="pit")
        ann.expect("enter", trigger="hall")
        self.assertEqual(self.ask("DELETE", "/v1/rooms/arena").status, 204)
        ann.expect("exit", trigger="hall")
        ann.wait_closed()
        self.assertEqual(self.names(), ["main"])
        self.refused(self.ask("DELETE", "/v1/rooms/arena"), 404, "not_found")

    def test_a_request_that_waits_in_a_deleted_room_is_answered(self):
        self.start(*self.with_data)
        self.ask("PUT", "/v1/rooms/b", fixture.world(tick_rate=1))
        waiting = web.connect(self.server)
        self.addCleanup(waiting.close)
        self.ask("GET", "/healthz", over=waiting)  # so that its next request is read first
        waiting.request("POST", "/v1/rooms/b/commands", '{"op": "emit", "name": "last"}',
                        {"Content-Type": "application/json"})
        self.ask("GET", "/healthz")
        self.assertEqual(self.ask("DELETE", "/v1/rooms/b").status, 204)
        self.assertEqual(json.load(waiting.getresponse())[0]["ev"], "ok")
        self.assertEqual(self.names(), ["main"])

    def test_a_faulty_world_changes_nothing(self):
        self.start()
        for room in "main", "arena":
            answer = self.ask("PUT", f"/v1/rooms/{room}", "entities:\n- {name: a, shap: box}\n",
                              YAML)
            self.refused(answer, 400, "bad_value", "body:2:13: ")
            self.refused(self.ask("PUT", f"/v1/rooms/{room}", "", YAML), 400, "bad_value", "empty")
        self.assertEqual(self.names(), ["main"])
        self.assertEqual(self.command("query", entity="hall")["ev"], "result")

    def test_an_uploaded_world_outlives_reloads_and_restarts(self):
        path = self.world_file(fixture.world())
        server = self.start(*self.with_data, level=path)
        for room in "main", "arena":
            self.ask("PUT", f"/v1/rooms/{room}", ARENA, YAML)
        self.command("ping", room="plain")
        path.write_text(json.dumps(fixture.world({"name": "well", "shape": "point"})))
        server.process.send_signal(signal.SIGHUP)
        server.wait(lambda: "reloaded" in server.log())
        for end in None, harness.Server.crash, harness.Server.stop:
            if end:
                end(self.server)
                self.start(*self.with_data, level=path)
            self.assertEqual(self.names(), ["arena", "main", "plain"])
            self.assertEqual(self.ask("GET", "/v1/rooms/plain/state").status, 200)
            for room, entity in ("main", "pit"), ("arena", "pit"), ("plain", "well"):
                self.assertEqual(self.command("query", room=room, entity=entity)["ev"], "result")
        self.assertEqual(self.ask("DELETE", "/v1/rooms/arena").status, 204)
        self.assertEqual(self.command("query", room="arena", entity="well")["ev"], "result")

    def test_a_name_is_any_text(self):
        self.start("--max-rooms", 5)
        names = ["a b+c", "eu/1", "räum?#%", '"<x>"', "state"]
        for name in names:
            self.command("ping", room=urllib.parse.quote(name, safe=""))
        self.assertEqual(self.names(), sorted([*names, "main"]))
        self.refused(self.ask("PUT", "/v1/rooms/sixth", ARENA, YAML), 503, "full", "--max-rooms")
        for name in "%ff", "x" * 129:
            self.refused(self.ask("GET", f"/v1/rooms/{name}/state"), 400, "bad_value", "room")

    def test_a_path_names_exactly_the_room_that_it_spells(self):
        self.start()
        self.command("ping", room="red")
        for spelled, name in [("red&blue", "red&blue"), ("red;v=2", "red;v=2"), ("a+b", "a+b"),
                              ("red=1,2", "red=1,2"), ("x%2F..%2Fred", "x/../red"), ("..", ".."),
                              ("%2e", "."), ("%2Fred", "/red"), ("red%2Fstate", "red/state"),
                              ("red%3Fa", "red?a"), ("%2572ed", "%72ed"), ("red%0Ax", "red\nx"),
                              ("red%0D", "red\r"), ("red%20", "red ")]:
            with self.subTest(spelled):
                path = f"/v1/rooms/{spelled}"
                self.refused(self.ask("DELETE", path), 404, "not_found", "no room")
                self.assertEqual(self.ask("PUT", path, ARENA, YAML).body["room"], name)
                self.assertEqual(self.ask("GET", f"{path}/state").status, 200)
                self.assertEqual(self.ask("DELETE", path).status, 204)
                self.assertEqual(self.names(), ["main", "red"])

    def test_a_path_that_spells_no_room_does_nothing(self):
        self.start()
        self.command("ping", room="red")
        for rest in "x/../red", "./red", "/red", "red/", "":
            self.refused(self.ask("DELETE", f"/v1/rooms/{rest}"), 404, "not_found", "no route")
        self.refused(self.ask("DELETE", "/v1%2Frooms%2Fred"), 404, "not_found", "no route")
        for rest in "red%00x", "red%", "red%4", "red%zz", "red#blue", "red?a=%", "red?%00":
            self.refused(self.ask("DELETE", f"/v1/rooms/{rest}"), 400, "bad_value", "URL")
        self.assertEqual(self.names(), ["main", "red"])


class Manual(fixture.Case):
    def test_requests_and_responses_match_the_openapi_description(self):
        self.start().join(pos=HALL).call("interact", target="chest")
        description = self.ask("GET", "/v1/openapi.json").body
        self.assertEqual(description,
                         json.loads((harness.SOURCE / "docs/openapi.json").read_text()))

        def fits(value, part):
            schema = part["content"]["application/json"]["schema"] | description
            return jsonschema.Draft202012Validator(schema).is_valid(value)

        commands = [{"op": "spawn", "name": "a", "pos": HALL},
                    {"op": "query", "entity": "a", "ref": 1}]
        for method, path, body in [
                ("get", "/healthz", None), ("get", "/v1/rooms", None),
                ("post", "/v1/rooms/{room}/commands", commands),
                ("post", "/v1/rooms/{room}/commands", ""),
                ("get", "/v1/rooms/{room}/state", None), ("get", "/v1/rooms/{room}/events", None),
                ("put", "/v1/rooms/{room}", fixture.world())]:
            operation = description["paths"][path][method]
            answer = self.ask(method.upper(), path.format(room="main"), body)
            self.assertTrue(fits(answer.body, operation["responses"][str(answer.status)]), answer)
            self.assertTrue(not body or fits(body, operation["requestBody"]))
        post = description["paths"]["/v1/rooms/{room}/commands"]["post"]
        self.assertFalse(fits({"op": "move", "pos": "here"}, post["requestBody"]))

    def test_the_examples_in_the_guide_print_what_it_shows(self):
        guide = (harness.SOURCE / "docs/backends.md").read_text()
        self.start(level=re.search(r"```yaml\n(.*?)```", guide, re.S)[1])
        steps = re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:[^$`].*\n)*)", guide, re.M)
        self.assertGreater(len(steps), 5)
        (self.folder / "arena.yaml").write_text(ARENA)
        for line, shown in steps[1:]:
            printed = subprocess.run(
                line.replace("127.0.0.1:8080", self.server.http), shell=True, cwd=self.folder,
                capture_output=True, text=True, env=harness.environment(no_proxy="*"),
                timeout=harness.TIMEOUT).stdout
            self.assertEqual(printed.split(), shown.split(), line)


if __name__ == "__main__":
    unittest.main()
