"""What the .deb and the image pass to the programs. `./dev outside` runs the packages."""
import re
import unittest

import yaml

import harness
from outside import DEMO, new_folder, run


class Settings(harness.Case):
    def test_each_variable_is_a_flag_of_the_server(self):
        usage = run(harness.program("tripline"), "serve", "--help")
        flags = re.findall(r"^  --([\w-]+)", usage, re.M)
        variables = {"TRIPLINE_" + flag.upper().replace("-", "_") for flag in flags}
        for name in "cmake/debian/tripline.env", "docker/Dockerfile", "docker/healthcheck.sh":
            used = set(re.findall(r"TRIPLINE_\w+", (harness.SOURCE / name).read_text()))
            self.assertTrue(used)
            self.assertEqual(used - variables, set(), name)

    def test_the_compose_files_bots_play(self):
        secret = new_folder(self.addCleanup) / "secret"
        secret.write_text("s" * 32)
        compose = yaml.safe_load((harness.SOURCE / "docker/compose.yaml").read_text())
        program, *flags = compose["services"]["bots"]["command"]
        # The last of a flag wins.
        run(harness.program(program), *flags, "--seconds=0.5", f"--secret-file={secret}",
            f"--world={DEMO}", "--connect", self.serve(DEMO, "--secret-file", secret).address)


if __name__ == "__main__":
    unittest.main()
