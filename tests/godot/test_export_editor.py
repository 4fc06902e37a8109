"""Exports from the real editor, with the plugin enabled."""
import re
import unittest

import projects
import scenes
from scenes import Node, box, player, tripline

SETTINGS = """config_version=5
[editor_plugins]
enabled=PackedStringArray("res://addons/tripline/plugin.cfg", "res://addons/driver/plugin.cfg")
"""
DRIVER = """[plugin]
name="driver"
description=""
author=""
version=""
script="../../editor_driver.gd"
"""


class Editor(unittest.TestCase):
    def test_the_button_the_menu_saving_and_the_list_of_nodes(self):
        project = projects.Project(projects.HERE / "editor_driver.gd", settings=SETTINGS)
        self.addCleanup(project.close)
        project.write("addons/driver/plugin.cfg", DRIVER)
        carved = Node("Arch", "CSGBox3D", Node("Hole", "CSGCylinder3D", operation=2, radius=0.3),
                      use_collision=True, position=(9, 0, 0))
        project.write("hall.tscn", scenes.scene_text(Node(
            "Hall", "Node3D", tripline("Level"), player(tripline("Player", reach=3.0)), carved,
            Node("Door", "StaticBody3D", box(1, 2, 1), tripline("Interactable"),
                 position=(3, 0, 0)))))
        done = project.attempt("--editor", "--", "--drive")
        self.assertNotIn("SCRIPT ERROR", done.stderr)
        told = re.findall("told: (.*)", done.stdout)
        self.assertEqual(told[:4], ["button", "menu", "menu", "saved"], done.stderr)
        self.assertRegex(told[4], 'On Interact, line 1: .* is missing.*Without a TriplineSync')
        self.assertEqual(told[5:], ["32.0", "[]", "Client Component Entity EventSignals "
                                    "Interactable Level Motion Player Prompt Spawner Sync Trigger"])
        project.run("-s", "addons/tripline/export.gd", "--", "hall.tscn", "-o", "command.yaml")
        self.assertEqual((project.path / "hall.world.yaml").read_text(),
                         (project.path / "command.yaml").read_text())


if __name__ == "__main__":
    unittest.main()
