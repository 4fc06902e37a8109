"""A 2D platformer with an autoloaded client and a menu, as a release build that players get."""
import shutil
import subprocess
import unittest

import harness
import projects
import scenes
from scenes import Node, box, tripline

TEMPLATE = shutil.which("godot-template-release")
SETTINGS = """config_version=5
[application]
run/main_scene="res://menu.tscn"
run/max_fps=60
[autoload]
Network="*res://platformer/network.gd"
[editor_plugins]
enabled=PackedStringArray("res://addons/tripline/plugin.cfg")
"""
PRESETS = f"""[preset.0]
name="Linux"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""
[preset.0.options]
custom_template/release="{TEMPLATE}"
"""
# The player's origin is at its feet, so a body that the room turned over would be in the floor.
LEVEL = Node(
    "Cave", "Node2D", tripline("Level"), tripline("Sync"), Node("Start", "Marker2D"),
    Node("Floor", "StaticBody2D", box(400, 64), position=(0, 32)),
    Node("Left", "StaticBody2D", box(16, 400), position=(-120, 0)),
    Node("Right", "StaticBody2D", box(16, 400), position=(120, 0)),
    Node("Nook", "Area2D", box(32, 400), position=(-100, 0)),
    Node("Runner", "CharacterBody2D", box(12, 28, position=(0, -14)), tripline("Player"),
         script="res://platformer/runner.gd", position=(0, -900)))


@unittest.skipUnless(TEMPLATE, "godot-template-release is not on the PATH")
class Release(harness.Case):
    def test_it_plays_with_a_token_and_is_never_corrected(self):
        project = projects.Project(projects.HERE / "platformer", settings=SETTINGS)
        self.addCleanup(project.close)
        secret = project.home / "secret"
        secret.write_text("s" * 32)
        secret.chmod(0o600)

        def derive(*command):
            return subprocess.check_output(
                [harness.program("tripline"), *command, "--secret-file", secret], text=True,
                env=harness.environment())

        project.write("root.crt", derive("fingerprint", "--pem"))
        project.write("export_presets.cfg", PRESETS)
        project.write("menu.tscn", scenes.scene_text(Node("Menu", "Control")))
        project.write("level.tscn", scenes.scene_text(LEVEL))
        game = project.home / "cave.x86_64"
        project.run("--export-release", "Linux", game)
        project.run("-s", "addons/tripline/export.gd", "--", "level.tscn")
        server = self.serve(project.path / "level.world.yaml", "--secret-file", secret,
                            "--http", "127.0.0.1:0")
        done = subprocess.run(
            [game, "--headless", "--no-header", "--", f"ws://{server.http}",
             derive("token", "--name", "ann")],
            capture_output=True, text=True, timeout=4 * harness.TIMEOUT,
            env=harness.environment(XDG_DATA_HOME=str(project.home)))
        self.assertEqual((done.returncode, done.stderr, done.stdout),
                         (0, "", "debug build: false, root: true\nann entered Nook\n"))


if __name__ == "__main__":
    unittest.main()
