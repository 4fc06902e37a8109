"""The Lua SDK, from its rock, in LÖVE."""
import pathlib
import re
import shutil
import textwrap
import time
import unittest
import zipfile

import clustered
import encrypted
import guides
import harness
import moving
import outside
import proxy
import scenario
import failover
import walls

SDK = guides.SDKS / "lua"
LOVE_FILES = pathlib.Path(__file__).with_name("love")
LIBRARY = "libtripline-client.so"
CHECKOUT = ROCKS = INSTALLED = None


def setUpModule():
    global CHECKOUT, ROCKS, INSTALLED
    CHECKOUT = guides.checkout(outside.new_folder(unittest.addModuleCleanup))
    INSTALLED = outside.new_folder(unittest.addModuleCleanup)
    outside.run("sh", "-ec", guides.shown("lua", "sh", "cmake")
                + guides.shown("lua", "sh", "luarocks"),
                cwd=CHECKOUT, GAME=str(INSTALLED), CMAKE_BUILD_TYPE="Debug")
    ROCKS = INSTALLED / "rocks"


class Case(harness.Case):
    def game(self, main):
        folder = outside.new_folder(self.addCleanup)
        shutil.copytree(ROCKS, folder / "rocks")
        shutil.copy(INSTALLED / LIBRARY, folder)
        (folder / "conf.lua").write_text(guides.shown("lua", "lua", "setRequirePath")
                                         + (LOVE_FILES / "conf.lua").read_text())
        (folder / "main.lua").write_text(main)
        return folder

    def love(self, game, *arguments, **variables):
        """MALLOC_PERTURB_ overwrites freed memory, so that a stale pointer shows."""
        return outside.run("love", game, *arguments, cwd="/", timeout=4 * harness.TIMEOUT,
                           MALLOC_PERTURB_="165", **variables)


