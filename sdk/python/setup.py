"""Builds the C client from this checkout, and puts it in the wheel."""
import os
import pathlib
import shutil
import subprocess
import tempfile

import setuptools
from setuptools.command.build_py import build_py

CHECKOUT = pathlib.Path(__file__).resolve().parents[2]


class BuildWithClient(build_py):
    def run(self) -> None:
        super().run()
        with tempfile.TemporaryDirectory() as folder:
            subprocess.run(["cmake", "-S", CHECKOUT, "-B", folder, "-DTRIPLINE_SDK_ONLY=ON"],
                           check=True)
            subprocess.run(["cmake", "--build", folder, "--target", "tripline_client",
                            "--parallel", str(os.cpu_count() or 1)], check=True)
            shutil.copy(f"{folder}/lib/libtripline-client.so", f"{self.build_lib}/tripline")


class ForOnePlatform(setuptools.Distribution):
    def has_ext_modules(self) -> bool:
        return True


setuptools.setup(cmdclass={"build_py": BuildWithClient}, distclass=ForOnePlatform)
