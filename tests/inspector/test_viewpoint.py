"""The inspector, showing the room as one player sees it."""
import browser
from browser import ROWS
from selenium.webdriver import Keys

WORLD = """
settings: {near_radius: 10, public_vars: [health], team_vars: [ammo], actor_vars: [gold]}
prefabs:
  player: {tags: [player], shape: sphere, radius: 0.5, vars: {health: 9, ammo: 3, gold: 5},
           interactor: {area: {shape: sphere, radius: 2}}}
entities:
  - {name: field, shape: box, size: [60, 2, 30], trigger: {}}
  - {name: chest, pos: [25, 0, 0], interactable: {single_use: true}}
  - {name: mine, pos: [-5, 0, 5], team: red, audience: team, shape: sphere, radius: 1, trigger: {}}
  - name: cart
    pos: [20, 0, -9]
    static: false
    children: [{name: wheel, children: [{name: hub}]}, {name: stash, audience: backend}]
"""
EVERYTHING = ["ann", "bob", "field", "mine", "chest", "cart", "cart/wheel", "cart/wheel/hub",
              "cart/stash"]
SCENERY = ["field", "chest"]


class Viewpoint(browser.Case):
    def expect_rows(self, *names):
        self.wait(lambda: sorted(self.texts(ROWS)) == sorted(names),
                  lambda: f"{names} in the list: {self.texts(ROWS)}")

    def view_as(self, name):
        self.select(name)
        self.click("#view-as")
        self.expect("#viewpoint", f"the room as {name}")
        self.expect("#feed li", "Connected")
        self.expect("#status", "Live")

    def open_with_players(self):
        server = self.open(WORLD)
        self.ann = server.join(name="ann", pos=[0, 0, 0])
        self.bob = server.join(name="bob", pos=[24, 0, 0])
        self.expect_rows(*EVERYTHING)
        return server.backend()

    def test_the_map_and_the_list_follow_what_the_player_sees(self):
        self.open_with_players()
        self.calibrate()
        self.expect_colour((24, 0), "blue")
        self.view_as("ann")
        self.expect_rows("ann", *SCENERY)
        self.expect_colour((10, 0), "yellow")
        self.assertNotIn("blue", self.colours_at(24, 0))
        self.expect("#list [data-entity=field]", "1 inside")
        self.assertFalse(self.find("#gates-panel").is_displayed())

        self.ann.move(18, 0, -3)
        self.expect_rows("ann", "bob", "cart", "cart/wheel", "cart/wheel/hub", *SCENERY)
        self.expect_colour((24, 0), "blue")
        self.expect_colour((8, -3), "yellow")
        self.expect("#list [data-entity=field]", "2 inside")
        self.select("chest")
        self.expect("#details", "focused by bob")

        self.ann.move(0, 0, 0)
        self.expect_rows("ann", *SCENERY)
        self.expect("#list [data-entity=field]", "1 inside")
        self.expect("#details", "focused by none")

        self.click("#whole-room")
        self.expect_rows(*EVERYTHING)
        self.expect("#list [data-entity=field]", "2 inside")
        self.assertFalse(self.find("#viewpoint").is_displayed())
        self.next_frame()
        self.assertNotIn("yellow", self.colours_at(10, 0))

    def test_the_feed_has_only_what_the_player_hears(self):
        self.open_with_players()
        self.view_as("ann")
        self.bob.call("interact")
        self.expect("#list [data-entity=chest]", "used")
        self.bob.move(5, 0, 0)
        self.expect(ROWS, "bob")
        self.bob.move(15, 0, 0)
        self.expect_all("#feed li", ["bob went out of view", "bob came into view",
                                     "chest was used up", "Connected to main"])

    def test_details_give_audience_and_team_and_only_the_vars_that_are_sent(self):
        backend = self.open_with_players()
        self.select("mine")
        self.expect("#details", "audience team team red")
        self.select("field")
        self.expect("#details", "audience all")
        self.select("bob")
        self.expect("#details", "audience the room's")
        self.expect("#details", "gold 5")

        self.view_as("ann")
        self.expect("#details", "gold 5")
        self.select("field")
        self.expect("#details", "inside ann")
        self.assertNotIn("bob", self.texts("#details")[0])
        self.bob.move(5, 0, 0)
        self.select("bob")
        self.expect("#details", "VARS health 9 INTERACTOR")
        for name in "ann", "bob":
            backend.call("configure", entity=name, team="red")
        self.expect_rows("ann", "bob", "mine", *SCENERY)
        self.expect("#details", "ammo 3")
        self.assertNotIn("gold", self.texts("#details")[0])
        self.bob.move(25, 0, 9)
        self.expect("#details", "It is not in view.")

    def test_scenery_is_hidden_and_shown_again(self):
        backend = self.open_with_players()
        self.view_as("ann")
        for audience, rows in (("backend", ["chest"]), ("all", SCENERY), ("near", SCENERY)):
            backend.call("configure", entity="field", audience=audience)
            self.expect_rows("ann", *rows)
        self.select("field")
        self.expect("#details", "audience near inside ann")

    def test_the_address_keeps_the_choice_and_the_name_stays_text(self):
        name = "<b id=bold>zoë & co"
        server = self.open(WORLD, fragment="#as=%3Cb+id%3Dbold%3Ezo%C3%AB+%26+co")
        self.expect("#viewpoint", f"the room as {name}. It is not in the room")
        self.expect_rows(*SCENERY)
        server.join(name=name, pos=[0, 0, 0])
        self.expect_rows(name, *SCENERY)
        self.click("#whole-room")
        self.expect(ROWS, "mine")
        self.driver.back()
        self.expect_rows(name, *SCENERY)
        self.driver.refresh()
        self.expect_rows(name, *SCENERY)
        self.assertEqual(self.texts("#bold"), [])

    def test_a_test_player_outlives_the_switch_and_walks_out_of_view_and_back(self):
        backend = self.open_with_players()
        self.click("#add-tester")
        self.expect("#tester", "tester-1")
        self.view_as("tester-1")
        self.expect_rows("tester-1", "ann", *SCENERY)
        self.view_as("ann")
        self.expect_rows("tester-1", "ann", *SCENERY)
        self.type(Keys.ESCAPE, "A" * 13)
        self.expect_rows("ann", *SCENERY)
        self.type("D" * 13)
        self.expect_rows("tester-1", "ann", *SCENERY)
        self.assertEqual(backend.received("despawned"), [])

    def test_the_whole_room_is_not_sent_as_a_snapshot_besides_its_survey(self):
        self.open(WORLD, fragment="#as=ann")
        self.driver.execute_script("""
            const parse = JSON.parse;
            window.received = "";
            JSON.parse = (text) => { received += text; return parse(text); };""")
        self.click("#whole-room")
        self.expect(ROWS, "mine")
        received = self.driver.execute_script("return received")
        self.assertIn('"welcome"', received)
        self.assertNotIn('"snapshot"', received)

    def test_no_range_is_drawn_where_everyone_sees_everything(self):
        server = self.open(WORLD.replace("near_radius: 10", "near_radius: 10, audience: all"))
        server.join(name="ann", pos=[0, 0, 0])
        self.view_as("ann")
        self.expect_rows("ann", "cart", "cart/wheel", "cart/wheel/hub", *SCENERY)
        self.calibrate()
        self.expect_colour((0, 0), "blue")
        self.assertNotIn("yellow", self.colours_at(10, 0))


if __name__ == "__main__":
    browser.main()