class Shared(scenario.Scenario, failover.Failover, clustered.Clustered, walls.Walls,
             walls.LostPackets, encrypted.Encrypted, moving.MovingCalls, Case):
    def driver_command(self):
        return ["env", "SDL_VIDEODRIVER=dummy", "MALLOC_PERTURB_=165", "love",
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

    def test_riding(self):
        game = self.game("""
            local x, y, z = 0, 0, 0
            local ann = require("tripline").connect({address = arg[2], pos = {x, y, z}})
            while ann:state() == "joining" do ann:poll() end
            %s
            while ann:epoch() < 2 do love.update(0.016) love.timer.sleep(0.016) end
            love.update = nil
            love.event.quit()""" % guides.shown("lua", "lua", "ann:ride()"))
        self.assertEqual(self.love(game, self.serve(guides.LIFT).address), guides.RIDDEN)

    def test_a_copy_works_in_any_folder_of_the_game(self):
        main = guides.shown("lua", "lua", "tripline.connect")
        game = self.game(main.replace('"tripline"', '"lib.tripline"'))
        shutil.rmtree(game / "rocks")
        shutil.copytree(INSTALLED / "tripline", game / "lib/tripline")
        shutil.move(game / LIBRARY, game / "lib/tripline")
        self.assertEqual(self.love(game, self.serve(outside.DEMO).address), outside.PLAYED)

    def test_the_example_can_be_won(self):
        server = self.serve(SDK / "example/world.yaml")
        server.backend().call("spawn", name="bob", prefab="player", pos=[1, 0, 2])
        game = self.game((LOVE_FILES / "play_example.lua").read_text())
        shutil.copy(SDK / "example/main.lua", game / "example.lua")
        shutil.rmtree(game / "rocks")
        (game / LIBRARY).unlink()
        _, lines = guides.shown("lua", "sh", "LUA_PATH").split("\n", 1)
        lines = lines.replace("love sdk/lua/example", f"exec love {game} {server.address}")
        self.assertEqual(outside.run("bash", "-c", lines, cwd=CHECKOUT, timeout=120),
                         "another player is at 1, 2\nit starts at 3, 7\n"
                         "the lava put it back\nit has the gold\n")


class Library(Case):
    def setUp(self):
        self.folder = self.game('print(select(2, pcall(require, "tripline"))) love.event.quit()')
        self.elsewhere = outside.new_folder(self.addCleanup)

    def assert_loads(self, game, **variables):
        self.assertRegex(self.love(game, **variables), "^table: ")

    def compiled(self, source, *flags):
        (self.elsewhere / "source.c").write_text(source)
        outside.run("cc", "-std=c11", "-Werror", f"-I{harness.SOURCE}/include", *flags,
                    "source.c", "-o", "compiled", cwd=self.elsewhere)
        return self.elsewhere / "compiled"

    def test_it_is_found_beside_a_packed_game(self):
        shutil.move(self.folder / LIBRARY, self.elsewhere)
        with zipfile.ZipFile(self.elsewhere / "game.love", "w") as packed:
            for path in self.folder.rglob("*.lua"):
                packed.write(path, path.relative_to(self.folder))
        self.assert_loads(self.elsewhere / "game.love")

    def test_it_is_found_among_the_systems_libraries(self):
        shutil.move(self.folder / LIBRARY, self.elsewhere / f"{LIBRARY}.0")
        self.assert_loads(self.folder, LD_LIBRARY_PATH=str(self.elsewhere))

    def test_a_missing_or_old_library_is_explained(self):
        old = self.compiled("void tl_client_create(void) {}", "-shared")
        for path, cause in (self.elsewhere / "missing.so", "No such file"), (old, "is older"):
            self.assertRegex(self.love(self.folder, TRIPLINE_CLIENT_LIBRARY=str(path)),
                             f"(?s)cannot load.*beside main.lua.*\n- {path} .*{cause}")

    def test_the_declarations_match_the_header(self):
        """C checks the prototypes, and both languages print the layouts and constants."""
        declared = re.search(r"\[\[(.*)\]\]", (SDK / "tripline/declarations.lua").read_text(),
                             re.S)[1]
        facts = {name: f"tonumber(ffi.C.{name})" for name in re.findall(r"TL_\w+", declared)}
        facts |= {f"sizeof({name})": f'ffi.sizeof("{name}")'
                  for name in re.findall(r"typedef int (\w+)", declared)}
        for name, body in re.findall(r"struct (\w+) \{(.*?)\}(?: \1)?;$",
                                     re.sub(r"union \{(.*?)\};", r"\1", declared, flags=re.S),
                                     re.S | re.M):
            facts[f"sizeof({name})"] = f'ffi.sizeof("{name}")'
            for field in re.findall(r"(\w+)(?:\[\d+\])?[,;]", body):
                facts[f"offsetof({name}, {field})"] = f'(ffi.offsetof("{name}", "{field}"))'
        self.assertLessEqual({"offsetof(tl_value, members)", "offsetof(tl_client_def, reserved)",
                              "offsetof(tl_client_object, description)"}, {*facts})
        program = self.compiled("\n".join([
            "#include <stdio.h>", "#include <tripline/client.h>",
            *re.findall(r"^\w.*\([^;]*\);$", declared, re.M), "int main(void) {",
            *(f'printf("{fact} %d\\n", (int){fact});' for fact in facts), "}"]))
        game = self.game('require("tripline") local ffi = require("ffi") love.event.quit()\n'
                         + "\n".join(f'print("{fact} " .. {lua})' for fact, lua in facts.items()))
        self.assertEqual(self.love(game).splitlines(), outside.run(program).splitlines())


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
            """), ["changed\t1\tnil", "changed\tnil\tnil", "ok\tnil\tmine", "7"])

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
                                      {timeout = 0}, {pos = {1, 2}}, "a:1", {name = "a\\0b"},
                                      {address = {}}, {allow_plaintext = "yes"}}) do
                print(select(2, tripline.connect(options)))
            end
            local room, loop = tripline.connect({address = address, role = "backend"}), {}
            loop.loop = loop
            for _, data in ipairs({loop, print, ("x"):rep(2 ^ 24), "a\\0b", "\\237\\160\\128",
                                   {[2] = 1}, {1, a = 2}, 1LL}) do
                print(select(2, room:send({op = "emit", name = "e", data = data})))
            end
            print(select(2, room:send({})))
            print(select(2, room:press("a\\0b")))
            print(select(2, room:set_token("a\\0b")))
            print(select(2, room:move("1", 2, 3)))
            print(call(room, {op = "ping"}).ev)
            """)
        causes = ["adress is not", "name is a number", "HOST:PORT", "role is", "timeout", "x, y",
                  "table", "name.*NUL", "HOST:PORT", "must be a boolean", "loop", "function",
                  "16 MiB.*limit", "NUL", "UTF-8", "holes", "keys", "cdata", "an op",
                  "target.*NUL", "token.*NUL", "numbers", "^pong$"]
        self.assertEqual(len(printed), len(causes))
        for line, cause in zip(printed, causes):
            self.assertRegex(line, cause)

    def test_what_waits_is_bounded_and_is_answered_on_closing(self):
        self.assertEqual(self.script("""
            local room, taken, failed = tripline.connect({address = address}), 0, 0
            local function count(reply) failed = failed + (reply.code == "network" and 1 or 0) end
            while room:send({op = "ping"}, count) do taken = taken + 1 end
            room:close()
            while room:state() ~= "closed" do room:poll() end
            print(taken, failed, room:state())
            """), ["65536\t65536\tclosed"])

    def test_values_come_back_as_plain_lua_while_the_collector_is_busy(self):
        self.assertEqual(self.script("""
            local room = tripline.connect({address = address, role = "backend"})
            collectgarbage("setpause", 0)
            local data
            for round = 1, 200 do
                room:send({op = "emit", name = "e", data = {
                    2 ^ 53, -2 ^ 53, 1e300, 0.1, false, "ö🗝" .. round, {}, {a = {round}},
                    tripline.null, "last"}})
            end
            for round = 1, 200 do
                data = wait(room, function(event) return event.ev == "emit" end).data
                assert(data[6] == "ö🗝" .. round and data[8].a[1] == round)
            end
            print(("%.0f %.0f %g %g"):format(unpack(data, 1, 4)), type(data[1]))
            print(data[5], next(data[7]), data[9], data[10])
            """), ["9007199254740992 -9007199254740992 1e+300 0.1\tnumber",
                   "false\tnil\tnil\tlast"])

    def test_a_callback_may_raise_poll_and_close(self):
        self.assertEqual(self.script("""
            local ann = tripline.connect({address = address, name = "ann", pos = {-1, 0, 0}})
            wait(ann, function(event) return event.ev == "enter" end)
            ann:send({op = "ping"}, function() error("in a reply", 0) end)
            print(pcall(wait, ann, function() end))
            ann:send({op = "ping", ref = "outer"}, function(reply)
                print(call(ann, {op = "ping", ref = "inner"}).ref, reply.ref)
                ann:send({op = "ping"}, function() error("in a failure", 0) end)
                ann:send({op = "ping", key = 1, ref = 5}, function(lost)
                    print(lost.code, lost.ref)
                end)
                ann:close()
            end)
            print(wait(ann, function(event) return event.ev == "exit" end).reason)
            print(pcall(ann.poll, ann))
            print(ann:state())
            ann:poll()
            print(ann:state(), ann:failure())
            """), ["false\tin a reply", "inner\touter", "disconnected", "false\tin a failure",
                   "leaving", "network\t5", "closed\tnil\tnil"])

    def test_a_kept_view_follows_in_place_what_a_subscription_hides(self):
        self.assertEqual(self.script("""
            local room = tripline.connect({address = address, role = "backend"})
            call(room, {op = "spawn", name = "bob", prefab = "player", pos = {0.5, 0, 0}})
            local ann = tripline.connect({address = address, pos = {-10, 0, 0}})
            local visible = ann:visible()
            call(ann, {op = "subscribe", events = {"emit"}, positions = 30})
            wait(ann, function() return ann:focused("bob")[1] end)
            local bob, focus = visible.bob, ann:focused("bob")[1]
            local vars, start = bob.vars, bob.pos
            print(focus.target, focus.prompt, focus.index, #ann:focused("nobody"))
            room:send({op = "set", entity = "bob", var = "health", value = 7})
            room:send({op = "teleport", entity = "bob", pos = {-20, 0, 0}})
            call(room, {op = "ping"})
            wait(ann, function() return vars.health and bob.pos[1] == -20 end)
            print(visible.bob == bob, vars.health, start[1])
            ann:close()
            wait(ann, function() return ann:state() == "closed" end)
            print(next(visible))
            """), ["chest\tÖffnen 🗝\t5\t0", "true\t7\t0.5", "nil"])

    def test_a_move_in_each_of_very_many_frames_does_not_flood_the_server(self):
        self.assertEqual(self.script("""
            local ann = tripline.connect({address = address, name = "ann", pos = {-10, 0, 0}})
            wait(ann, function(event) return event.ev == "spawned" end)
            for step = 1, 20000 do
                assert(ann:move(-10 + step * 10.5 / 20000, 0, 0))
                for event in ann:events() do assert(event.ev ~= "error", event.message) end
            end
            wait(ann, function() return ann:focused()[1] end)
            print(call(ann, {op = "ping"}).ev, ann:inside()[1])
            """), ["pong\tporch"])

    def test_a_collected_client_quits_even_after_a_reload(self):
        self.assertEqual(self.script("""
            local held = {tripline.connect({address = address, name = "ann"})}
            wait(held[1], function(event) return event.ev == "welcome" end)
            for name in pairs(package.loaded) do
                if name:find("^tripline") then package.loaded[name] = nil end
            end
            tripline = require("tripline")
            local room = tripline.connect({address = address, role = "backend"})
            call(room, {op = "ping"})
            held[1] = nil
            collectgarbage()
            print(wait(room, function(event) return event.ev == "despawned" end).entity)
            """), ["ann"])


if __name__ == "__main__":
    unittest.main()
