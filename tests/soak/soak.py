"""Kills a single server, then breaks a cluster, at random and under load.

It fails if the clients' events show anything lost or doubled. Give only one count to run only
that part.
"""
import argparse
import pathlib
import random
import signal
import sys
import tempfile

sys.path.append(str(pathlib.Path(__file__).resolve().parents[1] / "support"))

import crashes  # noqa: E402
import faults  # noqa: E402
from checker import Violation  # noqa: E402

KILLS, FAULTS = 1000, 100


def count(text):
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 0 or more")
    return int(text)


def main():
    parser = argparse.ArgumentParser(prog="./dev soak", description=__doc__)
    parser.add_argument("--kills", type=count, metavar="N", help=f"of a server; {KILLS}")
    parser.add_argument("--faults", type=count, metavar="N", help=f"of a cluster; {FAULTS}")
    parser.add_argument("--seed", type=int, default=random.getrandbits(32))
    options = parser.parse_args()
    if options.kills is None and options.faults is None:
        options.kills, options.faults = KILLS, FAULTS
    # As Ctrl-C does, so that no server is left behind.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    print("seed", options.seed, flush=True)
    for part, times in (crashes, options.kills), (faults, options.faults):
        if not times:
            continue
        with tempfile.TemporaryDirectory() as scratch:
            try:
                counts = part.soak(pathlib.Path(scratch), times, options.seed)
            except Violation as violation:
                print("BROKEN:", violation)
                return 1
        print("nothing lost or doubled:", ", ".join(f"{n} {what}" for what, n in counts.items()))
    return 0


if __name__ == "__main__":
    sys.exit(main())
