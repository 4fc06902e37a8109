"""The self-contained libraries that go into every package."""
import dataclasses
import pathlib
import re
import struct

SDKS = pathlib.Path(__file__).resolve().parents[1]
VERSION = re.findall(r'TL_VERSION "(.*)"',
                     (SDKS.parent / "include/tripline/core.h").read_text("utf-8"))[0]
TIMESTAMP = 315532800  # The first that a zip file can hold, so equal input gives equal packages.
PLATFORMS = ("windows-x64", "linux-x64", "linux-arm64", "macos-x64", "macos-arm64")
FILES = {"windows": "tripline-client.dll", "linux": "libtripline-client.so",
         "macos": "libtripline-client.dylib"}


@dataclasses.dataclass(frozen=True)
class Library:
    system: str
    cpu: str
    content: bytes

    @property
    def file(self) -> str:
        return FILES[self.system]


@dataclasses.dataclass(frozen=True)
class Bundle:
    libraries: dict[str, Library]  # by platform
    notices: bytes


def read(built: pathlib.Path) -> Bundle:
    libraries = {}
    for platform in PLATFORMS:
        system, cpu = platform.split("-")
        libraries[platform] = Library(system, cpu, (built / platform / FILES[system]).read_bytes())
    return Bundle(libraries, (built / "NOTICES.txt").read_bytes())


def oldest_glibc(elf: bytes) -> int:
    """The minor version of the oldest glibc that has all the symbols which the library uses."""
    return max(map(int, re.findall(rb"\0GLIBC_2\.(\d+)", elf)))


def oldest_macos(dylib: bytes) -> tuple[int, int]:
    version_at = {0x24: 8, 0x32: 12}  # in LC_VERSION_MIN_MACOSX and LC_BUILD_VERSION
    offset = 32
    for _ in range(struct.unpack_from("<I", dylib, 16)[0]):
        command, size = struct.unpack_from("<II", dylib, offset)
        if command in version_at:
            minor, major = struct.unpack_from("<xBH", dylib, offset + version_at[command])
            return major, minor
        offset += size
    raise ValueError("the macOS library does not say which version it needs")


def universal(dylibs: list[bytes]) -> bytes:
    """Joins the libraries of several CPUs into one, as Apple's lipo does."""
    page_bits = 14
    page = 1 << page_bits
    header, body = struct.pack(">II", 0xCAFEBABE, len(dylibs)), b""
    for dylib in dylibs:
        body += bytes(-len(body) % page)
        cpu, variant = struct.unpack_from("<II", dylib, 4)
        header += struct.pack(">5I", cpu, variant, page + len(body), len(dylib), page_bits)
        body += dylib
    return header.ljust(page, b"\0") + body
