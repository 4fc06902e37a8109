"""The test that every SDK must pass on a cluster of real nodes."""
import cluster
import scenario
from scenario import SECRET, token


class Clustered(scenario.Fixture):
    def test_a_game_goes_on_through_a_drain_and_a_crash(self):
        game = self.server = cluster.Cluster(scenario.WORLD, *self.server_flags(),
                                             "--secret-file", self.world_file(SECRET))
        self.addCleanup(game.release)
        first, *others = (game.start() for _ in range(3))
        backend_token = token(role="backend")
        first.join(token=backend_token)

        # Neither of the nodes that ann knows owns the room.
        backend = self.backend(address=self.listed(game.nodes, "+"), timeout="-",
                               token=backend_token)
        ann = self.player("ann", address=self.listed(others), timeout="-",
                          token=token(sub="ann", jti="1"))
        ann.do("move", 0.5, 0, 0)
        self.expect(ann, "enter porch", "focus chest")
        ann.do("press")
        self.expect(ann, "interact chest", "unfocus chest used")

        first.process.terminate()
        self.expect(ann, "exit porch disconnected", "empty porch", "despawned ann", "error network",
                    "welcome ann", "snapshot", "spawned ann", "enter porch")

        game.wait(lambda: first.process.poll() == 0, "the drain")
        self.until(lambda: backend.view["state"] == "joined")
        backend.do("add_gold", "$world", 1, "before")
        self.expect_answers(backend, "ok")
        game.join(token=backend_token).server.crash()
        backend.do("add_gold", "$world", 10, "during")
        self.expect(ann, "error network")
        ann.do("move", 10, 0, 0)
        self.until(lambda: ann.events[-1].get("code") == "unauthorized")
        ann.do("token", token(sub="ann", jti="2"))
        self.until(lambda: ann.view["state"] == "joined")
        ann.events[ann.read:] = (event for event in ann.events[ann.read:] if event["ev"] != "error")
        _, _, _, snapshot, *_ = self.expect(ann, "welcome ann", "exit porch disconnected *",
                                            "disappeared ann *", "snapshot", "spawned ann",
                                            "enter hall", "focus winch")
        self.assert_has(snapshot, used=["chest"])

        self.expect_answers(backend, "ok")
        direct, _ = game.running()[0].hello(token=backend_token, after=0)
        self.assert_same_events(backend, direct)
        self.assertEqual([event["value"] for event in backend.events if event["ev"] == "changed"],
                         [1, 11])
