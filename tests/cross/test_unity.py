"""The Unity package. Unity itself is not run: Mono compiles the package against a stand-in."""
import json
import math
import pathlib
import shutil
import struct
import tarfile
import unittest

import yaml

import drivers
import guides
import harness
import outside
import packed
import platforms
import scenario

STAND_IN = pathlib.Path(__file__).with_name("unity")
PACKAGE = None


def setUpModule():
    global PACKAGE
    folder = outside.new_folder(unittest.addModuleCleanup)
    with tarfile.open(packed.PACKAGES / f"dev.tripline.client-{packed.VERSION}.tgz") as tar:
        tar.extractall(folder)
    assert [path.name for path in folder.iterdir()] == ["package"]
    PACKAGE = folder / "package"


def meta_of(name):
    return yaml.safe_load((PACKAGE / f"{name}.meta").read_text())


class Contents(unittest.TestCase):
    def test_every_asset_has_a_meta_file_with_a_guid_of_its_own(self):
        paths = {path.relative_to(PACKAGE).as_posix() for path in PACKAGE.rglob("*")}
        assets = {path for path in paths if not path.endswith((".meta", "~"))}
        self.assertEqual(paths - assets - {"Samples~"}, {f"{path}.meta" for path in assets})
        guids = {(PACKAGE / f"{path}.meta").read_text().splitlines()[1] for path in assets}
        self.assertEqual(len(guids), len(assets))
        for guid in guids:
            self.assertRegex(guid, "^guid: [0-9a-f]{32}$")
        for path in assets:
            self.assertEqual(meta_of(path).get("folderAsset", False), (PACKAGE / path).is_dir())

    def test_the_guids_that_projects_refer_to_never_change(self):
        self.assertEqual(meta_of("Runtime/Tripline.asmdef")["guid"],
                         "118af4e48796591e8f57f278e629072c")
        self.assertEqual(meta_of("Samples~/Player/TriplinePlayer.cs")["guid"],
                         "0b3d34d851ec538ea4705eaddd0ee79e")

    def test_it_has_the_sources_the_samples_and_the_notices(self):
        manifest = json.loads((PACKAGE / "package.json").read_text())
        self.assertEqual(manifest["version"], packed.VERSION)
        self.assertEqual([(PACKAGE / each["path"]).is_dir() for each in manifest["samples"]],
                         [True])
        self.assertEqual(*({path.name for path in folder.glob("*.cs")} for folder in
                           (PACKAGE / "Runtime", guides.SDKS / "csharp/Tripline")))
        self.assertEqual((PACKAGE / "Third Party Notices.md").read_bytes(), packed.NOTICES)

    def test_each_library_is_enabled_only_for_its_own_editor_and_player(self):
        enabled = {}
        for path in PACKAGE.glob("Runtime/Plugins/*/*.meta"):
            enabled[path.stem] = {
                name: (each["second"]["settings"]["CPU"], each["second"]["settings"].get("OS"))
                for each in yaml.safe_load(path.read_text())["PluginImporter"]["platformData"]
                for name in each["first"].values() if each["second"]["enabled"]}
        self.assertEqual(enabled, {
            "tripline-client.dll": {"Editor": ("x86_64", "Windows"), "Win64": ("x86_64", None)},
            "libtripline-client.so": {"Editor": ("x86_64", "Linux"), "Linux64": ("x86_64", None)},
            "libtripline-client.dylib": {"Editor": ("AnyCPU", "OSX"),
                                         "OSXUniversal": ("AnyCPU", None)}})

    def test_the_libraries_are_those_that_were_built(self):
        for platform in "windows-x64", "linux-x64":
            built = platforms.library(platform)
            self.assertEqual((PACKAGE / "Runtime/Plugins" / platform / built.name).read_bytes(),
                             built.read_bytes())
        universal = (PACKAGE / "Runtime/Plugins/macos/libtripline-client.dylib").read_bytes()
        self.assertEqual(struct.unpack_from(">II", universal), (0xCAFEBABE, 2))
        cpus = {0x1000007: "macos-x64", 0x100000C: "macos-arm64"}
        for cpu, _, offset, size, _ in struct.iter_unpack(">5I", universal[8:48]):
            self.assertEqual(offset % 16384, 0)
            self.assertEqual(universal[offset:offset + size],
                             platforms.library(cpus.pop(cpu)).read_bytes())


