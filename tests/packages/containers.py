"""Images and containers without an engine: buildah, in a store and a network of their own."""
import json
import os
import platform
import signal
import subprocess
import tempfile
import time

import harness
from outside import run

LONGEST_BUILD = 3600  # seconds


class Store:
    """Its image `base` is a minimal system of this machine's release, from its package source."""

    def __init__(self, folder, add_cleanup):
        self.buildah = ["buildah", "--storage-driver=vfs", f"--root={folder}/store",
                        f"--runroot={folder}/run"]
        # Servers listen where they would for a user, and nothing else can reach them.
        network = f"tripline-{os.getpid()}"
        run("ip", "netns", "add", network)
        add_cleanup(run, "ip", "netns", "delete", network)
        self.offline = ["ip", "netns", "exec", network]
        run(*self.offline, "ip", "link", "set", "lo", "up")

        system = platform.freedesktop_os_release()
        release = system["VERSION_CODENAME"]
        components = "main,universe" if system["ID"] == "ubuntu" else "main"
        sources = run("apt-get", "indextargets", "--format", "$(REPO_URI)", f"Release: {release}",
                      "Component: main").split()
        assert sources, f"apt knows no source of {release}: run apt-get update"
        run("debootstrap", "--variant=minbase", f"--components={components}", release,
            folder / "base", sources[0])
        run("chroot", folder / "base", "sh", "-c", "apt-get clean; rm -r /var/lib/apt/lists/*")
        empty = self("from", "scratch").strip()
        self("add", empty, folder / "base", "/")
        self("commit", "--rm", empty, "base")

    def __call__(self, *words):
        return run(*self.buildah, *words, timeout=LONGEST_BUILD)

    def build(self, context, tag, *flags):
        self("bud", "--isolation=chroot", "--pull-never", "--layers", "--format=docker",
             "--build-arg=BASE=localhost/base", f"--file={context}/docker/Dockerfile",
             f"--tag={tag}", *flags, context)

    def config(self, image):
        return json.loads(self("inspect", "--type=image", image))["Docker"]["config"]


class Container:
    def __init__(self, store, image, add_cleanup, volumes=()):
        self.store, self.add_cleanup = store, add_cleanup
        self.volumes = [f"--volume={volume}" for volume in volumes]
        self.name = store("from", "--pull-never", "--add-host=server:127.0.0.1", image).strip()
        add_cleanup(store, "rm", self.name)
        for volume in volumes:  # or else buildah mounts the image's own volume over it
            store("config", f"--volume={volume.split(':')[1]}-", self.name)
        self.root = store("mount", self.name).strip()

    def line(self, command, flags=(), online=False):
        return [*([] if online else self.store.offline), *self.store.buildah, "run",
                "--isolation=chroot", *self.volumes, *flags, self.name, "--", *map(str, command)]

    def run(self, *command, **options):
        return run(*self.line(command, **options), timeout=LONGEST_BUILD)

    def shell(self, script, **options):
        """As root, so the manual's `sudo` is not needed."""
        return self.run("sh", "-ec", script.replace("sudo ", ""), **options)

    def succeeds(self, *command):
        return subprocess.run(self.line(command), stdin=subprocess.DEVNULL, capture_output=True,
                              env=harness.environment()).returncode == 0

    def start(self, *command, flags=()):
        return Process(self, command, flags)


class Process:
    """One that runs on. It is `pid` also outside, since a chroot has no process ids of its own."""

    def __init__(self, container, command, flags):
        self._output = tempfile.TemporaryFile("a+")
        self._buildah = subprocess.Popen(
            container.line(["sh", "-c", 'echo $$; exec "$@"', "sh", *command], flags),
            stdin=subprocess.DEVNULL, stdout=self._output, stderr=self._output,
            env=harness.environment())
        container.add_cleanup(self._output.close)
        self.wait_for("\n")
        self.pid = int(self.output().split("\n")[0])
        container.add_cleanup(self.stop)

    def output(self):
        return os.pread(self._output.fileno(), 1 << 24, 0).decode()

    def wait_for(self, text):
        deadline = time.monotonic() + harness.TIMEOUT
        while text not in self.output():
            assert self._buildah.poll() is None and time.monotonic() < deadline, self.output()
            time.sleep(0.05)

    def stop(self):
        """With SIGTERM, after which its status must be 0."""
        if self._buildah.poll() is None:
            os.kill(self.pid, signal.SIGTERM)
        assert self._buildah.wait(harness.TIMEOUT) == 0, self.output()
