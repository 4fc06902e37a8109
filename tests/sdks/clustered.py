"""The story that every SDK must tell alike of a cluster of real nodes."""
import cluster
import scenario
from scenario import SECRET, token


class Clustered(scenario.Stage):
    def test_a_game_goes_on_through_a_drain_and_a_death(self):
        game = self.server = cluster.Cluster(scenario.WORLD, *self.server_flags(),
                                             "--secret-file", self.world_file(SECRET))
        self.addCleanup(game.release)
        first, *others = (game.start() for _ in range(3))
        bosses = token(role="backend")
        first.join(token=bosses)

        # Neither of ann's nodes has the room.
        boss = self.backend(address=self.listed(game.nodes, "+"), timeout="-", token=bosses)
        ann = self.player("ann", address=self.listed(others), timeout="-",
                          token=token(sub="ann", jti="1"))
        ann.do("move", 0.5, 0, 0)
        self.hears(ann, "enter porch", "focus chest")
        ann.do("press")
        self.hears(ann, "interact chest", "unfocus chest used")

        first.process.terminate()
        self.hears(ann, "exit porch disconnected", "empty porch", "despawned ann", "error network",
                   "welcome ann", "snapshot", "spawned ann", "enter porch")

        game.wait(lambda: first.process.poll() == 0, "the drain")
        self.until(lambda: boss.view["state"] == "joined")
        boss.do("pay", "$world", 1, "before")
        self.answered(boss, "ok")
        game.join(token=bosses).server.crash()
        boss.do("pay", "$world", 10, "during")
        self.hears(ann, "error network")
        ann.do("move", 10, 0, 0)
        self.until(lambda: ann.events[-1].get("code") == "unauthorized")
        ann.do("token", token(sub="ann", jti="2"))
        self.until(lambda: ann.view["state"] == "joined")
        ann.events[ann.read:] = (event for event in ann.events[ann.read:] if event["ev"] != "error")
        _, _, snapshot, *_ = self.hears(ann, "welcome ann", "exit porch disconnected *", "snapshot",
                                        "spawned ann", "enter hall", "focus winch")
        self.has(snapshot, used=["chest"])

        self.answered(boss, "ok")
        witness, _ = game.running()[0].hello(token=bosses, after=0)
        self.assert_heard_as(boss, witness)
        self.assertEqual([event["value"] for event in boss.events if event["ev"] == "changed"],
                         [1, 11])
