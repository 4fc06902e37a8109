"""The documents that are made from the tables: that they are fresh, and that the schema works."""
import json
import os
import subprocess
import unittest
from pathlib import Path

import jsonschema
import yaml

ROOT = Path(__file__).resolve().parents[2]
SCHEMA = json.loads((ROOT / "docs/world.schema.json").read_text(encoding="utf-8"))


def objections(text):
    validator = jsonschema.Draft7Validator(SCHEMA)
    return [error.message[:200] for error in validator.iter_errors(yaml.safe_load(text))]


def reacting(command):
    return "entities: [{name: a, controller: {on_enable: [%s]}}]" % command


class Freshness(unittest.TestCase):
    def test_the_documents_match_the_tables(self):
        for what, name in [("reference", "reference.md"), ("schema", "world.schema.json"),
                           ("openapi", "openapi.json")]:
            made = subprocess.check_output([os.environ["TRIPLINE_DESCRIBE"], what])
            self.assertTrue(made == (ROOT / "docs" / name).read_bytes(),
                            f"docs/{name} is stale; run: cmake --build build --target docs")


class Schema(unittest.TestCase):
    def test_it_is_a_schema(self):
        jsonschema.Draft7Validator.check_schema(SCHEMA)

    def test_it_accepts_the_examples(self):
        examples = sorted((ROOT / "examples").rglob("*.yaml"))
        self.assertTrue(examples)
        for path in examples:
            with self.subTest(path.name):
                self.assertEqual(objections(path.read_text(encoding="utf-8")), [])

    def test_it_accepts_the_short_forms(self):
        for text in [
            "entities: [{name: 007, tags: lone, scale: 2, controller: null, vars: {a: null}}]",
            "prefabs: {partial: {shape: sphere, interactor: {id: 1}, joinable: true}}",
            "entities: [{name: a, controller: {handles: activate, on_enable: {op: despawn}}}]",
            reacting("{op: move, pos: [1, {lua: y}, 3], delay: {lua: d}, when: ok}"),
            reacting("{op: {lua: which}, anything: 1}"),
            reacting("{op: set, var: v, value: null}"),
            reacting("{op: spawn, name: {lua: n}, trigger: {dwell: {lua: d}}}"),
        ]:
            with self.subTest(text):
                self.assertEqual(objections(text), [])

    def test_it_rejects_faults(self):
        for text in [
            "entites: []",
            "settings: {tick_rate: 0}",
            "settings: {up: x}",
            "settings: {reconnect_grace: -1}",
            "vars: {a: [1]}",
            "prefabs: {p: {name: n}}",
            "entities: [{pos: [0, 0, 0]}]",
            "entities: [{name: a, pos: [0, 0]}]",
            "entities: [{name: a, radius: 0}]",
            "entities: [{name: a, yaw: {lua: y}}]",
            "entities: [{name: a, trigger: {onse: true}}]",
            "entities: [{name: a, children: [{name: b, parent: a}]}]",
            "graphs: [{name: g, gates: [{when: x}]}]",
            reacting("{op: jump}"),
            reacting("{op: step}"),
            reacting("{op: tag}"),
            reacting("{op: tag, tag: t, var: v}"),
            reacting("{op: configure, name: n}"),
        ]:
            with self.subTest(text):
                self.assertNotEqual(objections(text), [])


if __name__ == "__main__":
    unittest.main()
