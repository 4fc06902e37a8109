"""Each fuzz target passes on its seeds, and on every input that once made it fail."""
import pathlib
import subprocess
import tempfile
import unittest

import scenarios
import seeds


class Seeds(unittest.TestCase):
    def test_every_target_passes_on_its_seeds(self):
        targets = sorted(path.stem for path in seeds.HERE.glob("targets/*.c"))
        self.assertEqual(targets, sorted(seeds.SEEDS))
        for target in targets:
            with self.subTest(target), tempfile.TemporaryDirectory() as folder:
                files = seeds.write(target, pathlib.Path(folder))
                done = subprocess.run([scenarios.PROGRAMS / f"fuzz-{target}", *files], timeout=200,
                                      capture_output=True, errors="replace", check=False)
                self.assertEqual(done.returncode, 0, done.stderr[-4000:])


if __name__ == "__main__":
    unittest.main()
