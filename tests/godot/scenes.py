"""Writes Godot scenes as text, exports them from the command line, and runs the worlds."""
import json
import os
import subprocess
import unittest

import harness
import projects

SCRIPTS = {"TriplinePlayer": "players/player.gd", "TriplineSync": "players/sync.gd",
           **{f"Tripline{name.title()}": f"level/{name}.gd"
              for name in ("level", "entity", "trigger", "interactable", "motion")}}


class Raw(str):
    """A value in the syntax of a scene file."""


class Resource:
    def __init__(self, kind, /, **properties):
        self.kind, self.properties = kind, properties


class Node:
    """`kind` is a class, or the path of a scene to instance. Tuples are vectors."""

    def __init__(self, name, kind, /, *children, **properties):
        self.name, self.kind, self.children, self.properties = name, kind, children, properties


def tripline(kind, /, **properties):
    return Node(kind, "Tripline" + kind, **properties)


def box(*size, **properties):
    flat = len(size) == 2
    return Node("Shape", "CollisionShape2D" if flat else "CollisionShape3D", **properties,
                shape=Resource("RectangleShape2D" if flat else "BoxShape3D", size=size))


def player(*children, middle=0.0, **properties):
    shape = Node("Shape", "CollisionShape3D", position=(0, middle, 0),
                 shape=Resource("CapsuleShape3D", radius=0.4, height=1.8))
    return Node("Player", "CharacterBody3D", shape, *children or [tripline("Player")], **properties)


def scene_text(root):
    external, internal, nodes = [], [], []

    def refer(kind, path):
        external.append(f'[ext_resource type="{kind}" path="{path}" id="{len(external)}"]')
        return Raw(f'ExtResource("{len(external) - 1}")')

    def spell(value):
        if isinstance(value, Resource):
            body = assignments(value.properties)
            internal.append(f'[sub_resource type="{value.kind}" id="{len(internal)}"]{body}')
            return f'SubResource("{len(internal) - 1}")'
        if isinstance(value, tuple):
            return f"Vector{len(value)}{value}"
        if isinstance(value, str) and value.startswith("res://") and value.endswith((".gd",
                                                                                     ".tscn")):
            return refer("Script" if value.endswith(".gd") else "PackedScene", value)
        if isinstance(value, list):
            return f"[{', '.join(map(spell, value))}]"
        if isinstance(value, dict):
            return "{%s}" % ", ".join(f"{spell(key)}: {spell(each)}" for key, each in value.items())
        return value if isinstance(value, Raw) else json.dumps(value, ensure_ascii=False)

    def assignments(properties):
        return "".join(f"\n{key} = {spell(value)}" for key, value in properties.items())

    def add(node, parent):
        kind, properties = f'type="{node.kind}"', node.properties
        if node.kind in SCRIPTS:
            kind = 'type="Node"'
            properties = {"script": "res://addons/tripline/" + SCRIPTS[node.kind], **properties}
        elif node.kind.endswith(".tscn"):
            kind = f"instance={spell(node.kind)}"
        place = f' parent="{parent}"' if parent else ""
        nodes.append(f'[node name="{node.name}" {kind}{place}]{assignments(properties)}')
        for child in node.children:
            add(child, "." if not parent else node.name
                if parent == "." else f"{parent}/{node.name}")

    add(root, None)
    return "\n\n".join(["[gd_scene format=3]", *external, *internal, *nodes]) + "\n"


def environment(alone=False):
    """Has the program `tripline` on its PATH, unless the add-on is to be `alone`."""
    folders = [folder for folder in os.environ["PATH"].split(":")
               if not os.path.exists(f"{folder}/tripline")]
    own = [] if alone else [os.path.dirname(os.path.abspath(harness.program("tripline")))]
    return {**harness.environment(), "PATH": ":".join(own + folders)}


def run_world(path, commands):
    """Returns the events of `tripline run`, which must have neither errors nor warnings."""
    done = subprocess.run([harness.program("tripline"), "run", path], capture_output=True,
                          input="".join(json.dumps(command) + "\n" for command in commands),
                          encoding="utf-8", timeout=4 * harness.TIMEOUT, env=harness.environment())
    if done.returncode != 0 or done.stderr:
        raise AssertionError(done.stderr)
    return [json.loads(line) for line in done.stdout.split("\n") if line]


class ExportTest(unittest.TestCase):
    """The tests of a class share one project, and each has its own scene and world file."""

    FILES = ()
    TEXTS = {}
    SETTINGS = "config_version=5\n"

    @classmethod
    def setUpClass(cls):
        cls.project = projects.Project(*(projects.HERE / name for name in cls.FILES),
                                       settings=cls.SETTINGS)
        cls.addClassCleanup(cls.project.close)
        for name, text in cls.TEXTS.items():
            cls.project.write(name, text)
        cls.project.scan()

    def setUp(self):
        self.scene = self._testMethodName[:60] + ".tscn"
        self.world = (self.project.path / self.scene).with_suffix(".world.yaml")

    def draw(self, *children, root="Node3D", **level):
        nodes = Node("Root", root, tripline("Level", **level), *children)
        self.project.write(self.scene, scene_text(nodes))

    def export(self, *options, status=0, alone=False):
        """Returns the messages."""
        done = subprocess.run(
            self.project.command("-s", "addons/tripline/export.gd", "--", self.scene, *options),
            capture_output=True, encoding="utf-8", timeout=4 * harness.TIMEOUT,
            env=environment(alone))
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertNotRegex(done.stderr, projects.COMPLAINT)
        self.assertEqual(list(self.project.path.rglob("*.tmp")), [])
        return done.stderr

    def run_world(self, *commands):
        return run_world(self.world, commands)
