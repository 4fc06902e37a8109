"""Runs a driver process, and controls the clients in it. README.md describes the protocol."""
import json
import select
import subprocess

import harness


class Driver:
    def __init__(self, command):
        self.clients = []
        self.process = subprocess.Popen([*map(str, command)], stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, encoding="utf-8",
                                        env=harness.environment(PYTHONPATH=""))

    def ask(self, *words):
        print(*words, file=self.process.stdin, flush=True)
        readable, _, _ = select.select([self.process.stdout], [], [], 2 * harness.TIMEOUT)
        answer = self.process.stdout.readline() if readable else ""
        if not answer:
            raise AssertionError(f"no answer to {words}; status {self.process.poll()}")
        return json.loads(answer) or {}

    def poll(self):
        for client in self.clients:
            client.poll()

    def close(self):
        try:
            self.process.communicate(timeout=harness.TIMEOUT)
        finally:
            self.process.kill()
        if self.process.wait() != 0:
            raise AssertionError(f"the driver ended with status {self.process.returncode}")


class Client:
    """One client in a driver. `events` and `answers` accumulate, and `view` is the rest of the last
    poll's result."""

    def __init__(self, driver, name):
        self.driver, self.name = driver, name
        self.events, self.answers, self.view = [], [], {}
        self.read = 0  # how many events the scenario has looked at
        driver.clients.append(self)

    def attempt(self, request, *words):
        """Returns the error code if the SDK refuses the request, or else None."""
        return self.driver.ask(request, self.name, *words).get("refused")

    def do(self, request, *words):
        refused = self.attempt(request, *words)
        assert not refused, f"{request} {words} was refused: {refused}"

    def poll(self):
        self.view = self.driver.ask("poll", self.name)
        self.events += self.view.pop("events")
        self.answers += self.view.pop("answers")
