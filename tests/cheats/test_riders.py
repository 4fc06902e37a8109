"""The server, which checks speed against real time, holds walkers and drivers to their limits."""
import time
import unittest

import harness

WORLD = {
    "settings": {"tick_rate": 60},
    "prefabs": {"player": {"shape": "point", "max_speed": 2, "actions": {"wave": {}},
                           "interactor": {"area": {"shape": "sphere", "radius": 1}}}},
    "entities": [
        {"name": "wall", "pos": [0, 0, 0.5], "shape": "box", "size": [999, 9, 0.1], "solid": True},
        {"name": "deck", "static": False, "max_speed": False, "pos": [0, 0, -0.5], "scale": 10},
        {"name": "car", "static": False, "max_speed": 2, "shape": "point"}],
}

FORMS = {
    "position": lambda pos, epoch: [*pos, 0, epoch],
    "move": lambda pos, epoch: {"op": "move", "pos": pos, "epoch": epoch},
    "press": lambda pos, epoch: {"op": "interact", "pos": pos, "epoch": epoch},
    "act": lambda pos, epoch: {"op": "act", "name": "wave", "pos": pos, "epoch": epoch},
}


class Riders(harness.Case):
    def setUp(self):
        super().setUp()
        self.server = self.serve(WORLD, "--max-commands", 1000)
        self.backend = self.server.backend()

    def board(self, name, mode):
        """Puts a new rider at the origin. Returns it, its epoch, and what it sends for a place."""
        self.backend.call("teleport", entity="car", pos=[0, 0, 0])
        rider = self.server.join(name=name, pos=[0, 0, 0])
        if mode == "drive":
            self.backend.call("configure", entity=name, max_speed=False)
        self.backend.call("attach", entity=name, to="car" if mode == "drive" else "deck", mode=mode)
        epoch = rider.expect("attached", entity=name)["epoch"]
        if mode == "drive":
            return rider, epoch, lambda x, z: [x, 0, z]
        return rider, epoch, lambda x, z: [x / 10, 0, (z + 0.5) / 10]

    def leave(self, name):
        """Returns where the rider got to."""
        pos = self.backend.call("query", entity=name)["pos"]
        self.backend.call("detach", entity=name)
        return pos

    def test_small_steps_get_no_further_than_max_speed(self):
        for mode in "walk", "drive":
            for kind, form in FORMS.items():
                with self.subTest(mode=mode, kind=kind):
                    began, name = time.monotonic(), f"{mode}_{kind}"
                    rider, epoch, place = self.board(name, mode)
                    for step in range(1, 60):
                        rider.send(form(place(step / 2, 0), epoch))
                    rider.expect("teleported", entity=name, reason="too_fast")
                    self.assertLess(self.leave(name)[0], (1.6 + time.monotonic() - began) * 2.04)

    def test_a_wall_stops_every_kind_of_move(self):
        for mode in "walk", "drive":
            for kind, form in FORMS.items():
                with self.subTest(mode=mode, kind=kind):
                    name = f"{mode}_{kind}"
                    rider, epoch, place = self.board(name, mode)
                    rider.send(form(place(0, 0.25), epoch))
                    rider.send(form(place(0, 0.75), epoch))
                    rider.expect("teleported", entity=name, reason="blocked")
                    self.assertAlmostEqual(self.leave(name)[2], 0.25, places=5)


if __name__ == "__main__":
    unittest.main()
