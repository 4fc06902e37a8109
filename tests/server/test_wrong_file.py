"""A world file that is wrong for a while destroys nothing."""
import json
import pathlib
import signal
import subprocess
import tempfile
import unittest

import harness

LEVEL = """\
settings: {tick_rate: 120}
vars:
  alarm: false
  curse: true
entities:
  - name: chest
    pos: [0, 0, 1]
    tags: [locked]
    vars:
      gold: 5
    interactable:
      single_use: true
  - name: key
    pos: [1, 0, 0]
    interactable:
      destroy: true
  - name: lever
    pos: [0, 1, 0]
    interactable:
      once_per_object: true
  - name: well
    pos: [-1, 0, 0]
    interactable:
      cooldown: 3600
  - name: trap
    pos: [0, 0, 0]
    shape: sphere
    radius: 1
    trigger:
      once: true
  - name: cart
    static: false
    pos: [20, 0, 0]
    enabled: false
    children:
      - name: wheel
        shape: point
graphs:
  - name: quest
    gates:
      - name: begun
        when: world.alarm
    roots:
      - name: reward
        once: true
        gates: [begun]
"""
NAMES = "$world chest key lever well trap cart cart/wheel cargo cargo/lid".split()


class Case(harness.Case):
    def start(self, level=LEVEL, *flags):
        self.path, self.flags = self.world_file(level), flags
        self.start_again()

    def start_again(self):
        self.server = self.serve(self.path, *self.flags)
        self.backend = self.server.backend()

    def reload(self, level):
        """Reloads this world file, and returns the log line that gives the outcome."""
        def outcomes():
            return [line for line in self.server.log().splitlines()
                    if any(word in line for word in ("reloaded", "not reloading", "nothing has"))]
        before = len(outcomes())
        self.path.write_text(level if isinstance(level, str) else json.dumps(level))
        self.server.process.send_signal(signal.SIGHUP)
        return self.server.wait(lambda: outcomes()[before:])[0]

    def run_ok(self, op, **fields):
        self.assertEqual(self.backend.call(op, **fields)["ev"], "ok")

    def play(self):
        ann = self.server.join(name="ann", pos=[0, 0, 0])
        for target in "chest", "key", "lever", "well":
            self.assertEqual(ann.call("interact", target=target)["ev"], "ok")
        ann.close()
        self.run_ok("set", entity="$world", var="alarm", value=True)
        self.run_ok("set", entity="$world", var="curse", value=None)
        self.run_ok("set", entity="chest", var="gold", value=None)
        self.run_ok("untag", entity="chest", tag="locked")
        self.run_ok("tag", entity="chest", tag="open")
        self.run_ok("configure", entity="well", interactable={"prompt": "Dry"})
        self.run_ok("configure", entity="trap", radius=3)
        self.run_ok("enable", entity="cart")
        self.run_ok("move", entity="cart", pos=[30, 0, 0], yaw=33)
        self.run_ok("set", entity="cart/wheel", var="worn", value=1)
        self.run_ok("spawn", name="cargo", parent="cart/wheel", vars={"kg": 9},
                    children=[{"name": "lid", "pos": [0, 1, 0], "enabled": False}])
        self.backend.expect("run", root="reward")
        return self.state()

    def state(self):
        refs = [f"state-{len(self.backend.events)}-{name}" for name in NAMES]
        self.backend.send([{"op": "query", "entity": name, "ref": ref}
                           for name, ref in zip(NAMES, refs)])
        self.server.wait(lambda: sum(e.get("ref") in refs for e in self.backend.events[-99:])
                         == len(refs))
        return {event["ref"].split("-", 2)[2]: event | {"tick": 0, "ref": 0}
                for event in self.backend.events[-99:] if event.get("ref") in refs}

    def assert_state_intact(self, played):
        self.assertEqual(self.state(), played)
        ann = self.server.join(name="ann")
        for target, reason in ("chest", "used"), ("lever", "used"), ("well", "cooldown"):
            self.assertEqual(ann.call("interact", target=target)["reason"], reason)
        ann.close()
        self.backend.expect("left")


