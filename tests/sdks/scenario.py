"""The tests that every SDK must pass with the same events. README.md says how to add an SDK."""
import json
import pathlib
import tempfile
import time

import jwt

import drivers
import proxy
import stream_proxy
import web

WORLD = pathlib.Path(__file__).with_name("world.yaml")
LONG_TIMEOUT, SHORT_TIMEOUT = 30, 2  # seconds of silence that count as a lost connection
SECRET = "secret" * 6
NAME_FIELDS = ("code", "trigger", "target", "var", "entity")


def token(**claims):
    return jwt.encode({"exp": time.time() + 600, **claims}, SECRET, "HS256")


def crowd(count):
    """A world with this many objects near the origin, all inside the trigger `field`."""
    return json.dumps({
        "prefabs": {"player": {"shape": "point", "max_speed": False},
                    "sheep": {"shape": "sphere", "radius": 0.25, "static": False}},
        "entities": [{"name": "field", "shape": "sphere", "radius": 45, "trigger": {}},
                     *({"name": f"e{n}", "prefab": "sheep",
                        "pos": [n % 25, n // 25 % 25, n // 625 / 2]}
                       for n in range(count))]})


def summarize(event):
    """Summarizes an event, as in "exit porch left". A * marks one that has no `seq`, because
    it is synthetic or only changes the view."""
    words = [event["ev"], next((event[key] for key in NAME_FIELDS if event.get(key)), None),
             event.get("reason"), event.get("resumed") and "resumed"]
    unnumbered = event["ev"] in ("welcome", "snapshot", "error", "denied")
    return " ".join(filter(None, words)) + ("" if unnumbered or event.get("seq") else " *")


class Fixture:
    """The helpers that the shared tests use. Mix it into a harness.Case."""

    websocket = False

    def driver_command(self):
        raise NotImplementedError

    def open_driver(self):
        return drivers.Driver(self.driver_command())

    def server_flags(self):
        return ["--http", "127.0.0.1:0"] if self.websocket else []

    def setUp(self):
        self.driver = self.open_driver()
        self.addCleanup(self.driver.close)

    def start(self, *flags, world=WORLD):
        """Starts a server. If there is a proxy already, it now forwards to the new server."""
        self.server = self.serve(world, *self.server_flags(), *flags)
        port = int(self.server.http.rsplit(":", 1)[1]) if self.websocket else self.server.port
        if not hasattr(self, "proxy"):
            self.proxy = (stream_proxy.StreamProxy if self.websocket else proxy.Proxy)(port)
            self.addCleanup(self.proxy.close)
        self.proxy.server_port = port

    def stop(self):
        """Stops the server while polling the clients, so that they see it and need no timeout."""
        self.server.process.terminate()
        self.until(lambda: self.server.process.poll() == 0)

    def with_secret_and_data(self):
        data = tempfile.TemporaryDirectory()
        self.addCleanup(data.cleanup)
        return "--secret-file", self.world_file(SECRET), "--data", data.name

    def listed(self, nodes, between=","):
        return between.join(f"ws://{node.http}/v1/ws" if self.websocket else node.address
                            for node in nodes)

    def connect(self, name, role="player", timeout=LONG_TIMEOUT, reconnect=120, token="-",
                address=None):
        client = drivers.Client(self.driver, name)
        client.do("join", address or self.proxy.address, role, timeout, reconnect, token)
        return client

    def player(self, name, **options):
        client = self.connect(name, **options)
        self.expect(client, f"welcome {name}", "snapshot", f"spawned {name}")
        return client

    def backend(self, **options):
        client = self.connect("boss", "backend", **options)
        self.expect(client, "welcome", "snapshot")
        return client

    def until(self, condition):
        self.server.wait(lambda: self.driver.poll() or condition(), lambda: [
            (client.name, client.view, client.answers, [*map(summarize, client.events[-12:])])
            for client in self.driver.clients])

    def expect(self, client, *expected):
        """Asserts that exactly these events come next, and returns them."""
        self.until(lambda: len(client.events) >= client.read + len(expected))
        events = client.events[client.read:client.read + len(expected)]
        client.read += len(expected)
        self.assertEqual([*map(summarize, events)], [*expected])
        return events

    def expect_answers(self, client, *expected):
        self.until(lambda: len(client.answers) >= len(expected))
        self.assertEqual(client.answers, [*expected])
        client.answers.clear()

    def assert_has(self, found, **expected):
        self.assertEqual({key: found.get(key) for key in expected}, expected)

    def expect_close(self, client, failure):
        self.until(lambda: client.view["state"] == "closed")
        self.assert_has(client.view, failure=failure, inside=[], focused=[], visible={})

    def assert_sees(self, client, *names):
        self.assertCountEqual(client.view["visible"], names)

    def assert_object(self, client, name, **expected):
        found = client.view["visible"][name]
        self.assert_has({**found, "tags": sorted(found["tags"])}, **expected)

    def assert_same_events(self, client, direct):
        """Asserts that the client has the same numbered events as a plain ENet client, field for
        field."""
        direct.call("ping")
        expected = [event for event in direct.events
                    if "seq" in event and event["ev"] not in ("welcome", "snapshot")]
        self.until(lambda: any(event.get("seq") == expected[-1]["seq"] for event in client.events))
        received = [event for event in client.events[2:]
                    if event.get("seq") and event["ev"] != "welcome"]
        self.assertEqual([*map(summarize, received)], [*map(summarize, expected)])
        for ours, theirs in zip(received, expected):
            # Lua cannot tell an empty map from an empty list.
            self.assert_has(ours, **{key: [] if value == {} and ours.get(key) == [] else value
                                     for key, value in theirs.items()})


class Scenario(Fixture):
    def test_a_player_walks_presses_holds_and_teleports(self):
        self.start()
        direct, backend = self.server.backend(), self.backend()
        ann = self.player("Zoë")
        self.assert_has(ann.view, state="joined", entity="Zoë", epoch=0, inside=[], focused=[])
        ann.do("press")
        self.expect(ann, "denied no_focus")

        ann.do("move", 0.5, 0, 0)
        enter, _ = self.expect(ann, "enter porch", "focus chest")
        self.assert_has(enter, id=3, object="Zoë")
        self.assertAlmostEqual(enter["pos"][0], -2.4, 3)
        self.assertEqual(ann.view["inside"], ["porch"])
        self.assert_has(*ann.view["focused"], target="chest", prompt="Öffnen 🗝", hold=0)
        ann.do("press")
        self.assert_has(self.expect(ann, "interact chest", "unfocus chest used")[0], index=5)

        ann.do("move", 10, 0, 0)
        self.expect(ann, "exit porch left", "empty porch", "enter hall", "focus winch")
        ann.do("press")
        self.assert_has(*self.expect(ann, "hold winch"), seconds=600)
        ann.do("release")
        self.expect(ann, "hold_end winch", "denied winch cancelled")

        direct.call("teleport", entity="Zoë", pos=[17, 0, 0])
        self.expect(ann, "teleported Zoë teleport", "exit hall teleported", "empty hall",
                    "unfocus winch left")
        self.assert_has(ann.view, epoch=1, inside=[], focused=[])
        ann.do("move", 20, 0, 0)  # The server drops it unless it has the new epoch.
        self.expect(ann, "enter snare", "disabled snare")
        self.assert_has(ann.view, inside=[])
        ann.do("move", 30, 0, 0)
        self.expect(ann, "enter cellar", "focus tap")
        ann.do("press")
        self.expect(ann, "hold tap", "interact tap")

        ann.do("leave")
        self.expect(ann, "unfocus tap disconnected *", "exit cellar disconnected *")
        self.expect_close(ann, None)
        direct.expect("despawned", entity="Zoë")  # at once, whatever the grace
        self.assert_same_events(backend, direct)

    def test_a_backend_commands(self):
        self.start()
        direct, backend = self.server.backend(), self.backend()
        backend.do("spawn", "orb")
        backend.do("add_gold", "orb", 2.5, "-")
        backend.do("add_gold", "nobody", 1, "-")
        self.expect_answers(backend, "ok", "ok", "unknown_entity")
        self.assert_has(direct.call("query", entity="orb"), pos=[1.5, 2, -3], tags=["a", "b"],
                        radius=0.5, vars={"owner": "Zoë", "gold": 2.5},
                        trigger={"id": 7, "enabled": True})
        direct.call("emit", name="all", data={"list": [1, -2**40, 0.1, True, "🗝", {"a": False}]})
        self.assert_same_events(backend, direct)

    def test_another_player_walks_into_view_and_out_and_quits(self):
        self.start()
        direct, ann = self.server.backend(), self.player("ann")
        self.assert_sees(ann, "ann")
        self.assert_object(ann, "ann", prefab="player", pos=[-10, 0, 0], yaw=0, enabled=True)
        bob = self.server.join(name="bob", pos=[100, 0, 0], yaw=90)
        for var, value in ("health", 7), ("gold", 5):
            direct.call("set", entity="bob", var=var, value=value)
        direct.call("tag", entity="bob", tag="red")

        bob.call("move", pos=[35, 0, 0])
        self.expect(ann, "appeared bob *")
        self.assert_object(ann, "bob", prefab="player", pos=[35, 0, 0], tags=["red"],
                           vars={"health": 7}, enabled=True, used=False, inside=[], focused=[])
        self.assertAlmostEqual(ann.view["visible"]["bob"]["yaw"], 90, 3)
        bob.call("move", pos=[30, 0, 0])
        self.expect(ann, "enter cellar", "focus tap")
        self.assert_object(ann, "bob", inside=["cellar"], focused=["tap"])
        self.assert_has(ann.view, inside=[], focused=[])

        ann.do("move", -100, 0, 0)
        self.expect(ann, "disappeared bob *")
        self.assert_sees(ann, "ann")
        ann.do("move", -10, 0, 0)
        self.expect(ann, "appeared bob *")
        self.assert_object(ann, "bob", pos=[30, 0, 0], inside=["cellar"], focused=["tap"])

        # Only `disappeared` tells ann that this visit and focus are over.
        ann.do("move", -100, 0, 0)
        self.expect(ann, "disappeared bob *")
        bob.call("move", pos=[35, 0, 0])
        ann.do("move", -10, 0, 0)
        self.expect(ann, "appeared bob *")
        self.assert_object(ann, "bob", pos=[35, 0, 0], inside=[], focused=[])

        cat = self.player("cat")
        self.assert_sees(cat, "ann", "bob", "cat")
        self.assert_object(cat, "bob", pos=[35, 0, 0], tags=["red"], vars={"health": 7})
        self.expect(ann, "spawned cat")
        cat.do("leave")
        self.expect(ann, "despawned cat")
        self.assert_sees(ann, "ann", "bob")

    def test_the_view_follows_vars_tags_and_switches(self):
        self.start()
        direct, backend, ann = self.server.backend(), self.backend(), self.player("ann")
        name = "__proto__"

        def change(op, event, **fields):
            direct.call(op, entity=name, **fields)
            self.expect(ann, event)

        direct.call("spawn", name=name, prefab="keg", pos=[-20, 0, 0])
        self.expect(ann, f"spawned {name}")
        self.assert_object(ann, name, prefab="keg", tags=["wood"], vars={"health": 3})
        change("set", "changed __proto__", var="__proto__", value="Zoë")
        change("set", "changed health", var="health", value=False)
        change("tag", f"tagged {name}", tag="wet")
        change("disable", f"disabled {name}", component="interactable")
        self.assert_object(ann, name, tags=["wet", "wood"], enabled=True,
                           vars={"health": False, "__proto__": "Zoë"})
        change("set", "changed health", var="health", value=None)
        change("untag", f"untagged {name}", tag="wood")
        change("disable", f"disabled {name}")
        expected = {"tags": ["wet"], "vars": {"__proto__": "Zoë"}, "enabled": False}
        self.assert_object(ann, name, **expected)
        self.assert_object(self.player("bob"), name, **expected)
        self.expect(ann, "spawned bob")
        change("configure", f"configured {name}", shape="sphere", radius=2)
        self.assert_object(ann, name, pos=[-20, 0, 0], **expected)
        change("enable", f"enabled {name}")
        self.assert_object(ann, name, enabled=True)

        # The world file's static objects are described only once they have been configured.
        direct.call("configure", entity="hall", size=[5, 5, 5])
        direct.call("add", entity="ann", var="gold", value=5)
        self.expect(ann, "configured hall", "changed gold")
        self.assert_sees(ann, "ann", "bob", name, "hall")
        self.assert_object(ann, "ann", vars={"gold": 5})
        self.assert_same_events(backend, direct)
        self.assert_sees(backend)

    def test_the_view_follows_positions(self):
        self.start()
        direct, ann = self.server.backend(), self.player("ann")
        bob = self.server.join(name="bob", pos=[-20, 0, 0])
        self.expect(ann, "spawned bob")
        direct.call("teleport", entity="ann", pos=[-12, 0, 1])
        self.expect(ann, "teleported ann teleport")
        self.assert_object(ann, "ann", pos=[-12, 0, 1])
        ann.do("positions", 30)
        self.expect_answers(ann, "ok")
        bob.call("move", pos=[-21, 2, 3], yaw=45)
        self.until(lambda: ann.view["visible"]["bob"]["pos"] == [-21, 2, 3])
        self.assertAlmostEqual(ann.view["visible"]["bob"]["yaw"], 45, 3)
        ann.do("move", -13, 0, 1)
        self.until(lambda: ann.view["visible"]["ann"]["pos"] == [-13, 0, 1])
        bob.call("move", pos=[-200, 0, 0])
        self.until(lambda: "bob" not in ann.view["visible"])

    def test_children_come_and_go_with_their_parent(self):
        self.start()
        direct, ann = self.server.backend(), self.player("ann")
        direct.call("spawn", name="cart", shape="point", pos=[-100, 0, 0])
        direct.call("spawn", name="load", prefab="keg", parent="cart", pos=[0, 1, 0])
        direct.call("disable", entity="load")
        for end in "move", "despawn":
            direct.call("move", entity="cart", pos=[-20, 0, 0])
            self.expect(ann, "appeared cart *")
            self.assert_sees(ann, "ann", "cart", "load")
            self.assert_object(ann, "load", prefab="keg", pos=[-20, 1, 0], vars={"health": 3},
                               enabled=False)
            self.assert_object(ann, "cart", vars={}, enabled=True)
            if end == "move":
                direct.call("move", entity="cart", pos=[-100, 0, 0])
                self.expect(ann, "disappeared cart *")
            else:
                direct.call("despawn", entity="cart")
                self.expect(ann, "despawned cart")
            self.assert_sees(ann, "ann")

    def test_what_an_unseen_actor_uses_up_is_marked(self):
        self.start()
        direct, ann = self.server.backend(), self.player("ann")
        direct.call("spawn", name="keg", prefab="keg", pos=[-20, 0, 0])
        direct.call("spawn", name="ghost", prefab="player", pos=[-20, 0, 0], audience="backend")
        direct.expect("focus", target="keg")
        direct.call("interact", entity="ghost", target="keg")
        self.expect(ann, "spawned keg", "used keg")
        self.assert_sees(ann, "ann", "keg")
        self.assert_object(ann, "keg", used=True)
        ann.do("move", 0, 0, 100)
        self.expect(ann, "disappeared keg *")
        ann.do("move", -10, 0, 0)
        self.expect(ann, "appeared keg *")
        self.assert_object(ann, "keg", used=True)
        direct.call("restart", entity="keg")
        self.expect(ann, "restarted keg")
        self.assert_object(ann, "keg", used=False)

    def test_what_a_seen_actor_uses_up_is_marked(self):
        self.start()
        direct, ann = self.server.backend(), self.player("ann")
        direct.call("spawn", name="keg", prefab="keg", pos=[-20, 0, 0])
        direct.call("spawn", name="bob", prefab="player", pos=[-20, 0, 0])
        self.expect(ann, "spawned keg", "spawned bob", "focus keg")
        direct.call("interact", entity="bob", target="keg")
        self.expect(ann, "interact keg", "unfocus keg used")
        self.assert_object(ann, "keg", used=True)

    def test_a_player_knows_what_it_has_used_up_itself(self):
        self.start()
        direct, ann = self.server.backend(), self.player("ann")
        ann.do("move", 0.5, 0, 0)
        self.expect(ann, "enter porch", "focus chest")
        ann.do("press")
        self.expect(ann, "interact chest", "unfocus chest used")
        direct.call("configure", entity="chest", tags=["open"])
        self.expect(ann, "configured chest")
        self.assert_object(ann, "chest", used=True, tags=["open"])

    def test_a_narrow_subscription_leaves_the_view_whole(self):
        self.start()
        direct, ann = self.server.backend(), self.player("ann", timeout=SHORT_TIMEOUT)
        ann.do("subscribe", "appeared", "cat")
        self.expect_answers(ann, "ok")
        for name in "bob", "cat":
            direct.call("spawn", name=name, prefab="player", pos=[10, 0, 100])
            direct.call("teleport", entity=name, pos=[10, 0, 0])
        self.expect(ann, "appeared cat *")
        self.assert_object(ann, "bob", inside=["hall"], focused=["winch"])

        self.proxy.cut()
        self.expect(ann, "error network")
        direct.call("spawn", name="keg", prefab="keg", pos=[-20, 0, 0])
        self.proxy.restore()
        self.expect(ann, "welcome ann resumed", "snapshot")
        direct.call("despawn", entity="bob")
        direct.call("set", entity="keg", var="health", value=2)
        for pos in [10, 0, 100], [-20, 0, 10]:
            direct.call("teleport", entity="cat", pos=pos)
        self.expect(ann, "appeared cat *")
        self.assert_sees(ann, "ann", "cat", "keg")
        self.assert_object(ann, "keg", vars={"health": 2})

    def test_a_token_decides_whether_there_is_a_view(self):
        self.start("--secret-file", self.world_file(SECRET))
        direct = self.server.join(token=token(role="backend"))
        ann = self.connect("ann", "backend", token=token(sub="ann", role="player", pos=[-10, 0, 0]))
        ann.do("subscribe", "tagged", "keg")
        boss = self.connect("boss", token=token(role="backend"))
        boss.do("subscribe", "tagged", "keg")
        for client in ann, boss:
            self.expect_answers(client, "ok")
            client.do("positions", 0)  # Its reply comes after any subscription of the SDK's own.
            self.expect_answers(client, "ok")
            client.read = len(client.events)
        direct.call("spawn", name="keg", prefab="keg", pos=[-20, 0, 0])
        direct.call("tag", entity="ann", tag="wet")
        direct.call("tag", entity="keg", tag="wet")
        for client in ann, boss:
            self.expect(client, "tagged keg")
        self.assert_object(ann, "keg", tags=["wet", "wood"])
        self.assert_sees(boss)

    def test_a_trigger_that_comes_and_goes_brings_its_visits(self):
        self.start()
        direct, ann = self.server.backend(), self.player("ann")
        direct.call("spawn", name="mine", shape="sphere", radius=1, pos=[-10, 0, 0], trigger={},
                    audience="backend")
        direct.expect("enter", trigger="mine")
        direct.call("configure", entity="mine", audience="near")
        self.expect(ann, "appeared mine *", "enter mine *")
        self.assert_has(ann.view, inside=["mine"])
        self.assert_object(ann, "ann", inside=["mine"])
        direct.call("configure", entity="mine", audience="backend")
        self.expect(ann, "exit mine unseen *", "disappeared mine *")
        self.assert_has(ann.view, inside=[])
        self.assert_sees(ann, "ann")

    def test_a_reconnect_tells_what_came_and_went(self):
        self.start()
        direct, ann = self.server.backend(), self.player("ann", timeout=SHORT_TIMEOUT)
        direct.call("spawn", name="keg", prefab="keg", pos=[-20, 0, 0])
        direct.call("spawn", name="bob", prefab="player", pos=[10, 0, 0])
        self.until(lambda: "focus winch" in map(summarize, ann.events))
        ann.read = len(ann.events)
        self.proxy.cut()
        self.expect(ann, "error network")
        self.assert_sees(ann, "ann", "bob", "keg")
        direct.call("despawn", entity="bob")
        direct.call("set", entity="keg", var="health", value=2)
        direct.call("spawn", name="cat", prefab="player", pos=[30, 0, 0], vars={"health": 9})
        direct.expect("focus", target="tap")

        self.proxy.restore()
        events = self.expect(ann, "welcome ann resumed", "unfocus winch disconnected *",
                             "exit hall disconnected *", "disappeared bob *", "appeared cat *",
                             "focus tap *", "enter cellar *", "snapshot")
        self.assert_has(events[4], prefab="player", pos=[30, 0, 0], vars={"health": 9})
        self.assertFalse(events[4].get("inside") or events[4].get("focused"))
        self.assert_sees(ann, "ann", "cat", "keg")
        self.assert_object(ann, "cat", vars={"health": 9}, inside=["cellar"], focused=["tap"])
        self.assert_object(ann, "keg", vars={"health": 2})

    def test_a_dropped_connection_loses_and_doubles_nothing(self):
        self.start()
        direct, backend = self.server.backend(), self.backend(timeout=SHORT_TIMEOUT)
        ann = self.player("ann", timeout=SHORT_TIMEOUT)
        ann.do("move", 10, 0, 0)
        self.expect(ann, "enter porch", "focus chest", "unfocus chest left", "exit porch left",
                    "empty porch", "enter hall", "focus winch")
        ann.do("press")
        self.expect(ann, "hold winch")

        self.proxy.cut(proxy.DOWN)
        backend.do("add_gold", "$world", 1, "arrives")
        direct.expect("changed", value=1)
        self.proxy.cut()
        backend.do("add_gold", "$world", 10, "is-lost")
        backend.do("add_gold", "$world", 100, "-")
        self.expect(ann, "error network")
        self.expect_answers(backend, "network")
        self.assert_has(ann.view, state="reconnecting", inside=["hall"])
        self.assertEqual(ann.attempt("press"), "network")
        backend.do("add_gold", "$world", 1000, "-")
        direct.call("teleport", entity="ann", pos=[30, 0, 0])
        ann.do("move", 11, 0, 0)

        self.proxy.restore()
        events = self.expect(ann, "welcome ann resumed", "teleported ann teleport *",
                             "hold_end winch *", "unfocus winch disconnected *",
                             "exit hall disconnected *", "focus tap *", "enter cellar *",
                             "snapshot")
        self.assert_has(events[1], pos=[30, 0, 0], epoch=1)
        self.assert_has(events[-2], id=9, object="ann", pos=[0, 0, 0])
        self.assert_has(events[-1], inside=[{"trigger": "cellar", "object": "ann"}])
        self.assert_has(ann.view, state="joined", epoch=1, inside=["cellar"])
        self.expect_answers(backend, "ok", "ok", "ok")
        self.assertEqual([event["value"] for event in backend.events if event["ev"] == "changed"],
                         [1, 11, 1011])
        ann.do("move", 40, 0, 0)
        self.expect(ann, "unfocus tap left", "exit cellar left", "empty cellar")
        self.assert_same_events(backend, direct)

    def test_a_restart_needs_a_new_token_and_keeps_the_subscription(self):
        secrets = {secret: self.world_file(secret) for secret in ("old" * 11, "new" * 11)}
        old, new = (jwt.encode({"sub": "ann", "exp": time.time() + 600}, secret, "HS256")
                    for secret in secrets)
        self.start("--secret-file", secrets["old" * 11])
        ann = self.player("ann", timeout=SHORT_TIMEOUT, token=old)
        ann.do("subscribe", "enter", "hall")
        self.expect_answers(ann, "ok")
        ann.do("move", 10, 0, 0)
        self.expect(ann, "enter hall")

        crashed = self.server
        self.start("--secret-file", secrets["new" * 11])
        crashed.crash()
        self.expect(ann, "error network", "error unauthorized")
        ann.do("token", new)
        ann.do("move", -10, 0, 0)
        self.until(lambda: ann.view["state"] == "joined")
        ann.events[ann.read:] = (event for event in ann.events[ann.read:] if event["ev"] != "error")
        self.expect(ann, "welcome ann", "snapshot")
        self.assert_has(ann.view, inside=[])
        ann.do("move", 15, 0, 0)
        self.expect(ann, "enter hall")
        ann.do("subscribe", "enter", "hall")  # its reply comes after any exit
        self.expect_answers(ann, "ok")
        self.assertEqual(ann.events[ann.read:], [])

    def test_a_player_goes_by_the_name_in_its_welcome(self):
        self.start("--secret-file", self.world_file(SECRET))
        direct = self.server.join(token=token(role="backend"))
        player = self.connect("ann", timeout=SHORT_TIMEOUT, token=token(sub="chest", jti="1"))
        self.until(lambda: direct.received("spawned"))
        name = direct.expect("spawned")["entity"]
        self.assertNotIn(name, ["ann", "chest"])
        self.expect(player, f"welcome {name}", "snapshot", f"spawned {name}")
        self.proxy.cut()
        self.expect(player, "error network")
        direct.call("teleport", entity=name, pos=[-1, 0, 0])
        self.proxy.restore()
        self.expect(player, f"welcome {name} resumed", f"teleported {name} teleport *",
                    "enter porch *", "snapshot")
        self.assert_has(player.view, entity=name, inside=["porch"])

    def test_a_guest_whose_key_is_no_good_returns_as_a_guest(self):
        self.start()
        guest = self.connect("-", timeout=SHORT_TIMEOUT)
        self.expect(guest, "welcome player-1", "snapshot", "spawned player-1")
        self.stop()
        self.expect(guest, "despawned player-1", "error shutdown", "error network")
        self.proxy.cut()
        self.start()
        self.server.join(pos=[-10, 0, 0])  # This takes the name player-1.
        self.proxy.restore()
        self.expect(guest, "error unauthorized", "welcome player-2", "appeared player-1 *",
                    "snapshot", "spawned player-2")

    def test_a_player_goes_on_from_where_the_room_remembers_it(self):
        flags = self.with_secret_and_data()
        self.start(*flags)
        ann = self.player("ann", timeout=SHORT_TIMEOUT, token=token(sub="ann", prefab="snail"))
        self.proxy.cut()
        ann.do("move", 10, 0, 0)  # too far for a snail
        self.stop()
        self.expect(ann, "error network")
        self.start(*flags)
        self.proxy.restore()
        welcome, teleport, *_ = self.expect(ann, "welcome ann", "teleported ann teleport *",
                                            "disappeared ann *", "snapshot", "spawned ann")
        self.assertEqual([welcome["pos"], teleport["pos"]], [[-10, 0, 0]] * 2)

    def test_a_backend_gets_the_denials_that_it_subscribes_to_once_across_an_outage(self):
        self.start()
        direct, backend = self.server.backend(), self.backend(timeout=SHORT_TIMEOUT)
        backend.do("subscribe", "denied", "winch")
        self.expect_answers(backend, "ok")
        direct.call("spawn", name="bob", prefab="player", pos=[-10, 0, 0])
        direct.call("interact", entity="bob", target="winch")
        self.expect(backend, "denied winch out_of_range")
        self.proxy.cut()
        self.expect(backend, "error network")
        direct.call("disable", entity="winch")
        for target in "chest", "winch":
            direct.call("interact", entity="bob", target=target)
        self.proxy.restore()
        self.expect(backend, "welcome resumed", "denied winch disabled")

    def test_a_backend_that_cannot_resume_gets_the_difference(self):
        self.start()
        backend = self.backend(timeout=SHORT_TIMEOUT)
        self.server.backend().call("spawn", name="crate", shape="point", pos=[0, 0, 0])
        self.expect(backend, "spawned crate", "enter porch")
        self.server.process.terminate()
        self.expect(backend, "error shutdown", "error network")
        self.proxy.cut()
        self.start()
        self.server.backend().call("spawn", name="crate", shape="point", pos=[10, 0, 0])
        self.proxy.restore()
        self.expect(backend, "welcome", "error resume_expired", "exit porch restart *",
                    "enter hall *", "snapshot")

    def test_it_gives_up_in_time_and_ends_its_overlaps(self):
        self.start()
        ann = self.player("ann", reconnect=0.3, timeout=SHORT_TIMEOUT)
        ann.do("move", -1, 0, 0)
        self.expect(ann, "enter porch")
        self.proxy.cut()
        self.expect(ann, "error network", "exit porch disconnected *")
        self.expect_close(ann, "network")

    def test_a_replaced_player_does_not_return(self):
        self.start()
        ann = self.player("ann")
        self.server.join(resume=ann.events[0]["resume"])
        self.expect(ann, "error replaced")
        self.expect_close(ann, "replaced")

    def test_a_kicked_or_banned_player_does_not_return(self):
        self.start()
        backend, ann = self.server.backend(), self.player("ann")
        ann.do("move", -1, 0, 0)
        self.expect(ann, "enter porch")
        backend.call("kick", entity="ann", reason="Spaß", ban=7200)
        *_, error = self.expect(ann, "exit porch disconnected", "empty porch", "despawned ann",
                                "error kicked Spaß")
        self.assert_has(error, message="kicked, and banned for 2 h: Spaß", ban=7200)
        self.expect_close(ann, "kicked")

        backend.call("kick", entity="bob", ban=7200)
        self.expect_close(self.connect("bob"), "banned")

    def test_a_player_that_missed_its_kick_does_not_return(self):
        self.start()
        backend, ann = self.server.backend(), self.player("ann", timeout=SHORT_TIMEOUT)
        self.proxy.cut()
        self.expect(ann, "error network")
        backend.call("kick", entity="ann", reason="idle")
        self.proxy.restore()
        self.expect(ann, "error kicked idle")
        self.expect_close(ann, "kicked")

    def test_a_deleted_room_ends_its_clients_for_good(self):
        self.start(*web.HTTP)
        backend, ann = self.backend(), self.player("ann")
        ann.do("move", -1, 0, 0)
        self.expect(ann, "enter porch")
        web.ask(self.server, "DELETE", "/v1/rooms/main")
        self.expect(ann, "exit porch disconnected", "empty porch", "despawned ann", "error deleted")
        for client in ann, backend:
            self.expect_close(client, "deleted")
        self.assertEqual(summarize(backend.events[-1]), "error deleted")

    def test_clients_that_were_away_do_not_make_a_deleted_room_again(self):
        flags = *self.with_secret_and_data(), *web.HTTP
        self.start(*flags)
        claims = {"role": "backend"}, {"sub": "ann"}
        clients = (self.backend(timeout=SHORT_TIMEOUT, token=token(**claims[0], jti="boss")),
                   self.player("ann", timeout=SHORT_TIMEOUT, token=token(**claims[1], jti="ann")))
        self.stop()
        self.start(*flags)
        for client in clients:  # Their tokens are used up, and ann drops her resume key.
            self.until(lambda: "error unauthorized" in map(summarize, client.events))
        web.ask(self.server, "DELETE", "/v1/rooms/main",
                headers={"Authorization": f"Bearer {token(role='backend')}"})
        for client, its_claims in zip(clients, claims):
            client.attempt("token", token(**its_claims))
        for client in clients:
            self.expect_close(client, "deleted")

    def test_refusals_have_their_codes(self):
        self.start()
        self.server.join(name="taken")
        self.expect_close(self.connect("taken"), "duplicate_name")
        ann, backend = self.player("ann"), self.backend()
        self.assertEqual([ann.attempt("move", "nan", 0, 0), ann.attempt("move", 1e8, 0, 0),
                          backend.attempt("move", 0, 0, 0), backend.attempt("press")],
                         ["bad_value", "bad_value", "forbidden", "forbidden"])
        ann.do("add_gold", "ann", 1, "-")
        self.expect_answers(ann, "forbidden")
        ann.do("leave")
        self.expect_close(ann, None)
        self.assertEqual(ann.attempt("move", 0, 0, 0), "network")
        self.assertEqual(drivers.Client(self.driver, "lost").attempt(
            "join", "nowhere", "player", 1, 1, "-"), "bad_value")
