"""Packs the SDKs with the self-contained C client of each platform. `./dev cross` runs it.

usage: pack.py BUILT OUT

BUILT has NOTICES.txt, and a folder for each platform with its library.
"""
import pathlib
import sys

import love_archive
import natives
import unity_package
import wheels

PATTERNS = ("tripline-*.whl", "tripline-love-*.zip", "dev.tripline.client-*.tgz")


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    built, out = map(pathlib.Path, sys.argv[1:])
    try:
        bundle = natives.read(built)
    except OSError as error:
        sys.exit(f"pack.py: {error}")
    out.mkdir(parents=True, exist_ok=True)
    # A package's name changes with its version and its tag, and the guides install by pattern.
    for pattern in PATTERNS:
        for stale in out.glob(pattern):
            stale.unlink()
    unity_package.write(bundle, out)
    wheels.write(bundle, out)
    love_archive.write(bundle, out)


if __name__ == "__main__":
    main()
