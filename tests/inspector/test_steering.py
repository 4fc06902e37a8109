"""Test players in the inspector: what ends a drag, and how they obey walls and speed."""
import browser

PLAYER = {"tags": "player", "shape": "sphere", "radius": 0.5, "interactor": {
    "area": {"shape": "sphere", "radius": 2}}}
CORNERS = [{"name": f"corner{n}", "pos": [20 * n, 0, 15 * n]} for n in (-1, 1)]

# As on a slow link, a socket's messages stay in flight, from its next move until `deliver()`.
DELAY_MOVES = """
const send = WebSocket.prototype.send;
window.inFlight = [];
WebSocket.prototype.send = function (text) {
  if (text.includes('"op":"move"') || inFlight[0]?.socket === this)
    inFlight.push({socket: this, text});
  else send.call(this, text);
};
window.deliver = () => {
  WebSocket.prototype.send = send;
  for (const {socket, text} of inFlight) socket.send(text);
};
"""


def zone(name, x, z=0, size=(0.2, 2, 4), **trigger):
    return {"name": name, "pos": [x, 0, z], "shape": "box", "size": size, "trigger": trigger}


class Steering(browser.Case):
    def open_with(self, *entities, player=None, **world):
        self.backend = self.open({"prefabs": {"player": {**PLAYER, **(player or {})}},
                                  "entities": [*CORNERS, *entities], **world}).backend()
        self.add_test_player()

    def add_test_player(self):
        self.click("#add-tester")
        self.expect("#tester", "tester-1")
        self.calibrate()

    def position(self):
        x, _, z = self.backend.call("query", entity="tester-1")["pos"]
        return x, z

    def is_at(self, *point, within=0.1):
        return all(abs(a - b) < within for a, b in zip(self.position(), point))

    def grab(self):
        at = self.position()
        self.expect_colour(at, "blue")
        self.point_at(*at).click_and_hold().perform()

    def drag(self, *points, release=True):
        chain = self.act()
        for point in points:
            self.point_at(*point, chain=chain)
        (chain.release() if release else chain).perform()

    def expect_to_stay_at(self, *point):
        """A key press is answered after whatever the page has sent for the drag."""
        self.type("s")
        self.wait(lambda: self.is_at(point[0], point[1] + 0.25, within=0.01), self.position)

    def test_a_teleporter_ends_the_drag_in_both_modes(self):
        self.open_with(
            zone("pad", 5, size=(2, 2, 2), on_enter={"op": "teleport", "pos": [5, 0, -12]}),
            zone("trap", 5, -6, size=(40, 2, 1), once=True), zone("beyond", 9))
        for obeys in True, False:
            with self.subTest(obeys=obeys):
                self.assertEqual(self.find("#tester-obeys").is_selected(), obeys)
                self.grab()
                self.drag((3, 0), (5, 0), (5.5, 0), (12, 0), release=False)
                self.expect("#notice", "tester-1 stopped, because it was teleported.")
                self.drag((5, 0.5), (5, 0))
                self.expect_to_stay_at(5, -12)
                self.assertEqual([event["trigger"] for event in self.backend.received("enter")],
                                 ["pad"])
                self.assertEqual(len(self.backend.received("teleported")), 1)

                self.backend.call("teleport", entity="tester-1", pos=[0, 0, 0])
                self.backend = self.server.backend()
                self.click("#tester-obeys")

    def test_moves_in_flight_are_dropped_whatever_has_moved_the_player(self):
        self.open_with(zone("trap", 6, size=(1, 2, 30)),
                       {"name": "raft", "pos": [-9, 0, 9], "static": False})
        moved = "something else has moved it"
        for op, fields, end, cause in [
                ("move", {"pos": [-3, 0, 0]}, (-3, 0), moved),
                ("configure", {"pos": [-6, 0, 0]}, (-6, 0), moved),
                ("teleport", {"pos": [-6, 0, 0.25]}, (-6, 0.25), "it was teleported"),
                ("attach", {"to": "raft", "mode": "walk"}, (-6, 0.5), "it got on raft"),
                ("detach", {}, (-6, 0.75), "it got off raft")]:
            with self.subTest(op):
                self.driver.execute_script(DELAY_MOVES)
                self.grab()
                self.drag((12, 0), release=False)
                self.wait(lambda: self.driver.execute_script("return inFlight.length"))
                self.backend.call(op, entity="tester-1", **fields)
                self.driver.execute_script("deliver()")
                self.expect("#notice", f"tester-1 stopped, because {cause}.")
                self.drag((13, 0))
                self.expect_to_stay_at(*end)
                self.assertEqual(self.backend.received("enter"), [])

    def test_it_follows_a_fast_drag_round_a_corner_at_its_max_speed(self):
        self.open_with(zone("corner", 6, size=(1, 1, 1)), zone("goal", 6, 6, size=(1, 1, 1)),
                       player={"max_speed": 10}, settings={"tick_rate": 50})
        self.expect_colour((0, 0), "blue")
        drag = self.point_at(0, 0).click_and_hold()
        self.point_at(6, 6, chain=self.point_at(6, 0, chain=drag)).release()
        # The first move may arrive late and the next catch up, so count from before the drag.
        start = self.backend.call("ping")["tick"]
        drag.perform()
        _, goal = (self.backend.expect("enter", trigger=name)["tick"]
                   for name in ("corner", "goal"))
        self.assertGreaterEqual(goal - start, 53, "11 m at 10 m/s")
        self.wait(lambda: self.is_at(6, 6))
        self.assertEqual(self.backend.received("teleported"), [])

    def test_walls_and_bounds_stop_it_on_a_server_with_a_secret(self):
        secret = self.secret_file()
        token = browser.backend_token(secret)
        self.backend = self.open({
            "settings": {"bounds": {"min": [-15, -1, -8], "max": [15, 1, 8]}},
            "entities": [
                *CORNERS, {"name": "start", "pos": [0, 0, 0], "spawn_point": True},
                {"name": "gate", "pos": [6, 0, 0], "shape": "box", "size": [0.1, 4, 9],
                 "solid": True, "audience": "backend"}, zone("vault", 8.05, size=(4, 2, 4))],
        }, "--secret-file", secret, status="Connecting").backend(token=token)
        self.log_in(token)
        self.expect("#status", "Live")
        self.expect(browser.ROWS, "vault")
        self.add_test_player()

        self.grab()
        self.drag((9, 0))
        self.expect("#notice", "tester-1 is blocked by gate.")
        self.assertTrue(self.is_at(5.7, 0), self.position())
        self.assertEqual(self.backend.received("enter"), [])
        self.grab()
        self.drag((5, -12))
        self.expect("#notice", "tester-1 is blocked by the room's bounds.")
        self.assertAlmostEqual(self.position()[1], -8, delta=0.11)

        self.click("#tester-obeys")
        self.grab()
        self.drag((5, -12), (5, 0), (9, 0))
        self.backend.expect("enter", trigger="vault")

    def test_a_driver_has_its_carriers_speed_and_walls(self):
        self.open_with(
            {"name": "car", "shape": "sphere", "radius": 0.2, "static": False, "max_speed": 0},
            {"name": "fence", "pos": [6, 0, 0], "shape": "box", "size": [1, 4, 9], "solid": True})
        self.backend.call("attach", entity="tester-1", to="car", mode="drive")
        self.expect("#tester-rides", "Get off")
        self.type("d")
        self.expect("#notice", "the max_speed is 0")
        self.backend.call("configure", entity="car", max_speed=20)
        self.grab()
        self.drag((9, 0))
        self.expect("#notice", "tester-1 is blocked by fence.")
        self.assertTrue(self.is_at(5.35, 0), self.position())

    def test_its_button_has_the_current_prompt(self):
        self.open_with({"name": "lever", "pos": [1, 0, 0], "interactable": {"prompt": "Pull"}})
        self.expect("#press", "Pull")
        self.backend.call("configure", entity="lever", interactable={"prompt": "Push"})
        self.expect("#press", "Push")


if __name__ == "__main__":
    browser.main()
