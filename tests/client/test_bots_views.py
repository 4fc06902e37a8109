"""The bots' checks of what they see. They must pass a correct server, and fail a wrong one."""
import json
import signal
import unittest

import proxy
import test_bots
import worlds
from test_bots import FAST

SECRETS = """
settings: {near_radius: 8, public_vars: [score]}
prefabs:
  player: {tags: [player], team: blue, shape: sphere, radius: 0.4, vars: {score: 0},
           interactor: {area: {shape: sphere, radius: 2}}}
  pad: {shape: box, size: [3, 3, 3],
        trigger: {on_enter: [{op: add, var: score, entity: $object, value: 1}]}}
  coin: {shape: sphere, radius: 1, interactable: {},
         trigger: {dwell: 0.03, on_enter: [
             {op: despawn, entity: $self},
             {op: spawn, prefab: coin, name: coin, pos: [0, 0, 12]}]}}
entities:
  - {name: plain, prefab: pad}
  - {name: mine, prefab: pad, audience: team, team: red}
  - {name: camp, prefab: pad, pos: [12, 0, 0], audience: team, team: blue}
  - {name: hill, prefab: pad, pos: [24, 0, 0], trigger: {audience: all}}
  - {name: well, prefab: pad, pos: [24, 0, 12], trigger: {audience: inside}}
  - {name: mist, prefab: pad, pos: [12, 0, 12], audience: near, size: [9, 3, 9]}
  - {name: nook, prefab: pad, pos: [12, 0, 24], audience: actor, interactable: {hold: 0.05}}
  - {name: coin, prefab: coin, pos: [0, 0, 12]}
  - name: cart
    pos: [24, 0, 24]
    static: false
    children: [{name: bed, prefab: pad}, {name: lid, interactable: {single_use: true}},
               {name: stash, audience: backend, interactable: {}}]
"""


def town(audience="near", **settings):
    world = worlds.town(40, audience)
    world["settings"].update({"near_radius": 30, **settings})
    return world


class Views(test_bots.Case):
    def test_each_audience_passes(self):
        for audience in ("near", "all", "team", "inside", ["near", "inside"]):
            with self.subTest(audience):
                summary = self.passes(town(audience), "--seconds", 1.5)
                self.assertEqual(summary["range_checks"] > 0, audience != "inside", summary)

    def test_hidden_and_announced_things_pass(self):
        server = self.serve(SECRETS)
        backend = server.backend()
        bots = self.start(server.address, SECRETS, *FAST, "--speed", 15, "--seconds", 100)
        for trigger in ("mine", "camp", "hill", "well", "mist", "nook", "coin", "cart/bed"):
            backend.expect("exit", trigger=trigger)
        server.wait(lambda: len(backend.received("spawned", entity="coin")) > 10)
        bots.send_signal(signal.SIGINT)
        self.assert_clean(self.finish(bots, 0))

    def test_a_server_with_another_range_fails(self):
        for served, fault, words in ((5, "missing", "does not see"),
                                     (500, "unexpected", "should not see")):
            with self.subTest(served):
                address = self.serve(town(near_radius=served)).address
                summary = self.finish(self.start(address, town(), *FAST, "--seconds", 1.5), 1)
                self.assertEqual(summary[fault], summary["missing"] + summary["unexpected"])
                self.assertRegex(self.stderr_text, words + r' "player-\d+" in tick')

    def test_a_server_that_tells_of_unseen_players_fails(self):
        served = town()
        served["entities"][0]["trigger"]["audience"] = "all"
        self.finish(self.start(self.serve(served).address, town(), *FAST, "--players", 100), 1)
        self.assertRegex(self.stderr_text, r'unexpected enter: "player-\d+" is not in view')

    def test_a_bad_link_and_churn_cause_no_mismatch(self):
        server = self.serve(town())
        link = proxy.Proxy(server.port, proxy.Conditions(0.1, duplicates=0.1, longest_delay=0.1))
        self.addCleanup(link.close)
        summary = self.finish(self.start(link.address, town(), *FAST, "--pattern", "churn",
                                         "--seconds", 4), 0)
        self.assert_clean(summary)
        self.assertGreater(summary["range_checks"], 0)
        self.assertGreater(link.counts["lost"], 10)

    def test_reloads_of_audiences_cause_no_mismatch(self):
        path = self.world_file(town("all"))
        server = self.serve(path)
        backend = server.backend()
        bots = self.start(server.address, path, *FAST, "--seconds", 100)
        hidden = town()
        for entity in hidden["entities"][::2]:
            entity["audience"] = "backend"
        for world in (town(near_radius=5), hidden, town("all"), None):
            wanted = len(backend.received("exit")) + 200
            server.wait(lambda: len(backend.received("exit")) > wanted)
            if world:
                path.write_text(json.dumps(world))
                server.process.send_signal(signal.SIGHUP)
        bots.send_signal(signal.SIGINT)
        self.assert_clean(self.finish(bots, 0))
        self.assertIn("the world file has changed", self.stderr_text)


if __name__ == "__main__":
    unittest.main()