def build(folder, defines):
    """Compiles the package and its sample as Unity would, and returns the command to play it."""
    folder.mkdir()
    mcs = "mcs", "-warnaserror", "-langversion:7", f"-define:{defines}"
    outside.run(*mcs, "-target:library", "-out:Tripline.dll", *PACKAGE.glob("Runtime/*.cs"),
                cwd=folder)
    outside.run(*mcs, "-reference:Tripline.dll,System.Numerics", "-out:Editor.exe",
                *STAND_IN.glob("*.cs"), *PACKAGE.glob("Samples~/*/*.cs"), cwd=folder)
    shutil.copy(PACKAGE / "Runtime/Plugins/linux-x64" / packed.LINUX_LIBRARY, folder)
    return ["mono", folder / "Editor.exe"]


class Case(harness.Case):
    defines = None

    @classmethod
    def setUpClass(cls):
        cls.folder = outside.new_folder(cls.addClassCleanup) / packed.AWKWARD
        cls.command = build(cls.folder, cls.defines)

    def play(self, server, *token, prefix=()):
        self.server = server
        self.editor = drivers.Driver([*prefix, *self.command])
        self.addCleanup(self.editor.close)
        self.scene = self.editor.ask("play", server.address, "ann", *token)

    def hold(self, keys, until):
        """Runs frames with these keys down."""
        def frame():
            self.scene = self.editor.ask("frame", keys)
            return until()
        self.server.wait(frame, lambda: self.scene)

    def is_at(self, name, *pose):
        """The pose is x, y, z and perhaps the yaw."""
        found = self.scene["objects"].get(name)
        return found and math.dist(found[:len(pose)], pose) < 0.02

    def open_the_chest(self, **options):
        server = self.serve(outside.DEMO)
        room = server.backend()
        self.play(server, **options)
        self.hold("", until=lambda: self.is_at("hero", -4, 0, 0, 90))  # the spawn point
        self.hold("D", until=lambda: self.scene["label"] == "Press E: Open the chest")
        self.hold("E", until=lambda: room.received("interact", object="ann", target="yard_chest"))
        self.assertEqual(room.received("teleported"), [])


