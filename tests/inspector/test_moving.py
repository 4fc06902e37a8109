"""The inspector, in a room with motions, riders and actions."""
import browser
import moving_world
from browser import ROWS

PLAYER = {"tags": "player", "shape": "sphere", "radius": 0.5}


def body(name, **keys):
    return {"name": name, "shape": "sphere", "radius": 1, "interactable": {}, **keys}


class Moving(browser.Case):
    def open_with(self, *entities):
        corners = [{"name": f"corner{n}", "pos": [20 * n, 0, 15 * n]} for n in (-1, 1)]
        server = self.open({"prefabs": {"player": PLAYER}, "entities": [*corners, *entities]})
        self.expect(ROWS, entities[-1]["name"])
        self.calibrate()
        return server.backend()

    def expect_no_colour(self, point, colour):
        self.wait(lambda: colour not in self.colours_at(*point), f"no {colour} at {point}")

    def test_the_map_follows_paths_spins_and_scales_also_in_a_players_view(self):
        backend = self.open_with(
            body("rat", motion={"path": [[-15, 0, -10], [-5, 0, -10]], "speed": 0}),
            body("balloon", pos=[10, 0, -8], static=False),
            {"name": "mill", "pos": [0, 0, 8], "static": False, "children": [
                {"name": "arm", "children": [body("tip", pos=[5, 0, 0])]}]})
        # Without these, the page would reread the whole room every second.
        backend.send([{"op": "spawn", "name": f"far{n}", "pos": [999, 0, 0]} for n in range(999)])
        self.server.join(name="ann", pos=[0, 0, 0])
        self.driver.get(f"http://{self.server.http}/#room=main&as=ann")
        self.expect("#viewpoint", "the room as ann")
        self.expect_colour((-15, -10), "violet")

        backend.call("configure", entity="rat", motion={"speed": 20})
        self.expect("#feed li", "rat arrived at point 2")
        self.expect_colour((-5, -10), "violet")
        self.assertNotIn("violet", self.colours_at(-15, -10))

        backend.call("configure", entity="balloon", motion={"scale_to": 4, "scale_seconds": 0.5})
        self.expect("#feed li", "balloon reached its final scale")
        self.expect_colour((13.5, -8), "violet")

        backend.call("configure", entity="mill/arm", motion={"spin": 180})
        for point in ((0, 3), (-5, 8), (0, 13), (5, 8)):
            self.expect_colour(point, "violet")
        self.fill("#search", "moving")
        self.wait(lambda: sorted(self.texts(ROWS)) == ["mill/arm", "mill/arm/tip"],
                  lambda: self.texts(ROWS))

    def test_a_tilt_changes_the_footprint(self):
        pole = {"name": "pole", "shape": "box", "size": [1, 12, 1], "interactable": {},
                "static": False}
        backend = self.open_with(pole)
        backend.call("move", entity="pole", rot=[0, 0, 0.5 ** 0.5, 0.5 ** 0.5])
        self.expect_colour((5, 0), "violet")
        backend.call("move", entity="pole", yaw=0)
        self.expect_no_colour((5, 0), "violet")

    def test_the_selected_entity_shows_its_path_in_the_world(self):
        path = [[0, 0, 0], [4, 0, 0], [4, 0, 4]]
        self.open_with({"name": "yard", "pos": [-10, 0, 0], "yaw": 90, "scale": 2, "children": [
            body("dog", motion={"path": path, "speed": 0, "repeat": "loop"})]})
        self.select("yard/dog")
        self.expect("#details", "repeat loop")
        self.calibrate()
        for point in ((-10, -5), (-6, -8), (-6, -4)):
            self.expect_colour(point, "pink")
        self.select("yard")
        self.expect_no_colour((-10, -5), "pink")

    def test_riders_and_actions_in_the_manuals_examples(self):
        server = self.open(moving_world.build())
        ann, _ = (server.join(name=name, pos=[0, 0, z]) for name, z in (("ann", -4), ("bob", 20)))
        ann.call("act", name="fire", dir=[0, 0, 1])
        self.expect("#feed li", "ann did fire")
        self.expect("#feed li", "with bullet at 0, 0,")

        ann.call("interact", target="car/wheel")
        self.expect("#feed li", "ann got on car · drive")
        self.select("ann")
        self.expect("#details", "carrier car mode drive")
        self.fill("#search", "rider")
        self.expect_all(ROWS, ["ann"])
        ann.call("act", name="leave")
        self.expect("#feed li", "ann got off car")
        self.expect_all(ROWS, [])

    def test_a_test_player_is_steered_in_each_mode(self):
        backend = self.open_with(body("raft", pos=[6, 0, 3], yaw=90, scale=2, radius=0.5,
                                      static=False))
        self.click("#add-tester")
        self.expect("#tester", "tester-1")
        self.select("tester-1")

        def drag_in(mode, start, end):
            backend.call("attach", entity="tester-1", to="raft", mode=mode, pos=[0, 0, 1])
            self.expect("#details", f"mode {mode}")
            self.expect_colour(start, "blue")
            self.point_at(*end, chain=self.point_at(*start).click_and_hold()).release().perform()

        def expect_at(name, x, z):
            def is_there():
                pos = backend.call("query", entity=name)["pos"]
                return abs(pos[0] - x) < 0.2 and abs(pos[2] - z) < 0.2

            self.wait(is_there, lambda: backend.call("query", entity=name))

        drag_in("walk", (8, 3), (8, 9))
        expect_at("tester-1", 8, 9)
        drag_in("drive", (8, 3), (-2, 3))
        expect_at("raft", 0, 3)
        drag_in("seat", (-2, 3), (-2, -9))
        self.wait(lambda: abs(backend.call("survey", entities=["tester-1"])["entities"][0]["yaw"])
                  > 178)
        expect_at("tester-1", -2, 3)
        self.assertEqual(self.texts("#notice"), [""])

    def test_a_test_player_has_buttons_to_ride_and_to_act(self):
        world = moving_world.build()
        world["prefabs"]["player"]["actions"]["fire"]["cooldown"] = 600
        backend = self.open(world).backend()
        self.click("#add-tester")
        self.expect_all("#tester-actions button", ["1leave", "2fire"])
        self.type("22")
        backend.expect("act", entity="tester-1", name="fire")
        self.expect("#feed li", "tester-1 was denied fire · cooldown")
        self.select("car")
        self.expect_all("#tester-rides button", ["Sit on", "Walk on", "Drive"])
        for mode, number in (("seat", 3), ("walk", 2), ("drive", 1)):
            self.click(f"#tester-rides button:nth-last-of-type({number})")
            backend.expect("attached", entity="tester-1", carrier="car", mode=mode)
            self.expect("#tester-rides", "Get off")
        self.click("#tester-rides button")
        backend.expect("detached", entity="tester-1")
        self.click("#tester-actions button")
        backend.expect("act", entity="tester-1", name="leave")


if __name__ == "__main__":
    browser.main()
