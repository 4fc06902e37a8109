"""Backends get a numbered copy of each denial, within a limit, and players only their reply."""
import pathlib
import tarfile
import unittest

import cluster
import harness
import receiver
import storage_fixture
import web
from storage_fixture import numbered

CONDITION = "world.code == 1234"
WORLD = {
    "settings": {"tick_rate": 120, "audience": "all"},
    "prefabs": {"player": {
        "shape": "point", "interactor": {"area": {"shape": "sphere", "radius": 2},
                                         "single_focus": False},
        "actions": {"dash": {"when": CONDITION}}}},
    "entities": [{"name": "door", "interactable": {"when": CONDITION}},
                 {"name": "gong", "interactable": {"cooldown": 3600}},
                 {"name": "winch", "interactable": {"hold": 3600, "when": "not world.jammed"}},
                 {"name": "trap", "pos": [50, 0, 0],
                  "interactable": {"auto": True, "when": CONDITION}}]}
REPLY_FIELDS = {"ev", "tick", "interactor", "interactor_id", "object", "target", "index", "action",
                "reason", "ref"}
# A folder whose server was killed before denials were stored. Never regenerate it. In it, ann was
# denied the door, and then `gold` was set to 5.
OLD_FOLDER = pathlib.Path(__file__).parent / "unnumbered-denial.tar.xz"


def copies(client):
    client.call("ping")
    return numbered(client.received("denied"))


class Denials(storage_fixture.Case):
    def join(self, name):
        return self.server.join(name=name, pos=[0, 0, 0])

    def test_backends_get_the_cause_and_players_do_not(self):
        hook = receiver.Receiver()
        self.addCleanup(hook.stop)
        server = self.start(*web.HTTP, "--webhook", hook.url, "--webhook-events", "denied",
                            level=WORLD)
        backend, ann, bob = server.backend(), self.join("ann"), self.join("bob")
        as_ann = server.backend(**{"as": "ann"})
        for target in "door", "gong", "gong", "winch":
            ann.call("interact", target=target)
        ann.call("act", name="dash")
        self.assertEqual(bob.call("interact", target="winch")["reason"], "busy")
        backend.call("set", entity="$world", var="jammed", value=True)
        backend.call("teleport", entity="ann", pos=[50, 0, 0])

        got = copies(backend)
        self.assertEqual(
            [(e["object"], e["target"], e["reason"], e.get("condition"), e.get("by")) for e in got],
            [("ann", "door", "condition", CONDITION, None), ("ann", "gong", "cooldown", None, None),
             ("ann", None, "condition", CONDITION, None), ("bob", "winch", "busy", None, "ann"),
             ("ann", "winch", "cancelled", "not world.jammed", None),
             ("ann", "trap", "condition", CONDITION, None)])
        ticks = got[1]["tick"] - backend.received("interact")[0]["tick"]
        self.assertAlmostEqual(got[1]["seconds"], 3600 - ticks / 120)
        self.assertEqual([event for event in got if "ref" in event], [])
        self.assertEqual(backend.received("denied"), got)

        for client, objects in (ann, ["ann"] * 5), (bob, ["bob"]), (as_ann, ["ann"]):
            client.call("ping")
            self.assertEqual([event["object"] for event in client.received("denied")], objects)
            for event in client.received("denied"):
                self.assertLessEqual(set(event), REPLY_FIELDS)
        self.assertEqual(web.ask(server, "GET", "/v1/rooms/main/events?events=denied").body, got)
        server.wait(lambda: len(hook.events()) == len(got))
        self.assertEqual([{key: event[key] for key in copy}
                          for event, copy in zip(hook.events(), got)], got)
        server.stop()
        self.assertEqual([(event["seq"], event.get("condition")) for event in self.replay()
                          if event["ev"] == "denied"],
                         [(event["seq"], event.get("condition")) for event in got])

    def test_a_backend_that_presses_gets_one_reply_and_what_it_subscribes_to(self):
        server = self.start(level=WORLD)
        self.join("ann")
        backend, deaf = server.backend(), server.backend(events=["enter"])
        for client in backend, backend, deaf:  # the repeats of a key are no new denials
            reply = client.call("interact", entity="ann", target="door", key="k")
            self.assertLessEqual(set(reply), REPLY_FIELDS)
        deaf.call("interact", entity="ann", target="door")
        for client in backend, deaf:
            client.send({"op": "interact", "entity": "ann", "target": "door"})
            client.call("ping")
        backend.call("ping")

        def forms(client):
            return [[key for key in ("seq", "ref") if key in e] for e in client.received("denied")]

        self.assertEqual(forms(backend), [["seq"], ["ref"], ["ref"], ["seq"], ["seq"], ["seq"]])
        self.assertEqual(forms(deaf), [["ref"], ["ref"], []])

    def test_the_limit_is_for_each_object_and_outlasts_a_restart(self):
        server = self.start("--max-denials", 3, level=WORLD)
        backend, ann, bob = server.backend(), self.join("ann"), self.join("bob")
        ann.send([{"op": "interact", "target": "door"}] * 10)
        server.wait(lambda: len(ann.received("denied")) == 10)
        bob.call("interact", target="door")
        self.assertEqual([event["object"] for event in copies(backend)], ["ann"] * 3 + ["bob"])

        server.stop()  # which saves a checkpoint
        self.start("--max-denials", 3, level=WORLD)
        self.join("ann").call("interact", target="door")
        self.crash_and_start("--max-denials", 4, level=WORLD)
        ann = self.join("ann")
        ann.send([{"op": "interact", "target": "door"}] * 2)
        self.server.wait(lambda: len(ann.received("denied")) == 2)
        self.server.stop()
        anns = [e for e in self.replay() if harness.matches(e, "denied", {"object": "ann"})]
        self.assertEqual(len(anns), 13)
        # On a very slow machine, the later presses come after the first 10 s.
        in_time = ["seq" in event for event in anns if event["tick"] < anns[0]["tick"] + 1200]
        self.assertEqual(in_time, ([True] * 3 + [False] * 8 + [True, False])[:len(in_time)])

    def test_a_journal_from_before_denials_were_stored_replays_as_it_ran(self):
        with tarfile.open(OLD_FOLDER) as archive:
            archive.extractall(self.scratch)
        self.folder = self.scratch / "data"
        self.assertEqual([event.get("seq") for event in self.replay() if event["ev"] == "denied"],
                         [None])
        server = self.start("--history", 1e9, level=self.scratch / "world.yaml")
        backend = server.backend()
        self.assertEqual(storage_fixture.world_vars(backend), {"gold": 5})
        self.join("ann").call("interact", target="door")
        self.assertEqual([event["condition"] for event in copies(backend)], ["world.unlocked"])
        server.crash()
        self.assertNotIn("announced", server.log())
        self.assertEqual(["seq" in event for event in self.replay() if event["ev"] == "denied"],
                         [False, True])


class Stream(cluster.Case):
    def test_the_event_stream_has_the_copy(self):
        game = self.cluster(WORLD, nodes=1)
        game.join(name="ann", pos=[0, 0, 0]).call("interact", target="door")
        found = game.wait(lambda: [e for e in game.events() if harness.matches(e, "denied", {})])
        self.assertEqual([(e["condition"], "seq" in e, "ref" in e) for e in found],
                         [(CONDITION, True, False)])


if __name__ == "__main__":
    unittest.main()
