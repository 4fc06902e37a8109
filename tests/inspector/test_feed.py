"""The inspector's feed: the server's history, gaps, and reading it."""
import pathlib
import tempfile
import time
import uuid

import browser
import clock
import relay
import web
from selenium.webdriver.support.select import Select

LINES = "#feed li"
WORLD = {"entities": [{"name": "chest", "interactable": {"single_use": True}},
                      {"name": "cellar", "pos": [50, 0, 0], "audience": "backend"}]}


def emit(backend, *names, **fields):
    backend.send([{"op": "emit", "name": name, **fields} for name in names])
    backend.call("ping")


def numbered(start, stop):
    return [f"n{number}" for number in range(start, stop)]


class Feed(browser.Case):
    def folder(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        return pathlib.Path(folder.name)

    def start(self, *flags, address="127.0.0.1:0", world=WORLD, **options):
        self.server = self.serve(world, "--http", address, *flags, **options)
        return self.server

    def visit(self, address=None, fragment=""):
        self.driver.get(f"http://{address or self.server.http}/{fragment}")
        self.expect("#status", "Live")

    def visit_through_link(self, fragment=""):
        link = relay.Relay(int(self.server.http.rpartition(":")[2]))
        self.addCleanup(link.close)
        self.visit(link.address, fragment)
        return link

    def cut(self, link):
        link.sever()
        self.expect("#status", "Reconnecting")

    def scroll_to(self, top):
        self.driver.execute_script("document.getElementById('feed').scrollTop = arguments[0]", top)

    def use_chest(self):
        ann = self.server.join(name="ann", pos=[0, 0, 0])
        ann.expect("focus")
        ann.call("interact")

    def test_a_filter_finds_who_used_a_chest_long_ago_in_a_busy_room(self):
        folder = self.folder()
        yesterday = clock.Clock(folder / "clock", -clock.DAY)
        server = self.start(env=yesterday.env)
        backend = server.backend(events=["interact"])
        self.use_chest()
        used_at = time.localtime(backend.expect("interact")["unix_time"])
        yesterday.set(0)
        emit(backend, *numbered(0, 3000), data="x" * 900)
        emit(backend, "latest")
        self.visit()
        self.expect(LINES, "latest")
        self.assertRegex(self.texts("#feed time")[1], r"^\d\d:\d\d:\d\d$")
        for words in "Chest interact", "used -focus":  # The server narrows only the first.
            self.fill("#feed-filter", "")
            self.type(words)
            self.expect("#feed-end", time.strftime("The room's first event was at %F", used_at))
            self.expect_all(LINES, ["ann used chest"])
            self.assertEqual(self.texts("#feed time"), [time.strftime("%F %T", used_at)])
        self.fill("#feed-filter", "")
        self.select("chest")
        self.click("#feed-selected")
        Select(self.find("#feed-kind")).select_by_value("focus")
        self.expect_all(LINES, ["ann focused chest"])

    def test_scrolling_pages_back_to_where_the_history_ends(self):
        backend = self.start("--history-bytes", 50_000).backend(events=[])
        emit(backend, *numbered(0, 2000))
        kept = [event["name"] for event in backend.call("history", limit=1000)["events"]]
        self.assertTrue(400 < len(kept) < 1000)
        self.visit()
        self.wait(lambda: self.scroll_to(1e6) or "ends here" in self.texts("#feed-end")[0])
        self.assertEqual(self.texts(LINES), ["Connected to main", *reversed(kept)])
        self.assertRegex(self.texts("#feed-end")[0], r"history ends here, at [-\d :]+\. Earlier")

    def test_a_cut_link_misses_nothing(self):
        backend = self.start().backend()
        link = self.visit_through_link()
        emit(backend, "before")
        self.expect(LINES, "before")
        self.cut(link)
        emit(backend, *numbered(0, 30))
        link.restore()
        self.expect("#status", "Live")
        emit(backend, "after")
        self.expect_all(LINES, ["after", "Connected to main", *reversed(numbered(0, 30)), "before",
                                "Connected to main"])

    def test_what_the_server_no_longer_has_is_marked(self):
        backend = self.start("--history-bytes", 4096).backend()
        emit(backend, "before")
        link = self.visit_through_link()
        self.expect(LINES, "before")
        self.cut(link)
        emit(backend, *numbered(0, 150))
        first = backend.call("history")["from_seq"]
        link.restore()
        gap = f"Events 2 to {first - 1} are missing here, and no longer in the server's history."
        self.expect_all(LINES, ["Connected to main", *reversed(numbered(first - 2, 150)), gap,
                                "Connected to main", "before"])
        self.fill("#feed-filter", "n149")
        self.expect_all(LINES, ["n149", gap])

    def test_a_restart_continues_a_stored_room_and_marks_a_new_one(self):
        data = "--data", self.folder()
        first = self.start(*data)
        link = self.visit_through_link()
        lines = ["Connected to main"]
        for name, flags, mark in [("stored", data, []), ("new", (), [
                "The room started afresh here. Its last events before that may be missing."])]:
            emit(self.server.backend(), "heard")
            self.expect_all(LINES, ["heard", *lines])
            self.cut(link)
            self.server.crash()
            emit(self.start(*flags, address=first.http).backend(), name)
            link.restore()
            lines = ["Connected to main", name, *mark, "heard", *lines]
            self.expect_all(LINES, lines)

    def test_a_players_view_has_no_history_and_marks_its_gaps(self):
        backend = self.start().backend()
        self.use_chest()
        emit(backend, "secret", entity="cellar")
        link = self.visit_through_link("#as=ann")
        self.expect_all("#feed-end", ["What ann heard earlier is not kept."])
        self.cut(link)
        emit(backend, "secret", entity="cellar")
        link.restore()
        self.expect_all(LINES, [
            "Connected to main", "Events may be missing here, because what ann heard is not kept.",
            "Connected to main"])

    def test_a_burst_does_not_move_the_reader(self):
        backend = self.open(WORLD).backend(events=[])
        emit(backend, *numbered(0, 60))
        self.wait(lambda: len(self.texts(LINES)) == 61)
        self.scroll_to(500)
        row = self.find(f"{LINES}:nth-child(25)")
        place = row.rect
        emit(backend, "rare", *["burst"] * 20_500)  # more than the page keeps
        self.expect("#feed-newer", "20,501 new events")
        self.assertEqual(row.rect, place)
        self.click("#feed-newer")
        self.wait(lambda: self.texts(LINES)[0] == "burst")
        self.fill("#feed-filter", "rare")
        self.expect_all(LINES, ["rare"])

    def test_cleared_events_can_be_shown_again(self):
        backend = self.start().backend()
        emit(backend, "old")
        self.visit()
        self.expect_all(LINES, ["Connected to main", "old"])
        self.assertFalse(self.find("#feed-restore").is_displayed())
        self.click("#feed-clear")
        emit(backend, "new")
        self.expect_all(LINES, ["new"])
        self.click("#feed-restore")
        self.expect_all(LINES, ["new", "Connected to main", "old"])
        self.assertFalse(self.find("#feed-restore").is_displayed())

    def test_an_event_that_the_history_shortens_has_a_line_and_hides_no_other(self):
        backend, data = self.start("--max-nesting", 128).backend(events=[]), []
        for _ in range(126):
            data = [data]
        emit(backend, "first")
        web.command(self.server, "emit", name="deep", data=data)
        self.visit()
        self.expect_all(LINES, [
            "Connected to main",
            "The server has left out its details, because they nest too deeply.", "first"])
        self.assertEqual(self.texts("#feed time")[1], "–")

    def test_whole_lines_fit_a_small_window(self):
        self.resize(1024, 600)
        player, chest = (str(uuid.UUID(int=n << 100)) for n in (12345, 67890))
        server = self.open({"entities": [{"name": chest, "interactable": {"prompt": "W" * 150}}]})
        server.join(name=player, pos=[0, 0, 0])
        self.expect(LINES, f"{player} focused {chest}")
        self.assertEqual(self.overflowing("#feed-panel"), [])

    def test_selected_text_holds_new_events_back(self):
        backend = self.open(WORLD).backend()
        self.expect(LINES, "Connected")
        self.act().double_click(self.find("#feed time")).perform()
        emit(backend, "later")
        self.expect("#feed-newer", "1 new event")
        self.assertEqual(self.texts(LINES), ["Connected to main"])
        self.click("h1")
        self.expect(LINES, "later")

    def test_denials_kicks_and_bans_have_their_sentences(self):
        server = self.open({"entities": [
            {"name": "door", "interactable": {"when": "world.open"}},
            {"name": "bell", "pos": [20, 0, 0], "interactable": {"cooldown": 86400}}]})
        backend, bob = server.backend(), server.join(name="bob", pos=[20, 0, 0])
        backend.call("spawn", name="ann", pos=[0, 0, 0],
                     interactor={"area": {"shape": "sphere", "radius": 2}})
        backend.call("interact", entity="ann")
        bob.call("interact")
        bob.call("interact")
        backend.call("kick", entity="bob", reason="<b>Rude", ban=3600)
        until = time.localtime(backend.expect("kicked")["banned_until"])
        backend.call("unban", entity="bob")
        self.expect(LINES, "bob was unbanned")
        self.expect(LINES, "ann was denied door · condition · world.open")
        self.expect(LINES, time.strftime("bob was kicked · <b>Rude · banned until %F %T", until))
        self.assertRegex("\n".join(self.texts(LINES)),
                         r"bob was denied bell · cooldown · 2[34] h \d+ min \d+ s left")

    def test_every_stored_kind_has_a_sentence(self):
        schemas = web.ask(self.open(WORLD), "GET", "/v1/openapi.json").body["components"]["schemas"]
        kinds = set(schemas["event"]["discriminator"]["mapping"]) - set(
            self.texts("#feed-kind option"))
        self.assertEqual(kinds, {"collider_enter", "collider_stay", "collider_exit", "moved", "ok",
                                 "pong", "redirect", "result", "snapshot"})


if __name__ == "__main__":
    browser.main()
