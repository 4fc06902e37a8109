"""The LÖVE SDK's archive, in a game that is a folder, a .love file or a fused program."""
import concurrent.futures
import pathlib
import shutil
import unittest
import zipfile

import guides
import harness
import outside
import packed
import platforms

ARCHIVE = packed.PACKAGES / f"tripline-love-{packed.VERSION}.zip"
CONF = (harness.SOURCE / "tests/sdks/love/conf.lua").read_text()
JOIN = """
    local ann = assert(require("tripline").connect({address = arg[#arg - 1], token = arg[#arg]}))
    while ann:state() == "joining" do ann:poll() love.timer.sleep(0.001) end
    assert(ann:state() == "joined", ann:failure())
    ann:close()"""
PRINT_MAPS = """
    require("tripline")
    print(io.open("/proc/self/maps"):read("*a"))
    love.event.quit()"""


class Case(harness.Case):
    def setUp(self):
        self.folder = outside.new_folder(self.addCleanup) / packed.AWKWARD
        self.game, self.saves = self.folder / "game", self.folder / "saves"
        self.game.mkdir(parents=True)
        outside.run("sh", "-ec", guides.shown("lua", "sh", "unzip"), cwd=harness.SOURCE,
                    GAME=str(self.game))
        (self.game / "conf.lua").write_text(CONF)

    def zipped(self, main):
        (self.game / "main.lua").write_text(main)
        with zipfile.ZipFile(self.folder / "game.love", "w") as archive:
            for path in self.game.rglob("*"):
                archive.write(path, path.relative_to(self.game))
        return self.folder / "game.love"

    def run_game(self, *command):
        return outside.run(*command, cwd="/", timeout=harness.TIMEOUT,
                           XDG_DATA_HOME=str(self.saves))

    def libraries(self, *command):
        return packed.clients_libraries(self.run_game(*command))

    def copies(self):
        return {str(path) for path in self.saves.rglob("tripline-client/*")}


class Archive(Case):
    def test_it_has_every_library_and_the_notices(self):
        found = {path.parent.name: path for path in self.game.glob("tripline/lib/*/*")}
        self.assertEqual({*found}, {"windows-x64", "linux-x64", "linux-arm64", "macos-x64",
                                    "macos-arm64"})
        for platform, path in found.items():
            built = platforms.library(platform)
            self.assertEqual((path.name, path.read_bytes()), (built.name, built.read_bytes()))
        self.assertEqual((self.game / "tripline/NOTICES.txt").read_bytes(), packed.NOTICES)

    def test_the_guides_player_plays_from_a_love_file(self):
        game = self.zipped(guides.shown("lua", "lua", "tripline.connect"))
        self.assertEqual(self.run_game("love", game, self.serve(outside.DEMO).address),
                         outside.PLAYED)

    def test_a_folder_encrypts_with_its_own_library_and_none_of_the_system(self):
        (self.game / "main.lua").write_text(JOIN + PRINT_MAPS)
        server, token = packed.serve_encrypted(self)
        self.assertEqual(self.libraries("love", self.game, server.address, token),
                         {f"{self.game}/tripline/lib/linux-x64/{packed.LINUX_LIBRARY}"})
        self.assertEqual(self.copies(), set())

    def test_a_fused_program_encrypts_with_a_copy_in_its_save_folder(self):
        program = self.folder / "fused"
        program.write_bytes(pathlib.Path(shutil.which("love")).read_bytes()
                            + self.zipped(JOIN + PRINT_MAPS).read_bytes())
        program.chmod(0o755)
        server, token = packed.serve_encrypted(self)
        self.assertEqual(self.libraries(program, server.address, token), self.copies())
        self.assertEqual(len(self.copies()), 1)


class Copy(Case):
    def test_it_is_written_once_and_again_if_it_is_damaged(self):
        game = self.zipped(PRINT_MAPS)
        self.run_game("love", game)
        [copy] = map(pathlib.Path, self.copies())
        first = copy.stat()
        self.run_game("love", game)
        self.assertEqual(copy.stat().st_mtime_ns, first.st_mtime_ns)
        copy.write_bytes(bytes(first.st_size))
        self.assertEqual(self.libraries("love", game), {str(copy)})

    def test_a_new_version_replaces_the_old(self):
        old = self.libraries("love", self.zipped(PRINT_MAPS))
        with open(self.game / "tripline/lib/linux-x64" / packed.LINUX_LIBRARY, "ab") as library:
            library.write(b"newer")
        new = self.libraries("love", self.zipped(PRINT_MAPS))
        self.assertNotEqual(new, old)
        self.assertEqual(self.copies(), new)

    def test_several_windows_may_start_at_once(self):
        game = self.zipped(PRINT_MAPS)
        with concurrent.futures.ThreadPoolExecutor(6) as pool:
            for _ in pool.map(self.run_game, ["love"] * 6, [game] * 6):
                pass
        self.assertEqual(len(self.copies()), 1)

    def test_without_a_save_folder_a_library_beside_the_game_serves(self):
        self.saves.write_text("a file, so that no folder can be made here")
        game = self.zipped(PRINT_MAPS)
        with self.assertRaisesRegex(AssertionError, "cannot copy it to the save folder"):
            self.run_game("love", game)
        beside = shutil.copy(platforms.library("linux-x64"), self.folder)
        self.assertEqual(self.libraries("love", game), {beside})


if __name__ == "__main__":
    unittest.main()
