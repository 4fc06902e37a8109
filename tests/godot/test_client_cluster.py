"""The SDKs' shared tests of clusters. Fake nodes do not encrypt."""
import unittest

import clustered
import driven
import failover
import harness


class Enet(driven.OverEnet, clustered.Clustered, failover.Failover, harness.Case):
    pass


class Ws(driven.OverWs, failover.Failover, harness.Case):
    pass


class Wss(driven.OverWss, clustered.Clustered, harness.Case):
    pass


if __name__ == "__main__":
    unittest.main()
