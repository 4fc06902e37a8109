"""A CharacterBody3D wins the sample by Godot's own physics, and the server agrees throughout."""
import math
import unittest

import harness
import proxy
import sample

# An Area3D looks once in a step, and tells of it in the next. The body goes 5 m/s.
TWO_STEPS = 2 * 5 / 60 + 0.03
BAD_NETWORK = proxy.Conditions(loss=0.05, duplicates=0.05, delay=0.06, longest_delay=0.03)


class Walk(harness.Case):
    def test_it_is_never_corrected_and_both_report_the_same_enters_and_exits(self):
        project = sample.install(self)
        network = proxy.Proxy(self.serve(sample.WORLD).port, BAD_NETWORK)
        self.addCleanup(network.close)
        addresses = {"loopback": self.serve(sample.WORLD).address, "150 ms": network.address}
        games = {name: sample.start(self, project, "walk.gd", address)
                 for name, address in addresses.items()}
        for name, game in games.items():
            with self.subTest(name):
                self.check(game.result())

    def check(self, result):
        self.assertEqual(result["placed"], [["teleport", ""]], "only the start")
        self.assertEqual(result["seen"], {"prompt": "[Hold E]  Unlock the door", "gold": 100,
                                          "bar_after_hold": False, "ride": ["walk", "Lift"]})
        # The lift's trigger has no Area3D. The first two enters are in one tick, in any order.
        by_room, by_godot = (
            sorted(rows[:2]) + [row for row in rows[2:] if row[1] != "Lift"]
            for rows in (result["by_room"], result["by_godot"]))
        self.assertEqual([f"{kind} {trigger}" for kind, trigger, _ in by_room], [
            "enter Everywhere", "enter Hall", "exit Hall", "enter Barracks", "exit Barracks",
            "enter Hall", "exit Hall", "enter Gauntlet", "enter Plates", "exit Plates",
            "exit Gauntlet", "enter Vault"])
        self.assertEqual([row[:2] for row in by_godot], [row[:2] for row in by_room])
        for ours, godots in zip(by_room, by_godot):
            self.assertLess(math.dist(ours[2], godots[2]), TWO_STEPS, (ours, godots))


if __name__ == "__main__":
    unittest.main()
