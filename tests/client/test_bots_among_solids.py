"""tripline-bots in worlds with walls, against real servers that put back whoever touches one."""
import signal
import time
import unittest

import harness
import jwt
import proxy
import test_bots
import worlds
from test_bots import FEW, NEVER
from worlds import block

DEMO = harness.SOURCE / "examples/demo.yaml"
SECRET = "0123456789abcdef" * 4


def two_rooms(*more):
    """The spawn point and `near` are at x < 0, and `far` is beyond a doorway at the origin."""
    return {"vars": {"shut": True},
            "settings": {"bounds": {"min": [-8, 0, -5], "max": [8, 0, 5]}},
            "prefabs": {"barrier": {"children": [
                {"name": "bar", "shape": "box", "size": [0.2, 4, 3], "solid": True}]}},
            "entities": [{"name": "start", "pos": [-6, 0, 3], "spawn_point": True},
                         block("left", [-0.1, -2, -6], [0.1, 2, -1], solid=True),
                         block("right", [-0.1, -2, 1], [0.1, 2, 6], solid=True),
                         block("near", [-5, -1, -4], [-3, 1, -2], trigger={}),
                         block("far", [0.1, -1, -5], [8, 1, 5], trigger={"tags": ["player"]}),
                         *more]}


def door(**keys):
    return block("door", [-0.1, -2, -1], [0.1, 2, 1], **{"solid": True, **keys})


class AmongSolids(test_bots.Watched):
    def test_they_solve_a_maze_despite_lost_packets(self):
        self.open(worlds.maze(7))
        link = proxy.Proxy(self.server.port, proxy.Conditions(loss=0.1))
        self.addCleanup(link.close)
        self.play("--speed", 16, "--rate", 40, address=link.address)
        self.wait_for(4, "enter", trigger="goal")
        self.assertEqual(self.stop()["put_back"], NEVER)
        self.assertGreater(link.counts["lost"], 10)

    def test_a_server_that_stalls_causes_no_mismatch(self):
        self.open(worlds.maze(11))
        self.play("--speed", 20)
        self.backend.expect("exit")
        self.server.process.send_signal(signal.SIGSTOP)
        try:
            self.bots.stderr.readline()  # Wait a second, so that far more than 8 moves queue up.
        finally:
            self.server.process.send_signal(signal.SIGCONT)
        self.wait_for(8, "exit")
        self.assertEqual(self.stop()["put_back"], NEVER)

    def test_they_take_the_stairs_and_do_not_fly(self):
        self.open(worlds.house())
        self.play()
        self.wait_for(4, "enter", trigger="upstairs")
        self.assertEqual(self.stop()["put_back"], NEVER)
        self.assertEqual(self.backend.received("enter", trigger="sky"), [])

    def test_they_climb_back_out_of_a_pit(self):
        self.open({"settings": {"bounds": {"min": [0, 0, 0], "max": [12, 9, 6]}}, "entities": [
            {"name": "start", "pos": [1, 6, 1], "spawn_point": True},
            block("floor", [0, -1, 0], [12, 0, 6], solid=True),
            block("cliff", [0, 0, 0], [6, 5, 6], solid=True),
            block("top", [0, 5, 0], [4, 7, 6], trigger={}),
            block("pit", [8, 0, 0], [12, 2, 6], trigger={})]})
        self.play("--players", 1, "--speed", 45)
        for trigger in ("pit", "top", "pit"):
            self.wait_for(1, "enter", trigger=trigger)
        self.assertEqual(self.stop()["put_back"], NEVER)

    def test_with_a_secret_and_no_spawn_point_they_start_in_free_places(self):
        maze = worlds.maze(11)
        del maze["entities"][0]
        secret = self.world_file(SECRET)
        server = self.serve(maze, "--secret-file", secret)
        summary = self.finish(self.start(server.address, maze, *FEW, "--seconds", 0.7,
                                         "--players", 30, "--secret-file", secret), 0)
        self.assert_clean(summary)
        self.assertEqual(summary["put_back"], NEVER)

    def test_they_keep_to_bounds_and_max_speed_without_solids(self):
        town = worlds.town(10)
        town["prefabs"] = {"player": {**worlds.PLAYER, "max_speed": 30}}
        town["settings"]["bounds"] = {"min": [10, 0, 10], "max": [40, 0, 40]}
        summary = self.passes(town, "--speed", 200)
        self.assertEqual(summary["put_back"], NEVER)
        self.assertTrue(0 < summary["speed"] < 33, summary)
        self.assertIn("max_speed of 30", self.stderr_text)

    def test_the_demo_keeps_them_out_of_the_armoury_until_it_is_opened(self):
        self.open(DEMO)
        self.backend.call("disable", entity="winch")
        self.play("--players", 20, "--speed", 45)
        self.wait_for(4, "enter", trigger="crypt")
        self.assertEqual(self.backend.received("enter", trigger="armoury"), [])
        self.backend.call("enable", entity="winch")
        self.backend.expect("interact", target="armoury_chest")
        self.assertEqual(self.stop()["put_back"], NEVER)

    def test_they_follow_solids_that_are_spawned_configured_and_despawned(self):
        self.open(two_rooms(door(enabled=False)))
        self.backend.call("spawn", name="barrier", prefab="barrier", pos=[0, 0, 0])
        self.play()
        self.wait_for(5, "enter", trigger="near")
        self.backend.call("enable", entity="door")
        self.backend.call("despawn", entity="barrier")
        self.wait_for(5, "enter", trigger="near")
        self.assertEqual(self.backend.received("enter", trigger="far"), [])
        self.assertEqual(self.backend.call("configure", entity="door", size=[0.2, 4, 0.2])["ev"],
                         "ok")
        self.wait_for(4, "enter", trigger="far")
        self.assertEqual(self.stop()["put_back"]["walls"], 0)

    def test_they_go_round_a_solid_that_comes_into_view(self):
        world = two_rooms()
        world["settings"]["near_radius"] = 4
        self.open(world)
        self.backend.call("spawn", name="barrier", prefab="barrier", pos=[4, 0, 0])
        self.play()
        self.wait_for(30, "exit", trigger="far")
        self.assertEqual(self.stop()["put_back"], NEVER)

    def test_they_try_a_conditional_door_once_and_pass_if_it_is_open(self):
        self.open(two_rooms(door(solid={"when": "world.shut"})))
        self.play("--players", 3)
        self.wait_for(3, "teleported", by="door")
        self.wait_for(5, "enter", trigger="near")
        put_back = self.stop()["put_back"]
        self.assertEqual([put_back["walls"], put_back["doors"]], [0, 3])
        self.assertGreater(put_back["per_player_minute"], 0)

        self.backend.call("set", entity="$world", var="shut", value=False)
        self.play()
        self.wait_for(4, "enter", trigger="far")
        self.assertEqual(self.stop()["put_back"], NEVER)

    def test_they_go_on_after_a_moved_solid_or_a_teleporter(self):
        self.open(two_rooms(
            block("crate", [-7, -1, -4], [-6, 1, -3], solid=True, static=False),
            block("portal", [5, -1, -2], [8, 1, 2],
                  trigger={"on_enter": [{"op": "teleport", "pos": [-6, 0, 0]}]})))
        self.play()
        self.wait_for(8, "spawned")  # A snapshot would tell them where the crate is.
        self.backend.call("move", entity="crate", pos=[-2, 0, 0])
        self.backend.expect("teleported", by="crate")
        self.wait_for(8, "teleported", reason="teleport")
        put_back = self.stop()["put_back"]
        self.assertEqual([put_back["walls"], put_back["doors"]],
                         [0, len(self.backend.received("teleported", by="crate"))])

    def test_triggers_behind_thin_walls_and_with_sight_cause_no_mismatch(self):
        self.open(two_rooms(
            block("guard", [-8, -1, -5], [2, 1, 5], trigger={"sight": True}),
            block("pillar", [-5, -2, 0], [-4, 2, 2], solid=True),
            block("screen", [-7, -2, -1.01], [-2, 2, -0.99], solid=True),
            block("booth", [-7, -1, -2], [-2, 1, -1.01], trigger={})))
        self.play()
        self.wait_for(15, "exit", trigger="guard", reason="filtered")
        self.assertEqual(self.stop()["predictable"], 4)

    def test_a_wall_that_is_not_where_the_file_says_is_counted(self):
        self.open(two_rooms())
        self.world = two_rooms()
        self.world["entities"][2]["pos"][2] += 3
        self.play()
        self.wait_for(3, "teleported", by="right")
        self.assertGreater(self.stop()["put_back"]["walls"], 0)


