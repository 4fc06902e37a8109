"""The SDKs' shared scenario, over plain ENet."""
import unittest

import driven
import harness
import scenario


class Shared(driven.OverEnet, scenario.Scenario, harness.Case):
    pass


if __name__ == "__main__":
    unittest.main()
