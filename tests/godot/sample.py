"""The sample game in a project of its own, with the scripts in sample/ that play it."""
import json
import subprocess

import harness
import projects

WORLD = projects.SDK / "dungeon/world.yaml"


def install(case):
    project = projects.Project(projects.SDK / "dungeon", projects.HERE / "sample",
                               settings=(projects.SDK / "project.godot").read_text())
    case.addClassCleanup(project.close)
    return project.scan()


class Game:
    """A run of one script, which prints its result as JSON."""

    def __init__(self, case, project, script, address):
        command = project.command("--max-fps", 60, "-s", f"sample/{script}", "--",
                                  "--address", address, "--name", "ann")
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE,
                                        encoding="utf-8", env=harness.environment())
        case.addCleanup(self.process.communicate)
        case.addCleanup(self.process.kill)

    def result(self):
        output, errors = self.process.communicate(timeout=6 * harness.TIMEOUT)
        if self.process.returncode != 0 or projects.COMPLAINT.search(errors):
            raise AssertionError(f"status {self.process.returncode}:\n{output}\n{errors}")
        return json.loads(output)
