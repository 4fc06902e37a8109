"""The world and helpers that the storage tests share, and a test case with a data folder."""
import contextlib
import hashlib
import json
import pathlib
import sqlite3
import subprocess
import tempfile

import harness

HALL, CHEST, LEVER, OUTSIDE = [0, 0, 0], [0, 0, 100], [0, 0, 200], [50, 0, 50]


def world(*entities, without=()):
    base = [
        {"name": "hall", "pos": HALL, "shape": "box", "size": [10, 10, 10], "trigger": {}},
        {"name": "chest", "pos": CHEST, "interactable": {
            "single_use": True,
            "on_interact": [{"op": "add", "entity": "$world", "var": "looted", "value": 1}]}},
        {"name": "lever", "pos": LEVER, "interactable": {
            "cooldown": 3600,
            "on_interact": [{"op": "emit", "name": "fuse", "delay": 1}]}},
    ]
    return {
        "settings": {"tick_rate": 120},
        "entities": [entity for entity in base if entity["name"] not in without] + list(entities),
        "graphs": [{"name": "alarm", "gates": [{"name": "visited", "when": ['count("hall") > 0']}],
                    "roots": [{"name": "ring", "gates": ["visited"], "once": True,
                               "do": [{"op": "emit", "name": "ring"}]}]}],
    }


def run(*arguments):
    result = subprocess.run([harness.program("tripline"), *map(str, arguments)], text=True,
                            capture_output=True, timeout=harness.TIMEOUT, env=harness.environment())
    assert not harness.SANITIZER_REPORT.search(result.stderr), result.stderr
    return result


def numbered(events):
    """Returns the events with a `seq` of their own, so no replies, welcome or snapshot."""
    return [e for e in events if "seq" in e and e["ev"] not in ("welcome", "snapshot")]


def add(client, amount=1, **fields):
    return client.call("add", entity="$world", var="gold", value=amount, **fields)


def world_vars(client):
    return client.call("query", entity="$world").get("vars", {})


def resume(server, earlier, **hello):
    """Connects a backend that asks for every event after the last one that `earlier` received."""
    client = server.connect()
    client.send({"op": "hello", "role": "backend", "incarnation": earlier.welcome["incarnation"],
                 "after": max(event.get("seq", 0) for event in earlier.events), **hello})
    client.welcome = client.expect("welcome")
    return client


class Case(harness.Case):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.scratch = pathlib.Path(temporary.name)
        self.folder = self.scratch / "dätä ?#%41 '"  # characters that are special to SQLite

    def start(self, *flags, level=None, env=None):
        self.server = self.serve(level or world(), "--data", self.folder, *flags, env=env)
        return self.server

    def crash_and_start(self, *flags, **options):
        self.server.crash()
        return self.start(*flags, **options)

    def replay(self, *flags):
        result = run("replay", self.folder, *flags)
        self.assertEqual(result.returncode, 0, result.stderr)
        return [json.loads(line) for line in result.stdout.splitlines()]

    def database(self):
        connection = sqlite3.connect(self.folder / "tripline.db", isolation_level=None)
        return contextlib.closing(connection)

    def fingerprint(self):
        return {path.name: (hashlib.sha256(path.read_bytes()).hexdigest(), path.stat().st_mtime_ns)
                for path in self.folder.iterdir()}
