"""Solids, spawn points and bounds in the inspector's page."""
import browser
from browser import ROWS
from selenium.webdriver import Keys


def block(name, pos, size, solid=True, **keys):
    return {"name": name, "pos": pos, "shape": "box", "size": size, "solid": solid, **keys}


def two_floors(up):
    """The walls of both floors are pieces of one union, under a roof that covers everything."""
    def at(x, south, height):
        return [x, height, south] if up == "y" else [x, -south, height]

    def part(x, height):
        return {"shape": "box", "offset": at(x, 0, height),
                "size": [abs(side) for side in at(2, 2, 4)]}

    ramp = [at(x, south, height) for x, height in ((-8, 0), (8, 0), (8, 8)) for south in (3, 5)]
    return {"settings": {"up": up}, "entities": [
        {"name": "walls", "shape": "union", "solid": True, "parts": [part(-6, 2), part(6, 7)]},
        {"name": "ramp", "shape": "hull", "solid": True, "points": ramp},
        {"name": "boulder", "shape": "sphere", "radius": 2, "pos": at(0, -4, 3), "solid": True},
        *(block(name, at(0, 0, height), [abs(side) for side in at(400, 400, 1)])
          for name, height in (("ground", -0.5), ("roof", 9.5))),
        {"name": "lobby", "pos": at(0, 0, 1.1), "spawn_point": True},
        {"name": "loft", "pos": at(2, 0, 5.9), "spawn_point": True}]}


