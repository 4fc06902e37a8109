"""The SDKs' shared scenario, over ENet with DTLS. driver/relayed.gd says how."""
import unittest

import driven
import harness
import scenario


class Shared(driven.OverDtls, scenario.Scenario, harness.Case):
    pass


if __name__ == "__main__":
    unittest.main()
