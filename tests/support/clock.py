"""A system clock that a test can step, for the servers that are started with its `env`."""
import os
import time

import harness

DAY = 86400


class Clock:
    def __init__(self, path, step=0):
        self.path = path
        self.env = {"LD_PRELOAD": harness.program("libstepped_clock.so"), "CLOCK_STEP": str(path),
                    "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "")
                    + ":verify_asan_link_order=0"}
        assert os.path.exists(self.env["LD_PRELOAD"])  # or the loader would go on without it
        self.set(step)

    def set(self, step):
        """Seconds ahead of the machine's clock."""
        self.step = step
        draft = self.path.with_suffix(".draft")
        draft.write_text(str(step))
        draft.replace(self.path)

    def time(self):
        return time.time() + self.step
