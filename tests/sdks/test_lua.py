"""The Lua SDK, from its rock, in LÖVE."""
import pathlib
import shutil
import textwrap
import time
import unittest

import clustered
import guides
import harness
import outside
import proxy
import scenario
import failover
import walls

SDK = guides.SDKS / "lua"
LOVE_FILES = pathlib.Path(__file__).with_name("love")
ROCKS = None


def setUpModule():
    global ROCKS
    folder = outside.new_folder(unittest.addModuleCleanup)
    shutil.copytree(SDK, folder / "sdk/lua")
    # The system's lua-messagepack is used, so nothing is downloaded.
    outside.run("sh", "-ec", guides.shown("lua", "sh", "luarocks").strip() + " --deps-mode none",
                cwd=folder, GAME=str(folder))
    ROCKS = folder / "rocks"


class Case(harness.Case):
    def game(self, main):
        folder = outside.new_folder(self.addCleanup)
        shutil.copytree(ROCKS, folder / "rocks")
        (folder / "conf.lua").write_text(guides.shown("lua", "lua", "setRequirePath")
                                         + (LOVE_FILES / "conf.lua").read_text())
        (folder / "main.lua").write_text(main)
        return folder

    def love(self, game, *arguments):
        return outside.run("love", game, *arguments, cwd=game, timeout=4 * harness.TIMEOUT)


class Shared(scenario.Scenario, failover.Failover, clustered.Clustered, walls.Walls,
             walls.LostPackets, Case):
    def driver_command(self):
        return ["env", "SDL_VIDEODRIVER=dummy", "love",
                self.game((LOVE_FILES / "driver.lua").read_text())]

    def test_a_resting_position_that_is_lost_is_sent_again(self):
        self.start()
        ann = self.player("ann")
        self.proxy.cut(proxy.UP)
        rests_from = time.monotonic() + 0.3
        ann.do("move", -1, 0, 0)
        self.until(lambda: time.monotonic() > rests_from)
        self.proxy.restore()
        self.expect(ann, "enter porch")


class Guide(Case):
    def test_the_player(self):
        game = self.game(guides.shown("lua", "lua", "tripline.connect"))
        self.assertEqual(self.love(game, self.serve(outside.DEMO).address), outside.PLAYED)

    def test_a_copy_works_in_any_folder_of_the_game(self):
        main = guides.shown("lua", "lua", "tripline.connect")
        game = self.game(main.replace('"tripline"', '"lib.tripline"'))
        shutil.rmtree(game / "rocks")
        shutil.copytree(SDK / "tripline", game / "lib/tripline")
        self.assertEqual(self.love(game, self.serve(outside.DEMO).address), outside.PLAYED)

    def test_the_example_can_be_won(self):
        server = self.serve(SDK / "example/world.yaml")
        server.backend().call("spawn", name="bob", prefab="player", pos=[1, 0, 2])
        game = self.game((LOVE_FILES / "play_example.lua").read_text())
        shutil.copy(SDK / "example/main.lua", game / "example.lua")
        shutil.rmtree(game / "rocks")
        line = guides.shown("lua", "sh", "LUA_PATH").splitlines()[1]
        line = line.replace("love sdk/lua/example", f"exec love {game} {server.address}")
        self.assertEqual(outside.run("bash", "-c", line, cwd=harness.SOURCE, timeout=120),
                         "another player is at 1, 2\nit starts at 3, 7\n"
                         "the lava put it back\nit has the gold\n")