class CheatInTheDemo(harness.Case):
    def test_only_the_gate_and_the_opened_door_let_it_in(self):
        server = self.serve(DEMO, "--secret-file", self.world_file(SECRET))
        cheat = server.join(token=jwt.encode({"exp": int(time.time()) + 600}, SECRET),
                            pos=[14, 0, 14])
        self.assertEqual(cheat.welcome["pos"], [-4, 0, 0])
        epoch = 0

        def walk(*way):
            for pos in way:
                self.assertEqual(cheat.call("move", pos=pos, epoch=epoch)["ev"], "ok", pos)

        def is_stopped_by(solid, op, **fields):
            nonlocal epoch
            cheat.send({"op": op, "epoch": epoch, **fields})
            epoch = cheat.expect("teleported", reason="blocked", by=solid)["epoch"]

        is_stopped_by("curtain_wall", "move", pos=[1, 0, 5])
        is_stopped_by("$bounds", "move", pos=[-4, 9, 0])
        is_stopped_by("$bounds", "move", pos=[-4, -9, 0])
        is_stopped_by("$bounds", "move", pos=[-4, 0, -12])
        walk([3, 0, 0], [10, 1, 9])
        is_stopped_by("armoury_walls", "move", pos=[8, 1, 14])
        is_stopped_by("armoury_walls/door", "interact", target="armoury_chest", pos=[13.5, 0, 14])
        self.assertEqual(cheat.received("enter", trigger="armoury") + cheat.received("interact"),
                         [])

        walk([4, 0, 6])
        cheat.send({"op": "interact", "target": "winch"})
        cheat.expect("disabled", entity="armoury_walls/door")
        walk([10, 0, 9], [12, 0, 14], [13.5, 0, 14])
        cheat.send({"op": "interact", "target": "armoury_chest"})
        cheat.expect("interact", target="armoury_chest")


if __name__ == "__main__":
    unittest.main()
