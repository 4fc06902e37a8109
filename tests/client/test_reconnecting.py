"""The C SDK loses its link to a real server, and regains it."""
import signal
import subprocess
import unittest

import harness
import proxy
import puppets

HALL, YARD, FIELD = [0, 0, 0], [20, 0, 0], [40, 0, 0]
TIMEOUT_MS = 1500


def world(grace):
    return {"settings": {"reconnect_grace": grace}, "entities": [
        {"name": "hall", "pos": HALL, "shape": "sphere", "radius": 3, "trigger": {"id": 1}},
        {"name": "yard", "pos": YARD, "shape": "sphere", "radius": 3, "trigger": {"id": 2}},
        {"name": "winch", "pos": HALL, "interactable": {"hold": 600}},
        {"name": "well", "pos": YARD, "interactable": {"prompt": "Drink", "index": 4}}]}


def story(events):
    """In short, with a star on those that the SDK has made up."""
    def tell(event):
        words = [event.get(key) for key in ("ev", "object", "trigger", "target", "reason", "code")]
        made_up = "seq" not in event and event["ev"] != "error"
        return "*" * made_up + " ".join(filter(None, words))

    return [tell(event) for event in events if event["ev"] not in ("spawned", "despawned", "empty")]


def add(key=None, **more):
    command = {"op": "add", "entity": "$world", "var": "gold", "value": 1, **more}
    return command | ({"key": key} if key else {})


def gold(server):
    return server.backend().snapshot["vars"]["$world"]["gold"]


class Case(puppets.Case):
    def player(self, server, **definition):
        ann = self.puppet(server, **{"name": "ann", "pos": HALL, "timeout_ms": TIMEOUT_MS,
                                     **definition})
        ann.until("focus", target="winch")
        return ann

    def backend(self, server, **definition):
        backend = self.puppet(server, backend=True, timeout_ms=TIMEOUT_MS, **definition)
        backend.until("snapshot")
        return backend

    def lose(self, puppet, *ways):
        puppet.link.cut(*ways)
        puppet.until("error", code="network")
        puppet.link.cut()

    def crash(self, server):
        server.process.kill()
        server.process.wait()
        server.process.returncode = 0  # it was meant

    def lead(self, puppet, server):
        puppet.server, puppet.link.server_port = server, server.port


