"""The inspector's gates and search, and its map of a crowded room."""
import browser
import harness
from browser import ROWS


class GatesAndSearch(browser.Case):
    def test_the_capture_points_gate_fires_with_a_count(self):
        self.resize(1024, 600)
        server = self.open(harness.SOURCE / "examples/capture-point/world.yaml")
        backend = server.backend()
        self.expect_all(".gate .chip", ["waiting", "waiting"])
        self.expect("#gates", "Counted since this page connected, at ")
        ann = server.join(name="ann", prefab="red", pos=[0, 0, 0])
        self.expect_all(".gate .chip", ["fired", "waiting"])
        self.wait(lambda: self.driver.execute_script("return document.getAnimations().length"))
        backend.expect("changed", var="progress", value=2)
        ann.call("move", pos=[20, 0, 0])
        self.expect_all(".gate .chip", ["waiting", "waiting"])
        backend.call("ping")
        firings = len(backend.received("gate", gate="red_alone", triggered=True))
        self.expect(".gate", f"fired {firings} times, last at ")
        self.assertNotIn("fired", self.texts(".gate")[1])
        count = self.driver.find_element("xpath", "//*[@id='gates']//span[contains(., 'times')]")
        self.assertLess(count.rect["y"] + count.rect["height"], 600)

    def test_a_graph_with_per_counts_for_each_object(self):
        backend = self.open({
            "entities": [{"name": name, "tags": "bell"} for name in ("big", "small", "mute")],
            "graphs": [{"name": "ringing", "per": "bell", "run": "call",
                        "gates": [{"name": "struck", "when": "true", "auto_reset": True}],
                        "roots": [{"name": "ring", "gates": ["struck"], "do": []}]}]}).backend()
        for name in "small", "big", "small":
            backend.call("evaluate", graph="ringing", entity=name)
        self.expect(".gate", "fired 3 times")
        self.expect(".gate", "for small ×2 big ×1")
        backend.call("despawn", entity="small")
        self.expect(".gate", "for big ×1")
        self.expect(".gate", "fired 3 times")

    def test_search_takes_a_tag_and_matches_every_component(self):
        ball = {"shape": "sphere", "radius": 1}
        server = self.open({"entities": [
            {"name": "door", **ball, "tags": ["Red", "big boss"], "trigger": {}, "solid": True,
             "interactable": {}, "controller": {}, "interactor": {"area": ball}},
            {"name": "red_flag", "tags": "reddish", "spawn_point": True},
            {"name": "crate #1", **ball, "actions": {"open": {}}}]})
        for words, names in {
                "#red": ["door"], "#RED solid": ["door"], "red": ["door", "red_flag"], "#re": [],
                "#": ["door", "red_flag", "crate #1"], "#big boss": ["door"], "#1": ["crate #1"],
                "trigger interactable interactor controller": ["door"], "#door": [],
                "collider actions": ["crate #1"], "spawn_point": ["red_flag"]}.items():
            self.fill("#search", words)
            self.expect_all(ROWS, names)
        self.fill("#search", "#blue")
        server.backend().call("tag", entity="red_flag", tag="blue")
        self.expect_all(ROWS, ["red_flag"])

    def test_players_are_known_without_a_tag_or_an_interactor(self):
        server = self.open(harness.SOURCE / "examples/race/world.yaml")
        server.join(name="ann", pos=[0, 0, 0])
        self.expect(ROWS, "ann")
        self.click("#add-tester")
        self.fill("#search", "player")
        self.expect_all(ROWS, ["ann", "tester-1"])
        self.expect("#tester", "tester-1")
        self.assertFalse(self.find("#press").is_displayed())

    def test_in_a_moving_crowd_the_few_on_screen_are_fetched_more_often(self):
        self.open({"entities": [
            {"name": f"rat{n}", "pos": [100 * n, 0, 0], "motion": {"spin": 90}}
            for n in range(2500)]})
        self.expect("#list-count", "2,500 of 2,500")
        self.driver.execute_script("""
            const send = WebSocket.prototype.send;
            WebSocket.prototype.send = function (text) {
              window.fetched = JSON.parse(text).entities ?? window.fetched;
              send.call(this, text);
            };""")
        self.select("rat77")
        self.wait(lambda: self.driver.execute_script("return window.fetched") == ["rat77"])

    def test_a_crowded_map_dims_what_the_search_does_not_match(self):
        self.open({"entities": [
            {"name": f"zone{n}", "pos": [n % 60 * 10, 0, n // 60 * 10], "shape": "box",
             "size": [6, 1, 6], "trigger": {}, "tags": ["west", "east"][n % 60 // 30]}
            for n in range(3600)]})
        self.expect("#list-count", "3,600 of 3,600")
        self.calibrate()

        def brightness(*point):
            return max(green for _, green, _ in self.pixels_at(*point))

        self.expect_colour((100, 300), "teal")
        lit = brightness(100, 300)
        self.assertLess(brightness(100, 305), lit / 2)
        self.fill("#search", "#east")
        self.wait(lambda: brightness(100, 300) < lit / 2)
        self.assertAlmostEqual(brightness(500, 300), lit, delta=15)


if __name__ == "__main__":
    browser.main()
