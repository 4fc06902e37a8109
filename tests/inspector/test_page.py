"""The inspector's page, used through a browser as a person would use it."""
import json
import re
import shlex
import signal
import subprocess
import urllib.request

import browser
import cluster
import harness
import web
from browser import ROWS
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin
from selenium.webdriver.support.select import Select

DEMO = harness.SOURCE / "examples/demo.yaml"
PLATES = harness.SOURCE / "examples/two-plates/world.yaml"


def box(name, x, height=0, **keys):
    return {"name": name, "pos": [x, height, 0], "shape": "box", "size": [4, 2, 4], **keys}


class Page(browser.Case):
    def test_the_map_draws_shapes_and_lights_what_is_occupied(self):
        server = self.open(DEMO)
        self.calibrate()
        in_crypt, in_its_notch = (31.4, 6.4), (25.4, 6.4)
        self.expect_colour(in_crypt, "teal")
        self.expect_colour(in_its_notch, None)
        self.expect_colour((14.6, 10.6), "teal")  # The armoury is rotated into this corner,
        self.expect_colour((8.4, 11.3), None)     # and out of this one.

        ann = server.join(name="ann", pos=[25.4, 0, -1.4])
        self.expect_colour(in_crypt, "amber")
        self.expect_colour((25.4, -1.4), "blue")
        self.expect("#list [data-entity=crypt]", "1 inside")
        ann.move(30, 0, -0.9)
        self.expect_colour((30, 0.1), "violet")  # the line to the chest that she focuses
        ann.close()
        self.expect_colour(in_crypt, "teal")
        self.expect_colour((30, -0.9), "teal")

    def test_with_z_up_a_part_turns_with_its_object(self):
        server = self.open({"settings": {"up": "z"}, "entities": [
            {"name": "north", "pos": [0, 9, 0]}, {"name": "south", "pos": [0, -9, 0]},
            {"name": "crane", "static": False, "children": [box("arm", 5, trigger={})]}]})
        self.calibrate()
        self.assertLess(self.scale[1], 0)
        self.expect_colour((5.4, 0.4), "teal")
        backend = server.backend()
        backend.call("move", entity="crane", yaw=90)
        self.expect_colour((-0.4, 5.4), "teal")
        self.expect_colour((5.4, 0.4), None)
        backend.call("move", entity="crane/arm", pos=[-5, 0, 0])
        self.expect_colour((0.4, -5.4), "teal")

    def test_pan_zoom_search_and_height(self):
        self.open({"entities": [box("cellar", -5, -10, trigger={}),
                                box("attic", 5, 10, trigger={}, tags=["Dusty"])]})
        self.calibrate()
        scale = self.scale[0]
        self.point_at(5, 0, chain=self.point_at(0, 0).click_and_hold()).release().perform()
        middle = ScrollOrigin.from_element(self.find("#map"))
        self.act().scroll_from_origin(middle, 0, 150).perform()
        self.calibrate()
        self.assertAlmostEqual(self.middle[0], -5, delta=0.1)
        self.assertAlmostEqual(scale / self.scale[0], 1.4, delta=0.02)

        self.click("#fit")
        self.calibrate()
        self.expect_colour((-4.6, 0.4), "teal")
        self.fill("#lowest", "-8.5")
        self.expect_colour((-4.6, 0.4), None)
        self.expect_colour((5.4, 0.4), "teal")
        self.fill("#highest", "8.5")
        self.expect_colour((5.4, 0.4), None)
        self.fill("#search", "dusty TRIG")
        self.expect_all(ROWS, ["attic"])

    def test_a_selection_shows_its_settings_vars_visitors_and_focus(self):
        server = self.open(DEMO)
        ann = server.join(name="ann", pos=[7, 0, 0])
        self.calibrate()
        self.point_at(14, 3).click().perform()
        self.expect("#details", "inside ann")
        self.expect("#details", "shape cylinder radius 8 height 4")
        self.click("#details [data-entity=ann]")
        self.expect("#details", "focused yard_chest")
        ann.call("interact")
        self.expect("#details", "VARS gold 25")
        self.expect("#list [data-entity=yard_chest]", "used")
        ann.close()
        self.expect("#details", "ann It is not in the room now.")

    def test_why_is_a_sentence_that_follows_the_room(self):
        server = self.open({"entities": [
            box("hall", 0, trigger={}), box("club", 0, trigger={"tags": ["vip", "staff"]}),
            box("vault", 0, trigger={"when": "world.open"}), box("pen", 0, trigger={"dwell": 900}),
            box("sea", 0, trigger={"layers": ["boats"]}), box("rock", 20),
            box("loft", 0, 5, trigger={}), box("cellar", 0, -4, trigger={}),
            box("ruin", 0, trigger={"enabled": False}), {"name": "bell", "interactable": {}},
            {"name": "lever", "interactable": {"priority": 1}}]})
        ann = server.join(name="ann", pos=[5.4, 0, 0])
        self.select("ann")
        self.select("hall")
        self.expect_all("#why", ["ann is not in hall: it is 3 m away."])
        self.select("lever")
        self.expect_all("#why", ["ann cannot focus lever: it is 3.4 m out of reach."])
        ann.move(0, 0, 0)
        self.expect_all("#why", ["ann has lever in focus, and a press would be accepted."])
        for subject, sentence in {
                "hall": "ann is inside hall.",
                "loft": "ann is not in loft: it is 3.1 m too low.",
                "cellar": "ann is not in cellar: it is 2.1 m too high.",
                "club": "ann is not in club: it has none of the tags [vip, staff].",
                "vault": "ann is not in vault: the condition world.open does not hold.",
                "sea": "ann is not in sea: it is on none of the layers [boats].",
                "ruin": "ann is not in ruin: the trigger is disabled.",
                "bell": "ann is not focusing bell: lever has the focus. A press that names it "
                        "would be accepted.",
                "rock": "rock is not a trigger, an interactable or a solid.",
                "moon": "No entity is named moon."}.items():
            self.fill("#why-subject", subject)
            self.expect_all("#why", [sentence])
        self.fill("#why-subject", "pen")
        self.expect("#why", "ann is not in pen: it must stay for 900 s, and has 1")

    def test_every_documented_cause_has_its_words(self):
        manual = (harness.SOURCE / "docs/rules.md").read_text()
        table = re.search(r"\| `cause` .*?\n\n", manual, re.S)
        causes = re.findall(r"`(\w+)`", " ".join(re.findall(r"^\|(.*?)\|", table[0], re.M)[1:]))
        source = (harness.SOURCE / "server/inspector/page/panels/why_text.js").read_text()
        self.assertGreater(len(causes), 20)
        # `clear` answers only a question with a `pos`, which the page does not ask.
        self.assertLessEqual({cause for cause in causes if f'"{cause}"' not in source}, {"clear"})

    def test_gates_follow_play_and_reloads(self):
        path = self.world_file(PLATES.read_text())
        server = self.open(path)
        self.expect(".gate", 'both waiting when entity("west").vars.down')
        server.join(name="ann", pos=[-5, 0, 0])
        server.join(name="bob", pos=[5, 0, 0])
        self.expect(".gate", "both triggered")
        path.write_text(PLATES.read_text() + """
  - name: lap
    per: player
    gates: [{name: eastern, when: 'object.name == "bob"'}]
    roots: [{name: cheer, gates: [eastern], once: true, do: [{op: emit, name: cheer}]}]
""")
        server.process.send_signal(signal.SIGHUP)
        self.expect(".gate", "eastern 1 of 2 triggered")
        self.expect_all(".gate .name", ["bob"])

    def test_the_feed_filters_pauses_and_keeps_rare_events(self):
        backend = self.open(DEMO).backend()
        backend.call("spawn", name="ann", prefab="player", pos=[0, 0, 0])
        backend.call("despawn", entity="ann")
        backend.send([{"op": "emit", "name": f"noise{n}"} for n in range(5000)])
        self.expect("#feed li", "noise4999")
        self.fill("#feed-filter", "ANN gate")
        self.expect_all("#feed li", ["ann left gate · despawned", "ann entered gate"])
        self.fill("#feed-filter", "ann gate -exit")
        self.expect_all("#feed li", ["ann entered gate"])
        self.fill("#feed-filter", "")
        Select(self.find("#feed-kind")).select_by_value("changed")
        self.expect_all("#feed li", ["$world · visits = 1"])

        self.click("#feed-pause")
        backend.call("set", entity="$world", var="visits", value="many")
        self.expect("#details", "visits many")
        self.expect_all("#feed li", ["$world · visits = 1"])
        self.click("#feed-pause")
        self.expect_all("#feed li", ['$world · visits = "many"', "$world · visits = 1"])

        Select(self.find("#feed-kind")).select_by_value("")
        self.select("gate")
        self.click("#feed-selected")
        self.expect_all("#feed li",
                        ["gate is empty", "ann left gate · despawned", "ann entered gate"])

    def test_rooms_are_picked_and_never_made(self):
        server = self.open(DEMO, fragment="#room=caf%C3%A9+%232", status="No such room")
        self.expect("#notice", "no such room")
        server.join(name="zoë", room="café #2", pos=[0, 0, 0])
        self.expect(ROWS, "zoë")
        self.expect_all("#player-count", ["1"])
        Select(self.find("#rooms")).select_by_value("main")
        self.expect_all("#player-count", ["0"])
        self.expect_all("#list-count", ["15 of 15"])
        self.assertTrue(self.driver.current_url.endswith("#room=main"))
        self.driver.back()
        self.expect(ROWS, "zoë")
        self.wait(lambda: self.find("#rooms").get_attribute("value") == "café #2")

        self.wait(lambda: self.find("#chart-line").get_attribute("d").count("L") >= 2)
        self.assertRegex(self.texts("#tick-peak")[0], r"^[\d.]+ ms of 33 ms$")

        rooms = f"http://{server.http}/v1/rooms"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        direct.open(urllib.request.Request(rooms + "/caf%C3%A9%20%232", method="DELETE")).close()
        self.expect("#notice", "no such room")
        self.assertEqual([room["room"] for room in json.load(direct.open(rooms))], ["main"])

    def test_it_does_not_make_a_deleted_room_again(self):
        server = self.open(DEMO)  # in `main`, which the server always lists
        self.assertEqual(web.ask(server, "DELETE", "/v1/rooms/main").status, 204)
        self.expect("#notice", "was deleted")

        def polls():
            return self.driver.execute_script(
                "return performance.getEntriesByName(`${origin}/v1/rooms`).length")

        before = polls()
        self.wait(lambda: polls() >= before + 3, "more polls than a reconnection takes")
        self.assertEqual((self.texts("#status"), web.metrics(server)["clients"]), (["Deleted"], 0))
        self.click("#rejoin")
        self.expect("#status", "Live")

    def test_a_test_player_is_dragged_presses_and_goes_with_the_page(self):
        backend = self.open(DEMO).backend()
        self.click("#add-tester")
        x, _, z = backend.expect("spawned", entity="tester-1", prefab="player")["pos"]
        self.expect("#tester", "tester-1")
        self.calibrate()
        self.point_at(13, -2.5, chain=self.point_at(x, z).click_and_hold()).release().perform()
        backend.expect("focus", object="tester-1", target="well")
        self.expect("#press", "Draw water")
        self.act().click_and_hold(self.find("#press")).perform()
        backend.expect("interact", object="tester-1", target="well")
        self.act().release().click().perform()
        self.expect("#feed li", "tester-1 was denied well")

        drag = self.point_at(13, -2.5).key_down(Keys.SHIFT).click_and_hold()
        self.point_at(26, 0, chain=drag).release().key_up(Keys.SHIFT).perform()
        backend.expect("enter", object="tester-1", trigger="crypt")
        self.assertEqual(backend.received("enter", trigger="tripwire"), [])
        self.fill("#tester-height", "20")
        self.type(Keys.ENTER)
        self.expect("#notice", "tester-1 is blocked by the room's bounds.")
        self.wait(lambda: float(self.find("#tester-height").get_attribute("value")) <= 1)
        self.click("#tester-obeys")
        self.fill("#tester-height", "20")
        self.type(Keys.ENTER)
        backend.expect("exit", object="tester-1", trigger="crypt")

        self.click("#add-tester")
        self.expect("#tester", "tester-2")
        self.click("#remove-tester")
        backend.expect("despawned", entity="tester-2")
        self.driver.refresh()
        backend.expect("despawned", entity="tester-1")

    def test_by_keyboard_alone(self):
        backend = self.open({"entities": [
            box("west", -6, trigger={}), box("east", 6, trigger={}),
            {"name": "lever", "pos": [6, 0, 0], "interactable": {}}]}).backend()
        self.type("/", "st", Keys.DOWN, Keys.DOWN)
        self.expect_all("#details h2", ["east"])
        self.type(Keys.ESCAPE, "t")
        self.expect_all("#why", ["tester-1 is not in east: it is 3.6 m away."])
        self.type("d" * 4)
        self.expect_all("#why", ["tester-1 is not in east: it is 2.6 m away."])
        self.type("D" * 4)
        self.expect("#press", "Use lever")
        self.type("e")
        backend.expect("interact", object="tester-1", target="lever")

        self.act().move_to_element(self.find("h1")).perform()
        before = self.coordinates()
        self.type(Keys.RIGHT)
        self.assertGreater(self.coordinates()[0], before[0])

        reached = set()
        for _ in range(30):
            self.type(Keys.TAB)
            reached.add(self.driver.execute_script("return document.activeElement.id"))
        self.assertLessEqual({"rooms", "list", "lowest", "press", "why-subject", "feed"}, reached)

    def test_it_asks_for_a_token_until_it_has_a_backends(self):
        secret = self.secret_file()
        self.open(DEMO, "--secret-file", secret, status="Connecting")
        self.wait(self.find("#login").is_displayed)
        advice = shlex.split(self.find("#login pre").text.replace("\\\n", "").replace(
            "FILE", str(secret)))

        def mint(words):
            return subprocess.check_output([harness.program(words[0]), *words[1:]]).decode().strip()

        for token in "nonsense", mint(advice[:advice.index("--role")]):
            self.log_in(token)
            self.wait(lambda: self.find("#token").get_attribute("value") == "")
            self.expect("#login[open] #login-fault", "Refused: ")
            self.assertEqual(self.texts(ROWS), [])
        self.log_in(mint(advice))
        self.expect(ROWS, "courtyard")
        self.driver.refresh()
        self.expect(ROWS, "courtyard")
        self.assertEqual(self.driver.current_url, f"http://{self.server.http}/")

    def test_it_sends_a_token_in_clear_only_when_told_to(self):
        secret = self.secret_file()
        self.server = self.serve(DEMO, "--secret-file", secret, "--http", "127.0.0.1:0")
        self.driver.get(f"http://{self.server.http.replace('127.0.0.1', browser.REMOTE_HOST)}/")
        self.wait(self.find("#plaintext-warning").is_displayed)
        self.log_in(browser.backend_token(secret))
        self.assertTrue(self.find("#login").is_displayed())
        self.assertEqual(self.driver.execute_script("return sessionStorage.length"), 0)
        self.click("#allow-plaintext")
        self.click("#login button")
        self.expect(ROWS, "courtyard")

    def test_it_recovers_from_a_restart_into_another_world(self):
        first = self.open({"entities": [box("hall", 0, trigger={}), box("shed", 9)]})
        self.select("hall")
        self.click("#add-tester")
        self.expect(ROWS, "tester-1")
        first.crash()
        self.expect("#status", "Reconnecting")
        self.server = self.serve(
            {"entities": [box("hall", 0, trigger={"dwell": 7}), box("barn", 9)]},
            "--http", first.http)
        self.expect("#status", "Live")
        self.expect_all(ROWS, ["hall", "barn"])
        self.expect("#details", "dwell 7")
        self.assertFalse(self.find("#tester").is_displayed())

    def test_names_and_prompts_stay_text(self):
        name, prompt = '<img src=x onerror="document.title=1">', "<b id=bold>Tür &amp; 門</b>"
        server = self.open({
            "entities": [{"name": name, "tags": [prompt], "vars": {"__proto__": prompt},
                          "interactable": {"prompt": prompt}},
                         {"name": "__proto__", "vars": {"long": "x" * 500_000}}],
            "graphs": [{"name": "constructor", "gates": [{"name": name, "when": json.dumps(name)}],
                        "roots": [{"name": name, "gates": [name], "once": True, "do": []}]}]})
        server.join(room=name)
        self.click("#add-tester")
        self.expect("#press", prompt)
        self.expect("#feed li", f"tester-1 focused {name} · {prompt}")
        self.select(name)
        self.expect("#details", f"__proto__ {prompt}")
        self.expect("#why", f"tester-1 has {name} in focus,")
        self.expect(".gate", f"{name} triggered")
        self.expect("#rooms", name)
        self.assertEqual(self.texts("img[src=x], #bold"), [])
        self.select("__proto__")
        self.assertLess(len(self.texts("#details")[0]), 5000)

    def test_ten_thousand_entities_and_a_crowd(self):
        backend = self.open({"entities": [
            {"name": f"cell{n}", "prefab": "cell", "pos": [n % 100 * 5, 0, n // 100 * 5]}
            for n in range(10_000)],
            "prefabs": {"cell": {"shape": "sphere", "radius": 2, "trigger": {}}}}).backend()
        self.expect_all("#list-count", ["10,000 of 10,000"])
        self.assertLess(len(self.texts(ROWS)), 100)
        backend.send([{"op": "spawn", "name": f"ant{n}", "pos": [495, 0, 495]}
                      for n in range(1200)])
        self.expect_all("#list-count", ["11,200 of 11,200"])
        self.select("cell9999")
        self.expect("#details", "ant49 and 1,150 more")
        self.calibrate()
        self.expect_colour((496.4, 495.4), "amber")
        self.expect_colour((490.4, 495.4), "teal")

    def test_the_demo_stays_and_says_where_to_look(self):
        demo = subprocess.Popen([DEMO.with_suffix(".sh"), "--stay", "--speed", "20"], text=True,
                                stdout=subprocess.PIPE, env=harness.environment(
                                    TRIPLINE_BIN=harness.program("")))
        self.addCleanup(demo.terminate)
        self.driver.get(next(re.search(r"http://\S+", line)[0]
                             for line in demo.stdout if "inspector" in line))
        self.expect_all("#player-count", ["4"])
        self.expect("#feed li", " entered ")
        demo.terminate()
        demo.communicate(timeout=harness.TIMEOUT)
        self.expect("#notice", "The server does not answer.")

    def test_it_points_to_the_node_that_has_the_room(self):
        game = cluster.Cluster(PLATES)
        self.addCleanup(game.release)
        owner, other = (game.start("--http", "127.0.0.1:0") for _ in range(2))
        self.server = other
        owner.backend(room="a/b é")
        self.driver.get(f"http://{other.http}/#room=a%2Fb+%C3%A9")
        self.expect("#notice", f"The room is on the node {owner.name}.")
        self.expect("#status", "Elsewhere")
        self.click("#notice a")
        self.expect("#status", "Live")
        self.expect("#node", owner.name)

        owner.stop()
        self.expect("#notice", f"The room is on the node {other.name}.")
        self.click("#notice a")
        self.expect("#status", "Live")
        self.expect("#node", other.name)

        plain = game.start()
        plain.backend(room="far")
        self.driver.get(f"http://{other.http}/#room=far")
        self.expect("#notice", f"The room is on the node {plain.name}, which has no --http.")


if __name__ == "__main__":
    browser.main()
