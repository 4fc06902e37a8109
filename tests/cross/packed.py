"""What the tests of the SDKs' packages share."""
import re
import subprocess

import guides
import harness
import platforms
import scenario

PACKAGES = platforms.LIBRARIES / "packages"
VERSION = guides.version()
NOTICES = (platforms.LIBRARIES / "NOTICES.txt").read_bytes()
AWKWARD = "Zoë's 游戏"  # for folders: no one code page has both
LINUX_LIBRARY = platforms.FILES["linux"]


def serve_encrypted(case, world=scenario.WORLD):
    """Returns a server, and a token with which `ann` encrypts."""
    secret = case.world_file(scenario.SECRET)
    fingerprint = subprocess.check_output(
        [harness.program("tripline"), "fingerprint", "--secret-file", secret], text=True).strip()
    return case.serve(world, "--secret-file", secret), scenario.token(sub="ann", srv=fingerprint)


def clients_libraries(maps):
    """Of the text of /proc/PID/maps, the C client and any library that it could depend on."""
    return {*re.findall(r" (/.*(?:tripline-client|libenet|libssl|libcrypto|libmsgpack)[^/\n]*)$",
                        maps, re.M)}