class Solids(browser.Case):
    def expect_walls(self, *points, but_not=()):
        for point in points:
            self.expect_colour(point, "stone")
        for point in but_not:
            self.wait(lambda: "stone" not in self.colours_at(*point), f"no wall at {point}")

    def test_each_kind_has_its_look_and_follows_changes(self):
        server = self.open({
            "settings": {"bounds": {"min": [-9.5, -5, -4], "max": [1e6, 5, 4]}},
            "entities": [
                block("wall", [-7.5, 0, 0], [2, 3, 4]),
                block("gate", [-3.5, 0, 0], [2, 3, 4], {"when": "world.shut"}),
                block("glass", [0.5, 0, 0], [2, 3, 4], {"transparent": True}),
                {"name": "sheet", "shape": "hull", "solid": True,
                 "points": [[3.5, -1, -2], [3.5, -1, 2], [3.5, 9, 0], [3.5, 1, 0]]},
                {"name": "base", "pos": [6.5, 0, 0.5], "spawn_point": "red"}]})
        backend = server.backend()
        self.calibrate()
        for point, colour in {(-7.5, 0.5): "stone", (-3.5, 0.5): "pink", (1.5, 0.5): "white",
                              (3.5, 0.5): "stone", (6.6, 0.5): "lime"}.items():
            self.expect_colour(point, colour)
        self.assertEqual(self.colours_at(0.5, 0.5), {"grey"})  # The glass is hollow.
        self.assertIn("amber", set().union(*(self.colours_at(-9.5, z) for z in (3.1, 3.2, 3.3))))
        self.expect("#legend", "solid conditional transparent bounds")
        self.expect("#details", "BOUNDS min [-9.5, -5, -4]")
        self.expect_all("#list small", ["for #red", "", "conditional", "transparent", ""])

        self.point_at(-3.5, 0.5).click().perform()
        self.expect("#details", "SOLID blocks moves and sight when world.shut")
        for words, names in {"solid transparent": ["glass"], "spawn point": ["base"]}.items():
            self.fill("#search", words)
            self.expect_all(ROWS, names)
        self.fill("#search", "")

        backend.call("disable", entity="wall")
        self.expect_colour((-7.5, 0.5), None)
        self.expect("#list [data-entity=wall]", "off")
        backend.call("configure", entity="gate", solid=True, static=False)
        self.expect_walls((-3.5, 0.5))
        backend.call("move", entity="gate", pos=[-5.5, 0, 0])
        self.expect_walls((-5.5, 0.5), but_not=[(-3.5, 0.5)])
        backend.call("despawn", entity="gate")
        self.expect_colour((-5.5, 0.5), None)

    def test_the_plan_is_cut_at_a_spawn_point_a_player_or_a_typed_height(self):
        for up, south in ("y", 1), ("z", -1):
            server = self.open(two_floors(up))
            lower, upper, boulder, its_rim = (-6, 0), (6, 0), (0, -4 * south), (1.5, -4 * south)
            ramp = {x: (x, 4 * south) for x in (-6.5, -4.5, 3.5, 4.5)}
            self.calibrate()
            self.expect_walls(lower, ramp[-4.5], boulder, but_not=[upper, ramp[-6.5], its_rim])
            ground = self.pixels_at(3.5, 1.5)[0]

            self.select("loft")
            self.calibrate()
            self.expect_walls(upper, ramp[4.5], but_not=[lower, ramp[3.5], boulder])
            self.assertLess(self.pixels_at(3.5, 1.5)[0], ground)  # It is too far below.
            self.point_at(*lower).click().perform()
            self.expect("#details", "Select an entity")

            backend = server.backend()
            backend.call("spawn", name="ann", tags=["player"], pos=[3, 3, 3])
            self.select("ann")
            self.calibrate()
            self.expect_walls(lower, its_rim, but_not=[upper])
            backend.call("move", entity="ann", pos=[8, 8, 8])
            self.expect_walls(upper, but_not=[lower])
            self.fill("#cut", "0")
            self.expect_walls(lower, but_not=[upper, (3.5, 1.5)])

    def test_a_level_that_takes_many_frames_is_drawn_whole_without_a_spawn_point(self):
        def row(z, height, size):
            return {"name": f"row{z}", "shape": "union", "solid": True, "pos": [0, height, z],
                    "parts": [{"shape": "box", "size": size, "offset": [x, 0, 0]}
                              for x in range(40)]}

        walls = [row(z, 100, [1, 3, 1]) for z in range(0, 40, 2)]
        floor_tiles = [row(z, 98.4, [1, 0.2, 1]) for z in range(-1, 42, 2)]
        self.open({"entities": walls + floor_tiles})
        self.calibrate()
        self.expect_walls((2, 0), (37, 38), but_not=[(22, 37)])

    def test_a_floor_without_walls_is_not_cut(self):
        self.open({"entities": [block("ground", [0, 0, 0], [50, 1, 50]),
                                block("pad", [0, 1.5, 0], [4, 2, 4], False, trigger={})]})
        self.calibrate()
        self.expect_colour((0.5, 0.5), "teal")
        self.assertEqual(self.find("#cut").get_attribute("placeholder"), "1.5")

    def test_the_feed_and_why_name_what_is_in_the_way(self):
        server = self.open({
            "settings": {"bounds": {"min": [-9, -9, -9], "max": [9, 9, 999]}},
            "vars": {"shut": True},
            "entities": [
                block("wall", [0, 0, 0], [0.05, 4, 8]),
                block("bars", [-5, 0, 0], [1, 4, 1], {"when": "world.shut", "transparent": True}),
                block("fence", [-5, 0, 5], [1, 4, 1], trigger={}),
                block("vault", [1.05, 0, 0], [2, 4, 4], False, trigger={}),
                block("screen", [-2, 0, 0], [0.5, 4, 4]),
                {"name": "guard", "pos": [-4, 0, 0], "shape": "sphere", "radius": 4,
                 "trigger": {"sight": True}}]})
        backend = server.backend()
        ann = server.join(name="ann", pos=[-0.3, 0, 0])
        ann.move(1, 0, 0)
        self.expect("#feed li", "ann was blocked by wall, and put back at -0.3, 0, 0")
        server.join(name="bob", pos=[-8, 0, 0]).move(-10, 0, 0)
        self.expect("#feed li", "bob tried to leave the room's bounds, and was put back at -8, 0")
        server.join(name="cy", pos=[-8, 0, -8]).move(-8, 0, 900)
        self.expect("#feed li", "cy moved too fast, and was put back at -8, 0, -8")

        self.select("ann")
        self.click("#feed [data-entity=wall]")
        self.expect_all("#why", ["wall blocks ann."])
        for subject, sentence in {
                "vault": "ann is not in vault: it touches the trigger, but wall is between the "
                         "trigger and its core.",
                "guard": "ann is not in guard: screen hides it, and the trigger needs sight.",
                "bars": "bars blocks ann, though not its sight: the condition world.shut holds."
        }.items():
            self.fill("#why-subject", subject)
            self.expect_all("#why", [sentence])
        self.fill("#why-subject", "fence")
        self.expect_all("#why p", ["ann is not in fence: it is 5.76 m away.", "fence blocks ann."])
        self.fill("#why-subject", "bars")
        backend.call("set", entity="$world", var="shut", value=False)
        self.expect_all("#why", ["bars lets ann through: the condition world.shut does not hold."])
        backend.call("disable", entity="bars")
        self.expect_all("#why", ["bars lets ann through: it is disabled."])

    def test_a_test_player_starts_at_a_spawn_point_and_passes_through_walls(self):
        secret = self.secret_file()
        token = browser.backend_token(secret, "--name", "ops")
        server = self.open({"entities": [
            block("wall", [0, 20, 0], [1, 4, 8]),
            block("vault", [200, 20, 0], [9, 4, 9], False, trigger={}),
            {"name": "base", "pos": [-9, 20, 9], "spawn_point": "red"},
            {"name": "start", "pos": [-3, 20, 0], "spawn_point": True}]
        }, "--secret-file", secret, status="Connecting")
        backend = server.backend(token=token)
        self.log_in(token)
        self.expect("#status", "Live")
        self.wait(self.find("#cut").is_displayed)
        self.click("#add-tester")
        backend.expect("spawned", entity="tester-1", pos=[-3, 20, 0])
        self.expect("#tester", "tester-1")
        self.click("#tester-obeys")
        self.fill("#why-subject", "wall")
        self.type(Keys.ESCAPE)
        self.expect("#why", "wall blocks tester-1. A test player is moved through solids")
        self.calibrate()
        self.point_at(200, 0, chain=self.point_at(-3, 0).click_and_hold()).release().perform()
        backend.expect("enter", object="tester-1", trigger="vault")

        self.select("base")
        self.click("#add-tester")
        backend.expect("spawned", entity="tester-2", pos=[-9, 20, 9])


if __name__ == "__main__":
    browser.main()
