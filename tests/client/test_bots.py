"""tripline-bots against real servers. It must pass a correct server, and fail a wrong one."""
import itertools
import json
import re
import resource
import signal
import socket
import subprocess
import unittest

import harness
import fake_nodes
import proxy
import web
import worlds

# Fast bots cross many boundaries in a short test.
FAST = ("--players", 30, "--seconds", 0.6, "--speed", 40, "--rate", 40)
FEW = ("--players", 8, "--speed", 30, "--rate", 60, "--seconds", 100)
NEVER = {"walls": 0, "doors": 0, "too_fast": 0, "per_player_minute": 0}  # for `put_back`

ASYMMETRIC_PLAYER = {"tags": ["player"], "shape": "box", "size": [0.6, 0.5, 1.8],
                     "offset": [0, 0, 0.9], "scale": 1.2,
                     "children": [{"name": "hand", "pos": [0.8, 0, 1], "layer": "limbs",
                                   "tags": ["hand"],
                                   "shape": "sphere", "radius": 0.2}]}

CHANGING_WORLD = """
prefabs:
  player: {tags: [player], shape: sphere, radius: 0.4,
           interactor: {area: {shape: sphere, radius: 2}},
           trigger: {area: {shape: sphere, radius: 1}, hits_triggers: true}}
  pad: {shape: box, size: [3, 3, 3]}
entities:
  - {name: plain, prefab: pad, trigger: {}}
  - {name: trap, prefab: pad, pos: [5, 0, 0],
     trigger: {once: true, on_enter: [{op: enable, entity: $self, delay: 0.1}]}}
  - {name: slow, prefab: pad, pos: [10, 0, 0], trigger: {dwell: 0.1}}
  - {name: moody, prefab: pad, pos: [0, 0, 5], trigger: {recheck: true, when: ['tick % 6 < 3']}}
  - {name: portal, prefab: pad, pos: [5, 0, 5],
     trigger: {on_enter: [{op: teleport, pos: [0, 0, 0]}]}}
  - {name: forgetful, prefab: pad, pos: [10, 0, 5],
     trigger: {on_enter: [{op: reset, entity: $self}]}}
  - {name: font, prefab: pad, pos: [0, 0, 10], trigger: {on_enter: [{op: tag, tag: blessed}]}}
  - {name: shrine, prefab: pad, pos: [5, 0, 10], trigger: {tags: [blessed]}}
  - {name: shy, prefab: pad, pos: [10, 0, 10], static: false,
     trigger: {on_enter: [{op: move, entity: $self, pos: [{lua: '10 + tick % 5'}, 0, 10]}]}}
  - {name: coin, prefab: pad, pos: [-5, 0, 0], trigger: {}, interactable: {destroy: true}}
  - {name: winch, pos: [-5, 0, 5], interactable: {hold: 0.1}}
  - {name: pit, prefab: pad, pos: [-5, 0, 10], trigger: {on_enter: [{op: despawn}]}}
"""


class Case(harness.Case):
    def start(self, address, world, *flags, **options):
        bots = subprocess.Popen(
            [harness.program("tripline-bots"), "--connect", address, "--json",
             "--world", self.world_file(world), *map(str, flags)],
            stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)
        self.addCleanup(bots.kill)
        return bots

    def finish(self, bots, status):
        out, self.stderr_text = bots.communicate(timeout=120)
        self.assertEqual(bots.returncode, status, out + self.stderr_text)
        self.assertNotRegex(self.stderr_text, harness.SANITIZER_REPORT)
        return json.loads(out) if out else None

    def passes(self, world, *flags):
        summary = self.finish(self.start(self.serve(world).address, world, *FAST, *flags), 0)
        self.assert_clean(summary)
        return summary

    def assert_clean(self, summary):
        for count in ("missing", "unexpected", "failed", "errors"):
            self.assertEqual(summary[count], 0, self.stderr_text)
        self.assertGreater(summary["judged"], 0)
        self.assertTrue(summary["verified"])


class Watched(Case):
    """A backend watches the bots, and the test stops them once it has seen enough."""

    def open(self, world):
        self.world, self.server = world, self.serve(world)
        self.backend = self.server.backend()

    def play(self, *flags, address=None):
        self.bots = self.start(address or self.server.address, self.world, *FEW, *flags)

    def wait_for(self, count, ev, **fields):
        wanted = len(self.backend.received(ev, **fields)) + count
        self.server.wait(lambda: len(self.backend.received(ev, **fields)) >= wanted,
                         f"{count} of {ev} {fields}")

    def stop(self):
        self.bots.send_signal(signal.SIGINT)
        self.server.wait(lambda: self.bots.poll() is not None, "the bots to leave")
        summary = self.finish(self.bots, 0)
        self.assert_clean(summary)
        return summary


