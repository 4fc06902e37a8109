"""The client as a node of a game, its MessagePack, and the examples of its guide."""
import concurrent.futures
import json
import random
import re
import unittest

import msgpack

import fake_nodes
import harness
import outside
import projects
import scenario

GUIDE = "godot-client.md"
HTTP = "--http", "127.0.0.1:0"


def setUpModule():
    global project
    project = projects.Project(projects.HERE / "client").scan()
    unittest.addModuleCleanup(project.close)


class MessagePack(unittest.TestCase):
    def recoded(self, packets):
        """Each value after the add-on has decoded and encoded it, or else the add-on's refusal."""
        project.write("lines.txt", "\n".join(packet.hex() for packet in packets))
        lines = project.run("-s", "client/wire.gd").splitlines()
        return [line if line.startswith("refused") else msgpack.unpackb(bytes.fromhex(line))
                for line in lines]

    def test_the_protocols_vectors_and_every_width(self):
        vectors = re.findall(r"```vector \w+\n(.*?)\n(.*?)```",
                             (harness.SOURCE / "docs/protocol.md").read_text("utf-8"), re.S)
        self.assertGreater(len(vectors), 10)
        values = [sign * 2**bits + offset for bits in range(63) for sign in (1, -1)
                  for offset in (-1, 0)]
        values += [0.1, 0.5, -1e300, None, True, False, "\ufeffa", "\ufeff" * 20, "ﬁ", "🗝"]
        for size in 0, 15, 16, 31, 32, 255, 256, 65535, 65536:
            values += ["x" * size, [1] * size, {str(key): None for key in range(size)}]
        found = self.recoded([*(bytes.fromhex(digits) for _, digits in vectors),
                              *map(msgpack.packb, [*values, 2**64 - 1])])
        self.assertEqual(found[:len(vectors)], [json.loads(text) for text, _ in vectors])
        self.assertEqual(found[len(vectors):], [*values, 2.0**64])
        self.assertEqual([*map(type, found[len(vectors):])], [*map(type, values), float])

    def test_bad_packets(self):
        whole = msgpack.packb([{"ev": "x" * 40, "pos": [0.1, 300, -70000, 2**40]}])
        bad = {**{whole[:size]: "cut short" for size in range(1, len(whole))},
               whole + b"\0": "bytes follow", b"\x91" * 5000 + b"\0": "nested", b"\xc1": "0xc1",
               b"\x81\x01\x01": "key", b"\xdd\xff\xff\xff\xff": "cut short",
               b"\xdb\xff\xff\xff\xffa": "cut short",
               b"\xdd\x00\x0f\x00\x00" * 100 + bytes(1 << 20): "cut short"}
        for found, cause in zip(self.recoded(bad), bad.values(), strict=True):
            self.assertRegex(found, f"^refused.*{cause}")


class Fixture(harness.Case):
    def play(self, server, *arguments, meanwhile=lambda: None):
        """Keeps the server's other clients going. Returns the game's lines."""
        with concurrent.futures.ThreadPoolExecutor() as threads:
            game = threads.submit(project.run, *arguments)
            server.wait(lambda: meanwhile() or game.done(), timeout=5 * harness.TIMEOUT)
        return game.result().splitlines()


