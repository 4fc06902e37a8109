"""What one platform's library exports, and what it needs of a player's machine.

usage: linking.py PLATFORM [TEST...]
"""
import hashlib
import re
import struct
import sys
import unittest

import harness
import outside
import platforms

PLATFORM = sys.argv.pop(1)
SYSTEM, PROCESSOR = PLATFORM.split("-")
LIBRARY = platforms.library(PLATFORM)
SYSTEM_LIBRARIES = {
    "windows": r"(ADVAPI32|KERNEL32|USER32|WS2_32|api-ms-win-crt-[a-z]+-l1-1-0)\.dll",
    "linux": r"(libc|libm|libpthread|ld-linux-aarch64)\.so\.\d",
    "macos": r"/usr/lib/libSystem\.B\.dylib"}


def read(*options):
    return outside.run("llvm-readobj", *options, LIBRARY)


def load_commands():
    return outside.run("llvm-objdump", "--macho", "--private-headers", LIBRARY)


def declared():
    headers = (harness.SOURCE / f"include/tripline/{name}.h"
               for name in ("client", "core", "event", "value"))
    return {name for header in headers
            for name in re.findall(r"^TL_API [^(]*?(\w+)\(", header.read_text(), re.M)}


def exported():
    if SYSTEM == "windows":
        return set(re.findall(r"Name: (\w+)", read("--coff-exports")))
    if SYSTEM == "linux":
        return set(outside.run("llvm-nm", "--dynamic", "--defined-only", "-j", LIBRARY).split())
    trie = outside.run("llvm-objdump", "--macho", "--exports-trie", LIBRARY)
    # Zig's linker also exports its two names for the library's own address.
    return set(re.findall(r"^0x\w+ +_(\w+)", trie, re.M)) - {"_mh_dylib_header", "__dso_handle"}


class Library(unittest.TestCase):
    def test_it_is_for_its_processor(self):
        self.assertIn({"x64": "Arch: x86_64", "arm64": "Arch: aarch64"}[PROCESSOR], read())

    def test_it_exports_exactly_the_clients_headers(self):
        self.assertIn("tl_client_create", declared())
        self.assertEqual(exported(), declared())

    def test_it_needs_only_the_systems_libraries(self):
        needed = set(re.search(r"NeededLibraries \[(.*)\]", read("--needed-libs"), re.S)[1].split())
        needed.discard(f"@rpath/{LIBRARY.name}")
        self.assertTrue(needed)
        self.assertEqual([name for name in needed
                          if not re.fullmatch(SYSTEM_LIBRARIES[SYSTEM], name, re.I)], [])

    def test_it_names_no_folder_of_the_machine_that_built_it(self):
        self.assertFalse(bytes(harness.SOURCE) in LIBRARY.read_bytes())

    def test_the_example_links(self):
        platforms.compile_game(PLATFORM, outside.GAME, outside.new_folder(self.addCleanup))

    def test_the_notices_have_each_licence(self):
        notices = (platforms.LIBRARIES / "NOTICES.txt").read_text()
        for words in "Lee Salzman", "Boost Software License", "Apache License", "mingw", "musl":
            self.assertIn(words, notices)

    @unittest.skipUnless(SYSTEM == "linux", "for Linux")
    def test_it_needs_no_glibc_after_2_17(self):
        versions = re.findall(r"GLIBC_2\.(\d+)", read("--version-info"))
        self.assertLessEqual(max(map(int, versions)), 17)

    @unittest.skipUnless(SYSTEM == "macos", "for macOS")
    def test_its_name_and_oldest_macos(self):
        self.assertEqual(re.search(r"LC_ID_DYLIB\n.*\n *name (\S+)", load_commands())[1],
                         f"@rpath/{LIBRARY.name}")
        oldest = re.search(r"(?:minos|MIN_MACOSX\n.*\n *version) (\S+)", load_commands())[1]
        self.assertEqual(oldest, {"x64": "10.13", "arm64": "11.0"}[PROCESSOR])

    @unittest.skipUnless(PLATFORM == "macos-arm64", "only Apple's processors demand a signature")
    def test_it_is_signed_ad_hoc(self):
        image = LIBRARY.read_bytes()
        start = int(re.search(r"LC_CODE_SIGNATURE\n.*\n *dataoff (\d+)", load_commands())[1])
        magic, _, _, _, offset = struct.unpack_from(">5I", image, start)
        self.assertEqual(magic, 0xfade0cc0)
        directory = image[start + offset:]
        magic, _, _, flags, hashes_at, _, _, count, limit, _, _, _, page_bits = struct.unpack_from(
            ">9I4B", directory)
        ad_hoc, page = 2, 1 << page_bits
        self.assertEqual((magic, flags & ad_hoc, limit), (0xfade0c02, ad_hoc, start))
        hashes = b"".join(hashlib.sha256(image[at:min(at + page, limit)]).digest()
                          for at in range(0, limit, page))
        self.assertTrue(directory[hashes_at:hashes_at + 32 * count] == hashes)


if __name__ == "__main__":
    unittest.main()
