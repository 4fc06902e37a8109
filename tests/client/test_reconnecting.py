"""The C SDK loses its connection to a real server, and reconnects."""
import signal
import subprocess
import unittest

import harness
import proxy
import sdk_drivers

HALL, YARD, FIELD = [0, 0, 0], [20, 0, 0], [40, 0, 0]
TIMEOUT_MS = 1500


def world(grace):
    return {"settings": {"reconnect_grace": grace}, "entities": [
        {"name": "hall", "pos": HALL, "shape": "sphere", "radius": 3, "trigger": {"id": 1}},
        {"name": "yard", "pos": YARD, "shape": "sphere", "radius": 3, "trigger": {"id": 2}},
        {"name": "winch", "pos": HALL, "interactable": {"hold": 600}},
        {"name": "well", "pos": YARD, "interactable": {"prompt": "Drink", "index": 4}}]}


def summarize(events):
    """Summarizes each event in a few words. A star marks the SDK's synthetic events."""
    def describe(event):
        words = [event.get(key) for key in ("ev", "object", "trigger", "target", "reason", "code")]
        if event["ev"] in ("appeared", "disappeared"):
            words.append(event["entity"])
        is_synthetic = "seq" not in event and event["ev"] != "error"
        return "*" * is_synthetic + " ".join(filter(None, words))

    return [describe(event) for event in events
            if event["ev"] not in ("spawned", "despawned", "empty")]


def add(key=None, **more):
    command = {"op": "add", "entity": "$world", "var": "gold", "value": 1, **more}
    return command | ({"key": key} if key else {})


def gold(server):
    return server.backend().snapshot["vars"]["$world"]["gold"]


class Case(sdk_drivers.Case):
    def player(self, server, **definition):
        ann = self.start_client(server, **{"name": "ann", "pos": HALL, "timeout_ms": TIMEOUT_MS,
                                           **definition})
        ann.until("focus", target="winch")
        return ann

    def backend(self, server, **definition):
        backend = self.start_client(server, backend=True, timeout_ms=TIMEOUT_MS, **definition)
        backend.until("snapshot")
        return backend

    def lose_connection(self, client, *directions):
        client.proxy.cut(*directions)
        client.until("error", code="network")
        client.proxy.cut()

    def crash(self, server):
        server.process.kill()
        server.process.wait()
        server.process.returncode = 0  # The kill was intended, so the harness must not report it.

    def point_at(self, client, server):
        client.server, client.proxy.server_port = server, server.port


class Players(Case):
    def test_a_player_learns_what_began_and_ended_while_it_was_away(self):
        server = self.serve(world(grace=60))
        admin, ann = server.backend(), self.player(server)
        server.join(name="bob", pos=HALL)
        ann.do("press")
        ann.until("hold")
        self.lose_connection(ann)
        report = ann.request("press")
        self.assertEqual((report["status"], report["state"]), ("network", "reconnecting"))

        admin.call("despawn", entity="bob")
        admin.call("spawn", name="cat", pos=YARD, tags=["pet"], shape="sphere", radius=0.5)
        admin.call("teleport", entity="ann", pos=YARD, yaw=90)
        ann.proxy.restore()
        events = ann.until("snapshot")
        self.assertEqual(summarize(events), [
            "welcome", "*teleported teleport", "*hold_end ann winch",
            "*unfocus bob winch disconnected", "*unfocus ann winch disconnected",
            "*exit bob hall disconnected", "*exit ann hall disconnected",
            "*disappeared bob", "*appeared cat", "*focus ann well", "*enter cat yard",
            "*enter ann yard", "snapshot"])
        self.assertEqual((events[1]["pos"], round(events[1]["yaw"]), events[1]["epoch"]),
                         (YARD, 90, 1))
        self.assertEqual((events[6]["id"], events[11]["id"], events[9]["prompt"]), (1, 2, "Drink"))
        self.assertEqual([events[8][key] for key in ("pos", "tags", "radius", "inside")],
                         [YARD, ["pet"], 0.5, []])
        self.assertEqual(ann.visible(), {"ann": YARD, "cat": YARD})
        self.assertEqual(ann.view(), (["yard"], ["well"]))

        ann.do("move", FIELD)
        self.assertEqual(summarize(ann.until("exit")),
                         ["unfocus ann well left", "exit ann yard left"])
        self.assertEqual(admin.received("despawned", entity="ann"), [])

    def test_the_entity_follows_a_player_that_walked_on_and_a_goodbye_skips_the_grace(self):
        server = self.serve(world(grace=600))
        admin, ann = server.backend(), self.player(server)
        self.lose_connection(ann)
        ann.do("move", YARD)
        ann.proxy.restore()
        self.assertEqual(summarize(ann.until("snapshot")), ["welcome", "snapshot"])
        ann.until("focus", target="well")
        ann.do("leave")
        self.assertEqual(ann.failure(), "ok")
        self.assertEqual(summarize(ann.until("exit", trigger="yard")),
                         ["*unfocus ann well disconnected", "*exit ann yard disconnected"])
        admin.expect("despawned", entity="ann")

    def test_a_player_whose_session_has_expired_joins_anew_where_it_now_is(self):
        server = self.serve(world(grace=0))
        admin, ann = server.backend(), self.player(server, name=None)
        self.lose_connection(ann, proxy.DOWN)
        admin.expect("despawned", entity="player-1")
        ann.do("move", YARD)
        ann.proxy.restore()
        self.assertEqual(summarize(ann.until("enter")), [
            "error unauthorized", "welcome", "*unfocus player-1 winch disconnected",
            "*exit player-1 hall disconnected", "*disappeared player-1", "snapshot",
            "enter player-2 yard"])
        self.assertEqual(ann.visible(), {"player-2": YARD})

    def test_a_server_that_restarts_is_rejoined_with_the_same_subscription(self):
        server = self.serve(world(grace=60))
        ann = self.player(server)
        ann.do("send", {"op": "subscribe", "events": ["enter", "exit"], "positions": 5, "ref": 1})
        ann.until("ok")
        self.crash(server)
        self.point_at(ann, self.serve(world(grace=60)))
        ann.until("error", code="network")
        self.assertEqual(summarize(ann.until("enter")),
                         ["welcome", "*exit ann hall restart", "snapshot", "enter ann hall"])
        ann.server.join(name="bob", pos=FIELD)
        ann.until("moved", entity="bob")

    def test_a_key_needs_no_token_and_without_one_the_game_is_asked(self):
        secret = self.world_file("a secret for tests, 32 bytes long")

        def token(key_file):
            return subprocess.check_output([harness.program("tripline"), "token", "--name", "ann",
                                            "--secret-file", key_file], text=True).strip()

        server = self.serve(world(grace=60), "--secret-file", secret)
        ann = self.player(server, token=token(secret))
        self.lose_connection(ann)
        ann.proxy.restore()
        self.assertTrue(ann.until("welcome")[-1]["resumed"])

        other_secret = self.world_file("another secret, also of 32 bytes!")
        self.point_at(ann, self.serve(world(grace=60), "--secret-file", other_secret))
        ann.until("error", code="unauthorized")
        ann.do("token", token(other_secret))
        ann.until("enter", trigger="hall")

    def test_a_replaced_player_stays_away(self):
        server = self.serve(world(grace=60))
        ann = self.player(server)
        server.join(resume=ann.events[0]["resume"])
        self.assertEqual(ann.failure(), "replaced")

    def test_a_player_that_gives_up_gets_its_exits(self):
        ann = self.player(self.serve(world(grace=60)), reconnect_ms=300)
        self.lose_connection(ann)
        self.assertEqual(ann.failure(), "network")
        self.assertEqual(summarize(ann.until("exit")),
                         ["*unfocus ann winch disconnected", "*exit ann hall disconnected"])
        self.assertEqual((ann.view(), ann.visible()), (([], []), {}))


