"""The fixtures that put the add-on's client through the SDKs' shared tests, on each transport.

Each goes before the shared tests among a class's bases."""
import atexit
import functools
import http.client
import re
import ssl
import struct
import tempfile
from unittest import mock

import drivers
import projects
import web

# Godot's own errors, such as that of a failed handshake, are no fault of the add-on.
FAULT = re.compile(r"SCRIPT ERROR|leaked|still in use")


@functools.cache
def project():
    made = projects.Project(projects.HERE / "driver")
    atexit.register(made.close)
    return made.scan()


@functools.cache
def certificate():
    """For 127.0.0.1. Returns its path and its key's."""
    path, key = web.certificate(project().home, "server")
    return path.rename(path.with_suffix(".crt")), key


def narrowed(value):
    """A Vector3 has 32 bits for each number."""
    if isinstance(value, list):
        return [struct.unpack("f", struct.pack("f", each))[0] if isinstance(each, float) else each
                for each in value]
    return value


class Answers:
    """Godot's TLS library prints its errors among the driver's answers."""

    def __init__(self, pipe):
        self._pipe = pipe

    def __getattr__(self, name):
        return getattr(self._pipe, name)

    def readline(self):
        return next((line for line in self._pipe if line.startswith("{")), "")


class Driver(drivers.Driver):
    def __init__(self, *arguments, prefix=()):
        self._log = tempfile.NamedTemporaryFile("r")
        super().__init__([*prefix, "sh", "-c", 'exec "$@" 2>"$0"', self._log.name,
                          *project().command("-s", "driver/driver.gd", "--", *arguments)])
        self.process.stdout = Answers(self.process.stdout)

    def check_log(self):
        log = self._log.read()
        assert not FAULT.search(log), log

    def free_clients(self):
        self.clients.clear()
        self.ask("free", "all")

    def close(self):
        with self._log:
            super().close()
            self.check_log()


class OverEnet:
    """The tests of a class share a driver, because Godot takes a second to start."""

    @classmethod
    def driver_arguments(cls):
        return []

    @classmethod
    def setUpClass(cls):
        cls.driver = Driver(*cls.driver_arguments())
        cls.addClassCleanup(cls.driver.close)

    def setUp(self):
        self.addCleanup(self.driver.check_log)

    def tearDown(self):
        self.driver.free_clients()

    def assert_has(self, found, **expected):
        super().assert_has({key: narrowed(value) for key, value in found.items()},
                           **{key: narrowed(value) for key, value in expected.items()})


class OverWs(OverEnet):
    websocket = True


class WithCertificate(OverEnet):
    def setUp(self):
        super().setUp()
        context = ssl.create_default_context(cafile=certificate()[0])
        self.enterContext(mock.patch("web.connect", lambda server: http.client.HTTPSConnection(
            server.http.removeprefix("https://"), context=context)))

    @classmethod
    def driver_arguments(cls):
        return [certificate()[0]]

    def server_flags(self):
        return [*super().server_flags(), "--tls-cert", certificate()[0],
                "--tls-key", certificate()[1]]


class OverDtls(WithCertificate):
    @classmethod
    def driver_arguments(cls):
        return ["relay", *super().driver_arguments()]


class OverWss(WithCertificate):
    websocket = True

    def start(self, *flags, **options):
        super().start(*flags, **options)
        self.proxy.address = self.proxy.address.replace("ws://", "wss://")

    def listed(self, nodes, between=","):
        return between.join(f"wss://{node.http.removeprefix('https://')}" for node in nodes)
