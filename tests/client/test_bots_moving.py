"""tripline-bots in worlds with motions, riders and actions, against real servers."""
import unittest

import moving_world
import proxy
import test_bots
from test_bots import NEVER
from worlds import block

PADS = [{"name": f"pad{x}_{z}", "pos": [x, 0, z], "shape": "box", "size": [3, 20, 3], "trigger": {}}
        for x in (-8, -2, 4) for z in (-9, -3, 3)]


def world_with_pads(**player):
    """The pads do not move, so the bots can judge them between their rides."""
    world = moving_world.build()
    world["entities"] += PADS
    world["prefabs"]["player"] |= player
    moving_world.entity(world, "lift")["motion"] |= {"speed": 6, "wait": 0.5}
    moving_world.entity(world, "car")["max_speed"] = 12
    return world


def with_one_carrier(mode, **keys):
    """Whoever enters `gate` is put on `cart`, and nothing ends the ride."""
    board = {"op": "attach", "to": {"lua": "'cart'"}, "pos": [0, 1, 0], "mode": mode}
    return {"entities": [
        {"name": "porch", "shape": "sphere", "radius": 1, "pos": [-13, 0, 0], "trigger": {},
         "spawn_point": True},
        {"name": "gate", "shape": "box", "size": [4, 4, 4], "pos": [-8, 0, 0],
         "trigger": {"tags": "player", "on_enter": board}},
        {"name": "cart", "static": False, **keys}]}


class Moving(test_bots.Watched):
    def wait_for_every_ride(self):
        for mode in ("walk", "drive", "seat"):
            self.wait_for(1, "attached", mode=mode)
        for carrier in ("lift", "car"):
            self.wait_for(1, "detached", carrier=carrier)

    def test_the_manuals_examples(self):
        self.open(world_with_pads())
        self.play("--players", 16)
        self.wait_for_every_ride()
        for trigger in ("blade", "guard", "zone"):
            self.backend.expect("enter", trigger=trigger)
        summary = self.stop()
        self.assertEqual(summary["put_back"], NEVER)
        self.assertEqual([summary["triggers"], summary["predictable"]], [len(PADS) + 4, len(PADS)])
        self.assertEqual(summary["rides"], len(self.backend.received("attached")))
        self.assertGreater(summary["acts"], 0)
        self.assertNotEqual(self.backend.call("query", entity="car")["pos"], [0, 0, -6])

    def test_a_long_body_on_a_bad_link_with_a_short_range_and_a_lift_that_turns(self):
        world = world_with_pads(shape="box", size=[0.5, 1, 2], yaw=30)
        for key in ("radius", "height"):
            del world["prefabs"]["player"][key]
        world["settings"] = {"near_radius": 6}
        moving_world.entity(world, "lift")["motion"]["spin"] = 200
        self.open(world)
        link = proxy.Proxy(self.server.port, proxy.Conditions(0.1, longest_delay=0.05))
        self.addCleanup(link.close)
        self.play("--players", 16, address=link.address)
        self.wait_for_every_ride()
        self.assertEqual(self.stop()["put_back"], NEVER)

    def test_motions_that_are_interrupted(self):
        self.open(world_with_pads())
        self.play()
        for command in ({"op": "teleport", "pos": [5, 1, 5]}, {"op": "disable"}, {"op": "enable"},
                        {"op": "configure", "motion": None}):
            self.wait_for(12, "exit")
            for entity in ("guard", "lift"):
                self.assertEqual(self.backend.call(entity=entity, **command)["ev"], "ok")
        self.wait_for(12, "exit")
        self.assertEqual(self.stop()["put_back"], NEVER)

    def test_a_bot_that_cannot_get_off_joins_again(self):
        self.open(with_one_carrier("seat"))
        self.play("--players", 1, "--speed", 45)
        first = self.backend.expect("attached")["entity"]
        self.server.wait(lambda: self.backend.call("query", entity=first).get("yaw"), "a turn")
        self.assertNotEqual(self.backend.expect("attached")["entity"], first)
        self.assertEqual(self.stop()["put_back"], NEVER)

    def test_a_bot_that_is_set_down_in_a_wall_joins_again(self):
        world = with_one_carrier("seat", pos=[9, 0, 0])
        world["entities"].append(block("rock", [5, -9, -9], [19, 9, 9], solid=True))
        self.open(world)
        self.play("--players", 1)
        first = self.backend.expect("attached")["entity"]
        self.backend.call("detach", entity=first)
        self.assertNotEqual(self.backend.expect("attached")["entity"], first)
        self.assertEqual(self.stop()["put_back"], NEVER)

    def test_they_keep_within_the_rails_of_a_large_deck_that_turns(self):
        rails = [block(f"rail{n}", low, high, solid=True) for n, (low, high) in enumerate([
            ([-2, 0, -2], [-1.9, 3, 2]), ([1.9, 0, -2], [2, 3, 2]),
            ([-2, 0, -2], [2, 3, -1.9]), ([-2, 0, 1.9], [2, 3, 2])])]
        mast = {"name": "mast", "pos": [1, 1, 1], "shape": "sphere", "radius": 0.6, "trigger": {}}
        self.open(with_one_carrier("walk", pos=[20, 0, 0], scale=2, children=[*rails, mast],
                                   motion={"spin": 45}))
        self.play("--speed", 50)
        self.wait_for(8, "exit", trigger="cart/mast")
        self.assertEqual(self.stop()["put_back"], NEVER)

    def test_they_see_a_solid_coming_and_the_walls_beside_their_carrier(self):
        world = with_one_carrier("walk", motion={"path": [[0, 0, 0], [0, 3, 0]], "speed": 1,
                                                 "repeat": "bounce"})
        world["entities"] += [
            block("west", [-3, -4, -9], [-2.9, 9, 9], solid=True),
            block("east", [2.9, -4, -9], [3, 9, 9], solid=True),
            block("line", [-2, -4, -9], [-1.9, 9, 9], trigger={}),
            {"name": "gatepost", "shape": "box", "size": [0.2, 30, 9], "solid": True,
             "motion": {"path": [[-11, 0, 9], [-11, 0, 0]], "speed": 99}}]
        self.open(world)
        self.backend.expect("arrived", entity="gatepost")
        self.play()
        self.wait_for(8, "exit", trigger="line")
        self.assertEqual(self.stop()["put_back"], NEVER)

    def test_they_drive_a_spawned_car_at_its_prefabs_speed_and_not_into_walls(self):
        world = with_one_carrier("drive")
        del world["entities"][-1]
        world["prefabs"] = {"vehicle": {"max_speed": 10},
                            "van": {"prefab": "vehicle", "shape": "sphere", "radius": 0.5}}
        world["settings"] = {"bounds": {"min": [-14, -4, -4], "max": [4, 4, 4]}}
        world["entities"] += [block("wall", [-4, -4, -1], [-3, 4, 4], solid=True),
                              block("line", [0, -4, -4], [0.1, 4, 4], trigger={})]
        self.open(world)
        self.backend.call("spawn", name="cart", prefab="van", pos=[1, 0, 0])
        self.play("--players", 1, "--speed", 45)
        self.wait_for(2, "exit", trigger="line", object="cart")
        self.assertEqual(self.stop()["put_back"], NEVER)


if __name__ == "__main__":
    unittest.main()
