"""Plays every scenario. Arguments choose files, or scenarios by a part of their name."""
import concurrent.futures
import os
import pathlib
import sys
import unittest

import scenarios


class Played(unittest.TestCase):
    def __init__(self, scenario, outcome):
        super().__init__()
        self.scenario, self.outcome = scenario, outcome

    def __str__(self):
        return self.scenario.name

    def runTest(self):
        if report := self.outcome.result():
            self.fail(report)


def choose(arguments):
    if not arguments:
        return scenarios.read_all()
    if all(argument.endswith(".scenarios") for argument in arguments):
        return [one for path in arguments for one in scenarios.read(pathlib.Path(path))]
    return [one for one in scenarios.read_all() if any(part in one.name for part in arguments)]


def main():
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        suite = unittest.TestSuite(
            Played(one, pool.submit(scenarios.play, one)) for one in choose(sys.argv[1:]))
        result = unittest.TextTestRunner().run(suite)
    return 0 if result.testsRun and result.wasSuccessful() else 1


if __name__ == "__main__":
    sys.exit(main())
