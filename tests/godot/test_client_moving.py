"""The SDKs' shared tests of walls, motions and lag."""
import unittest

import driven
import harness
import lag
import moving
import walls


class Enet(driven.OverEnet, walls.Walls, walls.LostPackets, moving.Moving, lag.LagCompensation,
           harness.Case):
    pass


class Wss(driven.OverWss, walls.Walls, moving.Moving, lag.LagCompensation, harness.Case):
    pass


if __name__ == "__main__":
    unittest.main()
