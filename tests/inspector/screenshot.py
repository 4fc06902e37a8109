"""Takes docs/inspector.png, after `./dev build`:

    PYTHONPATH=tests/support /usr/bin/python3 tests/inspector/screenshot.py
"""
import itertools
import math
import subprocess
import time

import browser
import harness

DEMO = harness.SOURCE / "examples/demo.yaml"


def are_apart(entities):
    players = [entity["pos"] for entity in entities if "interactor" in entity]
    return all(math.dist(*pair) > 4.5 for pair in itertools.combinations(players, 2))


class Screenshot(browser.Case):
    def test_the_demo_with_a_test_player_at_the_well(self):
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", {
            "width": 1440, "height": 860, "deviceScaleFactor": 1.5, "mobile": False})
        server = self.open(DEMO)
        bots = subprocess.Popen([harness.program("tripline-bots"), "--connect", server.address,
                                 "--world", DEMO, "--players", "4", "--seconds", "120",
                                 "--speed", "2", "--quiet"], stdout=subprocess.DEVNULL)
        self.addCleanup(bots.wait)
        self.addCleanup(bots.terminate)
        time.sleep(30)  # for the chart to fill
        backend = server.backend()
        backend.send([{"op": "restart", "entity": f"{place}_chest"}
                      for place in ("armoury", "crypt")])
        self.click("#add-tester")
        self.expect("#tester", "tester-1")
        backend.call("move", entity="tester-1", pos=[14.7, 0, -3], yaw=-120)
        self.expect("#press", "Draw water")
        self.click("#list [data-entity=armoury]")
        self.expect("#why", "tester-1 is not in armoury")
        self.expect("#details", "ctivates")
        self.wait(lambda: are_apart(backend.call("survey")["entities"]))
        self.driver.save_screenshot(str(harness.SOURCE / "docs/inspector.png"))


if __name__ == "__main__":
    browser.main()