class Bots(Case):
    def test_a_town_under_each_audience(self):
        for audience in ("all", "actor"):
            with self.subTest(audience):
                summary = self.passes(worlds.town(40, audience), "--players", 60)
                self.assertGreater(summary["judged"], 0.8 * summary["crossings"])
                self.assertEqual(summary["events"] > 30 * summary["crossings"], audience == "all")
                self.assertLessEqual(summary["latency_ms"]["p50"], summary["latency_ms"]["p99"])
                self.assertGreater(summary["latency_ms"]["p50"], 0)
                self.assertTrue(0 < summary["rate"] <= 44, summary)

    def test_every_shape_and_filter(self):
        self.assertEqual(self.passes(worlds.mixed_shapes("y", worlds.PLAYER))["predictable"], 75)
        self.passes(worlds.mixed_shapes("z", ASYMMETRIC_PLAYER, seed=2, origin=9e6))

    def test_a_world_that_changes(self):
        self.assertLess(self.passes(CHANGING_WORLD, "--seconds", 1)["predictable"], 5)

    def test_patterns_and_rooms(self):
        town = worlds.town(10)
        self.passes(town, "--pattern", "crowd", "--rooms", 3, "--ramp", 0.2, "--seconds", 0.3)
        self.assertGreater(self.passes(town, "--pattern", "churn", "--seconds", 1.5)["joins"], 30)

    def test_kicked_bots_do_not_return(self):
        town = worlds.town(10)
        server = self.serve(town)
        watcher = server.backend()
        bots = self.start(server.address, town, "--players", 3, "--seconds", 100)
        for _ in range(3):
            watcher.call("kick", entity=watcher.expect("spawned")["entity"], reason="a robot")
        summary = self.finish(bots, 1)
        self.assertEqual([summary["joins"], summary["failed"]], [3, 3])
        self.assertIn("kicked: a robot", self.stderr_text)

    def test_a_deleted_room_ends_the_bots(self):
        town = worlds.town(10)
        server = self.serve(town, *web.HTTP)
        watcher = server.backend()
        bots = self.start(server.address, town, "--players", 3, "--seconds", 100)
        server.wait(lambda: len(watcher.received("spawned")) == 3)
        web.ask(server, "DELETE", "/v1/rooms/main")
        summary = self.finish(bots, 1)
        self.assertEqual([summary["joins"], summary["failed"]], [3, 3])
        self.assertIn("the server said deleted", self.stderr_text)

    def test_a_server_that_stalls_causes_no_mismatch(self):
        town = worlds.town(40)
        server = self.serve(town)
        watcher = server.backend()
        bots = self.start(server.address, town, *FAST, "--rate", 240, "--seconds", 2)
        watcher.expect("exit")
        server.process.send_signal(signal.SIGSTOP)
        try:
            bots.stderr.readline()  # Wait a second, so that far more than 8 moves queue up.
        finally:
            server.process.send_signal(signal.SIGCONT)
        watcher.close()
        self.assert_clean(self.finish(bots, 0))

    def test_lost_datagrams_cause_no_mismatch(self):
        town = worlds.town(40)
        server = self.serve(town)
        watcher, link = server.backend(), proxy.Proxy(server.port)
        self.addCleanup(link.close)
        bots = self.start(link.address, town, *FAST)
        server.wait(lambda: len(watcher.received("spawned")) == 30)
        link.conditions = proxy.Conditions(loss=0.15)
        watcher.close()
        self.assert_clean(self.finish(bots, 0))
        self.assertGreater(link.counts["lost"], 0)

    def test_missed_events_fail(self):
        server = self.serve({"prefabs": {"player": worlds.PLAYER}})
        summary = self.finish(self.start(server.address, worlds.town(40), *FAST), 1)
        self.assertGreater(summary["missing"], 0)
        self.assertEqual((summary["missing"], summary["unexpected"]), (summary["judged"], 0))
        self.assertRegex(self.stderr_text, r'missing enter "zone\d+"')

    def test_unexpected_events_fail(self):
        known, served = worlds.town(40), worlds.town(40)
        served["entities"].append({"name": "fog", "shape": "sphere", "radius": 999, "trigger": {}})
        summary = self.finish(self.start(self.serve(served).address, known, *FAST), 1)
        self.assertEqual((summary["missing"], summary["unexpected"]), (0, 30))

    def test_triggers_that_are_ten_centimetres_off_fail(self):
        known, served = worlds.town(40), worlds.town(40)
        for entity in served["entities"]:
            entity["pos"][0] += 0.1
        summary = self.finish(self.start(self.serve(served).address, known, *FAST), 1)
        self.assertGreater(summary["unexpected"], 0)

    def test_refused_connections_fail(self):
        town = worlds.town(10)
        server = self.serve(town, "--max-clients", 20)
        summary = self.finish(self.start(server.address, town, *FAST, "--seconds", 0.1), 1)
        self.assertEqual((summary["joins"], summary["failed"]), (20, 10))
        self.assertIn("full", self.stderr_text)

    def test_the_limit_on_open_files_is_raised_as_far_as_it_goes(self):
        server = self.serve({})
        for hard_limit, status in (200, 0), (40, 1):
            def limit_files():
                resource.setrlimit(resource.RLIMIT_NOFILE, (20, hard_limit))

            self.finish(self.start(server.address, {}, *FAST, "--seconds", 0.1,
                                   "--allow-unverified", preexec_fn=limit_files), status)
        self.assertIn("the hard limit is 40", self.stderr_text)

    def test_silence_and_bad_input_fail(self):
        with socket.socket(type=socket.SOCK_DGRAM) as silent:
            silent.bind(("127.0.0.1", 0))
            address = "127.0.0.1:%d" % silent.getsockname()[1]
            for world, flags, status, words in [
                    ({}, ("--timeout", 0.1), 1, "could not"),
                    ("entities: [{name: a, shap: box}]", (), 1, "world.yaml:1:"),
                    ({}, ("--prefab", "knight"), 1, "knight"),
                    ({}, ("--pattern", "dance"), 2, "wander, crowd or churn"),
                    ({}, ("--rooms", 11), 2, "--rooms")]:
                self.finish(self.start(address, world, *flags), status)
                self.assertIn(words, self.stderr_text)


