"""The wheels that have the self-contained library."""
import email
import sys
import unittest
import zipfile

import guides
import harness
import outside
import packed
import platforms

TAGS = {"windows-x64": "win_amd64",
        "linux-x64": "manylinux_2_17_x86_64", "linux-arm64": "manylinux_2_17_aarch64",
        "macos-x64": "macosx_10_13_x86_64", "macos-arm64": "macosx_11_0_arm64"}
NAME = f"tripline-{packed.VERSION}"


class Contents(unittest.TestCase):
    def test_each_has_its_platforms_tag_and_library(self):
        self.assertEqual({path.name for path in packed.PACKAGES.glob("*.whl")},
                         {f"{NAME}-py3-none-{tag}.whl" for tag in TAGS.values()})
        sources = {path.name for path in (guides.SDKS / "python/tripline").glob("*.*")}
        for platform, tag in TAGS.items():
            wheel = zipfile.Path(packed.PACKAGES / f"{NAME}-py3-none-{tag}.whl")
            built, info = platforms.library(platform), wheel / f"{NAME}.dist-info"
            self.assertEqual({path.name for path in (wheel / "tripline").iterdir()},
                             sources | {built.name})
            self.assertEqual((wheel / "tripline" / built.name).read_bytes(), built.read_bytes())
            self.assertEqual((info / "NOTICES.txt").read_bytes(), packed.NOTICES)
            metadata = email.message_from_string((info / "WHEEL").read_text())
            self.assertEqual((metadata.get_all("Tag"), metadata["Root-Is-Purelib"]),
                             ([f"py3-none-{tag}"], "false"))


class Linux(harness.Case):
    @classmethod
    def setUpClass(cls):
        cls.venv = outside.new_folder(cls.addClassCleanup) / packed.AWKWARD
        # The system's pip and msgpack are used, so nothing is downloaded.
        outside.run(sys.executable, "-m", "venv", "--system-site-packages", "--without-pip",
                    cls.venv)
        cls.python = cls.venv / "bin/python"
        outside.run("sh", "-ec", 'pip() { "$PYTHON" -m pip "$@"; }\n'
                    + guides.shown("python", "sh", "--find-links"), cwd=harness.SOURCE,
                    PYTHON=str(cls.python), PIP_NO_INDEX="1", PIP_NO_CACHE_DIR="1")

    def test_the_example(self):
        self.assertEqual(outside.run(self.python, guides.SDKS / "python/example/main.py",
                                     self.serve(outside.DEMO).address, timeout=60), outside.PLAYED)

    def test_it_encrypts_with_no_library_of_the_system(self):
        server, token = packed.serve_encrypted(self)
        maps = outside.run(self.python, "-c", """if True:
            import sys
            sys.modules["_ssl"] = sys.modules["_hashlib"] = None  # Python's own uses of OpenSSL
            import tripline
            with tripline.Client(sys.argv[1], token=sys.argv[2]):
                print(open("/proc/self/maps").read())""", server.address, token, timeout=60)
        self.assertEqual(packed.clients_libraries(maps),
                         {str(*self.venv.glob(f"lib/*/*/tripline/{packed.LINUX_LIBRARY}"))})


if __name__ == "__main__":
    unittest.main()
