"""Requests are read whichever way HTTP/1.1 lets a client send them, with and without TLS."""
import http.client
import io
import json
import random
import socket
import ssl
import unittest

import fixture
import web
import websocket

POST = b"POST /v1/rooms/main/commands HTTP/1.1\r\nContent-Type: application/json\r\n"
CHUNKED = b"Transfer-Encoding: chunked\r\n\r\n"
HEALTH = b"GET /healthz HTTP/1.1\r\n\r\n"


def ping(ref):
    return json.dumps({"op": "ping", "ref": ref}).encode()


def post(body, headers=b""):
    return POST + headers + b"Content-Length: %d\r\n\r\n" % len(body) + body


def chunks(body, size):
    pieces = (body[at:at + size] for at in range(0, len(body), size))
    return b"".join(b"%x\r\n%s\r\n" % (len(piece), piece) for piece in pieces) + b"0\r\n\r\n"


class Reader(io.BufferedReader):
    """One buffer for all the answers of a connection, which http.client would close after each."""

    def makefile(self, mode):
        return self

    def close(self):
        pass


class Connection:
    def __init__(self, sock):
        self.sock, self.send, self.reader = sock, sock.sendall, Reader(socket.SocketIO(sock, "rb"))

    def answer(self):
        response = http.client.HTTPResponse(self.reader)
        response.begin()
        return web.Answer(response.status, json.loads(response.read() or "null"), response.headers)

    def half_close(self):
        socket.socket.shutdown(self.sock, socket.SHUT_WR)

    def has_ended(self):
        return self.reader.read(1) == b""


