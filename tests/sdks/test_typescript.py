"""The TypeScript SDK in Node.js and in Chromium, from `npm pack`."""
import functools
import http.server
import json
import subprocess
import threading
import unittest

import browser
import clustered
import drivers
import guides
import harness
import npm_package
import outside
import scenario
import failover
import walls
from selenium.webdriver.common.keys import Keys

GAME = None


def setUpModule():
    global GAME
    GAME = npm_package.install(unittest.addModuleCleanup)


class InNode(scenario.Scenario, failover.Failover, walls.Walls, harness.Case):
    websocket = True

    def driver_command(self):
        return ["node", GAME / "driver.js"]


class Scripts(harness.Case):
    def node(self, text, world=scenario.WORLD):
        url = f"ws://{self.serve(world, '--http', '127.0.0.1:0').http}/v1/ws"
        (GAME / "script.js").write_text(text.replace("ws://127.0.0.1:8080/v1/ws", url))
        return outside.run("node", GAME / "script.js", url, timeout=60)

    def as_backend(self, text):
        return self.node("""
            import { Client } from "tripline";
            import WebSocket from "ws";
            const join = (options) => new Client(process.argv[2], { WebSocket, ...options });
            const room = join({ role: "backend" });
            %s
            await room.leave();""" % text).splitlines()

    def test_the_guides_player(self):
        player = guides.shown("typescript", "js", "ann.press")
        self.assertEqual(player, (guides.SDKS / "typescript/example.js").read_text())
        self.assertEqual(self.node(player, outside.DEMO), outside.PLAYED)

    def test_the_guides_backend(self):
        self.assertEqual(self.node(guides.shown("typescript", "ts", "backend"), outside.DEMO),
                         "0 in the courtyard\n")

    def test_the_types_take_the_guide_and_catch_mistakes(self):
        (GAME / "ws.d.ts").write_text('declare module "ws";')
        (GAME / "typed.ts").write_text(guides.shown("typescript", "ts", "backend") + """
            room.on("enter", (event) => event.pos[2].toFixed());
            room.visible.get("bob")?.pos?.[0].toFixed();
            // @ts-expect-error
            room.visible.delete("bob");
            // @ts-expect-error
            room.on("enter", (event) => event.target);
            // @ts-expect-error
            room.send({ op: "add", var: "gold", value: "50" });
            // @ts-expect-error
            room.call({ op: "spawn", name: "a", trigger: { onse: true } });""")
        outside.run(npm_package.MODULES / ".bin/tsc", "--strict", "--noEmit", "--module",
                    "nodenext", "--skipLibCheck", "typed.ts", "ws.d.ts", cwd=GAME)

    def test_a_view_of_20000_objects(self):
        printed = self.node("""
            import { Client } from "tripline";
            import WebSocket from "ws";
            const ann = new Client(process.argv[2], { WebSocket, pos: [0, 0, 0] });
            const { visible } = ann;
            await new Promise((resolve) => ann.on("spawned", resolve));
            const last = visible.get("e19999"), { shape, radius } = last.description;
            console.log(visible.size, shape, radius, last.rot[3], last.inside[0]);
            ann.move([0, 0, 500]);
            await new Promise((resolve) => ann.on("*", () => visible.size === 1 && resolve()));
            console.log(visible.has(ann.entity), last.inside.length);
            await ann.leave();""", self.world_file(scenario.crowd(20000)))
        self.assertEqual(printed, "20001 sphere 0.25 1 field\ntrue 0\n")

    def test_what_json_would_garble(self):
        self.assertEqual(self.as_backend("""
            await room.call({ op: "spawn", name: "a", shape: "point" });
            await room.call({ op: "moves", entities: ["a"], pos: new Float32Array([10, 0, 0]) });
            console.log(...(await room.call({ op: "query", entity: "a" })).within);
            await room.call({ op: "set", entity: "a", var: "v", value: NaN, key: 1 })
              .catch((error) => console.log(error.code));"""), ["hall", "bad_value"])

    def test_a_listener_that_throws_does_not_stop_the_others(self):
        self.assertEqual(self.as_backend("""
            process.on("uncaughtException", (error) => console.log(error.message));
            room.on("welcome", () => { throw new Error("mine"); });
            room.on("*", (event) => console.log(event.ev));
            room.on("snapshot", () => console.log("stopped"))();
            await room.call({ op: "ping" });"""), ["welcome", "snapshot", "mine"])

    def test_a_keyed_command_keeps_the_games_ref(self):
        self.assertEqual(self.as_backend("""
            room.on("ok", (event) => console.log(event.ref));
            const add = { op: "add", entity: "$world", var: "n", value: 1 };
            room.send([{ ...add, key: "a" }, { ...add, key: "b", ref: 0 }]);
            await room.call({ op: "ping" });"""), ["0"])

    def test_a_refused_join_rejects(self):
        self.assertEqual(self.as_backend("""
            await join({ prefab: "none" }).joined.catch((error) => console.log(error.code));
            """), ["bad_value"])


class Files(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *message):
        pass


class Page(drivers.Driver):
    def __init__(self, chromium, origin):
        self.clients, self.chromium = [], chromium
        chromium.get(f"{origin}/driver.html")

    def ask(self, *words):
        return json.loads(self.chromium.execute_script("return handleRequest(arguments[0])",
                                                       " ".join(map(str, words))))

    def close(self):
        faults = [line for line in self.chromium.get_log("browser") if line["source"] != "network"]
        self.chromium.get("about:blank")
        assert not faults, faults


@unittest.skipIf(subprocess.run("chromedriver --version", shell=True).returncode, "no Chromium")
class InChromium(scenario.Scenario, clustered.Clustered, harness.Case):
    websocket = True

    @classmethod
    def setUpClass(cls):
        (GAME / "driver.html").write_text("""<!doctype html><meta charset="utf-8">
            <script type="importmap">
              {"imports": {"tripline": "./node_modules/tripline/dist/index.js"}}</script>
            <script type="module">
              import { handleRequest } from "./driver_core.js";
              window.handleRequest = handleRequest;</script>""")
        files = http.server.ThreadingHTTPServer(("127.0.0.1", 0),
                                                functools.partial(Files, directory=GAME))
        threading.Thread(target=files.serve_forever, daemon=True).start()
        cls.addClassCleanup(files.server_close)
        cls.addClassCleanup(files.shutdown)
        cls.origin = f"http://127.0.0.1:{files.server_port}"
        cls.chromium = browser.start()
        cls.addClassCleanup(cls.chromium.quit)

    def open_driver(self):
        return Page(self.chromium, self.origin)

    def server_flags(self):
        return [*super().server_flags(), "--allow-origin", self.origin]

    def test_the_example_page(self):
        server = self.serve(outside.DEMO, *self.server_flags())
        self.chromium.get(f"{self.origin}/example.html?server={server.http}")
        hud, body = (self.chromium.find_element("css selector", what) for what in ("#hud", "body"))
        for keys, shown in (("", "At -4, in nothing."),
                            (Keys.RIGHT * 11, "At 7, in courtyard. E: Open the chest"),
                            ("e", "At 7, in courtyard.")):
            body.send_keys(keys)
            server.wait(lambda: hud.text == shown, lambda: f"{shown}, not {hud.text}")
        others = self.chromium.find_element("css selector", "#others")
        bob = server.join(name="bob", pos=[1, 0, 0])
        server.wait(lambda: others.text == "bob is at 1.", lambda: others.text)
        bob.call("move", pos=[2, 0, 0])
        server.wait(lambda: others.text == "bob is at 2.", lambda: others.text)


if __name__ == "__main__":
    unittest.main()
