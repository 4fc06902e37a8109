"""Extracts the code blocks of the SDKs' READMEs, and prepares the folders that a user would
have."""
import re
import shutil

import harness
import outside
import scenario
import web

SDKS = harness.SOURCE / "sdk"
LIFT = harness.SOURCE / "tests/sdks/lift.yaml"
RIDDEN = "riding on lift\nriding on nothing\n"


def shown(sdk, language, word):
    return outside.shown(f"../sdk/{sdk}/README.md", language, word)


def checkout(folder):
    """Copies the source tree, because building a package leaves files behind."""
    for name in "base", "client", "cmake", "include", "net", "proto", "sdk":
        shutil.copytree(harness.SOURCE / name, folder / name, ignore=shutil.ignore_patterns(
            "build", "dist", "node_modules", "*.egg-info"))
    shutil.copy(harness.SOURCE / "CMakeLists.txt", folder)
    return folder


def version():
    header = (harness.SOURCE / "include/tripline/core.h").read_text()
    return re.search(r'TL_VERSION "(.*)"', header)[1]


def serve_with_ca(case):
    """Starts a server that has a secret and a certificate. Returns it, a token without `srv`, and
    the folder of the certificate, ca.pem."""
    folder = outside.new_folder(case.addCleanup)
    cert, key = web.certificate(folder, "ca")
    server = case.serve({}, "--secret-file", case.world_file(scenario.SECRET), "--tls-cert", cert,
                        "--tls-key", key)
    return server, scenario.token(role="backend"), folder
