"""The libraries that `./dev cross` has built, and how to compile and run a program with each."""
import os
import pathlib
import shutil
import subprocess

import harness
import outside

LIBRARIES = pathlib.Path(os.environ.get("TRIPLINE_CROSS", harness.SOURCE / "build/cross"))
FILES = {"windows": "tripline-client.dll", "linux": "libtripline-client.so",
         "macos": "libtripline-client.dylib"}
ZIG_TARGETS = {"windows-x64": "x86_64-windows-gnu", "linux-x64": "x86_64-linux-gnu.2.17",
               "linux-arm64": "aarch64-linux-gnu.2.17", "macos-x64": "x86_64-macos.10.13",
               "macos-arm64": "aarch64-macos.11.0"}


def library(platform):
    return LIBRARIES / platform / FILES[platform.split("-")[0]]


def compile_game(platform, source, folder, linked=True):
    """Returns a program in `folder`, with the library beside it, as a game would ship."""
    shipped = folder / library(platform).name
    if not shipped.exists():
        shutil.copy(library(platform), shipped)
    if platform.startswith("windows"):
        program, link = folder / f"{source.stem}.exe", [library(platform).with_suffix(".lib")]
    else:
        program, link = folder / source.stem, [shipped, "-Wl,-rpath,$ORIGIN"]
    outside.run("zig", "cc", "-target", ZIG_TARGETS[platform], "-O2", "-s", "-Wall", "-Wextra",
                "-Werror", "-fstack-protector-strong", "-I", harness.SOURCE / "include", source,
                *(link if linked else []), "-o", program)
    return program


class Wine:
    """A Windows of its own in `folder`. `command` is the words to put before a Windows program.
    Call `stop` at the end."""

    def __init__(self, folder):
        # Without mscoree and mshtml, it does not offer to download Mono and Gecko.
        self.variables = {
            "WINEPREFIX": str(folder / "wine"), "WINEDEBUG": "-all", "DISPLAY": "",
            "WAYLAND_DISPLAY": "", "LC_ALL": "C.UTF-8",
            "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe="}
        self.command = ["env", *(f"{k}={v}" for k, v in self.variables.items()), "wine"]
        (folder / "wine").mkdir()

    def start(self):
        """Starts Windows' services, which would otherwise hold on to the first program's output."""
        self._run("wineserver", "--persistent=60")
        self._run("wine", "wineboot")

    def stop(self):
        """Ends the processes of this Windows, and no others."""
        self._run("wineserver", "--kill", check=False)  # It fails if they have ended.
        self._run("wineserver", "--wait")

    def _run(self, *command, check=True):
        subprocess.run(command, env=harness.environment(**self.variables), check=check, timeout=240,
                       stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                       stderr=subprocess.DEVNULL)


def start_wine(add_cleanup):
    wine = Wine(outside.new_folder(add_cleanup))
    add_cleanup(wine.stop)
    wine.start()
    return wine


def linux_runner(platform):
    """The words to put before a Linux program."""
    processor = ZIG_TARGETS[platform].split("-")[0]
    if processor == os.uname().machine:
        return []
    return [f"qemu-{processor}", "-L", f"/usr/{processor}-linux-gnu"]
