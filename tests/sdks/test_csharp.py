"""The C# SDK, built with Mono as its guide says."""
import pathlib
import unittest

import clustered
import encrypted
import guides
import harness
import moving
import outside
import scenario
import walls

HERE = pathlib.Path(__file__).parent
GAME = None


def setUpModule():
    global GAME
    folder = guides.checkout(outside.new_folder(unittest.addModuleCleanup))
    outside.run("sh", "-ec", guides.shown("csharp", "sh", "mcs"), cwd=folder,
                CMAKE_BUILD_TYPE="Debug")
    GAME = folder / "game"


def compiled(source):
    """Compiles a program against the SDK, and returns the command that runs it."""
    program = GAME / f"{source.stem}.exe"
    outside.run("mcs", "-warnaserror", "-codepage:utf8", f"-reference:{GAME}/Tripline.dll",
                f"-out:{program}", source)
    return ["mono", program]


class Shared(scenario.Scenario, clustered.Clustered, walls.Walls, encrypted.Encrypted,
             moving.MovingCalls, harness.Case):
    @classmethod
    def setUpClass(cls):
        cls.command = compiled(HERE / "Driver.cs")

    def driver_command(self):
        return self.command


class Guide(harness.Case):
    def test_the_example(self):
        self.assertEqual(guides.shown("csharp", "csharp", "Main"),
                         (guides.SDKS / "csharp/Example.cs").read_text())
        self.assertEqual(outside.run("mono", GAME / "Example.exe", self.serve(outside.DEMO).address,
                                     timeout=60), outside.PLAYED)

    def test_the_backend(self):
        source = GAME / "Backend.cs"
        source.write_text("""using System; using Tripline;
            static class Backend { static void Main(string[] args) {
                var client = new Client(args[0], new ClientOptions { Role = Role.Backend });
                %s
                client.Call(new PingCommand(), reply => client.Leave());
                while (client.State != ClientState.Closed) client.Poll(out ServerEvent _);
            } }""" % guides.shown("csharp", "csharp", "AddCommand"))
        address = self.serve(outside.DEMO).address
        self.assertEqual(outside.run(*compiled(source), address, timeout=60), "paid\n")

    def test_drawing_the_other_players(self):
        source = GAME / "Others.cs"
        source.write_text("""using System; using Tripline;
            static class Others { static void Main(string[] args) {
                var ann = new Client(args[0], new ClientOptions { Name = "ann", Pos = new Vec3() });
                ann.Send(new SubscribeCommand { Events = new string[0] });
                while (ann.Inside.Count == 0) ann.Poll(out ServerEvent _);
                %s
            } }""" % guides.shown("csharp", "csharp", "Visible"))
        server = self.serve(scenario.WORLD)
        server.join(name="bob", pos=[-20, 0, 1])
        self.assertEqual(outside.run(*compiled(source), server.address, timeout=60),
                         "bob is at (-20, 0, 1)\n")

    def test_riding(self):
        source = GAME / "Riding.cs"
        source.write_text("""using System; using Tripline;
            static class Riding { static void Main(string[] args) {
                var pos = new Vec3();
                var ann = new Client(args[0], new ClientOptions { Name = "ann", Pos = pos });
                while (ann.State == ClientState.Joining) ann.Poll(out ServerEvent _);
                for (; ann.Epoch < 2; System.Threading.Thread.Sleep(16)) { %s }
            } }""" % guides.shown("csharp", "csharp", "ann.Ride"))
        self.assertEqual(outside.run(*compiled(source), self.serve(guides.LIFT).address,
                                     timeout=60), guides.RIDDEN)

    def test_the_options_for_encryption(self):
        source = GAME / "Encrypted.cs"
        source.write_text("""using System; using System.IO; using Tripline;
            static class Encrypted { static void Main(string[] args) {
                string address = args[0], token = args[1];
                %s
                // This machine, but not as loopback.
                string outer = address.Replace("127.0.0.1", "0.0.0.0");
                string ca = File.ReadAllText("ca.pem"), key = new string('0', 64);
                foreach (Client each in new[] { client,
                    new Client(address, new ClientOptions { Token = token, Fingerprint = key }),
                    new Client(outer, new ClientOptions { Token = token, CaPem = ca }),
                    new Client(outer, new ClientOptions { Token = token }),
                    new Client(outer, new ClientOptions { Token = token, AllowPlaintext = true }) })
                {
                    while (each.State == ClientState.Joining) each.Poll(out ServerEvent _);
                    Console.WriteLine(each.Failure?.Code ?? "joined");
                }
            } }""" % guides.shown("csharp", "csharp", "CaPem"))
        server, token, folder = guides.serve_with_ca(self)
        self.assertEqual(outside.run(*compiled(source), server.address, token, cwd=folder,
                                     timeout=60).split(),
                         ["joined", "unauthorized", "unauthorized", "forbidden", "joined"])

    def test_positions_allocate_nothing(self):
        command = compiled(HERE / "Allocations.cs")
        self.assertEqual(outside.run(*command, self.serve(scenario.WORLD).address, timeout=60),
                         "0 True (-45, 0, 0) 90 (-45, 0, 0) (-45, 0, 0)\n")

    def test_a_client_is_safe_at_the_end_of_its_life(self):
        command = compiled(HERE / "Lifetime.cs")
        self.assertEqual(outside.run(*command, self.serve(scenario.WORLD).address, timeout=60,
                                     MALLOC_PERTURB_="165"), "left\n")

    def test_the_bindings_mean_the_same_to_every_runtime(self):
        imports = (guides.SDKS / "csharp/Tripline/Native.cs").read_text().count("[DllImport")
        self.assertEqual(outside.run(*compiled(HERE / "Bindings.cs")), f"{imports}\n")

    def test_the_packages_have_our_version(self):
        for name in "Tripline.csproj", "Tripline/package.json":
            self.assertIn(guides.version(), (guides.SDKS / "csharp" / name).read_text())


if __name__ == "__main__":
    unittest.main()
