"""Follows "Your own game in ten minutes", with the scripts of docs/godot-players.md."""
import os
import shlex
import subprocess
import unittest

import guides
import harness
import outside
import projects


def in_guide(language, word):
    return guides.shown("godot", language, word)


class Guide(harness.Case):
    @classmethod
    def setUpClass(cls):
        cls.project = project = projects.Project(projects.HERE / "guide")
        cls.addClassCleanup(project.close)
        project.write("scene.txt", in_guide("text", "Cellar"))
        project.write("Cellar.gd", in_guide("gdscript", "entered") + in_guide("gdscript", "log_in"))
        for node, word in ("Player", "placed"), ("Door", "_tripline_changed"):
            project.write(f"{node}.gd", outside.shown("godot-players.md", "gdscript", word))
        project.scan().run("-s", "guide/draw.gd")
        project.run("-s", "addons/tripline/export.gd", "--", "cellar.tscn")

    def serve_as_shown(self, command, *more):
        """On loopback, whatever the guide listens to."""
        _, _, world, *flags = shlex.split(command)
        if "--listen" in flags:
            flags[flags.index("--listen") + 1] = "127.0.0.1:0"
        return self.serve(self.project.path / world, *flags, *more,
                          prefix=["env", "-C", self.project.path])

    def play(self, address, opener=(), bob=()):
        games = [projects.in_background(self, self.project.run, "--max-fps", 60,
                                        "-s", "guide/play.gd", "--", address, *player)
                 for player in (["opener", *opener], ["bob", *bob])]
        self.assertEqual([game.result() for game in games], [
            "the server has a wall here: Door\nopener entered Vault\n", "opener entered Vault\n"])

    def test_two_players_see_each_other_and_the_door_open(self):
        self.serve_as_shown(in_guide("sh", "--insecure"))
        self.play(self.serve_as_shown(in_guide("sh", "--watch")).address)

    def test_they_do_with_tokens_too(self):
        *steps, serve = in_guide("sh", "--secret-file").splitlines()
        steps.append(steps[-1].replace("bob", "opener"))
        path = f"{os.path.dirname(harness.program('tripline'))}:{os.environ['PATH']}"
        bob, opener = subprocess.check_output(["sh", "-ec", "\n".join(steps)], text=True,
                                              cwd=self.project.path,
                                              env=harness.environment(PATH=path)).split()
        server = self.serve_as_shown(serve, "--http", "127.0.0.1:0")
        self.play(f"ws://{server.http}/v1/ws", [opener], [bob])


if __name__ == "__main__":
    unittest.main()
