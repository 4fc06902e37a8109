"""Games on the C SDK (puppet.c), with the ways of a harness.Client."""
import json
import queue
import subprocess
import threading

import harness
import proxy


class Puppet:
    """`events` has all that its game was handed, in order."""

    def __init__(self, server, address, **definition):
        self.server, self.events = server, []
        self._reports, self._looked_at = queue.Queue(), 0
        self.process = subprocess.Popen([harness.program("sdk_driver")], text=True,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        self._write({"address": address, **definition})

    def _read(self):
        for line in map(json.loads, self.process.stdout):
            (self._reports.put if "report" in line else self.events.append)(line)

    def _write(self, order):
        print(json.dumps(order), file=self.process.stdin, flush=True)

    def order(self, what, argument=None):
        """Returns the call's `status`, and the client's `state`, `inside` and `focused`."""
        self._write({what: argument})
        return self._reports.get(timeout=harness.TIMEOUT)

    def do(self, what, argument=None):
        report = self.order(what, argument)
        assert report["status"] == "ok", report

    def view(self):
        report = self.order("look")
        return report["inside"], report["focused"]

    def until(self, ev, **fields):
        """Waits for such an event, and returns all since the last call, up to and with it."""
        def find():
            return next((at + 1 for at in range(self._looked_at, len(self.events))
                         if harness.matches(self.events[at], ev, fields)), None)

        start = self._looked_at
        self._looked_at = self.server.wait(find, lambda: f"{ev} {fields} in {self.events[-10:]}")
        return self.events[start:self._looked_at]

    def failure(self):
        """Waits until it is closed."""
        self.server.wait(lambda: self.order("look")["state"] == "closed", "the client to close")
        return self.order("look")["status"]

    def release(self):
        self.process.stdin.close()
        try:
            status = self.process.wait(harness.TIMEOUT)
        finally:
            self.process.kill()
            self._reader.join()
            self.process.stdout.close()
        assert status == 0, f"the puppet ended with status {status}"


class Case(harness.Case):
    def puppet(self, server, weather=proxy.CALM, seed=0, **definition):
        """One that reaches the server through a proxy of its own, its `link`."""
        link = proxy.Proxy(server.port, weather, seed)
        self.addCleanup(link.close)
        puppet = Puppet(server, link.address, **definition)
        self.addCleanup(puppet.release)
        puppet.link = link
        return puppet
