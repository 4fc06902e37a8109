"""The TypeScript SDK in Node.js and in Chromium, from `npm pack`."""
import functools
import http.server
import json
import os
import pathlib
import subprocess
import threading
import unittest

import browser
import cluster
import clustered
import drivers
import guides
import harness
import jwt
import lag
import moving
import moving_world
import namespace
import nginx
import npm_package
import outside
import scenario
import failover
import walls
import web
from selenium.webdriver.common.keys import Keys

GAME = None


def setUpModule():
    global GAME
    # A test in a namespace runs this again, and reuses the package.
    if "INSTALLED_GAME" not in os.environ:
        os.environ["INSTALLED_GAME"] = str(npm_package.install(unittest.addModuleCleanup))
    GAME = pathlib.Path(os.environ["INSTALLED_GAME"])


class InNode(scenario.Scenario, failover.Failover, walls.Walls, moving.Moving,
             lag.LagCompensation, harness.Case):
    websocket = True
    test_without_a_rewind_fair_presses_miss = None  # It says nothing about the SDK.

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

    def test_the_guides_rider_shoots_the_guard_from_the_lift(self):
        world = moving_world.build()
        moving_world.entity(world, "lift")["motion"]["path"] = [[-5, 0, 2], [-5, 6, 2]]
        moving_world.entity(world, "guard")["motion"]["speed"] = 0.5
        printed = self.node("""
            import { Client } from "tripline";
            import WebSocket from "ws";
            const ann = new Client(process.argv[2], { WebSocket, pos: [-5, 0, 2] });
            %s
            await new Promise((resolve) => ann.on("attached", resolve));
            const frames = setInterval(frame, 50);
            const { target } = await new Promise((resolve) => ann.on("hit", resolve));
            console.log(target, ann.ride.mode, { ...ann.visible.get("guard") }.pos[0] > 0);
            const { pos: [, , z] } = await new Promise((resolve) => ann.on("detached", resolve));
            console.log(z > 3.5 && z < 5);
            clearInterval(frames);
            await ann.leave();""" % guides.shown("typescript", "js", "ann.act"), world)
        self.assertEqual(printed, "guard walk true\ntrue\n")

    def test_the_clock_follows_a_server_that_loses_ticks(self):
        """The test sets the time. The server makes 10 ticks a second, and then loses 2 seconds."""
        printed = self.node("""
            import { Client } from "tripline";
            let now = 0, serverTick = 100, socket, probe, pings = 0;
            performance.now = () => now;
            globalThis.setInterval = (callback) => void (probe = callback);
            const tell = (event) =>
              socket.onmessage({ data: JSON.stringify([{ tick: serverTick, ...event }]) });
            class Scripted {
              constructor() { socket = this; }
              send(text) {
                const { op, ref } = JSON.parse(text);
                if (op === "ping" && ++pings) tell({ ev: "pong", ref });
              }
            }
            const ann = new Client("ws://localhost/", { WebSocket: Scripted });
            tell({ ev: "welcome", entity: "ann", tick_rate: 10, epoch: 0 });
            ann.on("pong", () => console.log("a pong"));
            async function play(seconds, ticksPerSecond) {
              for (let second = 0; second < seconds; second++) {
                const before = ann.tick;
                [now, serverTick] = [now + 1000, serverTick + ticksPerSecond];
                if (ann.tick !== before) console.log("it moved within a frame");
                probe();
                await null;
                if (ann.tick < before) console.log("it went back");
              }
              console.log(Math.round(ann.tick), serverTick, pings, ann.visible.get("rat")?.pos[0]);
            }
            await play(2, 10);
            tell({ ev: "spawned", entity: "rat", pos: [0, 0, 0], motion: { tick_rate: 10,
              pos: [0, 0, 0], path: [[99, 0, 0]], speed: 1, next: 0, departs: serverTick } });
            await play(2, 10);
            await play(2, 0);
            await play(6, 10);""")
        self.assertEqual(printed.splitlines(), ["120 120 0 undefined", "140 140 2 2",
                                                "160 140 4 4", "200 200 10 8"])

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


