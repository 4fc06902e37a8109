"""A driver's process, and the clients in it. README.md has what they say to each other."""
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
    """`events` and `answers` are all so far, and `view` is the rest of the last poll."""

    def __init__(self, driver, name):
        self.driver, self.name = driver, name
        self.events, self.answers, self.view = [], [], {}
        self.read = 0  # how many events the scenario has looked at
        driver.clients.append(self)

    def attempt(self, order, *words):
        """The code that it was refused with, if it was."""
        return self.driver.ask(order, self.name, *words).get("refused")

    def do(self, order, *words):
        refused = self.attempt(order, *words)
        assert not refused, f"{order} {words} was refused: {refused}"

    def poll(self):
        self.view = self.driver.ask("poll", self.name)
        self.events += self.view.pop("events")
        self.answers += self.view.pop("answers")
