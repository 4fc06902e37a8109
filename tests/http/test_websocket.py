"""The WebSocket transport at /v1/ws."""
import collections
import io
import json
import random
import unittest

import fixture
import msgpack
import web
import websocket
from fixture import HALL, OUTSIDE

SHUTDOWN = 4019


class Frames(fixture.Case):
    def test_text_frames_get_json_and_binary_frames_get_messagepack(self):
        self.start()
        for binary in False, True:
            ann = self.socket(binary=binary).join(pos=OUTSIDE)
            ann.move(0.5, 0, 0, 90)
            self.assertEqual(ann.expect("enter", object=ann.welcome["entity"])["trigger"], "hall")
            self.assertEqual(ann.call("despawn", entity="hall")["code"], "forbidden")
            ann.call("subscribe", positions=60)
            ann.expect("moved")

    def test_large_reports_of_positions_are_whole_and_do_not_pile_up(self):
        server = self.serve({"entities": [
            {"name": f"{n:060}", "pos": [n, 0, 0], "motion": {"spin": 90}} for n in range(2500)]},
            *web.HTTP)
        backend = web.Socket(server).join(role="backend")
        backend.call("subscribe", positions=2)

        def sizes():
            return collections.Counter(event["tick"] for event in backend.received("moved"))

        server.wait(lambda: 2500 in sizes().values(), sizes)

        backend.call("subscribe", positions=30)
        backend.paused = True
        clock = server.backend(events=[])
        end = clock.call("ping")["tick"] + 60  # by when 16 MB of positions are due
        server.wait(lambda: clock.call("ping")["tick"] >= end)
        self.assertLess(web.metrics(server)['queue_bytes{queue="clients"}'], 3_000_000)
        backend.vanish()

    def test_a_message_may_come_in_fragments(self):
        self.start()
        ann = self.socket()
        frame = websocket.ABNF.create_frame
        ann.link.send_frame(frame('{"op": "hel', websocket.ABNF.OPCODE_TEXT, 0))
        ann.link.ping()
        ann.link.send_frame(frame('lo"}', websocket.ABNF.OPCODE_CONT, 1))
        ann.expect("welcome")

    def test_frames_of_every_size_may_be_cut_anywhere(self):
        self.start()
        backend, rng, frame = self.socket().join(role="backend"), random.Random(1), websocket.ABNF
        for ref, size in enumerate([40, 125, 126, 127, 4096, 65535, 65536, 70000] * 3):
            text = json.dumps({"op": "ping", "ref": ref}).ljust(size)
            cut = rng.choice([0, 1, size, size])
            frames = [(text[:cut], frame.OPCODE_TEXT, 0), ("", frame.OPCODE_PONG, 1),
                      (text[cut:], frame.OPCODE_CONT, 1)]
            for one in frames if ref >= 8 else [(text, frame.OPCODE_TEXT, 1)]:
                rest = io.BytesIO(frame.create_frame(*one).format())
                while piece := rest.read(rng.randint(1, 5 if rest.tell() < 16 else size)):
                    backend.link.sock.sendall(piece)
                    self.ask("GET", "/healthz")  # so that the server reads each piece by itself
            backend.expect("pong", ref=ref)

    def test_long_binary_frames_may_be_cut_anywhere_among_others(self):
        self.start()
        backend = self.socket(binary=True).join(role="backend")
        rng, frame = random.Random(2), websocket.ABNF
        sizes = [200, 90, 111, 112, 113, 4097, 65520, 65521, 65522, 70001]
        for largest_piece in 300_000, 20_000, 9_000:
            refs = ["".join(rng.choices("abcdefg", k=size)) for size in sizes]
            frames = [(msgpack.packb({"op": "ping", "ref": ref}), frame.OPCODE_BINARY)
                      for ref in refs]
            frames.insert(4, (b"", frame.OPCODE_PING))
            encoded = [frame.create_frame(*one).format() for one in frames]
            for data in [b"".join(encoded)] if largest_piece > 100_000 else encoded:
                rest = io.BytesIO(data)
                cuts_header = largest_piece < 10_000
                while piece := rest.read(rng.randint(
                        1, 9 if cuts_header and rest.tell() < 16 else largest_piece)):
                    backend.link.sock.sendall(piece)
                    self.ask("GET", "/healthz")
            for ref in refs:
                backend.expect("pong", ref=ref)

    def test_a_long_frame_with_a_faulty_header_closes_the_connection(self):
        self.start()
        mask, payload = bytes(4), msgpack.packb({"op": "ping", "ref": "x" * 200})
        size = len(payload)
        for header in [b"\x82\x7e" + size.to_bytes(2, "big"),  # not masked
                       b"\xc2\xfe" + size.to_bytes(2, "big") + mask,  # a reserved bit
                       b"\x82\xff" + size.to_bytes(8, "big") + mask]:  # not the shortest length
            backend = self.socket(binary=True).join(role="backend")
            backend.link.sock.sendall(header + payload)
            backend.wait_closed()
            self.assertEqual(backend.received("pong"), [])

    def test_the_first_subprotocol_that_is_offered_is_chosen(self):
        self.start()
        ann = self.socket(subprotocols=["json", "v2.game"]).join()
        self.assertEqual(ann.link.getsubprotocol(), "json")
        self.assertNotIn("sec-websocket-protocol", self.socket().link.getheaders())

    def test_a_faulty_handshake_is_refused_with_its_cause(self):
        self.start()
        good = {"Connection": "keep-alive, Upgrade", "Upgrade": "WebSocket",
                "Sec-WebSocket-Version": "13", "Sec-WebSocket-Key": "A" * 22 + "=="}
        self.assertEqual(self.ask("GET", "/v1/ws", None, good).status, 101)
        for name, value, status in [("Sec-WebSocket-Version", "8", 426),
                                    ("Sec-WebSocket-Key", "short", 400)]:
            self.refused(self.ask("GET", "/v1/ws", None, good | {name: value}), status,
                         "bad_value", name)
        self.assertEqual(self.ask("GET", "/healthz", None, good).status, 200)

    def test_pings_are_answered_but_not_for_a_client_that_never_reads(self):
        server = self.start()
        ann = self.socket().join()
        ann.link.ping("there?")
        server.wait(lambda: (websocket.ABNF.OPCODE_PONG, b"there?") in ann.packets)
        ann.paused = True
        pings = websocket.ABNF.create_frame("x" * 125, websocket.ABNF.OPCODE_PING).format() * 4000
        for _ in range(200):
            if web.metrics(server)["websockets"] == 0:
                break
            ann.link.sock.sendall(pings)
        self.assertEqual(web.metrics(server)["websockets"], 0)

    def test_a_bad_or_oversized_message_gets_an_error_and_the_player_stays(self):
        self.start()
        ann = self.socket().join(pos=HALL)
        for text, code in [("{", "malformed"), ("", "malformed"), ("[" * 40 + "]" * 40, "limit"),
                           ("[1, 2]", "bad_value"), ('"' + "x" * 100_000 + '"', "limit")]:
            ann.link.send(text)
            self.assertEqual(ann.expect("error")["code"], code)
        ann.call("ping")
        for _ in range(100):
            ann.link.send("{")
        ann.wait_closed()


