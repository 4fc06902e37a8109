"""The SDKs' shared scenario, over wss."""
import unittest

import driven
import harness
import scenario


class Shared(driven.OverWss, scenario.Scenario, harness.Case):
    pass


if __name__ == "__main__":
    unittest.main()
