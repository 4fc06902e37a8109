"""Tokens, HTTP, WebSocket and the webhook, where a room may be another node's."""
import re
import unittest
import urllib.parse

import harness
import nodes
import web
from nodes import token, fixture
from receiver import Receiver


def bearer(**claims):
    return {"Authorization": f"Bearer {token(role='backend', **claims)}"}


class Tokens(nodes.Case):
    def setUp(self):
        self.a, self.b = self.begin(*self.with_secret(), *nodes.LONG_LEASE, *web.HTTP)

    def assert_used(self, node, used):
        answer = node.hello(token=used)[1]
        self.assertEqual((answer.get("code"), answer.get("message")),
                         ("unauthorized", "the token has been used, and is good only once"))

    def test_a_redirect_leaves_a_token_good_and_its_use_is_known_everywhere(self):
        self.a.join(token=token(sub="host"))
        once = token(sub="ann", jti="1")
        for _ in range(2):
            self.assertEqual(self.b.hello(token=once)[1]["ev"], "redirect")
        self.a.join(token=once)
        for node in self.a, self.b, self.game.start():
            self.assert_used(node, once)
        self.assert_used(self.b, token(sub="ann", jti="1", room="elsewhere"))
        self.assertEqual(self.leases(), {"main"})

    def test_a_token_sent_to_two_nodes_at_once_is_admitted_by_one(self):
        self.a.join(token=token(room="a"))
        self.b.join(token=token(room="b"))
        for number in range(20):
            clients = self.a.connect(), self.b.connect()
            for client, room in zip(clients, "ab"):
                client.send({"op": "hello", "token": token(jti=str(number), room=room)})
            self.game.wait(lambda: all(client.events for client in clients), "both answers")
            self.assertCountEqual([client.events[0]["ev"] for client in clients],
                                  ["welcome", "error"])

    def test_a_token_that_a_room_refuses_is_good_on_another_node(self):
        self.assertEqual(self.a.hello(token=token(jti="1"), after=1)[1]["code"], "bad_value")
        self.a.stop()
        self.b.join(token=token(jti="1"))

    def test_a_resume_key_is_sent_to_its_room_and_opens_none(self):
        once = token(sub="ann", jti="1")
        ann = self.a.join(token=once)
        again = self.b.join(token=once, resume=ann.welcome["resume"])
        self.assertEqual((again.server, again.welcome["entity"]), (self.a, "ann"))
        stale = token(sub="bob", room="nowhere", exp=1)
        self.assertEqual(self.b.hello(token=stale, resume="0" * 64)[1]["code"], "unauthorized")
        self.assertEqual(self.leases(), {"main"})

    def test_a_drain_gives_a_player_a_single_use_handover_token(self):
        once = token(sub="ann", jti="1", room="r", tags=["vip"], pos=fixture.OUTSIDE)
        ann = self.a.join(token=once)
        ann.move(*fixture.HALL)
        ann.expect("enter")
        self.assertEqual(self.b.hello(token=token(room="r"))[1]["ev"], "redirect")
        self.a.stop()
        given = ann.expect("redirect")["token"]
        self.assert_used(self.b, once)
        again = self.b.join(token=given, name="bob", room="main", pos=fixture.CHEST)
        self.assertEqual((again.welcome["entity"], again.welcome["room"]), ("ann", "r"))
        found = self.b.join(token=token(role="backend", room="r")).call("query", entity="ann")
        self.assertEqual((found["pos"], sorted(found["tags"])), (fixture.HALL, ["player", "vip"]))
        self.assert_used(self.b, given)

    def test_http_uses_a_token_up_only_where_it_is_served(self):
        routes = [("POST", "/v1/rooms/r/commands", {"op": "ping"}), ("GET", "/v1/rooms/r/state"),
                  ("PUT", "/v1/rooms/r", fixture.world()), ("GET", "/v1/rooms"),
                  ("DELETE", "/v1/rooms/r")]
        self.a.join(token=token(room="r"))
        for number, request in enumerate(routes):
            with self.subTest(request[:2]):
                once = bearer(jti=str(number))
                if request[1] != "/v1/rooms":
                    self.assertEqual(web.ask(self.b, *request, headers=once).status, 307)
                self.assertIn(web.ask(self.a, *request, headers=once).status, (200, 204))
                for node in self.a, self.b:
                    self.assertEqual(web.ask(node, "GET", "/v1/rooms", headers=once).status, 401)


