"""The SDKs' shared tests of clusters. Fake nodes do not encrypt."""
import unittest

import clustered
import driven
import failover
import fake_nodes
import harness


class Failover(failover.Failover):
    def test_a_room_that_starts_again_at_a_lower_tick_moves_its_objects(self):
        def arrival(tick):
            welcome, snapshot = fake_nodes.welcome("ann")
            return [welcome | {"tick": tick, "incarnation": str(tick)},
                    snapshot | {"tick": tick, "entities": [{"entity": "bob", "pos": [tick, 0, 0]}]}]

        nodes = self.nodes(2)
        nodes.script = iter([[*arrival(900), nodes[1].redirect()], arrival(2)])
        ann = self.connect("ann", address=self.listed(nodes[:1]))
        self.expect(ann, "welcome ann", "snapshot", "error network", "welcome ann", "snapshot")
        self.assert_object(ann, "bob", pos=[2, 0, 0])


class Enet(driven.OverEnet, clustered.Clustered, Failover, harness.Case):
    pass


class Ws(driven.OverWs, Failover, harness.Case):
    pass


class Wss(driven.OverWss, clustered.Clustered, harness.Case):
    pass


if __name__ == "__main__":
    unittest.main()