class Plain(fixture.Case):
    def setUp(self):
        super().setUp()
        self.start(*self.flags())

    def flags(self):
        return []

    def wrap(self, sock):
        return sock

    def connect(self, first=b""):
        sock = web.dial(self.server)
        sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        conn = Connection(self.wrap(sock))
        self.addCleanup(conn.sock.close)
        conn.send(first)
        return conn

    def test_a_body_may_come_in_chunks(self):
        conn = self.connect(POST + CHUNKED + chunks(b"[%s]" % b",".join([ping(1)] * 3000), 5000))
        self.assertEqual(len(conn.answer().body), 3000)
        conn.send(POST + CHUNKED + b"1;note=a\r\n[\r\n1\r\n]\r\n0\r\nOrigin: null\r\n\r\n")
        self.assertEqual(conn.answer()[:2], (200, []))
        conn.send(b"PUT /v1/rooms/b HTTP/1.1\r\nContent-Type: text/yaml\r\n" + CHUNKED +
                  chunks(b"entities: []", 1))
        self.assertEqual(conn.answer().status, 201)

    def test_a_client_that_waits_is_told_whether_to_send_its_body(self):
        expect = b"Expect: 100-continue\r\n"
        for framing, body in (b"Content-Length: 2\r\n\r\n", b"[]"), (CHUNKED, chunks(b"[]", 2)):
            conn = self.connect(POST + expect + framing)
            self.assertEqual(conn.reader.read(25), b"HTTP/1.1 100 Continue\r\n\r\n")
            conn.send(body)
            self.assertEqual(conn.answer().status, 200)
            refused = self.connect(POST.replace(b"json", b"xml") + expect + framing)
            self.assertEqual(refused.reader.readline().split()[1], b"415")

    def test_an_offer_of_another_protocol_is_ignored(self):
        conn = self.connect()
        for protocol in b"TLS/1.2", b"h2c", b"websocket":
            offer = b"Connection: Upgrade\r\nUpgrade: %s\r\n" % protocol
            conn.send(b"GET /healthz HTTP/1.1\r\n" + offer + b"\r\n")
            self.assertEqual(conn.answer().body, {"status": "ok"})
            for request in post(ping(1), offer), POST + offer + CHUNKED + chunks(ping(1), 9):
                conn.send(request)
                self.assertEqual(conn.answer().body[0]["ev"], "pong")

    def test_pipelined_requests_are_answered_in_order_however_they_are_cut(self):
        rng = random.Random(1)
        for longest in 1, 7, 300, 100_000:
            requests, expected = b"", []
            for ref in range(12):
                request, status = rng.choice([
                    (post(ping(ref), b"Accept:\r\nX-Long: %s\r\n" % (b"x" * 50)), 200),
                    (POST + CHUNKED + chunks(ping(ref), rng.randint(1, 30)), 200),
                    (POST.replace(b"v1", b"v2") + CHUNKED + chunks(HEALTH, 9), 404),
                    (post(HEALTH).replace(b"json", b"xml"), 415), (POST + b"\r\n", 400)])
                requests += request
                expected.append((status, ref if status == 200 else None))
            conn, rest = self.connect(), io.BytesIO(requests)
            while piece := rest.read(rng.randint(1, longest)):
                conn.send(piece)
            answers = [conn.answer() for _ in expected]
            self.assertEqual([(status, body[0]["ref"] if status == 200 else None)
                              for status, body, _ in answers], expected)

    def test_a_client_that_half_closes_still_gets_its_answers(self):
        conn = self.connect(post(ping(1)) + post(ping(2)) + post(ping(3))[:-1])
        conn.half_close()
        self.assertEqual([conn.answer().body[0]["ref"] for _ in range(2)], [1, 2])
        self.refused(conn.answer(), 400, "malformed", "body")
        self.assertTrue(conn.has_ended())

    def test_nothing_is_done_after_a_request_that_asks_for_a_close(self):
        for first in b"GET /healthz HTTP/1.0\r\n\r\n", post(b"[]", b"Connection: close\r\n"):
            conn = self.connect(first + post(b'{"op": "despawn", "entity": "hall"}'))
            self.assertEqual(conn.answer().headers["Connection"], "close")
            self.assertTrue(conn.has_ended())
        self.assertEqual(self.server.backend().call("query", entity="hall")["ev"], "result")

    def test_answers_larger_than_the_sockets_hold_arrive_whole(self):
        conn = self.connect(b"GET /v1/openapi.json HTTP/1.1\r\n\r\n" * 100)
        self.assertEqual(self.connect(HEALTH).answer().status, 200)
        first = conn.answer().body
        self.assertIn("paths", first)
        for _ in range(99):
            self.assertTrue(conn.answer().body == first)

    def test_what_is_not_http_is_refused_in_json_and_ends_the_connection(self):
        for request, status, code in [
                (b"hello?\r\n\r\n", 400, "malformed"),
                (b"GET /a b HTTP/1.1\r\n\r\n", 400, "malformed"),
                (POST + b"Content-Length: two\r\n\r\n", 400, "malformed"),
                (POST + b"Content-Length : 2\r\n\r\n[]", 400, "malformed"),
                (POST + b"Content-Length: 2\r\nContent-Length: 3\r\n\r\n[]", 400, "malformed"),
                (POST + b"Content-Length: 2\r\n" + CHUNKED + chunks(b"[]", 2), 400, "malformed"),
                (POST + b"Transfer-Encoding: gzip, chunked\r\n\r\n0\r\n\r\n", 400, "malformed"),
                (POST + CHUNKED + b"xyz\r\n", 400, "malformed"),
                (POST + b"Cookie: " + b"x" * 17_000 + b"\r\n\r\n", 431, "limit"),
                (b"GET /" + b"x" * 17_000 + b" HTTP/1.1\r\n\r\n", 431, "limit")]:
            with self.subTest(request[-60:]):
                conn = self.connect(request + HEALTH)
                self.refused(conn.answer(), status, code)
                self.assertTrue(conn.has_ended())
        conn = self.connect(post(b"[]", b"Cookie: %s\r\n" % (b"x" * 16_000)))
        self.assertEqual(conn.answer()[:2], (200, []))

    def test_framing_that_a_proxy_might_read_otherwise_is_refused(self):
        for request in [POST + CHUNKED + b"2\r\n[]xx0\r\n\r\n",
                        POST + CHUNKED + b"2\r\n[]\rx0\r\n\r\n",
                        POST + CHUNKED + b"2\rx[]\r\n0\r\n\r\n",
                        POST + CHUNKED + b"2;a\nb\r\n[]\r\n0\r\n\r\n",
                        POST + CHUNKED + b"2\r\n[]\r\n0\r\n\rx",
                        POST + b"Content-Length: 2\r\n\rx[]",
                        POST + b"Content-Length:\r\n 2\r\n\r\n[]",
                        POST + b"Transfer-Encoding:\r\n\tchunked\r\n\r\n" + chunks(b"[]", 2),
                        POST.replace(b"1.1", b"1.0") + CHUNKED + chunks(b"[]", 2),
                        b"GET /healthz HTTP/1.1\r\n\rx"]:
            for size in 1000, 1:
                with self.subTest(request[-40:], size=size):
                    conn = self.connect()
                    for at in range(0, len(request), size):
                        conn.send(request[at:at + size])
                    self.refused(conn.answer(), 400, "malformed")
                    self.assertTrue(conn.has_ended())
        conn, body = self.connect(), b"\r[\n \r\r]\n"  # in a body they mean nothing
        for request in post(body), POST + CHUNKED + chunks(body, 1), HEALTH.replace(b"\r", b""):
            conn.send(request)
            self.assertEqual(conn.answer().status, 200)

    def test_frames_may_follow_a_handshake_at_once(self):
        hello = websocket.ABNF.create_frame('{"op": "hello"}', websocket.ABNF.OPCODE_TEXT).format()
        conn = self.connect(HEALTH + b"GET /v1/ws HTTP/1.1\r\nConnection: Upgrade\r\n"
                            b"Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                            b"Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n" + hello)
        self.assertEqual([conn.answer().status for _ in range(2)], [200, 101])
        frames = websocket.frame_buffer(conn.reader.read, skip_utf8_validation=True)
        self.assertEqual(json.loads(frames.recv_frame().data)[0]["ev"], "welcome")


class Secure(Plain):
    def flags(self):
        cert, key = self.certificate("ours")
        self.context = ssl.create_default_context(cafile=cert)
        return "--tls-cert", cert, "--tls-key", key

    def wrap(self, sock):
        return self.context.wrap_socket(sock, server_hostname="127.0.0.1")


if __name__ == "__main__":
    unittest.main()
