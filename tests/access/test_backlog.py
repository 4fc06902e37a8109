"""A client is slow when it keeps falling behind, and never because of one burst."""
import json
import pathlib
import re
import signal
import time
import unittest

import enet
import harness
import msgpack
import web

WORLD = {"settings": {"tick_rate": 60, "audience": "all", "public_vars": ["text"]}}


def emit_burst(count):
    """A command that makes this many events of 10 kB in one tick, for everyone."""
    return {"op": "script", "lua": f"for n = 1, {count} do command{{op='emit', name='' .. n, "
                                   "data=world.noise} end"}


class SlowReader(harness.Client):
    """Reads no more than one of ENet's windows, 64 KiB, every 30 ms."""

    due = 0

    def pump(self):
        if time.monotonic() < self.due:
            time.sleep(0.001)  # its socket stays readable
            return 0
        self.due = time.monotonic() + 0.03
        event = self.host.service(0)
        while event and event.type != enet.EVENT_TYPE_NONE:
            self.connected = True
            self.closed |= event.type == enet.EVENT_TYPE_DISCONNECT
            if event.type == enet.EVENT_TYPE_RECEIVE:
                self.events.extend(msgpack.unpackb(event.packet.data))
            event = self.host.check_events()
        self.host.flush()
        return 0


class Case(harness.Case):
    def start(self, *flags, world=WORLD, **env):
        """Clients here are read one after another, so by default each may wait for its turn."""
        env.setdefault("TRIPLINE_SLOW_TIMEOUT", "99")
        self.server = self.serve(world, *web.HTTP, *flags, env=env)
        self.backend = self.server.backend(events=["despawned"])
        self.backend.call("set", entity="$world", var="noise", value="x" * 10_000)
        return self.server

    def socket(self, name, binary=False):
        client = web.Socket(self.server, binary)
        self.addCleanup(client.vanish)
        return client.join(name=name)

    def stream(self):
        stream = web.Stream(self.server, "/v1/rooms/main/events")
        self.addCleanup(stream.close)
        return stream

    def players(self):
        return [self.server.join(name="ann"), self.socket("bob"), self.socket("cy", binary=True)]

    def slow_reader(self, name):
        client = SlowReader(self.server)
        self.server.wait(lambda: client.connected)
        client.send({"op": "hello", "name": name})
        client.expect("snapshot")
        return client

    def slow_count(self):
        return web.metrics(self.server).get('refusals_total{code="slow"}', 0)

    def assert_heard(self, client, ev, field, expected):
        self.assertEqual(client.call("ping")["ev"], "pong")
        self.assertEqual([event[field] for event in client.received(ev)], expected)


class Bursts(Case):
    def test_a_reload_of_a_prefab_of_10000_triggers(self):
        def world(radius):
            pad = {"shape": "sphere", "radius": radius, "trigger": {}}
            return {"prefabs": {"pad": pad}, "entities": [
                {"name": f"pad-{n:060}", "prefab": "pad", "pos": [n, 0, 9]} for n in range(10_000)]}

        path = self.world_file(world(1))
        self.start(world=path)
        players = self.players()
        for player in players:
            player.paused = True  # so that the next tick finds all of the burst unread
        self.backend.call("subscribe", events=["configured"])
        path.write_text(json.dumps(world(2)))
        self.server.process.send_signal(signal.SIGHUP)
        self.backend.expect("configured")
        self.backend.call("emit", name="after")
        for player in players:
            player.paused = False
            self.assert_heard(player, "configured", "entity",
                              [entity["name"] for entity in world(2)["entities"]])

    def test_15000_spawns_with_a_reply_between_each_two(self):
        self.start("--max-backend-backlog", 1 << 20)
        players, stream = self.players(), self.stream()
        names = [f"crate-{n:030}" for n in range(15_000)]
        for player in players:
            player.paused = True
        self.backend.send([{"op": "spawn", "name": name, "ref": name} for name in names])
        self.backend.expect("ok", ref=names[-1])
        self.backend.call("emit", name="after")
        for player in players:
            player.paused = False
            self.assertEqual(player.call("ping")["ev"], "pong")
            spawned = [event["entity"] for event in player.received("spawned")]
            self.assertEqual(spawned[-15_000:], names)
        self.assertEqual([stream.expect("spawned")["entity"] for _ in names], names)

    def test_a_burst_far_beyond_the_backlog_and_the_socket_buffers(self):
        self.start("--max-backend-backlog", 100_000)
        players, stream = self.players(), self.stream()
        self.backend.send([emit_burst(100)] * 20)
        self.backend.call("emit", name="after")
        names = [str(n + 1) for n in range(100)] * 20 + ["after"]
        for player in players:
            self.assert_heard(player, "emit", "name", names)
        self.assertEqual([stream.expect("emit")["name"] for _ in names], names)
        self.assertLess(max(len(packet) for _, packet in players[0].packets), 65_542)

    def test_reading_a_burst_may_take_longer_than_the_timeout(self):
        """This holds both for many events and for one large packet, the snapshot."""
        server = self.start("--slow-timeout", 2, "--max-player-backlog", 10_000)
        early = self.slow_reader("early")
        self.backend.send([{"op": "spawn", "name": f"sign{n}", "vars": {"text": "x" * 1_000_000}}
                           for n in range(6)])
        self.backend.call("ping")
        late = SlowReader(server)
        server.wait(lambda: late.connected)
        late.send({"op": "hello", "name": "late"})
        self.backend.send([emit_burst(100)] * 6)
        for client in early, late:
            self.assertEqual(client.call("ping")["ev"], "pong")
        self.assertEqual(len(late.received("snapshot")[0]["vars"]), 6)
        self.assertEqual(len(early.received("emit")), 600)

    def test_the_recipients_of_a_burst_share_one_copy(self):
        server = self.start(ASAN_OPTIONS="quarantine_size_mb=1")
        players = [server.join() for _ in range(60)]

        def peak_mb():
            status = pathlib.Path(f"/proc/{server.process.pid}/status").read_text()
            return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1000

        before = peak_mb()
        for player in players[1:]:
            player.paused = True
        self.backend.send([emit_burst(100)] * 10 + [{"op": "emit", "name": "after"}])
        players[0].expect("emit", name="after")
        self.assertLess(peak_mb() - before, 300)  # a copy of 10 MB for each would be 600


