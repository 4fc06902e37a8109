"""Players made of stock ENet and MessagePack, on a real server."""
import unittest

import harness

WORLD = """
prefabs:
  player: {shape: sphere, radius: 0.5, interactor: {area: {shape: sphere, radius: 2}}}
entities:
  - {name: hall, shape: box, size: [10, 4, 10], trigger: {id: 7}}
  - {name: chest, pos: [0, 0, 1], interactable: {single_use: true, prompt: Open, index: 3}}
  - {name: lever, pos: [20, 0, 0], interactable: {}}
"""


class TwoPlayers(harness.Case):
    def setUp(self):
        self.server = self.serve(WORLD)
        self.ann = self.server.join(name="ann", pos=[-10, 0, 0])
        self.bob = self.server.join(name="bob", pos=[0, 0, -10])

    def both_hear(self, ev, **fields):
        event = self.ann.expect(ev, **fields)
        self.assertEqual(self.bob.expect(ev, **fields), event)
        return event

    def test_both_hear_enter_focus_interact_and_exit(self):
        self.ann.move(0, 0, 0)
        enter = self.both_hear("enter", trigger="hall", id=7, object="ann")
        self.assertAlmostEqual(enter["pos"][0], -5.5, delta=0.002)
        focus = self.both_hear("focus", object="ann", target="chest", prompt="Open", index=3)
        self.ann.send({"op": "interact", "target": "chest", "pos": [0, 0, 0]})
        interact = self.both_hear("interact", object="ann", target="chest")
        self.ann.move(-10, 0, 0)
        leave = self.both_hear("exit", trigger="hall", object="ann", reason="left")
        self.assertTrue(enter["seq"] < focus["seq"] < interact["seq"] < leave["seq"])

    def test_unreliable_positions_move_a_player(self):
        def walk():
            self.ann.move(0.0, 0.0, 0.0, 90.0, reliable=False)
            return self.bob.received("enter", object="ann")
        self.server.wait(walk)

    def test_a_late_joiner_gets_the_state(self):
        self.assertEqual(self.ann.call("interact", target="chest", pos=[0, 0, 0])["ev"], "ok")
        self.bob.move(19, 0, -10)
        self.bob.move(19, 0, 0)
        last = self.bob.expect("focus", target="lever")

        cy = self.server.join(name="cy", pos=[0, 0, 20])
        self.assertEqual(cy.snapshot["inside"], [{"trigger": "hall", "object": "ann"}])
        self.assertEqual([(row["object"], row["target"]) for row in cy.snapshot["focused"]],
                         [("bob", "lever")])
        self.assertEqual(cy.snapshot["used"], ["chest"])
        places = {row["entity"]: row.get("pos") for row in cy.snapshot["entities"]}
        self.assertEqual((places["ann"], places["bob"]), ([0, 0, 0], [19, 0, 0]))
        self.assertGreaterEqual(cy.welcome["seq"], last["seq"])

        self.ann.move(-10, 0, 0)
        cy.expect("exit", object="ann")
        self.assertEqual(cy.received("enter"), [])

    def test_one_wins_the_chest(self):
        for player in (self.ann, self.bob):
            player.move(0, 0, 0)
            player.expect("focus", object=player.welcome["entity"])
        for player in (self.ann, self.bob):
            player.send({"op": "interact", "target": "chest", "ref": 1})

        winner = self.both_hear("interact", target="chest")["object"]
        won, lost = (self.ann, self.bob) if winner == "ann" else (self.bob, self.ann)
        won.expect("ok", ref=1)
        lost.expect("denied", ref=1, reason="used")
        for player in (won, lost):
            player.call("ping")
            self.assertEqual(len(player.received("interact")), 1)
        self.assertEqual(won.received("denied"), [])

    def test_moving_another_is_forbidden(self):
        reply = self.bob.call("move", entity="ann", pos=[0, 0, 0])
        self.assertEqual((reply["ev"], reply["code"]), ("error", "forbidden"))
        self.assertEqual(self.server.backend().call("query", entity="ann")["pos"], [-10, 0, 0])
        self.ann.call("ping")
        self.assertEqual(self.ann.received("enter") + self.ann.received("error"), [])

    def test_a_disconnect_gives_an_exit(self):
        self.ann.move(0, 0, 0)
        self.both_hear("focus", object="ann")
        self.ann.close()
        leave = self.bob.expect("exit", trigger="hall", object="ann", reason="disconnected")
        self.bob.expect("unfocus", object="ann", reason="disconnected")
        self.assertGreater(self.bob.expect("despawned", entity="ann")["seq"], leave["seq"])


if __name__ == "__main__":
    unittest.main()
