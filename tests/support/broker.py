"""Real `nats-server -js` processes on loopback, and a small client of NATS's text protocol."""
import base64
import collections
import http.client
import itertools
import json
import pathlib
import random
import select
import shutil
import signal
import socket
import subprocess
import tempfile
import time

import harness

LOOPBACK = "127.0.0.1"
# Below those that the system hands out, so that none is taken while its server is down.
PORTS = range(20000, 32000)

Message = collections.namedtuple("Message", "subject data headers status reply")


def wait_idly(condition, what="a condition"):
    deadline = time.monotonic() + harness.TIMEOUT
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"gave up waiting for {what() if callable(what) else what}")
        time.sleep(0.01)
    return result


def claim_port():
    """A free TCP port, and its UDP twin, which keeps tests that run beside this one off it."""
    while True:
        port, claim = random.SystemRandom().choice(PORTS), socket.socket(type=socket.SOCK_DGRAM)
        try:
            claim.bind((LOOPBACK, port))
            socket.create_server((LOOPBACK, port)).close()
            return port, claim
        except OSError:
            claim.close()


class Server:
    """One process. It keeps its ports and its folder from one start to the next."""

    def __init__(self, name, program="nats-server"):
        self.name, self.program, self.process, self.paused = name, program, None, False
        self._folder = tempfile.TemporaryDirectory()
        self.folder = pathlib.Path(self._folder.name)
        ports, self._claims = zip(*(claim_port() for _ in range(3)))
        self.port, self.route_port, self.monitor_port = ports
        self.address = f"{LOOPBACK}:{self.port}"
        self.url = f"nats://{self.address}"

    def configure(self, peers, more):
        routes = ", ".join(f'"nats://{LOOPBACK}:{peer.route_port}"' for peer in peers)
        # A client that was told of the other servers would go round a relay.
        cluster = (f'cluster {{ name: test, listen: "{LOOPBACK}:{self.route_port}", '
                   f"routes: [{routes}], no_advertise: true }}")
        (self.folder / "nats.conf").write_text(
            f'server_name: {self.name}\nlisten: "{self.address}"\n'
            f'http: "{LOOPBACK}:{self.monitor_port}"\n'
            f'jetstream {{ store_dir: "{self.folder}" }}\n{cluster if peers else ""}\n{more}\n')

    def start(self):
        """Does not wait: see Servers.wait_ready."""
        program = shutil.which(self.program) or f"/usr/sbin/{self.program}"
        self.run([program, "-js", "-c", self.folder / "nats.conf"])

    def run(self, command):
        with open(self.folder / "log", "ab") as log:
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log,
                                            stderr=log)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()
        self.process, self.paused = None, False

    def pause(self):
        self.paused = True
        self.process.send_signal(signal.SIGSTOP)

    def resume(self):
        self.paused = False
        self.process.send_signal(signal.SIGCONT)

    def log(self):
        return (self.folder / "log").read_text(errors="replace")

    def monitor(self, path):
        """A page of its monitoring port, which needs no credentials; {} while there is none."""
        if self.process.poll() is not None:
            raise AssertionError(f"nats-server ended:\n{self.log()}")
        connection = http.client.HTTPConnection(LOOPBACK, self.monitor_port, timeout=5)
        try:
            connection.request("GET", path)
            return json.load(connection.getresponse())
        except (OSError, ValueError, http.client.HTTPException):
            return {}
        finally:
            connection.close()

    def streams(self):
        """What it knows of each stream that it has a copy of, by name."""
        accounts = self.monitor("/jsz?streams=true&config=true").get("account_details", ())
        return {stream["name"]: stream
                for account in accounts for stream in account.get("stream_detail", ())}

    def release(self):
        self.kill()
        self._folder.cleanup()
        for claim in self._claims:
            claim.close()