class TagsAndTeams(Case):
    HILL = harness.SOURCE / "examples/capture-point/world.yaml"
    SPREAD = {**worlds.town(40), "settings": {"audience": ["near", "team"], "near_radius": 2}}
    TEAMS = ("--team", "red", "--team", "blue")

    def secrets(self):
        return (), ("--secret-file", self.world_file("a secret for tests, of over 32 bytes"))

    def test_the_example_of_the_manual_is_judged_only_with_its_tag(self):
        manual = (harness.SOURCE / "docs/load-testing.md").read_text()
        flags = re.search(r"--world examples/capture-point/world.yaml (.*)", manual)[1].split()
        for secret in self.secrets():
            address = self.serve(self.HILL, *secret).address
            bots = self.start(address, self.HILL, *FAST, *secret, *flags)
            self.assert_clean(self.finish(bots, 0))
        summary = self.finish(self.start(address, self.HILL, *FAST, *secret), 1)
        self.assertEqual((summary["verified"], summary["crossings"]), (False, 0))
        self.assertIn("no trigger admits these bots; try --tag", self.stderr_text)

    def test_teammates_see_each_other_from_afar_and_others_do_not(self):
        for secret in self.secrets():
            server = self.serve(self.SPREAD, *secret)

            def checks_a_range():
                bots = self.start(server.address, self.SPREAD, *FAST, "--seconds", 1.2, *secret,
                                  *self.TEAMS, "--allow-unverified")
                return self.finish(bots, 0)["range_checks"] > 10

            server.wait(checks_a_range)

    def test_a_server_that_treats_teams_otherwise_fails(self):
        for audience, problem in ("near", "does not see"), ("all", "should not see"):
            served = {**self.SPREAD, "settings": {"audience": audience, "near_radius": 2}}
            bots = self.start(self.serve(served).address, self.SPREAD, *FEW, "--seconds", 30,
                              *self.TEAMS)
            self.assertTrue(any(problem in line for line in bots.stderr))
            bots.send_signal(signal.SIGINT)
            self.finish(bots, 1)

    def test_a_run_that_judges_nothing_passes_only_on_request(self):
        moody = {"entities": [{"name": "hall", "shape": "sphere", "radius": 3,
                               "trigger": {"when": "tick > 0"}}]}
        for world, cause in ({}, "has no trigger"), (moody, "geometry alone decides none"):
            for flags, status in ((), 1), (("--allow-unverified",), 0):
                bots = self.start(self.serve(world).address, world, "--seconds", 0.1, *flags)
                self.assertIs(self.finish(bots, status)["verified"], False)
                self.assertIn(cause, self.stderr_text)


class WithFakeNodes(Case):
    def nodes(self, count):
        nodes = fake_nodes.FakeNodes(count)
        self.addCleanup(nodes.close)
        return nodes

    def test_bots_fail_over_past_nodes_that_are_full_or_dead(self):
        town, nodes, dead = worlds.town(40), self.nodes(2), fake_nodes.Dead()
        self.addCleanup(dead.close)
        nodes.script = itertools.chain([[fake_nodes.refusal("full")], [dead.redirect()]],
                                       itertools.repeat([fake_nodes.redirect(
                                           self.serve(town).address)]))
        summary = self.finish(self.start(f"{nodes[0].address},{nodes[1].address}", town, *FAST), 0)
        self.assert_clean(summary)
        self.assertEqual((summary["joins"], summary["rejoins"], summary["redirects"]),
                         (30, 0, len(nodes.received) - 1))

    def test_a_loop_fails(self):
        nodes = self.nodes(1)
        nodes.script = itertools.repeat([nodes[0].redirect()])
        self.finish(self.start(nodes[0].address, {}, "--players", 1, "--timeout", 1), 1)
        self.assertIn("8 redirects in a row", self.stderr_text)

    def test_a_room_that_moves_and_loses_its_state_fails(self):
        nodes, server = self.nodes(1), self.serve({})
        nodes.script = iter([[*fake_nodes.welcome("bot"), fake_nodes.redirect(server.address)]])
        summary = self.finish(self.start(nodes[0].address, {}, "--players", 1, "--seconds", 0.2), 1)
        self.assertEqual((summary["rejoins"], summary["unexpected"]), (1, 1))
        self.assertIn("has lost state", self.stderr_text)


if __name__ == "__main__":
    unittest.main()
