"""What clients are told of riders, motions and shots, and what outlasts an absence or a crash."""
import tempfile
import unittest

import harness
import fixtures

GUNNER = {"tags": ["player"], "shape": "sphere", "radius": 0.5, "actions": {
    "fire": {"do": {"op": "sweep", "name": "bullet", "range": 99, "on_hit": []}},
    "pray": {"cooldown": 600}}}
CAR = {"name": "car", "pos": [2, 0, 0], "static": False, "max_speed": 400}


def row_of(client, name):
    return next(row for row in client.snapshot["entities"] if row["entity"] == name)


class Moving(harness.Case):
    def start(self, *entities, flags=(), **settings):
        self.world = self.world_file(
            {**fixtures.world(*entities, **settings), "prefabs": {"player": GUNNER}})
        self.server = self.serve(self.world, *flags)
        self.backend = self.server.backend()
        return [self.server.join(name=name, pos=pos)
                for name, pos in (("ann", fixtures.HALL), ("bob", fixtures.BESIDE))]

    def test_a_ride_is_told_to_those_near_and_to_latecomers(self):
        ann, bob = self.start(CAR, reconnect_grace=600)
        far = self.server.join(name="far", pos=fixtures.FAR)
        self.backend.call("attach", entity="ann", to="car", mode="drive")
        self.assertEqual(fixtures.recipients_of([ann, bob, far], "attached", carrier="car"),
                         {"ann", "bob"})
        ann.move(3, 0, 0, 90, ann.expect("attached")["epoch"])
        self.server.wait(lambda: self.backend.call("query", entity="car")["pos"] == [3, 0, 0])

        late = row_of(self.server.join(name="cy", pos=fixtures.HALL), "ann")
        self.assertEqual([late[key] for key in ("carrier", "mode", "local_pos")],
                         ["car", "drive", [-2, 0, 0]])
        back = self.server.join(name="ann", resume=ann.welcome["resume"]).welcome
        self.assertEqual([back[key] for key in ("carrier", "mode", "carrier_pos", "epoch")],
                         ["car", "drive", [3, 0, 0], 1])

    def test_a_hidden_carrier_is_neither_named_nor_located(self):
        ann, bob = self.start({**CAR, "audience": "backend"})
        bob.call("subscribe", positions=120)
        self.backend.call("attach", entity="ann", to="car", mode="walk")
        self.backend.call("move", entity="car", pos=[2, 1, 0])
        bob.expect("moved", entity="ann", pos=[0, 1, 0])
        cy = self.server.join(name="cy", pos=fixtures.HALL)
        self.backend.call("configure", entity="ann", layer="other")
        self.backend.call("detach", entity="ann")
        for client in ann, bob, cy:
            client.expect("detached")
            self.assertNotIn("'car'", str(client.events))
        self.assertEqual(ann.expect("attached")["local_pos"], [-2, 0, 0])
        self.assertNotIn("local_pos", str(bob.events + cy.events))

    def test_moved_has_a_tilt_and_a_riders_local_pose(self):
        ann, bob = self.start(CAR)
        bob.call("subscribe", positions=120)
        self.backend.call("attach", entity="ann", to="car")
        self.backend.call("move", entity="car", pos=[2, 1, 0], rot=[1, 0, 0, 0])
        self.assertEqual(bob.expect("moved", entity="car", pos=[2, 1, 0])["rot"], [1, 0, 0, 0])
        self.assertEqual(bob.expect("moved", entity="ann", pos=[0, 1, 0])["local_pos"], [-2, 0, 0])
        self.backend.call("move", entity="car", pos=[2, 2, 0], yaw=0)
        self.assertNotIn("rot", bob.expect("moved", entity="car", pos=[2, 2, 0]))

    def test_a_player_is_told_a_motion_once_and_a_backend_its_positions(self):
        path = {"path": [[0, 0, 0], [1, 0, 0]], "speed": 30, "repeat": "bounce"}
        ann, _ = self.start({"name": "guard", "motion": path})
        self.assertEqual(row_of(ann, "guard")["motion"]["path"], path["path"])
        for client in ann, self.backend:
            client.call("subscribe", positions=120)
        self.server.wait(lambda: len(self.backend.received("moved", entity="guard")) > 5)
        fixtures.wait_until_delivered(ann)
        # The first report after a `subscribe` covers everything.
        self.assertLessEqual(len(ann.received("moved", entity="guard")), 1)

    def test_a_hit_tells_nobody_of_a_player_that_it_does_not_see(self):
        ann, bob = self.start()
        far = self.server.join(name="far", pos=[0, 0, 90])
        ann.call("act", name="fire", dir=[1, 0, 0])
        self.assertEqual(fixtures.recipients_of([ann, bob, far], "hit", target="bob"),
                         {"ann", "bob"})
        ann.call("act", name="fire", dir=[0, 0, 1])
        self.assertEqual(fixtures.recipients_of([ann, bob, far, self.backend], "hit", target="far"),
                         {None})
        self.assertEqual(far.received("act"), [])

    def test_a_childs_path_goes_on_when_its_player_returns(self):
        ann, _ = self.start()
        path = {"path": [[0, 0, 0], [1, 0, 0], [1, 0, 1], [1, 9, 1]], "speed": 30,
                "wait": [0, 0, 600, 0]}
        self.backend.call("spawn", name="drone", parent="ann", motion=path)
        self.backend.expect("arrived", point=3)
        ann.close()
        self.backend.expect("despawned", entity="ann")
        self.server.join(name="ann")
        self.backend.expect("spawned", entity="drone")
        back = self.backend.expect("spawned", entity="drone")
        self.assertEqual([back["motion"]["pos"], back["motion"]["next"]], [[1, 0, 1], 3])
        self.assertGreater(back["motion"]["departs"] - back["tick"], 500 * 120)

    def test_after_a_restart_a_walker_is_aboard_and_a_passenger_where_it_was_taken(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        flags = ("--data", folder.name)
        ann, bob = self.start(CAR, flags=flags)
        self.backend.call("attach", entity="ann", to="car", mode="walk")
        self.backend.call("attach", entity="bob", to="car")
        self.backend.call("move", entity="car", pos=[2, 0, 50])
        self.server.crash()

        self.server = self.serve(self.world, *flags)
        self.server.backend().call("move", entity="car", pos=[2, 0, 90])
        ann, bob = (self.server.join(name=old.welcome["entity"], pos=fixtures.HALL,
                                     resume=old.welcome["resume"]) for old in (ann, bob))
        self.assertEqual(ann.expect("attached", entity="ann", mode="walk")["pos"], [0, 0, 90])
        self.assertEqual(bob.welcome["pos"], [8, 0, 50])
        self.assertEqual(fixtures.recipients_of([bob], "attached", entity="bob"), set())

    def test_a_cooldown_outlasts_leaving_and_a_crash(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        flags = ("--data", folder.name)
        ann, _ = self.start(flags=flags)
        self.assertEqual(ann.call("act", name="pray")["ev"], "ok")
        ann.close()
        self.backend.expect("despawned", entity="ann")
        ann = self.server.join(name="ann")
        self.assertEqual(ann.call("act", name="pray")["reason"], "cooldown")
        self.server.crash()
        ann = self.serve(self.world, *flags).join(name="ann")
        self.assertEqual(ann.call("act", name="pray")["reason"], "cooldown")


if __name__ == "__main__":
    unittest.main()