class Scripts(Case):
    def script(self, text, world=scenario.WORLD):
        """`wait(client, test)` gives the first event that passes, and `call` a reply."""
        return self.love(self.game("""
            local tripline, address = require("tripline"), arg[2]
            local function wait(client, test)
                while true do
                    local event = client:poll()
                    if test(event or {}) then return event end
                    assert(client:state() ~= "closed", client:failure())
                    if not event then love.timer.sleep(0.001) end
                end
            end
            local function call(client, command)
                local reply
                assert(client:send(command, function(got) reply = got end))
                wait(client, function() return reply end)
                return reply
            end
            """ + textwrap.dedent(text) + "love.event.quit()"),
            self.serve(world).address).splitlines()

    def test_the_rock_has_every_file_and_our_version(self):
        self.assertEqual(*({path.name for path in folder.glob("tripline/*")}
                           for folder in (SDK, ROCKS / "share/lua/5.1")))
        self.assertTrue((ROCKS / f"lib/luarocks/rocks-5.1/tripline/{guides.version()}-1").exists())
        self.assertEqual(self.script("print(tripline.VERSION)\n"), [guides.version()])

    def test_null_and_the_games_own_refs(self):
        self.assertEqual(self.script("""
            local room = tripline.connect({address = address, role = "backend"})
            room:send({op = "set", entity = "hall", var = "a", value = 1, key = 1})
            room:send({op = "set", entity = "hall", var = "a", value = tripline.null, key = 2,
                       ref = "mine"})
            wait(room, function(event)
                if event.ev == "changed" or event.ev == "ok" then
                    print(event.ev, event.value, event.ref)
                end
                return event.ref
            end)
            print(call(room, {op = "ping", ref = 7}).ref)
            print((pcall(require("MessagePack").pack, tripline.null)))
            """), ["changed\t1\tnil", "changed\tnil\tnil", "ok\tnil\tmine", "7", "false"])

    def test_a_view_of_20000_objects(self):
        self.assertEqual(self.script("""
            local ann = tripline.connect({address = address, pos = {0, 0, 0}})
            local visible = ann:visible()
            local function count()
                local total = 0
                for _ in pairs(visible) do total = total + 1 end
                return total
            end
            wait(ann, function(event) return event.ev == "spawned" end)
            call(ann, {op = "ping"}) -- in the room's first tick, the enters follow `spawned`
            local last = visible.e19999
            print(count(), last.description.shape, last.description.radius, last.rot[4],
                  ann:inside("e19999")[1])
            ann:move(0, 0, 500)
            call(ann, {op = "ping"})
            wait(ann, function(event) return not event.ev and count() == 1 end)
            print(next(visible) == ann:entity(), #ann:inside("e19999"))
            """, self.world_file(scenario.crowd(20000))),
            ["20001\tsphere\t0.25\t1\tfield", "true\t0"])

    def test_bad_input_is_named(self):
        printed = self.script("""
            for _, options in ipairs({{adress = "x"}, {name = 7}, {address = "a:0"}, {role = "x"},
                                      {timeout = 0}, {pos = {1, 2}}, "a:1"}) do
                print(select(2, tripline.connect(options)))
            end
            local room, loop = tripline.connect({address = address, role = "backend"}), {}
            loop.loop = loop
            for _, data in ipairs({loop, print, ("x"):rep(2 ^ 24)}) do
                print(select(2, room:send({op = "emit", name = "e", data = data})))
            end
            print(select(2, room:send({})))
            print(call(room, {op = "ping"}).ev)
            """)
        causes = ["adress is not", "name is a number", "HOST:PORT", "role is", "timeout", "x, y",
                  "table", "encoded", "function", "16 MiB.*limit", "an op", "^pong$"]
        self.assertEqual(len(printed), len(causes))
        for line, cause in zip(printed, causes):
            self.assertRegex(line, cause)

    def test_what_waits_is_bounded_and_is_answered_on_closing(self):
        self.assertEqual(self.script("""
            local room, taken, failed = tripline.connect({address = address}), 0, 0
            local function count(reply) failed = failed + (reply.code == "network" and 1 or 0) end
            while room:send({op = "ping"}, count) do taken = taken + 1 end
            room:close()
            room:poll()
            print(taken, failed, room:state())
            """), ["65536\t65536\tclosed"])


if __name__ == "__main__":
    unittest.main()
