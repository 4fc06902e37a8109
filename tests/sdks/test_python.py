"""The Python SDK, from a wheel in a virtual environment."""
import pathlib
import subprocess
import sys
import textwrap
import unittest

import clustered
import encrypted
import guides
import harness
import lag
import moving
import outside
import scenario
import failover
import walls

PYTHON = None


def setUpModule():
    global PYTHON
    folder = guides.checkout(outside.new_folder(unittest.addModuleCleanup))
    # The system's pip, setuptools and msgpack are used, so nothing is downloaded.
    outside.run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip",
                folder / "venv")
    PYTHON = folder / "venv/bin/python"
    outside.run("sh", "-ec", f'pip() {{ "{PYTHON}" -m pip "$@"; }}\n'
                + guides.shown("python", "sh", "pip wheel"), cwd=folder, CMAKE_BUILD_TYPE="Debug",
                PIP_NO_INDEX="1", PIP_NO_BUILD_ISOLATION="0", PIP_NO_CACHE_DIR="1")
    assert [*folder.glob(f"dist/tripline-{guides.version()}-*linux*.whl")]


class Shared(scenario.Scenario, failover.Failover, clustered.Clustered, walls.Walls,
             walls.LostPackets, encrypted.Encrypted, moving.Moving, lag.LagCompensation,
             harness.Case):
    def driver_command(self):
        return [PYTHON, "-B", pathlib.Path(__file__).with_name("driver.py")]


class Guide(harness.Case):
    def test_the_player_and_the_backend(self):
        player = guides.SDKS / "python/example/main.py"
        self.assertEqual(guides.shown("python", "python", "tripline.Client"), player.read_text())
        address = self.serve(outside.DEMO).address
        with subprocess.Popen([PYTHON, "-c", guides.shown("python", "python", "AsyncClient"),
                               address], stdout=subprocess.PIPE, text=True) as backend:
            try:
                self.assertEqual(backend.stdout.readline(), "listening\n")
                self.assertEqual(outside.run(PYTHON, player, address), outside.PLAYED)
                self.assertEqual(backend.communicate(timeout=harness.TIMEOUT)[0],
                                 "counted yard_chest\n")
            finally:
                backend.kill()

    def test_drawing_the_other_players(self):
        server = self.serve(scenario.WORLD)
        server.join(name="bob", pos=[-20, 0, 1])
        script = ("import sys, tripline; from tripline import commands\n"
                  "ann = tripline.Client(sys.argv[1], name='ann', pos=(0, 0, 0))\n"
                  "while 'ann' not in ann.visible: ann.poll(0.01)\n")
        printed = outside.run(PYTHON, "-c", script + guides.shown("python", "python", "visible"),
                              server.address, timeout=60)
        self.assertEqual(printed, "bob is at Vec3(x=-20.0, y=0.0, z=1.0)\n")

    def test_riding(self):
        script = ("import sys, time, tripline; from tripline import events\n"
                  "x = y = z = 0\n"
                  "ann = tripline.Client(sys.argv[1], name='ann', pos=(x, y, z)).__enter__()\n"
                  "while ann.epoch < 2:\n"
                  "    time.sleep(0.016)\n"
                  + textwrap.indent(guides.shown("python", "python", "ann.ride"), "    "))
        self.assertEqual(outside.run(PYTHON, "-c", script, self.serve(guides.LIFT).address,
                                     timeout=60), guides.RIDDEN)

    def test_the_options_for_encryption(self):
        server, token, folder = guides.serve_with_ca(self)
        script = ("import pathlib, sys, tripline\n"
                  "address, token = sys.argv[1:]\n"
                  + guides.shown("python", "python", "ca_pem") + textwrap.dedent("""
            outer = address.replace("127.0.0.1", "0.0.0.0")  # this machine, but not as loopback
            for each in (client, tripline.Client(address, token=token, fingerprint="0" * 64),
                         tripline.Client(outer, token=token, ca_pem=open("ca.pem").read()),
                         tripline.Client(outer, token=token),
                         tripline.Client(outer, token=token, allow_plaintext=True)):
                while each.state is tripline.State.JOINING:
                    each.poll(0.01)
                print(each.failure.code if each.failure else "joined")
            """))
        self.assertEqual(outside.run(PYTHON, "-c", script, server.address, token, cwd=folder,
                                     timeout=60).split(),
                         ["joined", "unauthorized", "unauthorized", "forbidden", "joined"])


