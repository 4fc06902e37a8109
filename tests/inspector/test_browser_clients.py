"""A browser's own WebSocket and EventSource, as a game's page would use them."""
import re

import browser
import harness
import web

WORLD = {"entities": []}


class Clients(browser.Case):
    def setUp(self):
        super().setUp()
        self.server = self.serve(WORLD, *web.HTTP)
        self.driver.get(f"http://{self.server.http}/healthz")

    def expect_received(self, *names):
        def received():
            return self.driver.execute_script("return received")

        self.wait(lambda: received() == list(names), received)

    def emit(self, name):
        web.command(self.server, "emit", room="b", name=name)

    def test_a_websocket_that_offers_subprotocols_plays_until_its_room_is_deleted(self):
        self.driver.execute_script("""
            const socket = new WebSocket(`ws://${location.host}/v1/ws`, ["json", "v2"]);
            window.received = [];
            socket.onopen = () => socket.send(JSON.stringify({op: "hello", room: "b"}));
            socket.onmessage = () => received.length || received.push(socket.protocol);
            socket.onclose = ({code, wasClean}) => received.push(code, wasClean);""")
        self.expect_received("json")
        web.ask(self.server, "DELETE", "/v1/rooms/b")
        self.expect_received("json", 4027, True)

    def test_the_manual_s_reader_notices_a_restart_and_stops_at_a_deletion(self):
        guide = (harness.SOURCE / "docs/backends.md").read_text()
        self.emit("early")
        self.driver.execute_script(re.search(r"async function follow.*?\n}\n", guide, re.S)[0] + """
            window.received = [];
            const plainFetch = fetch;
            window.fetch = async (url) => {
              const answer = await plainFetch(url);
              if (!answer.ok) received.push(answer.status);
              return answer;
            };
            follow("/v1/rooms/b",
                   (event) => received.push(event.name ?? event.code ?? event.ev));""")
        self.expect_received("snapshot")
        self.emit("first")
        self.expect_received("snapshot", "first")

        self.driver.execute_script("received.length = 0")
        self.driver.set_network_conditions(offline=True, latency=0, throughput=-1)
        self.server.crash()
        self.server = self.serve(WORLD, "--http", self.server.http)
        for name in "abc":  # more events than the old server had numbered
            self.emit(name)
        self.driver.delete_network_conditions()
        self.expect_received("snapshot")
        self.emit("second")
        self.expect_received("snapshot", "second")

        web.ask(self.server, "DELETE", "/v1/rooms/b")
        self.expect_received("snapshot", "second", "deleted", 404)
        self.assertEqual(len(web.ask(self.server, "GET", "/v1/rooms").body), 1)


if __name__ == "__main__":
    browser.main()