class Game(Fixture):
    def run_method(self, server, method, address=None, **options):
        return self.play(server, "-s", "client/game.gd", "--", method, address or server.address,
                         **options)

    def addresses(self, server):
        return server.address, f"ws://{server.http}"

    def test_quitting_and_freeing_leave_the_room_at_once(self):
        server = self.serve(scenario.WORLD, *HTTP)  # Its grace period outlasts any wait here.
        backend = server.backend()
        for address in self.addresses(server):
            for method in "quitting", "freeing_in_a_handler":
                self.run_method(server, method, address)
                backend.expect("despawned", entity="ann")

    def test_leaving_delivers_the_last_move_and_needs_no_timeout(self):
        server = self.serve(scenario.WORLD, *HTTP)
        backend = server.backend()
        for address in self.addresses(server):
            self.run_method(server, "leaving_with_unread_events", address)
            backend.expect("exit", trigger="porch", reason="disconnected")

    def test_a_request_that_is_cut_off_holds_on_to_nothing(self):
        """Godot itself leaks the state of any coroutine whose caller never resumes."""
        done = project.attempt("--verbose", "-s", "client/game.gd", "--", "freeing_with_a_request",
                               self.serve({}).address)
        self.assertEqual(done.returncode, 0)
        self.assertNotIn("SCRIPT ERROR", done.stderr)
        self.assertLessEqual({*re.findall(r"Leaked instance: (\w+)", done.stdout)},
                             {"GDScriptFunctionState"})

    def test_handlers_may_call_the_client(self):
        stay = ["JOINING", "JOINED", 'enter ["porch"], join forbidden', "LEAVING", "disconnected",
                "CLOSED"]
        self.assertEqual(self.run_method(self.serve(scenario.WORLD), "calling_back"), 2 * stay)

    def test_a_paused_game_goes_on_and_a_fast_one_does_not_flood(self):
        server = self.serve(scenario.WORLD, *HTTP)
        self.assertEqual(self.run_method(server, "joining_by_itself"), ["player-1"])
        self.assertEqual(self.run_method(server, "pausing"), ["porch"])
        self.assertEqual(self.run_method(server, "moving_very_often"), ["pong"])

    def test_a_client_that_joins_by_itself_logs_its_failure(self):
        done = project.attempt("-s", "client/game.gd", "--", "failing_by_itself",
                               self.serve({}).address)
        self.assertRegex(done.stderr, r"(?s)\AERROR: TriplineClient: [^\n]*nobody(?!.*ERROR)")

    def test_refused_calls_name_their_cause(self):
        causes = ["^network$", *["^bad_value: .*must be a Dictionary"] * 2, "^bad_value: .*Object",
                  "^bad_value: .*key 1", "^bad_value: .*nan", "^limit: .*nested",
                  "^limit: .*16 MiB", "^7$", "browser.*wss://.*unsupported"]
        lines = self.run_method(self.serve({}), "refusing")
        for line, cause in zip(lines, causes, strict=True):
            self.assertRegex(line, cause)

    def test_large_snapshots(self):
        server = self.serve(scenario.crowd(5000), *HTTP)
        for address in self.addresses(server):
            self.assertEqual(self.run_method(server, "counting", address), ["5001"])

    def test_a_snapshot_that_a_websocket_cannot_take(self):
        server = self.serve({"settings": {"public_vars": ["text"]}, "entities": [
            {"name": f"book-{n}", "shape": "point", "static": False, "pos": [0, 0, 0],
             "vars": {"text": "x" * 10**6}} for n in range(17)]}, *HTTP)
        self.assertEqual([self.run_method(server, "counting", address)
                          for address in self.addresses(server)], [["18"], ["limit"]])

    def test_a_hidden_tab_that_may_have_lost_events_reconnects(self):
        server = self.serve({}, *HTTP)
        backend = server.backend()

        def flood_once():
            if backend.received("emit", name="ready") and not backend.received("emit", name="big"):
                for _ in range(16):
                    backend.call("emit", name="big", data="x" * 10**6)
                for _ in range(4):
                    backend.call("emit", name="small")

        self.assertEqual(self.run_method(server, "falling_behind_in_a_browser",
                                         f"ws://{server.http}", meanwhile=flood_once),
                         ["the game has fallen too far behind the server"])

    def test_fields_of_the_wrong_type_cause_no_script_error(self):
        client = projects.SDK / "addons/tripline/client"
        kinds = re.findall(r'\t"(?!redirect|error)(\w+)": ', (client / "events.gd").read_text())
        keys = sorted({key for path in client.rglob("*.gd")
                       for key in re.findall(r'Fields\.\w+\(\w+, "(\w+)"', path.read_text())})
        chosen = random.Random(1)
        plain = ["ann", "ann", "bob", "used", "bounce", 1, -1, 2.5, None, True, [], ["bob", 1],
                 [1, 2, 3], [[1, 2, 3], [4, 5, 6], "a"], [0, 0, 0, 0]]

        def fields(values):
            return {key: chosen.choice(values) for key in chosen.sample(keys, len(keys) * 3 // 4)}

        events = [fields([*plain, fields(plain), [fields(plain)]]) | {"ev": kind}
                  for kind in 15 * kinds]
        chosen.shuffle(events)
        nodes = fake_nodes.FakeNodes(1)
        self.addCleanup(nodes.close)
        nodes.script = iter([[*fake_nodes.welcome("ann"), *events, {"ev": "new"}, {"ev": 7}]])
        self.assertEqual(self.run_method(self.serve({}), "reading_to_the_end", nodes[0].address),
                         ["malformed"])


class Guide(Fixture):
    def run_example(self, word, server, **properties):
        """Runs an example as the script of a scene that has a TriplineClient."""
        project.write("example.gd", outside.shown(GUIDE, "gdscript", word))
        project.write("example.tscn", "\n".join([
            '[gd_scene format=3]', '[ext_resource type="Script" path="res://example.gd" id="1"]',
            '[ext_resource type="Script" path="res://addons/tripline/client/client.gd" id="2"]',
            '[node name="Example" type="Node"]', 'script = ExtResource("1")',
            '[node name="TriplineClient" type="Node" parent="."]', 'script = ExtResource("2")',
            *(f"{key} = {json.dumps(value)}"
              for key, value in {"address": server.address, **properties}.items())]))
        return self.play(server, "--max-fps", 60, "example.tscn")

    def test_the_player(self):
        server = self.serve(harness.SOURCE / "examples/demo.yaml")
        lines = self.run_example("press", server, player_name="ann")
        self.assertRegex(lines[0], "^ann entered ")
        self.assertRegex(lines[-1], "^ann used ")

    def test_the_view(self):
        server = self.serve(scenario.WORLD)
        server.backend().call("spawn", name="keg", prefab="keg", pos=[1, 0, 9])
        self.assertIn("keg is at (1.0, 0.0, 9.0) with health 3",
                      self.run_example("visible", server, player_name="ann"))

    def test_the_commands(self):
        self.assertEqual(self.run_example("request", self.serve({})),
                         ['{ "gold": 50.0 }', "unknown_entity"])


if __name__ == "__main__":
    unittest.main()
