"""Godot projects in temporary folders, with the add-on installed as a user installs it."""
import concurrent.futures
import pathlib
import re
import shutil
import subprocess
import tempfile

import harness

SDK = harness.SOURCE / "sdk/godot"
HERE = pathlib.Path(__file__).resolve().parent
# Godot goes on after an error in a script, and may even exit with 0.
COMPLAINT = re.compile(r"^(SCRIPT ERROR|ERROR|WARNING):", re.MULTILINE)


def in_background(case, function, *arguments):
    """Returns a future, which the test waits for at the latest when it ends."""
    pool = concurrent.futures.ThreadPoolExecutor(1)
    case.addCleanup(pool.shutdown)
    return pool.submit(function, *arguments)


class Project:
    """Has the add-on, and a copy of each of `paths`. Call `scan` once its scripts are in place."""

    def __init__(self, *paths, settings="config_version=5\n"):
        self._folder = tempfile.TemporaryDirectory(prefix="tripline-godot-")
        self.home = pathlib.Path(self._folder.name)
        self.path = self.home / "game"
        shutil.copytree(SDK / "addons", self.path / "addons")
        self.write("project.godot", settings)
        for path in paths:
            copy = shutil.copytree if path.is_dir() else shutil.copy
            copy(path, self.path / path.name)

    def write(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, encoding="utf-8")

    def command(self, *arguments):
        """The home folder is the project's own, so that the user's editor settings stay apart."""
        folders = [f"XDG_{kind}_HOME={self.home / kind}" for kind in ("CONFIG", "DATA", "CACHE")]
        return ["env", *folders, "godot", "--headless", "--no-header", "--path", str(self.path),
                *map(str, arguments)]

    def attempt(self, *arguments, timeout=4 * harness.TIMEOUT):
        return subprocess.run(self.command(*arguments), stdin=subprocess.DEVNULL, timeout=timeout,
                              capture_output=True, encoding="utf-8", env=harness.environment())

    def run(self, *arguments, **options):
        """Returns the output of a run that has no error and no warning."""
        done = self.attempt(*arguments, **options)
        if done.returncode != 0 or COMPLAINT.search(done.stderr):
            raise AssertionError(f"status {done.returncode}:\n{done.stdout}\n{done.stderr}")
        return done.stdout

    def scan(self):
        """Lets the editor find the scripts' class names, as it does on opening a project."""
        self.run("--import")
        return self

    def close(self):
        self._folder.cleanup()
