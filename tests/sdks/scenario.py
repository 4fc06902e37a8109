"""The stories that every SDK must tell alike. README.md says how one joins in."""
import pathlib
import tempfile
import time

import jwt

import drivers
import proxy
import stream_proxy
import web

WORLD = pathlib.Path(__file__).with_name("world.yaml")
PATIENT, HASTY = 30, 2  # seconds of silence that count as a lost link
SECRET = "secret" * 6
NAMED_BY = ("code", "trigger", "target", "var", "entity")


def token(**claims):
    return jwt.encode({"exp": time.time() + 600, **claims}, SECRET, "HS256")


def brief(event):
    """Such as "exit porch left". A * marks what should have a `seq`, and so was made up."""
    words = [event["ev"], next((event[key] for key in NAMED_BY if event.get(key)), None),
             event.get("reason"), event.get("resumed") and "resumed"]
    unnumbered = event["ev"] in ("welcome", "snapshot", "error", "denied")
    return " ".join(filter(None, words)) + ("" if unnumbered or event.get("seq") else " *")


class Stage:
    """What stories are told with. To be mixed into a harness.Case."""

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

    def start(self, *flags):
        """A server, which the proxy of any earlier one now leads to."""
        self.server = self.serve(WORLD, *self.server_flags(), *flags)
        port = int(self.server.http.rsplit(":", 1)[1]) if self.websocket else self.server.port
        if not hasattr(self, "link"):
            self.link = (stream_proxy.StreamProxy if self.websocket else proxy.Proxy)(port)
            self.addCleanup(self.link.close)
        self.link.server_port = port

    def stop(self):
        """The clients go on running meanwhile, so they hear of it and need no timeout."""
        self.server.process.terminate()
        self.until(lambda: self.server.process.poll() == 0)

    def with_secret_and_data(self):
        data = tempfile.TemporaryDirectory()
        self.addCleanup(data.cleanup)
        return "--secret-file", self.world_file(SECRET), "--data", data.name

    def listed(self, nodes, between=","):
        return between.join(f"ws://{node.http}/v1/ws" if self.websocket else node.address
                            for node in nodes)

    def dial(self, name, role="player", timeout=PATIENT, reconnect=120, token="-", address=None):
        client = drivers.Client(self.driver, name)
        client.do("join", address or self.link.address, role, timeout, reconnect, token)
        return client

    def player(self, name, **options):
        client = self.dial(name, **options)
        self.hears(client, f"welcome {name}", "snapshot", f"spawned {name}")
        return client

    def backend(self, **options):
        client = self.dial("boss", "backend", **options)
        self.hears(client, "welcome", "snapshot")
        return client

    def until(self, condition):
        self.server.wait(lambda: self.driver.poll() or condition(), lambda: [
            (client.name, client.view, client.answers, [*map(brief, client.events[-12:])])
            for client in self.driver.clients])

    def hears(self, client, *expected):
        """These come next, and nothing between them."""
        self.until(lambda: len(client.events) >= client.read + len(expected))
        events = client.events[client.read:client.read + len(expected)]
        client.read += len(expected)
        self.assertEqual([*map(brief, events)], [*expected])
        return events

    def answered(self, client, *expected):
        self.until(lambda: len(client.answers) >= len(expected))
        self.assertEqual(client.answers, [*expected])
        client.answers.clear()

    def has(self, found, **expected):
        self.assertEqual({key: found.get(key) for key in expected}, expected)

    def closes(self, client, failure):
        self.until(lambda: client.view["state"] == "closed")
        self.has(client.view, failure=failure, inside=[], focused=[])

    def assert_heard_as(self, client, witness):
        """It has each numbered event that a client of stock ENet has, field for field."""
        witness.call("ping")
        expected = [event for event in witness.events
                    if "seq" in event and event["ev"] not in ("welcome", "snapshot")]
        self.until(lambda: any(event.get("seq") == expected[-1]["seq"] for event in client.events))
        heard = [event for event in client.events[2:]
                 if event.get("seq") and event["ev"] != "welcome"]
        self.assertEqual([*map(brief, heard)], [*map(brief, expected)])
        for ours, theirs in zip(heard, expected):
            # Lua cannot tell an empty map from an empty list.
            self.has(ours, **{key: [] if value == {} and ours.get(key) == [] else value
                              for key, value in theirs.items()})