class Servers(list):
    """One server, or a cluster of them. `config` is added to each one's file."""

    def __init__(self, count=1, config="", wait=wait_idly, program="nats-server"):
        super().__init__(Server(f"nats-{n + 1}", program) for n in range(count))
        self.wait, self.url = wait, ",".join(server.url for server in self)
        self._is_formed = count == 1
        self.configure(config)

    def configure(self, config):
        """For their next start."""
        for server in self:
            server.configure([peer for peer in self if peer is not server], config)

    def running(self):
        return [server for server in self if server.process and not server.paused]

    def start(self):
        """Starts those that are down, and waits for JetStream."""
        for server in self:
            if not server.process:
                server.start()
        self.wait_ready()

    def kill(self):
        for server in self:
            server.kill()

    def is_ready(self):
        """Whether JetStream has a leader that all know, and all have caught up with it."""
        running = self.running()
        if any(server.monitor("/healthz").get("status") != "ok" for server in running):
            return False
        metas = [server.monitor("/jsz").get("meta_cluster", {}) for server in running]
        leaders = {meta.get("leader") for meta in metas}
        return len(self) == 1 or any(leaders == {server.name} for server in running)

    def _form(self):
        """Now and then a new cluster of NATS 2.10 leaves a server out of JetStream, and only a
        restart brings it in."""
        def is_whole():
            nonlocal due
            if time.monotonic() > due:
                due = time.monotonic() + harness.TIMEOUT / 4
                for server in self:
                    command = server.process.args
                    server.kill()
                    server.run(command)
            return self.is_ready() and any(
                len(server.monitor("/jsz").get("meta_cluster", {}).get("replicas", ()))
                == len(self) - 1 for server in self)

        due = time.monotonic() + harness.TIMEOUT / 6
        self._is_formed = self.wait(is_whole, lambda: f"all servers to join:\n{self.log()}")

    def wait_ready(self):
        if not self._is_formed:
            self._form()
        self.wait(self.is_ready, lambda: f"JetStream:\n{self.log()}")

    def leader(self, stream):
        """Waits for a server that leads this stream. A bucket's is KV_ and its name."""
        def leads(server):
            found = server.streams().get(stream)
            return found and (len(self) == 1
                              or found.get("cluster", {}).get("leader") == server.name)
        return self.wait(lambda: next(filter(leads, self.running()), None), f"{stream}'s leader")

    def log(self):
        return "".join(f"--- {server.name}\n{server.log()[-3000:]}" for server in self)

    def release(self):
        for server in self:
            server.release()


def parse_headers(block):
    """The headers, and the status that the server itself gives, such as 503 for no responder."""
    first, *lines = block.decode().strip().split("\r\n")
    pairs = (line.partition(":") for line in lines)
    return ({name: value.strip() for name, _, value in pairs},
            int(first.split()[1]) if " " in first else None)


