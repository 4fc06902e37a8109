"""Commands and state by NATS request and reply."""
import json
import re
import signal
import subprocess
import unittest

import cluster
import harness
import nodes
from nodes import fixture


def add_gold(**fields):
    return {"op": "add", "entity": "$world", "var": "gold", "value": 1, **fields}


class Case(nodes.Case):
    def begin(self, *flags, **options):
        started = super().begin(*flags, **options)
        self.nats = self.game.connect()
        return started

    def ask(self, topic, body=b"", token=None):
        headers = token and {"Authorization": f"Bearer {token}"}
        return json.loads(self.nats.request(f"tripline.{topic}", body, headers).data)

    def send(self, body):
        return self.nats.ask("tripline.commands.main", body)

    def answer(self, inbox):
        return json.loads(self.nats.take(inbox).data)

    def gold(self, room="main", token=None):
        query = {"op": "query", "entity": "$world"}
        return self.ask(f"commands.{cluster.escape(room)}", query, token)[0]["vars"]["gold"]

    def refused(self, answer, code, words=""):
        self.assertIsInstance(answer, dict)
        self.assertEqual((answer["ev"], answer["code"]), ("error", code), answer)
        self.assertIn(words, answer["message"])


class Requests(Case):
    def test_any_node_accepts_a_request_and_the_owner_runs_it_once(self):
        a, b, c = self.begin(*nodes.LONG_LEASE, nodes=3)
        ann = a.join(name="ann", pos=fixture.HALL)
        ann.expect("enter")
        acks = self.nats.subscribe("tripline.nodes.*.receipts.>")
        inboxes = [self.send(add_gold(ref=n)) for n in range(90)]
        for n, inbox in enumerate(inboxes):
            self.assertEqual([(reply["ev"], reply["ref"]) for reply in self.answer(inbox)],
                             [("ok", n)])
        self.assertEqual({ack.subject.split(".")[2] for ack in acks}, {b.name, c.name})
        self.assertEqual(self.gold(), 90)
        for _ in range(10):
            self.assertEqual(self.ask("state.main")["inside"],
                             [{"trigger": "hall", "object": "ann"}])
        self.assertFalse(any(inboxes), "a second answer")

        replies = self.ask("commands.main",
                           [add_gold(), {"op": "enable", "entity": "cat"}, add_gold()])
        self.assertEqual([reply.get("code", "ok") for reply in replies],
                         ["ok", "unknown_entity", "ok"])
        self.assertEqual(self.ask("commands.main", []), [])

        for _ in range(10):
            self.nats.publish("tripline.commands.main", {"op": "emit", "name": "unasked"})
        self.game.wait(lambda: sum(event.get("name") == "unasked"
                                   for event in self.game.events()) == 10, "what wants no reply")

    def test_names(self):
        self.begin(*nodes.LONG_LEASE)
        self.assertEqual(self.ask("state.main")["ev"], "snapshot")
        rooms = ["a.b", "a", "*", ">", "a b", "=2E", "комната", "\"'\\", "é" * 64]
        for room in rooms:
            self.refused(self.ask(f"state.{cluster.escape(room)}"), "not_found")
        self.assertEqual(self.leases(), {"main"})
        for number, room in enumerate(rooms, 1):
            self.ask(f"commands.{cluster.escape(room)}", add_gold(value=number))
        for number, room in enumerate(rooms, 1):
            self.assertEqual(self.gold(room), number)
            self.assertEqual(self.ask(f"state.{cluster.escape(room)}")["ev"], "snapshot")
        for token in "a.b", "=2e", "=61", "=00", "=FF", "=", "é", "x" * 129:
            with self.subTest(token):
                self.refused(self.ask(f"commands.{token}", add_gold()), "bad_value")
        self.assertEqual(self.leases(), {"main", *map(cluster.escape, rooms)})

    def test_tokens(self):
        self.begin(*nodes.LONG_LEASE, *self.with_secret())
        good, local = nodes.token(role="backend"), nodes.token(role="backend", room="cave")
        for topic in "commands.main", "state.main", "state.nowhere":
            for token, code in [(None, "unauthorized"), (good[:-4], "unauthorized"),
                                (nodes.token(role="backend", exp=1), "unauthorized"),
                                (nodes.token(sub="ann"), "forbidden"), (local, "forbidden")]:
                self.refused(self.ask(topic, add_gold(), token), code)
        self.assertEqual(self.leases(), set())
        for n in range(12):  # so that some are forwarded
            once = nodes.token(role="backend", jti=f"once-{n}")
            self.assertEqual(self.ask("commands.cave", add_gold(), once)[0]["ev"], "ok")
            self.refused(self.ask("commands.cave", add_gold(), once), "unauthorized")
        self.assertEqual((self.gold("cave", good), self.gold("cave", local)), (12, 12))

    def test_bad_bodies(self):
        self.begin("--max-backend-packet", 5000, nodes=1)
        for body in b"", b"{", b"\xff", b"\x81\xa2op\xa4ping", b'{"op": "ping"}\0':
            with self.subTest(body):
                self.refused(self.ask("commands.main", body), "malformed")
        for body in 7, [add_gold(), 7], [[add_gold()]]:
            self.refused(self.ask("commands.main", body), "bad_value")
        self.refused(self.ask("commands.main", b"[" * 2000 + b"]" * 2000), "limit")
        text = json.dumps(add_gold()).encode()
        self.refused(self.ask("commands.main", text.ljust(5001)), "limit", "--max-backend-packet")
        self.assertEqual(self.ask("commands.main", text.ljust(5000))[0]["ev"], "ok")
        self.assertEqual(self.ask("commands.main", {"op": "hello"})[0]["ev"], "error")
        self.assertEqual(self.gold(), 1)

    def test_requests_and_answers_over_the_nats_payload_limit(self):
        a, _ = self.begin(*nodes.LONG_LEASE, config="max_payload: 16384")
        backend = a.backend(events=[])
        backend.call("set", entity="$world", var="saga", value="x" * 20000)
        self.refused(self.ask("state.main"), "limit", "the snapshot has more than 16384 bytes")
        self.refused(self.ask("commands.main", [add_gold(), {"op": "query", "entity": "$world"}]),
                     "limit", "the commands were done")

        # The owner can take it, but no other node has room to add its headers.
        full = json.dumps(add_gold()).encode().ljust(16384)
        answers = [self.ask("commands.main", full) for _ in range(30)]
        refusals = [answer for answer in answers if isinstance(answer, dict)]
        self.refused(refusals[0], "limit", "max_payload")
        self.assertEqual(fixture.world_vars(backend)["gold"], 31 - len(refusals))

    def test_no_answer_is_sent_into_the_cluster_or_jetstream(self):
        self.begin(nodes=1)
        for reply in "tripline.events.main", "$KV.tripline-leases.rooms.cave":
            self.nats.publish("tripline.commands.main", add_gold(value=100), reply=reply)
        self.ask("commands.main", add_gold())
        self.assertEqual(self.gold(), 1)
        self.assertEqual([event["value"] for event in self.streamed(1)], [1])
        self.assertEqual(self.leases(), {"main"})


