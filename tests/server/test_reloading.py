"""Reloading the world file, by SIGHUP and by --watch."""
import json
import signal
import subprocess
import tempfile
import unittest

import harness

HALL = {"name": "hall", "shape": "box", "size": [10, 10, 10], "trigger": {}}
PORCH = {"name": "porch", "shape": "sphere", "radius": 2, "trigger": {}}
CHEST = {"name": "chest", "pos": [0, 0, 1], "interactable": {"single_use": True}}


def world(*entities, **more):
    return {"settings": {"tick_rate": 60}, "entities": list(entities), **more}


def events_since(client, since):
    """Waits for a tick, and returns the client's numbered events from index `since` on."""
    client.call("ping")
    return [(e["ev"], e.get("trigger") or e.get("entity") or e.get("target"))
            for e in client.events[since:] if "seq" in e]


class Case(harness.Case):
    def start(self, level, *flags):
        self.path = self.world_file(level)
        self.server = self.serve(self.path, *flags)
        return self.server

    def write(self, level):
        self.path.write_text(level if isinstance(level, str) else json.dumps(level))

    def wait_for_log(self, text, action):
        before = self.server.log().count(text)
        action()
        self.server.wait(lambda: self.server.log().count(text) > before, text)

    def reload(self, level, outcome="reloaded"):
        self.write(level)
        self.wait_for_log(outcome, lambda: self.server.process.send_signal(signal.SIGHUP))


class Signal(Case):
    def test_a_large_reload_works_under_a_memory_limit(self):
        posts = [{"name": f"post{n}", "pos": [20 + n, 0, 0]} for n in range(2000)]
        ann = self.start(world(HALL), "--max-room-mib", 256).join(name="ann", pos=[0, 0, 0])
        self.reload(world(HALL, PORCH, *posts))
        ann.expect("enter", trigger="porch")

    def test_only_what_has_changed_gets_events_in_every_room(self):
        server = self.start(world(HALL, PORCH), "--threads", 2)
        players = [server.join(room=room, name="ann", pos=[0, 0, 0]) for room in ("main", "b", "c")]
        for ann in players:
            ann.expect("enter", trigger="porch")
        marks = [len(ann.events) for ann in players]
        self.reload(world(HALL, {**PORCH, "name": "well"}))
        for ann, mark in zip(players, marks):
            self.assertEqual(ann.expect("exit", trigger="porch")["reason"], "trigger_despawned")
            self.assertEqual(events_since(ann, mark), [
                ("spawned", "well"), ("exit", "porch"), ("empty", "porch"), ("despawned", "porch"),
                ("enter", "well")])
        server.join(room="later", pos=[0, 0, 0]).expect("enter", trigger="well")

    def test_what_has_happened_in_play_stays(self):
        server = self.start(world(HALL, CHEST, vars={"gold": 0, "price": 5}))
        backend, ann = server.backend(), server.join(pos=[0, 0, 0])
        self.assertEqual(ann.call("interact", target="chest")["ev"], "ok")
        backend.call("set", entity="$world", var="gold", value=9)
        backend.call("spawn", name="crate", pos=[1, 0, 0])
        backend.call("despawn", entity="hall")
        self.reload(world({**HALL, "size": [9, 9, 9]}, {**CHEST, "pos": [1, 0, 0]},
                          vars={"gold": 1, "price": 6}))
        self.assertEqual(ann.call("interact", target="chest")["reason"], "used")
        self.assertEqual(backend.call("query", entity="chest")["pos"], [1, 0, 0])
        self.assertEqual(backend.call("query", entity="$world")["vars"], {"gold": 9, "price": 6})
        self.assertEqual(backend.call("query", entity="crate")["ev"], "result")
        self.assertEqual(backend.call("query", entity="hall")["code"], "unknown_entity")

    def test_a_spawned_entity_keeps_its_name(self):
        backend = self.start(world()).backend()
        backend.call("spawn", name="chest", pos=[7, 0, 0])
        self.reload(world(CHEST))
        self.assertIn("a spawned entity has its name", backend.expect("error")["message"])
        self.assertEqual(backend.call("query", entity="chest")["pos"], [7, 0, 0])

    def test_a_faulty_or_missing_file_is_reported_and_the_old_world_runs_on(self):
        ann = self.start(world(HALL)).join(pos=[50, 0, 0])
        self.reload("entities:\n  - {name: hall, shap: box}\n", "the old world runs on")
        self.assertRegex(self.server.log(), r"world\.yaml:2:\d+: .*shape")
        self.path.unlink()
        self.wait_for_log("the old world runs on",
                          lambda: self.server.process.send_signal(signal.SIGHUP))
        ann.move(0, 0, 0)
        ann.expect("enter", trigger="hall")
        self.reload(world())
        ann.expect("exit", trigger="hall")

    def test_a_new_tick_rate_applies_at_once(self):
        server = self.start({"settings": {"tick_rate": 1}})
        ann = server.join()
        self.reload({"settings": {"tick_rate": 240}})
        first = ann.call("ping")["tick"]
        server.wait(lambda: ann.call("ping")["tick"] > first + 2 * harness.TIMEOUT)
        self.assertEqual(server.join().welcome["tick_rate"], 240)

    def test_many_signals_load_the_last_file_and_do_not_disturb_a_shutdown(self):
        ann = self.start(world(), "--threads", 2).join(pos=[0, 0, 0])
        for number in range(60):
            self.write(world({**HALL, "name": f"hall{number}"}))
            self.server.process.send_signal(signal.SIGHUP)
            if number == 50:
                ann.expect("enter", trigger="hall50")
        self.server.stop()


class Watch(Case):
    def test_a_file_is_written_replaced_removed_and_put_back(self):
        ann = self.start(world(), "--watch").join(pos=[0, 0, 0])
        self.write(world(HALL))
        ann.expect("enter", trigger="hall")
        draft = self.path.with_name("draft")
        draft.write_text(json.dumps(world(HALL, PORCH)))
        draft.replace(self.path)
        ann.expect("enter", trigger="porch")
        self.wait_for_log("the old world runs on", self.path.unlink)
        self.write(world(PORCH))
        ann.expect("exit", trigger="hall")
        self.assertEqual(len(ann.received("exit")), 1)


class Stored(Case):
    def test_a_reload_outlives_a_crash_and_reaches_unloaded_rooms(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        flags = "--data", folder.name, "--room-linger", 0
        server = self.start(world(HALL, CHEST), *flags)
        for room in "main", "side":
            ann = server.join(room=room, pos=[0, 0, 0])
            self.assertEqual(ann.call("interact", target="chest")["ev"], "ok")
        ann.close()
        backend = server.backend()
        self.reload(world(CHEST))
        self.reload(world(PORCH, CHEST))
        backend.expect("enter", trigger="porch")
        server.crash()

        server = self.serve(self.path, *flags)
        for room in "main", "side":
            bob = server.join(room=room, name="bob", pos=[0, 0, 0])
            bob.expect("enter", trigger="porch", object="bob")
            self.assertEqual(bob.call("interact", target="chest")["reason"], "used")
            self.assertEqual(bob.received("enter", trigger="hall"), [])
        replayed = subprocess.run([harness.program("tripline"), "replay", folder.name],
                                  capture_output=True, text=True)
        self.assertEqual(replayed.returncode, 0, replayed.stderr)
        self.assertIn('"trigger_despawned"', replayed.stdout)


if __name__ == "__main__":
    unittest.main()
