"""A wheel for each platform. Each serves every Python 3, because ctypes loads the library."""
import os
import pathlib
import shutil
import subprocess
import sys
import tempfile

import natives

NAME = f"tripline-{natives.VERSION}"


def platform_tag(library: natives.Library) -> str:
    """Names the oldest system that the library runs on, so that pip refuses an older one."""
    if library.system == "windows":
        return {"x64": "win_amd64", "arm64": "win_arm64"}[library.cpu]
    if library.system == "linux":
        cpu = {"x64": "x86_64", "arm64": "aarch64"}[library.cpu]
        return f"manylinux_2_{max(natives.oldest_glibc(library.content), 17)}_{cpu}"
    major, minor = natives.oldest_macos(library.content)
    if major > 10 and minor > 0:  # From macOS 11 on, pip knows only major versions.
        major, minor = major + 1, 0
    return f"macosx_{major}_{minor}_{'x86_64' if library.cpu == 'x64' else 'arm64'}"


def run_module(*arguments: str | pathlib.Path) -> None:
    subprocess.run([sys.executable, "-m", *arguments], check=True, stdout=subprocess.DEVNULL,
                   env=os.environ | {"SOURCE_DATE_EPOCH": str(natives.TIMESTAMP)})


def unpacked_without_library(folder: pathlib.Path) -> pathlib.Path:
    """Leaves out setup.py, which would build a library for this machine."""
    shutil.copytree(natives.SDKS / "python", folder / "source", ignore=shutil.ignore_patterns(
        "setup.py", "build", "*.egg-info"))
    run_module("pip", "wheel", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir",
               "--wheel-dir", folder, folder / "source")
    shutil.unpack_archive(folder / f"{NAME}-py3-none-any.whl", folder / NAME, "zip")
    return folder / NAME


def write(bundle: natives.Bundle, out: pathlib.Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        tree = unpacked_without_library(pathlib.Path(folder))
        (tree / f"{NAME}.dist-info/NOTICES.txt").write_bytes(bundle.notices)
        metadata = tree / f"{NAME}.dist-info/WHEEL"
        pure = metadata.read_text("utf-8")
        for library in bundle.libraries.values():
            metadata.write_text(pure.replace("Root-Is-Purelib: true", "Root-Is-Purelib: false")
                                .replace("none-any", f"none-{platform_tag(library)}"), "utf-8")
            (tree / "tripline" / library.file).write_bytes(library.content)
            run_module("wheel", "pack", "--dest-dir", out, tree)
            (tree / "tripline" / library.file).unlink()