class Client:
    """`options` go into CONNECT: user and pass, or auth_token. `tls` is an ssl.SSLContext.

    Data that is not bytes is sent as JSON, and all comes as bytes.
    """

    def __init__(self, server, wait=wait_idly, tls=None, **options):
        self.wait, self._unread, self._pongs = wait, bytearray(), 0
        self._inboxes, self._numbers = {}, itertools.count(1)
        self._prefix = f"_INBOX.{random.SystemRandom().getrandbits(64):x}"
        self.link = socket.create_connection((LOOPBACK, server.port), harness.TIMEOUT)
        self.link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        with self.link.makefile("rb", buffering=0) as greeting:
            self.info = json.loads(greeting.readline().removeprefix(b"INFO"))
        if tls:
            self.link = tls.wrap_socket(self.link, server_hostname=LOOPBACK)
        options = {"verbose": False, "headers": True, "no_responders": True, **options}
        self._send(f"CONNECT {json.dumps(options)}")
        self.flush()

    def close(self):
        self.link.close()

    def flush(self):
        """Waits until the server has seen all that was sent."""
        before = self._pongs
        self._send("PING")
        self._await(lambda: self._pongs > before, "PONG")

    def publish(self, subject, data=b"", headers=None, reply=""):
        data = data if isinstance(data, bytes) else json.dumps(data).encode()
        if not headers:
            return self._send(f"PUB {subject} {reply} {len(data)}", data)
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        block = f"NATS/1.0\r\n{lines}\r\n".encode()
        self._send(f"HPUB {subject} {reply} {len(block)} {len(block) + len(data)}", block + data)

    def subscribe(self, subject):
        """A deque to which its messages are added: see `take`."""
        sid = str(next(self._numbers))
        self._inboxes[sid] = collections.deque()
        self._send(f"SUB {subject} {sid}")
        self.flush()
        return self._inboxes[sid]

    def take(self, inbox, what="a message"):
        self._await(lambda: inbox, what)
        return inbox.popleft()

    def ask(self, subject, data=b"", headers=None):
        """Sends a request, and returns the deque that its reply will be in."""
        sid = str(next(self._numbers))
        self._inboxes[sid] = collections.deque()
        self._send(f"SUB {self._prefix}.{sid} {sid}")
        self.publish(subject, data, headers, f"{self._prefix}.{sid}")
        return self._inboxes[sid]

    def request(self, subject, data=b"", headers=None):
        """The reply, as a Message. Its status is 503 if nobody listens."""
        return self.take(self.ask(subject, data, headers), f"the reply on {subject}")

    def api(self, path, body=b""):
        """Calls $JS.API.`path`. A refusal has the key `error`."""
        reply = self.request(f"$JS.API.{path}", body)
        return json.loads(reply.data) if reply.data else {"error": {"code": reply.status}}

    def read(self, stream, subject=">", start=1):
        """Yields (number, Message) for what the stream has on a subject, from that number on."""
        while True:
            found = self._retry(f"STREAM.MSG.GET.{stream}",
                                {"seq": start, "next_by_subj": subject})
            if found.get("error", {}).get("err_code") == 10037:  # no message found
                return
            assert "message" in found, found
            stored = found["message"]
            block, data = (base64.b64decode(stored.get(key, "")) for key in ("hdrs", "data"))
            yield stored["seq"], Message(stored["subject"], data, *parse_headers(block), None)
            start = stored["seq"] + 1

    def messages(self, stream, subject=">"):
        return [message for _, message in self.read(stream, subject)]

    def pump(self, seconds=0):
        while self._is_readable(seconds):
            received, seconds = self.link.recv(1 << 16), 0
            if not received:
                raise ConnectionError("NATS closed the connection")
            self._unread += received
            while self._parse():
                pass

    def _retry(self, path, body):
        """As `api`, but asks again while JetStream is between leaders, and so silent or busy."""
        def answer():
            inbox, deadline = self.ask(f"$JS.API.{path}", body), time.monotonic() + 1
            self._await(lambda: inbox or time.monotonic() > deadline, path)
            found = json.loads(inbox[0].data) if inbox and inbox[0].data else None
            return found if found and found.get("error", {}).get("code") != 503 else None
        return self.wait(answer, path)

    def _is_readable(self, seconds):
        pending = getattr(self.link, "pending", lambda: 0)()
        return pending or select.select([self.link], [], [], seconds)[0]

    def _await(self, condition, what):
        self.wait(lambda: condition() or self.pump(0.005) or condition(), what)

    def _send(self, line, *payload):
        self.link.sendall(b"\r\n".join([line.encode(), *payload, b""]))

    def _parse(self):
        """Handles one operation, if all of it has come."""
        end = self._unread.find(b"\r\n")
        if end < 0:
            return False
        verb, *words = self._unread[:end].decode().split()
        start = end + 2
        if verb in ("MSG", "HMSG"):
            end = start + int(words.pop())
            if len(self._unread) < end + 2:
                return False
            body = start + (int(words.pop()) if verb == "HMSG" else 0)
            subject, sid, reply = (*words, None)[:3]
            self._inboxes[sid].append(Message(subject, bytes(self._unread[body:end]),
                                              *parse_headers(self._unread[start:body]), reply))
        elif verb == "PING":
            self._send("PONG")
        elif verb == "-ERR":
            raise ConnectionError(f"NATS said {' '.join(words)}")
        self._pongs += verb == "PONG"
        del self._unread[:end + 2]
        return True
