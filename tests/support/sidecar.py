"""A fake Agones sidecar on loopback, written from the documentation of its API."""
import http.server
import json
import threading

HANG = "hang"


class Sidecar(http.server.ThreadingHTTPServer):
    """`calls` has the path of each well-formed call, as it arrives, and `taken` of those that were
    answered with 200. `answer(path)` may return another status, or HANG."""

    def __init__(self, case, listening=True):
        super().__init__(("127.0.0.1", 0), Handler, bind_and_activate=False)
        self.calls, self.taken, self.malformed = [], [], []
        self.answer = lambda path: 200
        self.gameserver = {"status": {"state": "Starting", "address": "", "ports": []}}
        self.case, self.ended = case, threading.Event()
        self.server_bind()
        self.env = {"AGONES_SDK_HTTP_PORT": str(self.server_address[1])}
        case.addCleanup(lambda: case.assertEqual(self.malformed, []))
        case.addCleanup(self.server_close)
        case.addCleanup(self.ended.set)
        if listening:
            self.listen()

    def listen(self):
        self.server_activate()
        threading.Thread(target=self.serve_forever, args=[0.02], daemon=True).start()
        self.case.addCleanup(self.shutdown)

    def schedule(self, address, **ports):
        self.gameserver = {"status": {
            "state": "Scheduled", "address": address,
            "ports": [{"name": name, "port": port} for name, port in ports.items()]}}

    def handle_error(self, request, client_address):
        """A server may hang up on it."""


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        given = self.server.gameserver
        self.reply(self.path == "/gameserver",
                   given if isinstance(given, bytes) else json.dumps(given).encode())

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.reply(self.path in ("/ready", "/health", "/shutdown") and body == b"{}"
                   and self.headers["Content-Type"] == "application/json", b"{}")

    def reply(self, well_formed, body):
        status = self.server.answer(self.path) if well_formed else 400
        (self.server.calls if well_formed else self.server.malformed).append(self.path)
        if status == HANG:
            self.server.ended.wait()
            self.close_connection = True
            return
        if status == 200:
            self.server.taken.append(self.path)
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
