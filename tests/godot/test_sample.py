"""The sample game's rules, and the parts of the game that a winning walk does not meet."""
import os
import shutil
import subprocess
import types
import unittest

import harness
import projects
import proxy
import web
import sample


class Game(harness.Case):
    @classmethod
    def setUpClass(cls):
        cls.project = sample.install(cls)

    def test_its_world_file_is_up_to_date(self):
        self.project.run("-s", "addons/tripline/export.gd", "--", "dungeon/dungeon.tscn",
                         "--tripline", harness.program("tripline"))
        self.assertEqual((self.project.path / "dungeon/world.yaml").read_text(),
                         sample.WORLD.read_text())

    def test_the_door_is_locked_and_the_guard_and_the_blade_send_a_player_back(self):
        server = self.serve(sample.WORLD)
        backend = server.join(role="backend")
        network = proxy.Proxy(server.port, proxy.Conditions(delay=0.15))
        self.addCleanup(network.close)
        game = sample.start(self, self.project, "hazards.gd", network.address)
        backend.expect("emit", name="caught")
        backend.call("teleport", entity="ann", pos=[6.4, 0, 0])
        result = game.result()
        self.assertEqual(result["seen"], {"denial": "It is locked. You need the key.",
                                          "after_guard": [-2, 1], "after_blade": [3.5, 0]})
        self.assertEqual(result["placed"], [["teleport", ""]] * 4)
        # A blade that was shown late would not have reached the body before the teleport did.
        for rows in result["by_room"], result["by_godot"]:
            self.assertIn(["enter", "Blade"], [row[:2] for row in rows])

    def test_play_serves_it_to_each_name_and_stops_all_when_it_is_stopped(self):
        headless = self.project.home / "godot"
        headless.write_text(f'#!/bin/sh\nexec "{shutil.which("godot")}" --headless "$@"\n')
        headless.chmod(0o755)
        script = shutil.copy(projects.SDK / "play.sh", self.project.path)
        environment = harness.environment(
            PATH=f"{self.project.home}:{os.environ['PATH']}", HOME=str(self.project.home),
            TRIPLINE_BIN=os.path.dirname(harness.program("tripline")))
        with subprocess.Popen([script, "ann", "bob"], stdout=subprocess.PIPE, text=True,
                              env=environment) as play:
            try:
                server = types.SimpleNamespace(http=play.stdout.readline().split("/")[2])
                web.command(server, "query", entity="Door")  # which opens the room
                events = web.Stream(server, "/v1/rooms/main/events?after=0")
                self.addCleanup(events.close)
                self.assertEqual({events.expect("spawned")["entity"] for _ in range(2)},
                                 {"ann", "bob"})
            finally:
                play.terminate()
            # Its output ends only once the games have.
            play.communicate(timeout=harness.TIMEOUT)


class Rules(harness.Case):
    def setUp(self):
        self.server = self.serve(sample.WORLD)
        self.backend = self.server.join(role="backend")
        self.backend.call("disable", entity="Guard")
        self.ann, self.bob = (self.server.join(name=name) for name in ("ann", "bob"))

    def press(self, player, target, pos):
        self.backend.call("teleport", entity=player.welcome["entity"], pos=pos)
        player.expect("focus", target=target, object=player.welcome["entity"])
        player.send({"op": "interact", "target": target})

    def test_the_key_comes_back_when_its_holder_leaves(self):
        self.press(self.ann, "Key", [-2, 0, -14.3])
        self.bob.expect("disabled", entity="Key")
        self.backend.call("despawn", entity="ann")
        self.bob.expect("enabled", entity="Key")

    def test_one_player_gets_the_chest_and_then_a_new_round_begins(self):
        self.press(self.ann, "Key", [-2, 0, -14.3])
        self.ann.expect("tagged", tag="key")
        self.press(self.ann, "Door", [4.5, 0, 0])
        self.bob.expect("disabled", entity="Door")
        self.press(self.bob, "Chest", [25, 3, -1.4])
        self.ann.expect("hold", object="bob")
        self.press(self.ann, "Chest", [24, 3, -1.4])
        self.assertEqual(self.ann.expect("denied")["reason"], "busy")
        self.ann.expect("changed", entity="bob", var="gold", value=100)
        self.bob.expect("changed", entity="ann", var="gold", value=25)
        self.assertEqual(self.ann.received("enabled", entity="Key"), [])
        self.ann.expect("teleported", pos=[-2, 0, 1])
        for ev, entity in ("enabled", "Door"), ("restarted", "Chest"), ("enabled", "Key"):
            self.ann.expect(ev, entity=entity)


if __name__ == "__main__":
    unittest.main()
