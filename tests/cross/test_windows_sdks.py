"""The wheel in Python for Windows, and the C# SDK in .NET for Windows, under wine.

By default only a part of the scenario runs. Name the class `Python` or `DotNet` for all of it.
"""
import json
import shlex
import shutil
import unittest

import encrypted
import guides
import harness
import moving
import outside
import packed
import platforms
import scenario

RUNTIMES = harness.SOURCE / "build/tools/windows"
DRIVERS = harness.SOURCE / "tests/sdks"
# Between them, these pass every struct in both directions.
QUICK = ["test_a_player_walks_presses_holds_and_teleports",
         "test_a_walker_moves_on_its_carrier_whatever_it_subscribes_to",
         "test_motions_give_the_servers_poses", "test_a_recording_has_no_token_name_or_event"]
# Under wine, .NET crashes when it frees the code that it generates for the driver's reflection.
DOTNET_CONFIG = {"runtimeOptions": {
    "framework": {"name": "Microsoft.NETCore.App", "version": "10.0.0"},
    "configProperties": {"Switch.System.Reflection.ForceInterpretedInvoke": True}}}
WINE = None


def setUpModule():
    global WINE
    *environment, wine = platforms.start_wine(unittest.addModuleCleanup).command
    # Under wine, Python does not start unless its stderr is a pipe, and pip crashes in WMI unless
    # that is missing. .NET needs mscoree, which the other tests leave out.
    WINE = ["bash", "-c", 'exec "$@" 2> >(cat >&2)', "bash", *environment,
            "WINEDLLOVERRIDES=wbemprox,winedbg.exe=", wine]


class Shared(scenario.Scenario, encrypted.Encrypted, moving.MovingCalls):
    # A program under wine shares the network of wine's server, whatever namespace starts it.
    test_playing_across_a_network_with_only_ipv6 = None

    def driver_command(self):
        return self.driver_program

    def test_the_example(self):
        self.assertEqual(outside.run(*self.example, self.serve(outside.DEMO).address, timeout=60),
                         outside.PLAYED)


class Python(Shared, harness.Case):
    @classmethod
    def setUpClass(cls):
        home = outside.new_folder(cls.addClassCleanup) / packed.AWKWARD
        python = ["env", f"PYTHONUSERBASE=Z:{home}", *WINE, RUNTIMES / "python.exe", "-Xutf8"]
        outside.run("sh", "-ec", f'pip() {{ {shlex.join(map(str, python))} -m pip "$@"; }}\n'
                    + guides.shown("python", "sh", "--find-links"), cwd=harness.SOURCE,
                    PIP_USER="1", PIP_NO_INDEX="1", PIP_NO_CACHE_DIR="1")
        assert [*home.rglob("tripline-client.dll")]
        cls.driver_program = [*python, DRIVERS / "driver.py"]
        cls.example = [*python, guides.SDKS / "python/example/main.py"]


class DotNet(Shared, harness.Case):
    @classmethod
    def setUpClass(cls):
        game = outside.new_folder(cls.addClassCleanup) / packed.AWKWARD
        game.mkdir()
        shutil.copy(platforms.library("windows-x64"), game)

        def compiled(source):
            outside.run("mcs", "-codepage:utf8", f"-out:{source.stem}.exe", source,
                        *guides.SDKS.glob("csharp/Tripline/*.cs"), cwd=game)
            (game / f"{source.stem}.runtimeconfig.json").write_text(json.dumps(DOTNET_CONFIG))
            return [*WINE, RUNTIMES / "dotnet/dotnet.exe", f"Z:{game}/{source.stem}.exe"]

        cls.driver_program = compiled(DRIVERS / "Driver.cs")
        cls.example = compiled(guides.SDKS / "csharp/Example.cs")


def load_tests(loader, tests, pattern):
    return unittest.TestSuite(case(name) for case in (Python, DotNet) for name in QUICK)


if __name__ == "__main__":
    unittest.main()
