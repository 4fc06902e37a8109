"""tripline backup and tripline restore, on data folders and clusters."""
import os
import pathlib
import re
import resource
import subprocess
import sys
import tempfile
import threading
import unittest

import harness
import nodes
import receiver
import web
from nodes import fixture

sys.path.append(str(harness.SOURCE / "tests/upgrade"))

import test_upgrade  # noqa: E402

MANUAL = (harness.SOURCE / "docs/storage.md").read_text()
EXAMPLES = re.findall(r"```sh\n([^`]*tripline restore[^`]*)```", MANUAL)


def gold(server, room="main"):
    return fixture.world_vars(server.backend(room=room)).get("gold")


class Case(nodes.Case):
    def setUp(self):
        temporary = tempfile.TemporaryDirectory()
        self.addCleanup(temporary.cleanup)
        self.scratch = pathlib.Path(temporary.name)
        self.data, self.backup = self.scratch / "data", self.scratch / "monday"

    def succeed(self, *arguments):
        result = fixture.run(*arguments)
        self.assertEqual(result.returncode, 0, result.stderr)
        return result.stderr

    def refuse(self, words, *arguments):
        result = fixture.run(*arguments)
        self.assertEqual(result.returncode, 1, result.stderr)
        self.assertIn(words, result.stderr)

    def example(self, script, **variables):
        path = f"{os.path.abspath(harness.program(''))}:{os.environ['PATH']}"
        result = subprocess.run(["sh", "-ec", script], cwd=self.scratch, text=True,
                                capture_output=True, timeout=2 * harness.TIMEOUT,
                                env=harness.environment(PATH=path, **variables))
        self.assertEqual(result.returncode, 0, result.stderr)

    def serve_data(self, *flags, folder=None):
        return self.serve(fixture.world(), "--data", folder or self.data, *flags)

    def hook(self):
        hook = receiver.Receiver()
        self.addCleanup(hook.stop)
        return hook, ("--webhook", hook.url)

    @property
    def nats(self):
        return "--nats", self.game.nats.url


class FolderToCluster(test_upgrade.Stored, Case):
    """Moving a data folder to a cluster keeps everything in the stored fixtures."""

    name = "folder"

    def start(self, *flags):
        self.unpack(self.scratch)
        self.game = self.cluster(test_upgrade.STORED / "world.yaml", *flags)
        self.succeed("backup", "--data", self.scratch / "data", self.scratch / "move")
        self.succeed("restore", self.scratch / "move", *self.nats, "--keep-incarnations")
        return self.game.start()


class ClusterToFolder(test_upgrade.Stored, Case):
    name = "cluster"

    def start(self, *flags):
        self.game = self.cluster(test_upgrade.STORED / "world.yaml")
        self.game.nats.kill()
        self.unpack(self.game.nats[0].folder)
        self.game.nats.start()
        move, data = self.scratch / "move", self.scratch / "data"
        self.assertIn("3 rooms and 1 used token", self.succeed("backup", *self.nats, move))
        self.succeed("restore", move, "--data", data, "--keep-incarnations")
        return self.serve(test_upgrade.STORED / "world.yaml", "--data", data, *flags)


class Folders(Case):
    def test_a_backup_of_a_running_server_restores_as_a_new_incarnation(self):
        hook, flags = self.hook()
        hook.status = 500
        server = self.serve_data(*flags, *web.HTTP)
        before = server.backend()
        fixture.add(before, 3)
        fixture.add(server.backend(room="doomed"), 7)
        web.ask(server, "DELETE", "/v1/rooms/doomed")
        self.example(EXAMPLES[0])
        fixture.add(before, 100)
        server.crash()
        self.assertEqual(os.listdir(self.backup), ["tripline.db"])
        self.assertIn('"value":3', fixture.run("replay", self.backup).stdout)
        self.refuse("beside a running server", "restore", self.backup, "--data",
                    self.scratch / "moved", "--keep-incarnations")

        hook.status = 204
        restored = self.serve_data(*flags, folder=self.scratch / "restored")
        after = fixture.resume(restored, before, after=0)
        after.expect("error", code="resume_expired")
        self.assertEqual(fixture.world_vars(after), {"gold": 3})
        restored.wait(lambda: hook.events() and hook.events("doomed"), "what the webhook is owed")
        self.assertEqual([hook.events()[0][key] for key in ("incarnation", "value")],
                         [before.welcome["incarnation"], 3])
        self.assertEqual(hook.events("doomed")[0]["value"], 7)

    def test_nothing_is_overwritten_unasked_or_half_written(self):
        server = self.serve_data()
        fixture.add(server.backend(), 3)
        self.succeed("backup", "--data", self.data, self.backup)
        fixture.add(server.backend(), 100)
        fixture.add(server.backend(room="later"), 5)
        restore = "restore", self.backup, "--data", self.data
        self.refuse("folder of its own", "backup", "--data", self.data, self.backup)
        self.refuse("in use by another server", *restore, "--replace")
        server.crash()
        stored = {path.name: path.read_bytes() for path in self.data.iterdir()}
        self.refuse("give --replace", *restore)
        self.refuse("give --replace", *restore, "--room", "main")
        self.refuse('no room "later"', *restore, "--room", "later", "--replace")
        self.refuse("No such file", "restore", "nowhere", "--data", self.data, "--replace")
        for arguments in (*restore, "--replace"), ("backup", "--data", self.data, "cut-short"):
            result = subprocess.run(
                [harness.program("tripline"), *arguments], cwd=self.scratch, capture_output=True,
                preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (40000, 40000)))
            self.assertEqual(result.returncode, 1, result.stderr)
        self.assertEqual({path.name: path.read_bytes() for path in self.data.iterdir()}, stored)
        self.assertEqual(sorted(self.scratch.iterdir()), [self.data, self.backup])

        self.succeed(*restore, "--room", "main", "--replace")
        server = self.serve_data()
        self.assertEqual((gold(server), gold(server, "later")), (3, 5))
        server.crash()
        self.succeed(*restore, "--replace")
        server = self.serve_data()
        self.assertEqual((gold(server), gold(server, "later")), (3, None))

    def test_rooms_of_a_copy_always_get_new_incarnations(self):
        server = self.serve_data()
        before = server.backend(room="side").welcome["incarnation"]
        server.stop()
        self.succeed("backup", "--data", self.data, self.backup)
        self.succeed("restore", self.data, "--data", self.backup, "--room", "main", "--replace")
        self.succeed("restore", self.backup, "--data", self.scratch / "moved",
                     "--keep-incarnations")
        for folder in self.backup, self.scratch / "moved":
            after = self.serve_data(folder=folder).backend(room="side")
            self.assertNotEqual(after.welcome["incarnation"], before)


