"""What the inspector says when the server, the link, the room or the world file is not well."""
import json
import resource
import signal
import tempfile

import browser
import cluster
import relay
import web
from browser import ROWS

WORLD = {"vars": {"motto": "onward"},
         "graphs": [{"name": "quest", "gates": [{"name": "done", "when": "world.done"}],
                     "roots": [{"name": "end", "gates": ["done"], "once": True, "do": []}]}],
         "entities": [{"name": "chest", "interactable": {"prompt": "Open", "cooldown": 3}}]}
COUNTS = "#entity-count, #player-count, #event-rate, #tick-time"

HOLD_COMMANDS = """
const send = WebSocket.prototype.send, held = [];
WebSocket.prototype.send = function (text) { held.push([this, text]); };
window.release = () => {
  WebSocket.prototype.send = send;
  for (const [socket, text] of held) if (socket.readyState === WebSocket.OPEN) socket.send(text);
};
"""


class Status(browser.Case):
    def expect_status(self, label, notice):
        self.wait(lambda: self.texts("#status") == [label] and notice in self.texts("#notice")[0],
                  lambda: f"{label}, {notice}: {self.texts('#status, #notice')}")
        self.assertEqual(self.find("#status").get_attribute("data-kind"), "bad")
        self.assertEqual(self.texts(COUNTS), ["–"] * 4)

    def expect_recovery(self):
        self.expect_all("#status, #notice", ["Live", ""])
        web.command(self.server, "emit", name="again")
        self.expect("#feed li", "again")

    def look_at_chest(self):
        self.expect("#details", "motto onward")
        self.expect("#gates", "quest")
        self.click("#add-tester")
        self.expect("#feed li", "tester-1 focused chest")
        self.select("chest")
        self.expect("#why", "chest")

    def expect_nothing_of_the_room(self):
        page = self.texts("body")[0] + self.find("#why-subject").get_attribute("value")
        self.assertEqual([word for word in ("chest", "onward", "quest", "tester") if word in page],
                         [])
        self.assertEqual(self.texts(f"{ROWS}, #tick-peak"), ["–"])
        self.expect_all("#list-count, #gates, #feed-end", ["–", "", ""])

    def test_a_stopped_server(self):
        server = self.open(WORLD)
        self.look_at_chest()
        self.expect("#why", "would be accepted")
        server.process.send_signal(signal.SIGSTOP)
        try:
            self.expect_status("No answer", "The server has not answered for")
            self.expect_all("#why", ["Waiting for the server."])
        finally:
            server.process.send_signal(signal.SIGCONT)
        self.expect_recovery()

    def test_a_link_that_drops_silently(self):
        self.server = self.serve(WORLD, *web.HTTP)
        link = relay.Relay(int(self.server.http.rpartition(":")[2]))
        self.addCleanup(link.close)
        self.driver.get(f"http://{link.address}/")
        self.expect("#status", "Live")
        self.click("#add-tester")
        self.expect("#tester", "tester-1")
        link.hold()
        web.command(self.server, "emit", name="meanwhile")
        self.expect_status("No answer", "or the network is down")
        link.abandon_held()
        self.expect_recovery()
        self.assertEqual(self.texts("#feed li").count("meanwhile"), 1)
        self.assertFalse(self.find("#tester").is_displayed())
        self.click("#add-tester")
        self.expect("#tester", "tester-")

    def test_a_room_that_is_silent_while_the_server_answers(self):
        self.open(WORLD)
        self.driver.execute_script(HOLD_COMMANDS)
        self.expect_status("No answer", "The server answers, but the room has not for")
        self.driver.execute_script("release()")
        self.expect_recovery()

    def test_a_full_disk(self):
        data = tempfile.TemporaryDirectory()
        self.addCleanup(data.cleanup)
        server = self.open(WORLD, "--data", data.name)
        backend, unlimited = server.backend(), resource.RLIM_INFINITY
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (4096, unlimited))
        backend.send({"op": "emit", "name": "meanwhile"})
        self.expect_status("Paused", "because writing to the disk fails: ")
        self.assertNotIn("not in the room", self.texts("#details")[0])
        resource.prlimit(server.process.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        self.expect_recovery()
        self.wait(lambda: self.texts("#feed li").count("meanwhile") == 1)

    def test_a_cluster_with_long_names_another_nodes_room_and_no_nats(self):
        self.resize(1024, 600)
        game = cluster.Cluster(self.world_file(WORLD), *web.HTTP)
        self.addCleanup(game.release)
        self.server, other = (game.start(name=f"tripline-eu-west-{n}-" + "7d9f8b6c" * 5)
                              for n in (1, 2))
        self.server.backend()
        other.join(name="ann", room="far")
        self.driver.get(f"http://{self.server.http}/")
        self.expect("#node", self.server.name)
        self.look_at_chest()
        self.assertEqual(self.overflowing("header", but="#node-name"), [])
        self.assertGreater(self.find("#node-name").rect["width"], 80)

        self.driver.get(f"http://{self.server.http}/#room=far")
        self.expect_status("Elsewhere", f"The room is on the node {other.name}.")
        self.expect_nothing_of_the_room()
        self.assertEqual(self.overflowing("header", but="#node-name"), [])
        other.stop()

        self.driver.back()
        self.expect("#status", "Live")
        game.nats.kill()
        self.expect_status("Paused", "NATS")
        game.nats.start()
        self.expect_recovery()

    def test_a_room_that_the_token_forbids(self):
        secret = self.secret_file()
        server = self.open(WORLD, "--secret-file", secret, status="Connecting")
        self.log_in(browser.backend_token(secret, "--room", "main"))
        self.look_at_chest()
        self.driver.get(f"http://{server.http}/#room=other")
        self.expect_status("Forbidden", 'the token is only for room "main"')
        self.expect_nothing_of_the_room()
        self.click("#change-token")
        self.log_in(browser.backend_token(secret))
        self.expect_status("No such room", "The server has no such room.")

    def test_a_faulty_world_file_and_then_a_new_prompt(self):
        path = self.world_file(WORLD)
        self.open(path, "--watch")
        path.write_text(json.dumps(WORLD).replace("cooldown", "<b>cooldwn"))
        self.expect("#faults li", "<b>cooldwn")
        self.driver.refresh()
        self.expect("#faults li", f"{path}:1:")
        self.look_at_chest()
        self.expect("#press", "Open")

        path.write_text(json.dumps(WORLD).replace("Open", "Loot").replace(": 3", ": 45"))
        self.expect("#details", "prompt Loot")
        self.expect("#details", "cooldown 45")
        self.expect("#press", "Loot")
        self.wait(lambda: not self.find("#faults").is_displayed())


if __name__ == "__main__":
    browser.main()
