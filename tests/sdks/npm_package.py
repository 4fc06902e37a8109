"""The TypeScript SDK, packed and installed as its guide says."""
import pathlib
import shutil

import guides
import harness
import outside

MODULES = harness.SOURCE / "node_modules"


def install(add_cleanup):
    """Returns a game folder that has the package and the driver in it."""
    assert (MODULES / "ws").exists(), "run `npm ci` first"
    folder = guides.checkout(outside.new_folder(add_cleanup))
    (folder / "node_modules").symlink_to(MODULES)
    steps = guides.shown("typescript", "sh", "npm pack").replace(" ws\n", f' "{MODULES}/ws"\n')
    outside.run("sh", "-ec", steps, cwd=folder, npm_config_offline="true", npm_config_audit="false",
                npm_config_install_links="true", npm_config_cache=str(folder / "cache"))
    assert (folder / f"tripline-{guides.version()}.tgz").exists()
    for name in "driver.js", "driver_core.js":
        shutil.copy(pathlib.Path(__file__).with_name(name), folder / "game")
    return folder / "game"