class Closing(fixture.Case):
    def test_only_a_normal_close_skips_the_grace(self):
        backend = self.start(level=fixture.world(reconnect_grace=600)).backend()
        ann = self.socket().join(name="ann", pos=HALL)
        backend.expect("enter", object="ann")
        ann.vanish()
        again = self.socket().join(resume=ann.welcome["resume"])
        self.assertTrue(again.welcome["resumed"])
        self.assertEqual(backend.received("exit"), [])
        again.close()
        backend.expect("exit", object="ann", reason="disconnected")

    def test_a_stop_gives_exits_an_error_and_a_close(self):
        server = self.start()
        ann = self.socket().join(pos=HALL)
        ann.expect("enter")
        server.stop()
        ann.wait_closed()
        ann.expect("exit")
        self.assertEqual((ann.events[-1]["code"], ann.code), ("shutdown", SHUTDOWN))

    def test_the_front_end_applies_its_timeout_tokens_and_limits(self):
        self.start(*self.with_secret, "--max-clients", 2, "--hello-timeout", 0.2)
        self.socket().expect("error", code="timeout")
        without_token = self.socket()
        without_token.send({"op": "hello"})
        without_token.expect("error", code="unauthorized")
        for any_room, claims, room in [(False, {}, "main"), (True, {}, "b"),
                                       (True, {"room": "c"}, "c"),
                                       (True, {"role": "player"}, "main")]:
            one = self.socket().join(token=fixture.token(**claims), room="b", any_room=any_room)
            self.assertEqual(one.welcome["room"], room)
            one.close()
        for _ in range(2):
            self.socket().join(token=fixture.token())
        self.socket().expect("error", code="full")
        self.refused(self.ask("GET", "/v1/rooms/main/state", None, fixture.bearer()), 503, "full")

    def test_an_unfinished_message_times_out(self):
        self.start("--stall-timeout", 1)
        ann = self.socket().join()
        ann.link.send_frame(websocket.ABNF.create_frame("[", websocket.ABNF.OPCODE_TEXT, 0))
        bob = self.socket(binary=True).join()
        bob.link.sock.sendall(
            websocket.ABNF.create_frame(bytes(300), websocket.ABNF.OPCODE_BINARY).format()[:-1])
        ann.expect("error", code="timeout")
        bob.expect("error", code="timeout")


if __name__ == "__main__":
    unittest.main()