class Reloading(Case):
    def test_a_file_that_is_cut_short_at_any_line(self):
        self.start()
        played, lines, taken = self.play(), LEVEL.splitlines(keepends=True), 0
        for count in range(1, len(lines) - 3):
            with self.subTest(lines[count - 1]):
                taken += "reloaded" in self.reload("".join(lines[:count]))
                self.reload(LEVEL)
                self.assertEqual(self.state(), played)
        self.assertGreater(taken, 30)
        self.assert_state_intact(played)
        self.assertEqual(len(self.backend.received("run")), 1)

    def test_a_file_that_is_read_while_it_grows(self):
        self.start()
        played, lines = self.play(), LEVEL.splitlines(keepends=True)
        for count in [*range(1, len(lines) - 3), len(lines)]:
            self.reload("".join(lines[:count]))
        self.assert_state_intact(played)
        self.assertEqual(len(self.backend.received("run")), 1)

    def test_another_level_with_the_same_names(self):
        self.start()
        played = self.play()
        self.reload({"vars": {"alarm": True}, "entities": [
            {"name": "chest", "tags": ["open"], "vars": {"gold": 1}}, {"name": "key"},
            {"name": "trap", "shape": "box", "size": [1, 1, 1]},
            {"name": "cart", "pos": [5, 5, 5]}]})
        self.reload(LEVEL)
        self.assert_state_intact(played)

    def test_an_empty_file_is_refused(self):
        self.start()
        played = self.play()
        for empty in "", "# nothing yet\n", "{}":
            self.assertIn("not reloading", self.reload(empty))
        self.assertEqual(self.server.log().count("the world file is empty"), 3)
        self.assertEqual(self.state(), played)

    def test_the_log_counts_the_entities(self):
        self.start({"entities": [{"name": name} for name in "abcde"]})
        self.assertIn("added 1, changed 2, removed 3", self.reload({"entities": [
            {"name": "a", "tags": ["new"]}, {"name": "b", "yaw": 1}, {"name": "z"}]}))

    def test_delayed_commands_wait_for_a_removed_entity(self):
        door = {"name": "door", "shape": "point"}
        chest = {"name": "chest", "interactable": {"single_use": True, "delay": 1, "on_interact": [
            {"op": "add", "entity": "$object", "var": "gold", "value": 5}]}}
        button = {"name": "button", "interactable": {"on_interact": [
            {"op": "disable", "entity": "door", "delay": 1},
            {"op": "emit", "name": "done", "delay": 1}]}}
        level = {"settings": {"tick_rate": 120}, "entities": [door, chest, button]}
        self.start(level)
        ann = self.server.join(name="ann", pos=[0, 0, 0])
        ann.send([{"op": "interact", "target": target} for target in ("chest", "button")])
        self.backend.expect("interact", target="button")
        self.reload(level | {"entities": []})
        self.backend.expect("emit", name="done")
        self.reload(level)
        self.backend.expect("changed", entity="ann", var="gold", value=5)
        self.backend.expect("disabled", entity="door")

    def test_what_a_player_has_picked_up_stays_with_it(self):
        level = {"entities": [{"name": "crate"}, {"name": "sword", "parent": "crate"}]}
        self.start(level)
        ann = self.server.join(name="ann", pos=[9, 0, 0])
        self.run_ok("configure", entity="sword", parent="ann")
        self.run_ok("despawn", entity="crate")
        for wrong in [{"name": "crate"}, {"name": "sword"}], []:
            self.reload({"entities": wrong})
            self.reload(level)
            self.assertEqual(self.backend.call("query", entity="sword")["parent"], "ann")
        self.reload({"entities": []})
        ann.close()
        self.backend.expect("left")
        self.reload(level)
        self.assertEqual(self.backend.call("query", entity="sword")["ev"], "error")
        self.server.join(name="ann")
        self.assertEqual(self.backend.call("query", entity="sword")["parent"], "ann")

    def test_a_player_outlasts_its_removed_parent(self):
        self.start()
        self.server.join(name="ann", pos=[9, 0, 0])
        self.run_ok("configure", entity="ann", parent="chest")
        self.reload({"entities": []})
        self.assertEqual(self.backend.call("query", entity="ann")["pos"], [9, 0, 0])

    def test_forget_discards_what_was_kept(self):
        self.start()
        self.play()
        self.assertEqual(self.backend.call("forget", graph="quest")["code"], "bad_value")
        self.reload({"settings": {"tick_rate": 120}})
        self.run_ok("forget", entity="chest")
        self.run_ok("forget", graph="quest")
        self.reload(LEVEL)
        self.backend.expect("run", root="reward")
        state = self.state()
        self.assertEqual([state["chest"]["vars"], state["key"]["ev"]], [{"gold": 5}, "error"])

        self.reload({"settings": {"tick_rate": 120}})
        self.run_ok("forget", entity="$world")
        self.reload(LEVEL)
        state = self.state()
        self.assertEqual([state["key"]["ev"], state["cargo"]["ev"]], ["result", "error"])


class Starting(Case):
    def test_starting_once_with_the_wrong_file(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        folder = pathlib.Path(scratch.name)
        self.start(LEVEL, "--data", folder)
        played = self.play()
        for wrong, end in ("entities: [{name: pond}]", "stop"), ("", "crash"):
            self.server.stop()
            self.path.write_text(wrong)
            self.start_again()
            self.assertRegex(self.server.log(), r'room "main" .* removed 7')
            getattr(self.server, end)()
            self.path.write_text(LEVEL)
            self.start_again()
            self.assert_state_intact(played)
            self.assertEqual(self.backend.received("run"), [])
        subprocess.run([harness.program("tripline"), "replay", folder], check=True,
                       stdout=subprocess.DEVNULL)


if __name__ == "__main__":
    unittest.main()
