"""The server with ENet as Ubuntu links it, and with a system clock that jumps."""
import pathlib
import re
import struct
import subprocess
import unittest

import fixture
import harness
from clock import Clock

DT_SYMBOLIC = 16


def output_of(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout


def enet_of(program, env=None):
    return pathlib.Path(re.search(r"libenet\S+ => (\S+)", output_of("ldd", program, env=env))[1])


def bind_to_itself(library):
    """Has the effect of -Bsymbolic, by using one of the dynamic section's spare entries."""
    listing = output_of("readelf", "-d", library, env=harness.environment(LC_ALL="C"))
    offset, count = re.search(r"offset (\w+) contains (\d+)", listing).groups()
    entry = struct.Struct("LL")
    with library.open("r+b") as file:
        file.seek(int(offset, 16) + (int(count) - 1) * entry.size)
        file.write(entry.pack(DT_SYMBOLIC, 0))


class System(fixture.Case):
    def setUp(self):
        super().setUp()
        original = enet_of(harness.program("tripline"))
        copy = self.folder / original.name
        copy.write_bytes(original.read_bytes())
        bind_to_itself(copy)
        self.library_env = {"LD_LIBRARY_PATH": str(self.folder)}
        self.assertEqual(
            enet_of(harness.program("tripline"), harness.environment(**self.library_env)), copy)
        self.clock = Clock(self.folder / "clock")
        self.server = harness.Server(self.world, "--secret-file", self.secret,
                                     env=self.library_env | self.clock.env)
        self.addCleanup(self.server.release)

    def test_bots_play(self):
        output_of(harness.program("tripline-bots"), "--connect", self.server.address, "--world",
                  self.world, "--secret-file", self.secret, "--players", "3", "--seconds", "0.1",
                  "--allow-unverified", env=harness.environment(**self.library_env),
                  timeout=harness.TIMEOUT)

    def test_a_jump_of_the_clock_does_not_time_out_a_player_who_owes_an_acknowledgement(self):
        link = self.tap()
        ann = self.join("ann", link)
        ann.send({"op": "ping"})
        ann.paused = True
        for step in 0, 1000, -1000:
            self.clock.set(step)
            for _ in range(2):
                self.server.wait(link.receive_datagram, "a resend")
        ann.paused = False
        ann.expect("pong")
        self.assert_served(ann)


if __name__ == "__main__":
    unittest.main()