class Failures(Case):
    def test_in_a_drain_each_request_is_done_once(self):
        a, b, c = self.begin(*nodes.LONG_LEASE, nodes=3)
        a.backend()
        inboxes = [self.send(add_gold()) for _ in range(30)]
        a.process.send_signal(signal.SIGTERM)
        for done, inbox in enumerate(inboxes, 1):  # keep 30 in flight until the node has ended
            self.assertEqual([reply["ev"] for reply in self.answer(inbox)], ["ok"])
            if a.is_running():
                inboxes.append(self.send(add_gold()))
        self.assertEqual(self.gold(), done)
        self.assertFalse(any(inboxes), "a second answer")
        b.stop()
        c.stop()
        self.assertEqual(self.nats.request("tripline.state.main").status, 503)

    def test_idempotency_keys_make_a_retry_after_a_crash_safe(self):
        a, b = self.begin(*nodes.SHORT_LEASE)
        a.backend()
        commands = [add_gold(key=n) for n in range(200)]
        first = [self.send(command) for command in commands[:100]][0]
        self.assertEqual(self.answer(first)[0]["ev"], "ok")
        a.crash()
        self.game.wait(lambda: self.game.nats[0].monitor("/connz")["num_connections"] == 2,
                       "NATS to miss it")
        for inbox in [self.send(command) for command in commands]:  # they wait for the takeover
            self.assertEqual(self.answer(inbox)[0]["ev"], "ok")
        self.assertEqual(self.gold(), 200)

    def test_an_owner_that_hangs_costs_bounded_time_and_memory(self):
        a, b = self.begin(*nodes.LONG_LEASE, "--http-timeout", 1, "--max-backend-packet", 5000)
        a.backend()
        a.pause()
        answers = self.nats.subscribe("answers")
        for _ in range(100):
            self.nats.publish("tripline.commands.main", json.dumps(add_gold()).encode().ljust(5000),
                              reply="answers")
        self.refused(self.answer(answers), "full")
        while (answer := self.answer(answers))["code"] == "full":
            pass
        self.refused(answer, "timeout", "may or may not")
        b.stop()

    def test_nodes_listen_again_after_an_outage_and_can_stop_during_one(self):
        a, = self.begin(*nodes.SHORT_LEASE, nodes=1)
        self.ask("commands.main", add_gold())
        self.game.nats.kill()
        self.game.nats.start()
        self.nats = self.game.connect()
        self.game.wait(lambda: b'"ok"' in self.nats.request("tripline.commands.main",
                                                            add_gold(key="k")).data, "an answer")
        self.assertEqual(self.gold(), 2)
        self.streamed(2)
        self.game.nats.kill()
        self.game.wait(lambda: a.log().count("connection to NATS is lost") == 2, "the outage")
        a.crashed = True  # its status may say that it could not store something
        a.process.terminate()
        self.game.wait(lambda: a.process.poll() is not None, "the node to end")
        self.assertIn(a.process.returncode, (0, 1))
        a.crash()


