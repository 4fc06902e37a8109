"""The sample game in a project of its own, with the scripts in sample/ that play it."""
import json

import harness
import projects

WORLD = projects.SDK / "dungeon/world.yaml"


def install(case):
    project = projects.Project(projects.SDK / "dungeon", projects.HERE / "sample",
                               settings=(projects.SDK / "project.godot").read_text())
    case.addClassCleanup(project.close)
    return project.scan()


def start(case, project, script, address):
    """Returns a future of what the script prints, as JSON."""
    return projects.in_background(case, lambda: json.loads(project.run(
        "--max-fps", 60, "-s", f"sample/{script}", "--", "--address", address, "--name", "ann",
        timeout=8 * harness.TIMEOUT)))