class Networks(cluster.Case):
    SECRET = "a secret of more than thirty-two bytes"

    def script(self, text, **variables):
        """Its lines. `outcome(url, options)` says how a join ends."""
        token = jwt.encode({"role": "backend", "exp": 2 ** 32}, self.SECRET)
        (GAME / "script.js").write_text("""
            import { Client } from "tripline";
            import WebSocket from "ws";
            const token = "%s";
            async function outcome(url, options) {
              try {
                const client = new Client(url, { WebSocket, role: "backend", ...options });
                await client.call({ op: "ping" });
                await client.leave();
                return "joined";
              } catch ({ code, message }) {
                return `${code} ${message}`;
              }
            }
            %s""" % (token, text))
        return outside.run("node", GAME / "script.js", timeout=60, **variables).splitlines()

    def serve_with_secret(self, *flags):
        return self.serve(scenario.WORLD, "--secret-file", self.world_file(self.SECRET), *flags)

    @namespace.isolated(namespace.IPV4, namespace.IPV6)
    def test_a_token_goes_in_clear_only_to_loopback_unless_allowed(self):
        self.serve_with_secret("--http", "[::]:8080", "--allow-plaintext")
        local = ["localhost", "127.0.0.2", "[::1]", "[::ffff:127.0.0.1]"]
        remote = [namespace.IPV4, f"[{namespace.IPV6}]", f"[::ffff:{namespace.IPV4}]"]
        printed = self.script("""
            for (const allowPlaintext of [undefined, true])
              for (const host of %s)
                console.log(await outcome(`ws://${host}:8080/v1/ws`, { token, allowPlaintext }));
            """ % json.dumps(local + remote))
        self.assertEqual([line.split()[0] for line in printed],
                         ["joined"] * 4 + ["forbidden"] * 3 + ["joined"] * 7)
        self.assertIn("use wss://, or set allowPlaintext", printed[4])

    def test_no_redirect_or_late_token_gets_round_that(self):
        printed = self.script("""
            async function trace(url, options, redirect, lateToken) {
              const steps = [], answers = [{ ev: "redirect", ...redirect },
                                           { ev: "error", code: "version" }];
              class Scripted {
                constructor(url) {
                  this.url = url;
                  setTimeout(() => this.onopen());
                }
                send(text) {
                  steps.push(`${this.url} ${JSON.parse(text).token}`);
                  this.onmessage({ data: JSON.stringify([answers.shift()]) });
                  this.onclose?.({ code: 1000 });
                }
                close() {}
              }
              try {
                const client = new Client(url, { ...options, WebSocket: Scripted });
                client.token ??= lateToken;
                console.log([...(await client.closed) && steps, client.failure.code].join(", "));
              } catch ({ code }) {
                console.log("throws", code);
              }
            }
            const far = { http: "http://[2001:db8::1]:81" }, own = { token: "own" };
            await trace("ws://[::1]/", {}, far);
            await trace("ws://[::1]/", own, far);
            await trace("ws://[::1]/", {}, { ...far, token: "handover" });
            await trace("ws://[::1]/", { ...own, allowPlaintext: true }, far);
            await trace("wss://a.test/", { ...own, allowPlaintext: true }, far);
            await trace("ws://[::1]/", own, { http: "https://b.test:443" });
            await trace("ws://[::1]/", {}, { http: "http://[::]:81" });
            await trace("ws://a.test/", {}, far, "late");
            await trace("wss://a.test/,ws://127.0.0.1.test/", own, far);""")
        self.assertEqual(printed, [
            "ws://[::1]/ undefined, ws://[2001:db8::1]:81/ undefined, version",
            "ws://[::1]/ own, forbidden",
            "ws://[::1]/ undefined, forbidden",
            "ws://[::1]/ own, ws://[2001:db8::1]:81/ own, version",
            "wss://a.test/ own, wss://[2001:db8::1]:81/ own, version",
            "ws://[::1]/ own, wss://b.test/ own, version",
            "ws://[::1]/ undefined, malformed",
            "forbidden",
            "throws forbidden"])

    @namespace.isolated(namespace.IPV6)
    def test_it_follows_a_redirect_over_ipv6(self):
        first, owner = self.cluster(scenario.WORLD, "--http", f"[{namespace.IPV6}]:0", "--insecure",
                                    "--lease", 60, nodes=2).nodes
        owner.backend(room="far")
        join = f'console.log(await outcome("ws://{first.http}/v1/ws", {{ room: "far" }}))'
        self.assertEqual(self.script(join), ["joined"])

    @namespace.isolated(namespace.IPV6)
    def test_wss_through_the_manuals_proxy(self):
        self.serve_with_secret("--http", nginx.UPSTREAM)
        cert, key = web.certificate(outside.new_folder(self.addCleanup), "proxy", namespace.IPV6)
        nginx.start(self, cert, key)
        join = f'console.log(await outcome("wss://[{namespace.IPV6}]/v1/ws", {{ token }}))'
        self.assertEqual(self.script(join, NODE_EXTRA_CA_CERTS=str(cert)), ["joined"])
        self.assertRegex(self.script(join)[0], "^network .*self.signed certificate")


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