class Scenario(Stage):
    def test_a_player_walks_presses_holds_and_jumps(self):
        self.start()
        witness, boss = self.server.backend(), self.backend()
        ann = self.player("Zoë")
        self.has(ann.view, state="joined", entity="Zoë", epoch=0, inside=[], focused=[])
        ann.do("press")
        self.hears(ann, "denied no_focus")

        ann.do("move", 0.5, 0, 0)
        enter, _ = self.hears(ann, "enter porch", "focus chest")
        self.has(enter, id=3, object="Zoë")
        self.assertAlmostEqual(enter["pos"][0], -2.4, 3)
        self.assertEqual(ann.view["inside"], ["porch"])
        self.has(*ann.view["focused"], target="chest", prompt="Öffnen 🗝", hold=0)
        ann.do("press")
        self.has(self.hears(ann, "interact chest", "unfocus chest used")[0], index=5)

        ann.do("move", 10, 0, 0)
        self.hears(ann, "exit porch left", "empty porch", "enter hall", "focus winch")
        ann.do("press")
        self.has(*self.hears(ann, "hold winch"), seconds=600)
        ann.do("release")
        self.hears(ann, "hold_end winch", "denied winch cancelled")

        witness.call("teleport", entity="Zoë", pos=[17, 0, 0])
        self.hears(ann, "teleported Zoë teleport", "exit hall teleported", "empty hall",
                   "unfocus winch left")
        self.has(ann.view, epoch=1, inside=[], focused=[])
        ann.do("move", 20, 0, 0)  # the server drops it unless it has the new epoch
        self.hears(ann, "enter snare", "disabled snare")
        self.has(ann.view, inside=[])
        ann.do("move", 30, 0, 0)
        self.hears(ann, "enter cellar", "focus tap")
        ann.do("press")
        self.hears(ann, "hold tap", "interact tap")

        ann.do("leave")
        self.hears(ann, "unfocus tap disconnected *", "exit cellar disconnected *")
        self.closes(ann, None)
        witness.expect("despawned", entity="Zoë")  # at once, whatever the grace
        self.assert_heard_as(boss, witness)

    def test_a_backend_commands(self):
        self.start()
        witness, boss = self.server.backend(), self.backend()
        boss.do("build", "orb")
        boss.do("pay", "orb", 2.5, "-")
        boss.do("pay", "nobody", 1, "-")
        self.answered(boss, "ok", "ok", "unknown_entity")
        self.has(witness.call("query", entity="orb"), pos=[1.5, 2, -3], tags=["a", "b"], radius=0.5,
                 vars={"owner": "Zoë", "gold": 2.5}, trigger={"id": 7, "enabled": True})
        witness.call("emit", name="all", data={"list": [1, -2**40, 0.1, True, "🗝", {"a": False}]})
        self.assert_heard_as(boss, witness)

    def test_a_dropped_connection_loses_and_doubles_nothing(self):
        self.start()
        witness, boss = self.server.backend(), self.backend(timeout=HASTY)
        ann = self.player("ann", timeout=HASTY)
        ann.do("move", 10, 0, 0)
        self.hears(ann, "enter porch", "focus chest", "unfocus chest left", "exit porch left",
                   "empty porch", "enter hall", "focus winch")
        ann.do("press")
        self.hears(ann, "hold winch")

        self.link.cut(proxy.DOWN)
        boss.do("pay", "$world", 1, "arrives")
        witness.expect("changed", value=1)
        self.link.cut()
        boss.do("pay", "$world", 10, "is-lost")
        boss.do("pay", "$world", 100, "-")
        self.hears(ann, "error network")
        self.answered(boss, "network")
        self.has(ann.view, state="reconnecting", inside=["hall"])
        self.assertEqual(ann.attempt("press"), "network")
        boss.do("pay", "$world", 1000, "-")
        witness.call("teleport", entity="ann", pos=[30, 0, 0])
        ann.do("move", 11, 0, 0)

        self.link.mend()
        events = self.hears(ann, "welcome ann resumed", "teleported ann teleport *",
                            "hold_end winch *", "unfocus winch disconnected *",
                            "exit hall disconnected *", "focus tap *", "enter cellar *", "snapshot")
        self.has(events[1], pos=[30, 0, 0], epoch=1)
        self.has(events[-2], id=9, object="ann", pos=[0, 0, 0])
        self.has(events[-1], inside=[{"trigger": "cellar", "object": "ann"}])
        self.has(ann.view, state="joined", epoch=1, inside=["cellar"])
        self.answered(boss, "ok", "ok", "ok")
        self.assertEqual([event["value"] for event in boss.events if event["ev"] == "changed"],
                         [1, 11, 1011])
        ann.do("move", 40, 0, 0)
        self.hears(ann, "unfocus tap left", "exit cellar left", "empty cellar")
        self.assert_heard_as(boss, witness)

    def test_a_restart_needs_a_new_token_and_keeps_the_subscription(self):
        secrets = {secret: self.world_file(secret) for secret in ("old" * 11, "new" * 11)}
        old, new = (jwt.encode({"sub": "ann", "exp": time.time() + 600}, secret, "HS256")
                    for secret in secrets)
        self.start("--secret-file", secrets["old" * 11])
        ann = self.player("ann", timeout=HASTY, token=old)
        ann.do("narrow", "enter", "hall")
        self.answered(ann, "ok")
        ann.do("move", 10, 0, 0)
        self.hears(ann, "enter hall")

        crashed = self.server
        self.start("--secret-file", secrets["new" * 11])
        crashed.crash()
        self.hears(ann, "error network", "error unauthorized")
        ann.do("token", new)
        ann.do("move", -10, 0, 0)
        self.until(lambda: ann.view["state"] == "joined")
        ann.events[ann.read:] = (event for event in ann.events[ann.read:] if event["ev"] != "error")
        self.hears(ann, "welcome ann", "snapshot")
        self.has(ann.view, inside=[])
        ann.do("move", 15, 0, 0)
        self.hears(ann, "enter hall")
        ann.do("narrow", "enter", "hall")  # its reply comes after any exit
        self.answered(ann, "ok")
        self.assertEqual(ann.events[ann.read:], [])

    def test_a_player_goes_by_the_name_in_its_welcome(self):
        self.start("--secret-file", self.world_file(SECRET))
        witness = self.server.join(token=token(role="backend"))
        player = self.dial("ann", timeout=HASTY, token=token(sub="chest", jti="1"))
        self.until(lambda: witness.heard("spawned"))
        name = witness.expect("spawned")["entity"]
        self.assertNotIn(name, ["ann", "chest"])
        self.hears(player, f"welcome {name}", "snapshot", f"spawned {name}")
        self.link.cut()
        self.hears(player, "error network")
        witness.call("teleport", entity=name, pos=[-1, 0, 0])
        self.link.mend()
        self.hears(player, f"welcome {name} resumed", f"teleported {name} teleport *",
                   "enter porch *", "snapshot")
        self.has(player.view, entity=name, inside=["porch"])

    def test_a_guest_whose_key_is_no_good_returns_as_a_guest(self):
        self.start()
        guest = self.dial("-", timeout=HASTY)
        self.hears(guest, "welcome player-1", "snapshot", "spawned player-1")
        self.stop()
        self.hears(guest, "despawned player-1", "error shutdown", "error network")
        self.link.cut()
        self.start()
        self.server.join()  # which takes that name
        self.link.mend()
        self.hears(guest, "error unauthorized", "welcome player-2", "snapshot", "spawned player-2")

    def test_a_player_goes_on_from_where_the_room_remembers_it(self):
        flags = self.with_secret_and_data()
        self.start(*flags)
        ann = self.player("ann", timeout=HASTY, token=token(sub="ann", prefab="snail"))
        self.link.cut()
        ann.do("move", 10, 0, 0)  # too far for a snail
        self.stop()
        self.hears(ann, "error network")
        self.start(*flags)
        self.link.mend()
        welcome, jump, *_ = self.hears(ann, "welcome ann", "teleported ann teleport *", "snapshot",
                                       "spawned ann")
        self.assertEqual([welcome["pos"], jump["pos"]], [[-10, 0, 0]] * 2)

    def test_a_backend_that_cannot_resume_is_told_the_difference(self):
        self.start()
        boss = self.backend(timeout=HASTY)
        self.server.backend().call("spawn", name="crate", shape="point", pos=[0, 0, 0])
        self.hears(boss, "spawned crate", "enter porch")
        self.server.process.terminate()
        self.hears(boss, "error shutdown", "error network")
        self.link.cut()
        self.start()
        self.server.backend().call("spawn", name="crate", shape="point", pos=[10, 0, 0])
        self.link.mend()
        self.hears(boss, "welcome", "error resume_expired", "exit porch restart *", "enter hall *",
                   "snapshot")

    def test_it_gives_up_in_time_and_ends_its_visits(self):
        self.start()
        ann = self.player("ann", reconnect=0.3, timeout=HASTY)
        ann.do("move", -1, 0, 0)
        self.hears(ann, "enter porch")
        self.link.cut()
        self.hears(ann, "error network", "exit porch disconnected *")
        self.closes(ann, "network")

    def test_a_replaced_player_does_not_return(self):
        self.start()
        ann = self.player("ann")
        self.server.join(resume=ann.events[0]["resume"])
        self.hears(ann, "error replaced")
        self.closes(ann, "replaced")

    def test_a_deleted_room_ends_its_clients_for_good(self):
        self.start(*web.HTTP)
        boss, ann = self.backend(), self.player("ann")
        ann.do("move", -1, 0, 0)
        self.hears(ann, "enter porch")
        web.ask(self.server, "DELETE", "/v1/rooms/main")
        self.hears(ann, "exit porch disconnected", "empty porch", "despawned ann", "error deleted")
        for client in ann, boss:
            self.closes(client, "deleted")
        self.assertEqual(brief(boss.events[-1]), "error deleted")

    def test_clients_that_were_away_do_not_make_a_deleted_room_again(self):
        flags = *self.with_secret_and_data(), *web.HTTP
        self.start(*flags)
        claims = {"role": "backend"}, {"sub": "ann"}
        clients = (self.backend(timeout=HASTY, token=token(**claims[0], jti="boss")),
                   self.player("ann", timeout=HASTY, token=token(**claims[1], jti="ann")))
        self.stop()
        self.start(*flags)
        for client in clients:  # their tokens are used up, and ann gives up her key
            self.until(lambda: "error unauthorized" in map(brief, client.events))
        web.ask(self.server, "DELETE", "/v1/rooms/main",
                headers={"Authorization": f"Bearer {token(role='backend')}"})
        for client, its_claims in zip(clients, claims):
            client.attempt("token", token(**its_claims))
        for client in clients:
            self.closes(client, "deleted")

    def test_refusals_have_their_codes(self):
        self.start()
        self.server.join(name="taken")
        self.closes(self.dial("taken"), "duplicate_name")
        ann, boss = self.player("ann"), self.backend()
        self.assertEqual([ann.attempt("move", "nan", 0, 0), ann.attempt("move", 1e8, 0, 0),
                          boss.attempt("move", 0, 0, 0), boss.attempt("press")],
                         ["bad_value", "bad_value", "forbidden", "forbidden"])
        ann.do("pay", "ann", 1, "-")
        self.answered(ann, "forbidden")
        ann.do("leave")
        self.closes(ann, None)
        self.assertEqual(ann.attempt("move", 0, 0, 0), "network")
        self.assertEqual(drivers.Client(self.driver, "lost").attempt(
            "join", "nowhere", "player", 1, 1, "-"), "bad_value")