class Blocking(harness.Case):
    def script(self, text):
        server = self.serve(scenario.WORLD)
        self.direct = server.backend(events=["despawned"])
        return outside.run(PYTHON, "-c", "import sys\nfrom tripline import *\n"
                           + textwrap.dedent(text), server.address, timeout=60,
                           MALLOC_PERTURB_="165").splitlines()  # overwrites freed memory

    def test_a_call_keeps_the_events_that_came_first(self):
        self.assertEqual(self.script("""
            import struct
            with Client(sys.argv[1], role="backend") as room:
                room.call(commands.spawn(name="a", shape="point"))
                print(room.call(commands.moves(entities=["a", "b"],
                                               pos=struct.pack("<6f", *[0] * 6))).skipped)
                print(room.call(commands.query(entity="a")).within)
                room.call(commands.set(entity="a", var="v", value=None))
                try:
                    room.call(commands.despawn(entity="b"))
                except TriplineError as error:
                    print(error.code)
                room.leave()
                print(*(type(event).__name__ for event in room))
            """), ["['b']", "['porch']", "unknown_entity", "Welcome Snapshot Spawned Enter"])

    def test_a_move_cannot_undo_a_teleport_that_is_still_unread(self):
        self.assertEqual(self.script("""
            with Client(sys.argv[1], role="backend") as room, \\
                    Client(sys.argv[1], name="ann", pos=(-10, 0, 0)) as ann:
                room.call(commands.teleport(entity="ann", pos=(30, 0, 0)))
                ann.call(commands.ping())
                ann.move((-9, 0, 0))
                ann.call(commands.ping())
                print(room.call(commands.query(entity="ann")).within)
                next(event for event in ann if isinstance(event, events.Teleported))
                ann.move((40, 0, 0))
                print(next(event for event in ann if isinstance(event, events.Exit)).trigger)
            """), ["['cellar']", "cellar"])

    def test_the_view_is_a_mapping_of_objects_that_never_change(self):
        self.assertEqual(self.script("""
            with Client(sys.argv[1], role="backend") as room, \\
                    Client(sys.argv[1], name="ann", pos=(-10, 0, 0)) as ann:
                room.call(commands.spawn(name="orb", pos=(-9, 0, 0), shape="sphere", radius=2))
                ann.call(commands.ping())
                orb = ann.visible["orb"]
                print(len(ann.visible), sorted(ann.visible), dict(orb.description), orb.rot)
                print([ann.visible.get(key) for key in ("porch", "orb\\0", 7)], len(room.visible))
                for each in ann.visible.values():
                    room.send(commands.despawn(entity="orb"))
                    while "orb" in ann.visible:
                        ann.poll(0.01)
                    print(each.entity, each.pos.x)
            print(ann.visible, orb.pos.x)
            """), ["2 ['ann', 'orb'] {'shape': 'sphere', 'radius': 2.0} (0.0, 0.0, 0.0, 1.0)",
                   "[None, None, None] 0", "ann -10.0", "orb -9.0", "{} -9.0"])

    def test_twenty_thousand_objects_fit_in_view(self):
        script = textwrap.dedent("""
            import sys, tripline
            with tripline.Client(sys.argv[1], name="ann", pos=(0, 0, 0)) as ann:
                while "ann" not in ann.visible:
                    ann.poll(0.01)
                ann.call(tripline.commands.ping())  # the room's first enters may follow `spawned`
                print(sum(each.prefab == "sheep" and each.inside == ("field",)
                          for each in ann.visible.values()))
            """)
        address = self.serve(scenario.crowd(20000)).address
        self.assertEqual(outside.run(PYTHON, "-c", script, address, timeout=60), "20000\n")

    def test_it_works_in_a_handler_at_exit_that_is_older_than_itself(self):
        self.assertEqual(self.script("""
            import atexit
            def save():
                room.send(commands.set(entity="$world", var="saved", value=1))
                print(room.call(commands.query(entity="$world")).extra["vars"])
                room.leave()
                room.close()
                print(room.state.name)
            atexit.register(save)
            room = Client(sys.argv[1], role="backend").__enter__()
            """), ["{'saved': 1}", "CLOSED"])

    def test_an_exit_says_goodbye(self):
        self.script('ann = Client(sys.argv[1], name="ann").__enter__()')
        self.direct.expect("despawned", entity="ann")  # long before its grace is over

    def test_a_later_finalizer_finds_it_closed(self):
        self.assertEqual(self.script("""
            import gc
            class Owner:
                def __init__(self, client):
                    self.client, self.cycle = client, self
                def __del__(self):
                    ann = self.client
                    ann.leave()
                    ann.close()
                    print(ann.state.name, ann.poll(), ann.inside, ann.focused, ann.failure)
                    try:
                        ann.send(commands.ping())
                    except TriplineError as error:
                        print(error.code)
            gc.disable()
            Owner(Client(sys.argv[1]).__enter__())
            gc.collect()
            """), ["CLOSED None [] [] None", "network"])

    def test_a_daemon_thread_may_poll_while_the_program_ends(self):
        self.assertEqual(self.script("""
            import atexit, threading
            def flood():
                for _ in range(2000):
                    room.send(commands.emit(name="bell", data=["x" * 100] * 10))
                room.leave()
                polled.wait()
                print(room.state.name)
            def pump():
                for event in room:
                    pass
                polled.set()
                while True:
                    room.poll()
            atexit.register(flood)
            room, polled = Client(sys.argv[1], role="backend").__enter__(), threading.Event()
            threading.Thread(target=pump, daemon=True).start()
            """), ["CLOSED"])

    def test_an_exit_says_goodbye_for_a_daemon_thread(self):
        self.script("""
            import threading
            def pump(client):
                for event in client:
                    pass
            ann = Client(sys.argv[1], name="ann").__enter__()
            threading.Thread(target=pump, args=[ann], daemon=True).start()
            """)
        self.direct.expect("despawned", entity="ann")

    def test_a_finalizer_does_not_wait_for_a_daemon_thread_that_the_exit_has_stopped(self):
        self.assertEqual(self.script("""
            import threading, types
            def pump(client):
                while True:
                    client.poll()
                    busy.release()
            class Owner:
                def __del__(self):
                    for client in self.clients:
                        client.leave()
                    print("left")
            sys.modules["game"] = types.ModuleType("game")  # which no thread keeps alive
            owner = sys.modules["game"].owner = Owner()
            owner.clients = [Client(sys.argv[1], role="backend").__enter__() for _ in range(8)]
            busy = threading.Semaphore(0)
            for client in owner.clients:
                threading.Thread(target=pump, args=[client], daemon=True).start()
            for _ in range(200):
                busy.acquire()
            del owner
            """), ["left"])

    def test_a_refused_join_raises(self):
        self.assertEqual(self.script("""
            for options in {"prefab": "none"}, {"name": "a\\0b"}, {"timeout": 0}, {"role": "boss"}:
                try:
                    with Client(sys.argv[1], **options):
                        print("joined")
                except TriplineError as error:
                    print(error.code)
            """), ["bad_value"] * 4)


if __name__ == "__main__":
    unittest.main()