class Players(Case):
    def test_a_player_is_told_what_began_and_ended_while_it_was_away(self):
        server = self.serve(world(grace=60))
        admin, ann = server.backend(), self.player(server)
        server.join(name="bob", pos=HALL)
        ann.do("press")
        ann.until("hold")
        self.lose(ann)
        report = ann.order("press")
        self.assertEqual((report["status"], report["state"]), ("network", "reconnecting"))

        admin.call("despawn", entity="bob")
        admin.call("teleport", entity="ann", pos=YARD, yaw=90)
        ann.link.mend()
        told = ann.until("snapshot")
        self.assertEqual(story(told), [
            "welcome", "*teleported teleport", "*hold_end ann winch",
            "*unfocus bob winch disconnected", "*unfocus ann winch disconnected",
            "*exit bob hall disconnected", "*exit ann hall disconnected",
            "*focus ann well", "*enter ann yard", "snapshot"])
        self.assertEqual((told[1]["pos"], round(told[1]["yaw"]), told[1]["epoch"]), (YARD, 90, 1))
        self.assertEqual((told[6]["id"], told[8]["id"], told[7]["prompt"]), (1, 2, "Drink"))
        self.assertEqual(ann.view(), (["yard"], ["well"]))

        ann.do("move", FIELD)
        self.assertEqual(story(ann.until("exit")),
                         ["unfocus ann well left", "exit ann yard left"])
        self.assertEqual(admin.heard("despawned", entity="ann"), [])

    def test_the_entity_follows_a_player_that_walked_on_and_a_goodbye_skips_the_grace(self):
        server = self.serve(world(grace=600))
        admin, ann = server.backend(), self.player(server)
        self.lose(ann)
        ann.do("move", YARD)
        ann.link.mend()
        self.assertEqual(story(ann.until("snapshot")), ["welcome", "snapshot"])
        ann.until("focus", target="well")
        ann.do("leave")
        self.assertEqual(ann.failure(), "ok")
        self.assertEqual(story(ann.until("exit", trigger="yard")),
                         ["*unfocus ann well disconnected", "*exit ann yard disconnected"])
        admin.expect("despawned", entity="ann")

    def test_a_player_whose_place_is_gone_joins_anew_where_it_now_is(self):
        server = self.serve(world(grace=0))
        admin, ann = server.backend(), self.player(server, name=None)
        self.lose(ann, proxy.DOWN)
        admin.expect("despawned", entity="player-1")
        ann.do("move", YARD)
        ann.link.mend()
        self.assertEqual(story(ann.until("enter")), [
            "error unauthorized", "welcome", "*unfocus player-1 winch disconnected",
            "*exit player-1 hall disconnected", "snapshot", "enter player-2 yard"])

    def test_a_server_that_restarts_is_rejoined_with_the_same_subscription(self):
        server = self.serve(world(grace=60))
        ann = self.player(server)
        ann.do("send", {"op": "subscribe", "events": ["enter", "exit"], "positions": 5, "ref": 1})
        ann.until("ok")
        self.crash(server)
        self.lead(ann, self.serve(world(grace=60)))
        ann.until("error", code="network")
        self.assertEqual(story(ann.until("enter")),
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
        self.lose(ann)
        ann.link.mend()
        self.assertTrue(ann.until("welcome")[-1]["resumed"])

        other_secret = self.world_file("another secret, also of 32 bytes!")
        self.lead(ann, self.serve(world(grace=60), "--secret-file", other_secret))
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
        self.lose(ann)
        self.assertEqual(ann.failure(), "network")
        self.assertEqual(story(ann.until("exit")),
                         ["*unfocus ann winch disconnected", "*exit ann hall disconnected"])
        self.assertEqual(ann.view(), ([], []))


class Backends(Case):
    def test_keyed_commands_take_effect_once_and_are_answered_once(self):
        server = self.serve(world(grace=0))
        admin, backend = server.backend(), self.backend(server)
        backend.do("send", add("answered", ref=0))
        backend.until("ok", ref=0)
        backend.link.cut(proxy.DOWN)
        backend.do("send", [add("done", ref="twice"), add("done, no ref"), add(ref="twice"),
                            add("refused", entity="nobody")])
        admin.expect("changed", value=4)
        backend.link.cut()
        backend.do("send_msgpack", [add("lost", ref=2.5), add(ref="never")])
        backend.until("error", code="network")
        backend.do("send", [add("waiting", ref=3), add(ref=4)])
        backend.link.mend()

        told = backend.until("ok", ref=4)
        self.assertEqual([(event["ev"], event.get("ref")) for event in told if "seq" not in event],
                         [("ok", "twice"), ("error", None), ("ok", 2.5), ("ok", 3), ("ok", 4)])
        self.assertEqual([event["value"] for event in told if "value" in event], [2, 3, 4, 5, 6, 7])
        self.assertEqual(gold(server), 7)

    def test_missed_events_are_those_of_its_subscription(self):
        server = self.serve(world(grace=0))
        backend = self.backend(server)
        backend.do("send", {"op": "subscribe", "events": ["collider_enter", "exit"],
                            "entities": ["yard", "shed"], "ref": 1})
        backend.until("ok")
        self.lose(backend)
        bob = server.join(name="bob", pos=HALL)
        bob.move(*YARD)
        bob.expect("enter", trigger="yard")
        backend.link.mend()
        backend.until("welcome")
        bob.move(*FIELD)
        self.assertEqual(story(backend.until("exit")),
                         ["collider_enter bob yard", "exit bob yard left"])

    def test_without_a_history_the_difference_is_made_up(self):
        server = self.serve(world(grace=0), "--history", 0)
        admin, backend = server.backend(), self.backend(server)
        admin.send([{"op": "spawn", "name": name, "pos": HALL} for name in ("cat", "dog")])
        backend.until("enter", object="dog")
        self.lose(backend)
        admin.call("move", entity="cat", pos=YARD)
        backend.link.mend()
        self.assertEqual(story(backend.until("snapshot")), [
            "welcome", "error resume_expired", "*exit cat hall disconnected", "*enter cat yard",
            "snapshot"])

    def test_a_server_that_is_stopped_and_started_gets_what_waited(self):
        server = self.serve(world(grace=0))
        backend = self.backend(server)
        server.stop(signal.SIGTERM)
        self.assertEqual(story(backend.until("error", code="network")),
                         ["error shutdown", "error network"])
        backend.do("send", add("waiting", ref=1))
        self.lead(backend, self.serve(world(grace=0)))
        self.assertEqual(story(backend.until("changed")),
                         ["welcome", "error resume_expired", "snapshot", "changed"])


if __name__ == "__main__":
    unittest.main()