class Clusters(Case):
    def test_growing_from_one_nats_server_to_three(self):
        flags = *nodes.LONG_LEASE, *self.with_secret()
        backend_token, once = nodes.token(role="backend"), nodes.token(sub="ann", jti="once")
        a, = self.begin(*flags, nodes=1)
        before = a.backend(token=backend_token)
        fixture.add(before, 5)
        a.join(token=once)
        a.stop()
        old, events = self.game, self.game.events()

        self.begin(*flags, nodes=0, servers=3)
        self.example(EXAMPLES[2], OLD_NATS=old.nats.url, NEW_NATS=self.game.nats.url)
        self.assertEqual(self.game.events(), events)
        b = self.game.start()
        self.assertNotIn("empty", b.log())
        self.assertEqual({stream["config"]["num_replicas"]
                          for stream in self.game.nats[0].streams().values()}, {3})
        after = fixture.resume(b, before, token=backend_token, after=0)
        self.assertTrue(after.welcome["resumed"])
        after.expect("changed", value=5)
        self.assertEqual(b.hello(token=once)[1].get("code"), "unauthorized")
        fixture.add(after)
        streamed = self.streamed(len(events) + 1)
        self.assertEqual([event["seq"] for event in streamed], list(range(1, len(streamed) + 1)))

    def test_players_keys_and_used_tokens_go_from_a_folder_to_a_cluster_and_back(self):
        secret = self.with_secret()
        backend_token = nodes.token(role="backend")
        tokens = {name: nodes.token(sub=name, jti=name, vars={"gold": gold}, pos=[gold, 0, 50])
                  for name, gold in (("away", 1), ("here", 2))}

        def check(server):
            backend = server.backend(token=backend_token)
            fixture.add(backend, 5, key="once")
            self.assertEqual(fixture.world_vars(backend), {"gold": 5})
            for gold, name in enumerate(tokens, 1):
                late = server.connect()
                late.send({"op": "hello", "token": tokens[name]})
                late.expect("error", code="unauthorized")
                player = server.join(token=nodes.token(sub=name))
                self.assertEqual(player.welcome["pos"], [gold, 0, 50])
                self.assertEqual(backend.call("query", entity=name)["vars"], {"gold": gold})
                if name == "away":
                    player.close()
                    backend.expect("left", entity=name)

        server = self.serve_data(*secret)
        backend = server.backend(token=backend_token)
        fixture.add(backend, 5, key="once")
        server.join(token=tokens["here"])
        server.join(token=tokens["away"]).close()
        backend.expect("left", entity="away")
        self.succeed("backup", "--data", self.data, self.backup)

        self.begin(*secret, nodes=0)
        self.succeed("restore", self.backup, *self.nats)
        check(self.game.start())
        self.succeed("backup", *self.nats, self.scratch / "tuesday")
        self.succeed("restore", self.scratch / "tuesday", "--data", self.scratch / "restored")
        check(self.serve_data(*secret, folder=self.scratch / "restored"))

    def test_a_backup_of_a_busy_cluster_is_consistent(self):
        a, = self.begin(*nodes.LONG_LEASE, nodes=1, config="max_payload: 16384")
        rooms = [f"room {n}" for n in range(8)]
        backends = [a.backend(room=room) for room in rooms]
        backends[0].send([{"op": "spawn", "name": f"crate-{n}"} for n in range(2000)])
        for backend in backends:
            fixture.add(backend)
        results = []
        copying = threading.Thread(target=lambda: results.append(
            fixture.run("backup", *self.nats, self.backup)))
        copying.start()
        while copying.is_alive():
            for backend in backends:
                fixture.add(backend)
        self.assertEqual(results[0].returncode, 0, results[0].stderr)
        self.assertEqual(fixture.run("replay", self.backup).returncode, 0)
        server = self.serve_data(folder=self.backup)
        counts = [gold(server, room) for room in rooms]
        self.assertEqual(counts, sorted(counts, reverse=True))
        self.assertLessEqual(counts[0] - counts[-1], 1)
        self.assertEqual(len(server.backend(room=rooms[0]).snapshot["entities"]), 2000)

    def test_a_whole_restore_needs_stopped_nodes_and_replace(self):
        hook, flags = self.hook()
        hook.status = 500
        a, = self.begin(*nodes.SHORT_LEASE, *flags, *web.HTTP, nodes=1)
        before = a.backend()
        fixture.add(before, 3)
        fixture.add(a.backend(room="doomed"), 7)
        web.ask(a, "DELETE", "/v1/rooms/doomed")
        self.refuse("NATS has no stream other-journal", "backup", *self.nats, self.backup,
                    "--cluster", "other")
        self.succeed("backup", *self.nats, self.backup)
        fixture.add(before, 100)
        fixture.add(a.backend(room="later"))
        restore = "restore", self.backup, *self.nats
        self.refuse(f'node "{a.name}" is running', *restore, "--replace")
        a.pause()
        self.refuse("give --replace", *restore)
        self.succeed(*restore, "--replace")
        a.resume()
        self.game.wait(lambda: "have been replaced" in a.log(), "the paused node to notice")
        a.crash()

        hook.status = 204
        b = self.game.start()
        self.game.wait(lambda: hook.events() and hook.events("doomed"), "rooms to open unasked")
        self.assertEqual([hook.events()[0][key] for key in ("incarnation", "value")],
                         [before.welcome["incarnation"], 3])
        self.assertEqual((gold(b), gold(b, "later")), (3, None))
        self.assertNotEqual(b.backend().welcome["incarnation"], before.welcome["incarnation"])
        self.assertEqual([event["value"] for event in self.game.events()], [3, 103])

    def test_nodes_refuse_an_unfinished_restore_until_it_is_run_again(self):
        server = self.serve_data()
        fixture.add(server.backend(), 3)
        server.stop()
        self.begin(nodes=1)[0].stop()
        client = self.game.connect()
        config = client.api("STREAM.INFO.tripline-journal")["config"]
        client.api("STREAM.UPDATE.tripline-journal", config | {"max_msgs": 1})
        restoring = subprocess.Popen(
            [harness.program("tripline"), "restore", self.data, *self.nats],
            stderr=subprocess.DEVNULL)
        self.addCleanup(restoring.kill)
        self.game.wait(lambda: client.messages("tripline-journal"), "the restore to begin")
        restoring.kill()
        restoring.wait()
        client.api("STREAM.UPDATE.tripline-journal", config)
        self.assertIn("has not finished", self.refused_start())
        self.refuse("has not finished", "backup", *self.nats, self.backup)
        self.succeed("restore", self.data, *self.nats)
        self.assertEqual(gold(self.game.start()), 3)

    def test_one_room_is_restored_while_the_nodes_run(self):
        a, = self.begin(*nodes.SHORT_LEASE, nodes=1)
        for room in "main", "main", "side", "other":
            fixture.add(a.backend(room=room), 3)
        self.succeed("backup", *self.nats, self.backup)
        a.crash()
        self.damage("main")
        self.refuse('room "main" has a damaged journal', "backup", *self.nats, self.data)
        self.assertIn("2 rooms", self.succeed("backup", *self.nats, self.data, "--skip-damaged"))

        b = self.game.start()
        side, other = b.backend(room="side"), b.backend(room="other")
        fixture.add(side, 100)
        fixture.add(other, 100)
        self.assertEqual(b.hello()[1].get("code"), "storage")
        self.refuse("give --replace", "restore", self.backup, *self.nats, "--room", "side")
        self.assertEqual(fixture.add(side)["ev"], "ok")
        self.example(EXAMPLES[1].replace("nats://127.0.0.1:4222", self.game.nats.url))
        self.game.wait(lambda: b.hello()[1]["ev"] == "welcome", "the room to open")
        self.assertEqual(gold(b), 6)

        self.succeed("restore", self.backup, *self.nats, "--room", "side", "--replace")
        side.send({"op": "add", "entity": "$world", "var": "gold", "value": 1, "ref": "late"})
        side.expect("redirect")
        self.assertEqual(side.received("ok", ref="late"), [])
        again = b.backend(room="side")
        self.assertNotEqual(again.welcome["incarnation"], side.welcome["incarnation"])
        self.assertEqual(fixture.world_vars(again)["gold"], 3)
        self.assertEqual(fixture.world_vars(other)["gold"], 103)
        fixture.add(again)
        self.assertEqual([event["value"] for event in self.streamed(4, "side")], [3, 103, 104, 4])


if __name__ == "__main__":
    unittest.main()