class SlowClients(Case):
    def test_clients_that_stop_reading_are_disconnected_even_if_output_stops(self):
        server = self.start("--slow-timeout", 1, "--max-backend-backlog", 100_000)
        players, _ = self.players(), self.stream()
        for player in players:
            player.paused = True
        self.backend.send([emit_burst(100)] * 20)
        server.wait(lambda: self.slow_count() == 4)
        for name in "ann", "bob", "cy":
            self.backend.expect("despawned", entity=name)
        for player in players:
            player.paused = False
        for player in players:
            player.wait_closed()
            self.assertIn("--slow-timeout", player.expect("error", code="slow")["message"])

    def test_a_client_that_reads_more_slowly_than_the_room_sends(self):
        server = self.start("--slow-timeout", 0.5)
        ann = self.slow_reader("ann")
        while not self.backend.received("despawned", entity="ann"):
            self.backend.call(**emit_burst(50))
        server.wait(lambda: ann.closed)
        self.assertIn("falling further behind", ann.events[-1]["message"])

    def test_the_limit_on_unshared_memory_spares_clients_that_keep_up(self):
        """Players get a small part of each tick's events, so each gets a copy of its own."""
        server = self.start(world={"settings": {**WORLD["settings"], "audience": "actor"}})
        reader, *idlers = [self.socket(f"p{n}") for n in range(129)]
        for var, size in ("part", 60_000), ("more", 1_000_000):
            self.backend.call("set", entity="$world", var=var, value="x" * size)
        self.stream()  # gets the large part
        for idler in idlers:
            idler.paused = True
        rounds = 0
        while not self.slow_count():
            rounds += 1
            self.assertLess(rounds, 200)
            self.backend.send({"op": "script", "lua": f"""
                command{{op='set', entity='$world', var='text', value='{rounds}' .. world.part}}
                command{{op='set', entity='$world', var='big', value='{rounds}' .. world.more}}"""})
            reader.expect("changed", var="text")
        self.assertGreater(rounds * len(idlers) * 60_000, 256 << 20)
        self.assertIn("no memory to spare", server.log())
        self.assertEqual(reader.call("ping")["ev"], "pong")
        self.assertEqual(len(reader.received("changed")), rounds)

    def test_queued_events_come_before_the_closing_error(self):
        server = self.start("--max-player-backlog", 3_000_000)
        ann = server.join()
        ann.paused = True
        self.backend.call(**emit_burst(100))
        self.backend.call(**emit_burst(100))
        web.ask(server, "DELETE", "/v1/rooms/main")
        ann.paused = False
        ann.wait_closed()
        self.assertEqual((len(ann.received("emit")), ann.events[-1]["code"]), (200, "deleted"))


if __name__ == "__main__":
    unittest.main()