def manual_example(language):
    page = (harness.SOURCE / "docs/backends.md").read_text(encoding="utf-8")
    return re.search(rf"```{language}\n(.*?)```", page, re.S)[1]


def abridged(answer, like):
    """Returns `answer` with only the fields that `like` has."""
    if isinstance(like, dict):
        return {key: abridged(answer[key], like[key]) for key in like}
    if isinstance(like, list):
        return [abridged(*pair) for pair in zip(answer, like, strict=True)]
    return answer


class Manual(Case):
    def test_the_requests(self):
        self.begin(*nodes.LONG_LEASE, world=manual_example("yaml"))
        exchanges = re.findall(r"^> tripline\.(\S+) ?(.*)\n< (.*)", manual_example("text"), re.M)
        self.assertEqual(2 * len(exchanges), len(manual_example("text").splitlines()))
        for topic, body, answer in exchanges:
            expected = json.loads(answer)
            self.assertEqual(abridged(self.ask(topic, body.encode()), expected), expected)

        self.assertEqual([event["ev"] for event in self.streamed(3, "eu.match 1")],
                         ["spawned", "collider_enter", "enter"])
        for message in self.nats.messages("tripline-events"):
            self.assertEqual(message.subject, "tripline.events.eu=2Ematch=201")
            self.assertEqual(int(message.headers["Tripline-Seq"]),
                             json.loads(message.data)[-1]["seq"])
            self.assertTrue(message.headers["Tripline-Incarnation"])

    def test_the_c_example_resumes_where_it_stopped(self):
        self.begin(*nodes.LONG_LEASE, world=manual_example("yaml"), nodes=1)
        folder = self.world_file("").parent
        (folder / "backend.c").write_text(manual_example("c"))
        subprocess.run("cc -Wall -Werror backend.c $(pkg-config --cflags --libs libnats)",
                       shell=True, cwd=folder, check=True)

        def consumer():
            return self.nats.api("CONSUMER.INFO.tripline-events.scores")

        for seq in 1, 2:
            with subprocess.Popen([folder / "a.out", self.game.nats.url], text=True,
                                  stdout=subprocess.PIPE) as backend:
                try:
                    self.game.wait(lambda: consumer().get("ack_floor", {}).get("stream_seq") == seq,
                                   "the acknowledgement")
                finally:
                    backend.kill()
                (_, answer), (subject, events) = (line.split(" ", 1) for line in backend.stdout)
            self.assertEqual(json.loads(answer)[0]["ev"], "ok")
            self.assertEqual(subject, "tripline.events.main")
            self.assertEqual([(event["seq"], event["name"]) for event in json.loads(events)],
                             [(seq, "dawn")])


if __name__ == "__main__":
    unittest.main()
