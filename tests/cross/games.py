"""Games that the system's compiler links with the self-contained library."""
import pathlib
import unittest

import harness
import outside
import platforms
from certificates import Certificate

BUILD = platforms.LIBRARIES.with_name("cross-work") / "linux-x64"
UNDISTURBED = """joined: 1
allocations through the game's libraries: 0
the game's OpenSSL error: 7
the game's ENet connects: 1
the game's OpenSSL has TLS 1.3: 1
its allocations are counted: 1
"""


class Neighbours(harness.Case):
    """The game has an ENet and an OpenSSL of its own."""

    def assert_undisturbed(self, library):
        folder, certificate = outside.new_folder(self.addCleanup), Certificate()
        chain, key = certificate.write(folder)
        server = self.serve({}, "--tls-cert", chain, "--tls-key", key)
        own = outside.run("pkg-config", "--cflags", "--libs", "libenet", "openssl").split()
        for libraries in [library, *own], [*own, library]:
            outside.run("cc", "-I", harness.SOURCE / "include",
                        pathlib.Path(__file__).with_name("neighbour.c"), *libraries, "-lm",
                        f"-Wl,-rpath,{library.parent}", "-o", folder / "game")
            self.assertEqual(outside.run(folder / "game", server.address, certificate.fingerprint,
                                         timeout=harness.TIMEOUT), UNDISTURBED)

    def test_the_shared_library(self):
        self.assert_undisturbed(platforms.library("linux-x64"))

    def test_the_static_library(self):
        outside.run("cmake", "--build", BUILD, "--target", "tripline_client_static")
        self.assert_undisturbed(BUILD / "lib/libtripline-client.a")


class Manual(harness.Case):
    def test_a_game_with_the_library_beside_it(self):
        folder = outside.new_folder(self.addCleanup)
        (folder / "build").mkdir()
        (folder / "build/cross").symlink_to(platforms.LIBRARIES)
        for name in "client", "include":
            (folder / name).symlink_to(harness.SOURCE / name)
        outside.run("sh", "-ec", outside.shown("client-sdk.md", "sh", "ORIGIN"), cwd=folder)
        self.assertEqual(outside.run(folder / "game", self.serve(outside.DEMO).address, timeout=60),
                         outside.PLAYED)


if __name__ == "__main__":
    unittest.main()