class Backends(Case):
    def test_keyed_commands_take_effect_once_and_are_answered_once(self):
        server = self.serve(world(grace=0))
        admin, backend = server.backend(), self.backend(server)
        backend.do("send", add("answered", ref=0))
        backend.until("ok", ref=0)
        backend.proxy.cut(proxy.DOWN)
        backend.do("send", [add("done", ref="twice"), add("done, no ref"), add(ref="twice"),
                            add("refused", entity="nobody")])
        admin.expect("changed", value=4)
        backend.proxy.cut()
        backend.do("send_msgpack", [add("lost", ref=2.5), add(ref="never")])
        backend.until("error", code="network")
        backend.do("send", [add("waiting", ref=3), add(ref=4)])
        backend.proxy.restore()

        events = backend.until("ok", ref=4)
        self.assertEqual([(event["ev"], event.get("ref")) for event in events
                          if "seq" not in event],
                         [("ok", "twice"), ("error", None), ("ok", 2.5), ("ok", 3), ("ok", 4)])
        self.assertEqual([event["value"] for event in events if "value" in event],
                         [2, 3, 4, 5, 6, 7])
        self.assertEqual(gold(server), 7)

    def test_missed_events_are_those_of_its_subscription(self):
        server = self.serve(world(grace=0))
        backend = self.backend(server)
        backend.do("send", {"op": "subscribe", "events": ["collider_enter", "exit"],
                            "entities": ["yard", "shed"], "ref": 1})
        backend.until("ok")
        self.lose_connection(backend)
        bob = server.join(name="bob", pos=HALL)
        bob.move(*YARD)
        bob.expect("enter", trigger="yard")
        backend.proxy.restore()
        backend.until("welcome")
        bob.move(*FIELD)
        self.assertEqual(summarize(backend.until("exit")),
                         ["collider_enter bob yard", "exit bob yard left"])

    def test_without_a_history_the_difference_is_synthesized(self):
        server = self.serve(world(grace=0), "--history", 0)
        admin, backend = server.backend(), self.backend(server)
        admin.send([{"op": "spawn", "name": name, "pos": HALL} for name in ("cat", "dog")])
        backend.until("enter", object="dog")
        self.lose_connection(backend)
        admin.call("move", entity="cat", pos=YARD)
        backend.proxy.restore()
        self.assertEqual(summarize(backend.until("snapshot")), [
            "welcome", "error resume_expired", "*exit cat hall disconnected", "*enter cat yard",
            "snapshot"])
        self.assertEqual(backend.visible(), {})

    def test_a_server_that_is_stopped_and_started_gets_what_waited(self):
        server = self.serve(world(grace=0))
        backend = self.backend(server)
        server.stop(signal.SIGTERM)
        self.assertEqual(summarize(backend.until("error", code="network")),
                         ["error shutdown", "error network"])
        backend.do("send", add("waiting", ref=1))
        self.point_at(backend, self.serve(world(grace=0)))
        self.assertEqual(summarize(backend.until("changed")),
                         ["welcome", "error resume_expired", "snapshot", "changed"])


if __name__ == "__main__":
    unittest.main()