class Http(nodes.Case):
    def test_a_request_is_sent_to_the_owner_whole(self):
        a, b = self.begin(*web.HTTP)
        room = "é ?#%&+/x"
        fixture.add(a.backend(room=room))
        path = f"/v1/rooms/{urllib.parse.quote(room, safe='')}"
        for method, rest, body in [("POST", "/commands", {"op": "ping"}), ("GET", "/state", None),
                                   ("GET", "/events?after=0&events=changed,enter", None),
                                   ("PUT", "", fixture.world()), ("DELETE", "", None)]:
            with self.subTest(method=method, rest=rest):
                answer = web.ask(b, method, path + rest, body)
                self.assertEqual((answer.status, answer.headers["Location"], answer.body["node"]),
                                 (307, f"http://{a.http}{path}{rest}", a.name))
                self.assertLess(web.ask(a, method, path + rest, body).status, 300)
        self.assertEqual(web.ask(b, "GET", path + "/state").status, 404)

    def test_a_stream_resumes_on_another_node_but_not_after_a_deletion(self):
        a, b = self.begin(*web.HTTP)
        path = "/v1/rooms/r%0D%0A%2B/events"

        def stream(node, **headers):
            opened = web.Stream(node, path, headers)
            self.addCleanup(opened.close)
            return opened

        first = stream(a)
        for name in "heard", "missed":
            web.command(a, "emit", room="r%0D%0A%2B", name=name)
        first.next()
        last = {"Last-Event-ID": first.last_id}
        self.assertEqual(stream(b, **last).response.getheader("Location"),
                         f"http://{a.http}{path}")
        a.stop()
        self.assertEqual(stream(b, **last).next()["name"], "missed")
        self.assertEqual(web.ask(b, "DELETE", path.removesuffix("/events")).status, 204)
        self.assertEqual(stream(b, **last).response.status, 410)
        self.assertEqual([room["room"] for room in web.ask(b, "GET", "/v1/rooms").body], ["main"])

    def test_an_owner_without_http_is_named(self):
        a, = self.begin(nodes=1)
        a.join()
        answer = web.ask(self.game.start(*web.HTTP), "GET", "/v1/rooms/main/state")
        self.assertEqual((answer.status, answer.body["message"]),
                         (503, f'node "{a.name}" has the room, and has no --http'))

    def test_any_node_lists_all_rooms_and_counts_the_nodes(self):
        a, b = self.begin(*web.HTTP)
        a.join(room="x")
        b.join(room="y")
        self.assertEqual([(room["room"], room.get("node"), room["open"], room["players"])
                          for room in web.ask(b, "GET", "/v1/rooms").body],
                         [("main", None, False, 0), ("x", a.name, False, 0),
                          ("y", b.name, True, 1)])
        self.assertEqual(web.metrics(b)["cluster_nodes"], 2)
        self.assertEqual(web.ask(b, "GET", "/healthz").body, {"status": "ok", "node": b.name})

    def test_a_nodes_metrics_are_all_in_the_manual(self):
        a, _ = self.begin(*web.HTTP)
        manual = (harness.SOURCE / "docs/server.md").read_text()
        self.assertEqual(set(re.findall(r"# TYPE (\w+)", web.ask(a, "GET", "/metrics").body)),
                         set(re.findall(r"`(tripline_\w+)", manual)))

    def test_a_websocket_is_told_the_owners_http(self):
        a, b = self.begin(*web.HTTP)
        a.join()
        socket = web.Socket(b)
        socket.send({"op": "hello"})
        self.assertEqual(socket.expect("redirect")["http"], f"http://{a.http}")

    def test_a_rooms_own_world_moves_with_it_and_a_deleted_room_stays_deleted(self):
        a, b = self.begin(*web.HTTP, *nodes.SHORT_LEASE)
        self.assertEqual(web.ask(a, "PUT", "/v1/rooms/own", fixture.world({"name": "well"})).status,
                         201)
        web.command(a, "ping", "gone")
        self.assertEqual(web.ask(a, "DELETE", "/v1/rooms/gone").status, 204)
        a.crash()
        self.assertEqual(b.backend(room="own").call("query", entity="well")["ev"], "result")
        self.game.wait(lambda: self.leases() == {"own"}, "the deleted room's lease to go")
        self.assertEqual(web.ask(b, "GET", "/v1/rooms/gone/state").status, 404)


class Webhooks(nodes.Case):
    def setUp(self):
        self.receiver = Receiver()
        self.addCleanup(self.receiver.stop)

    def delivered(self, count):
        self.game.wait(lambda: len(self.receiver.events()) >= count, "the webhook")
        return [event.get("value") for event in self.receiver.events()]

    def test_the_next_owner_posts_what_a_dead_one_could_not(self):
        a, b = self.begin("--webhook", self.receiver.url, *nodes.SHORT_LEASE)
        backend = a.backend()
        fixture.add(backend)
        self.delivered(1)
        self.receiver.status = 503
        fixture.add(backend)
        a.crash()
        self.receiver.status = 204
        self.assertEqual(self.delivered(2), [1, 2])

    def test_a_drain_repeats_nothing(self):
        a, b = self.begin("--webhook", self.receiver.url, *nodes.LONG_LEASE)
        fixture.add(a.backend())
        self.delivered(1)
        a.stop()
        fixture.add(b.backend())
        self.assertEqual(self.delivered(2), [1, 2])
        self.assertEqual(len(self.receiver.posts), 2)


if __name__ == "__main__":
    unittest.main()