class Sample(Case):
    defines = "UNITY_EDITOR;UNITY_IOS"  # The editor loads a file, whatever it builds for.

    def join(self, world):
        server = self.serve(world)
        self.room = server.backend()
        self.play(server)
        self.hold("", until=lambda: "pos" in self.on_server())

    def on_server(self, entity="ann"):
        return self.room.call("query", entity=entity)

    def test_it_walks_to_a_chest_and_opens_it(self):
        self.open_the_chest()

    def test_it_encrypts_with_no_library_of_the_system(self):
        self.play(*packed.serve_encrypted(self))
        self.hold("", until=lambda: self.scene["label"] == "Press E: Öffnen 🗝")
        maps = pathlib.Path(f"/proc/{self.editor.process.pid}/maps").read_text("utf-8")
        self.assertEqual(packed.clients_libraries(maps), {f"{self.folder}/{packed.LINUX_LIBRARY}"})

    def test_it_goes_on_from_a_teleport_and_holds_and_releases(self):
        self.join(scenario.WORLD)
        self.room.call("teleport", entity="ann", pos=[10, 0, -3], yaw=180)
        self.hold("", until=lambda: self.is_at("hero", 10, 0, -3, 180))
        self.hold("W", until=lambda: self.scene["label"] == "Hold E: Wind")
        self.hold("E", until=lambda: self.room.received("hold", target="winch"))
        self.hold("", until=lambda: self.room.received("hold_end", target="winch"))

    def test_a_wall_puts_it_back(self):
        self.join(guides.LIFT)
        self.hold("W", until=lambda: len(self.room.received("teleported", by="wall")) > 9)
        self.hold("", until=lambda: self.scene["objects"]["hero"][2] < 0.5)

    def test_it_shows_the_others_until_they_leave(self):
        self.join(scenario.WORLD)
        self.room.call("spawn", name="keg", prefab="keg", pos=[0, 0, 1])
        bob = self.server.join(name="bob", pos=[-5, 0, 1])
        self.hold("", until=lambda: self.is_at("bob", -5, 0, 1))
        bob.move(-3, 0, 2, 45)
        self.hold("", until=lambda: self.is_at("bob", -3, 0, 2, 45))
        self.room.call("despawn", entity="bob")
        self.hold("", until=lambda: [*self.scene["objects"]] == ["hero"])

    def test_it_rides(self):
        self.join({"entities": [
            {"name": "deck", "static": False, "pos": [5, 0, 0], "yaw": 90, "scale": 2},
            {"name": "bench", "pos": [0, 0, 5], "yaw": 90}]})
        self.room.call("attach", entity="ann", to="deck", mode="walk", pos=[0, 0, 1])
        self.hold("", until=lambda: self.is_at("hero", 7, 0, 0))
        self.room.call("move", entity="deck", pos=[5, 3, 0], yaw=0)
        self.hold("", until=lambda: self.is_at("hero", 5, 3, 2))
        self.hold("D", until=lambda: self.scene["objects"]["hero"][0] > 6)
        self.hold("", until=lambda: self.is_at("hero", *self.on_server()["pos"], 90))

        self.room.call("attach", entity="ann", to="bench", pos=[0, 0, 1])
        self.hold("", until=lambda: self.is_at("hero", 1, 0, 5))
        self.room.call("subscribe", positions=30)
        self.hold("S", until=lambda: any(abs(moved["yaw"]) > 179.9
                                         for moved in self.room.received("moved", entity="ann")))
        self.assertTrue(self.is_at("hero", 1, 0, 5, 180), self.scene)

        self.room.call("detach", entity="ann")
        self.hold("D", until=lambda: self.on_server()["pos"][0] > 2)
        self.assertAlmostEqual(self.on_server()["pos"][2], 5, places=3)

    def test_it_leaves_nothing_behind_and_joins_again_after_a_reload(self):
        self.join(scenario.WORLD)
        self.server.join(name="bob", pos=[-5, 0, 1])
        self.hold("", until=lambda: self.is_at("bob", -5, 0, 1))
        self.assertEqual([*self.editor.ask("disable")["objects"]], ["hero"])
        self.room.expect("despawned", entity="ann")  # long before its grace is over
        self.editor.ask("play", self.server.address, "ann")
        self.hold("", until=lambda: self.is_at("bob", -5, 0, 1))

    def test_a_failure_is_logged(self):
        self.play(packed.serve_encrypted(self)[0])
        self.hold("E", until=lambda: "Tripline: unauthorized: " in self.scene["error"])
        self.assertRegex(self.editor.ask("play", "nowhere:0", "ann")["error"], "HOST:PORT")


class Ios(Case):
    defines = "UNITY_IOS;ENABLE_INPUT_SYSTEM"

    def test_it_calls_the_functions_of_its_own_process(self):
        linked_in = outside.new_folder(self.addCleanup) / "linked-in.so"
        shutil.copy(self.folder / packed.LINUX_LIBRARY, linked_in)
        self.open_the_chest(prefix=["env", f"LD_PRELOAD={linked_in}"])

    def test_it_loads_no_library(self):
        with self.assertRaisesRegex(AssertionError, "EntryPointNotFoundException: tl_"):
            outside.run("sh", "-c", 'echo play 127.0.0.1:1 ann | "$@"', "sh", *self.command)


if __name__ == "__main__":
    unittest.main()
