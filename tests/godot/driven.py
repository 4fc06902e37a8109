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


class OverEnet:
    def driver_arguments(self):
        return []

    def driver_command(self):
        log = self.enterContext(tempfile.NamedTemporaryFile("r"))
        self.addCleanup(lambda: self.assertNotRegex(log.read(), FAULT))
        return ["sh", "-c", 'exec "$@" 2>"$0"', log.name,
                *project().command("-s", "driver/driver.gd", "--", *self.driver_arguments())]

    def tearDown(self):
        """A server that stops would wait for the clients, which nobody polls any more."""
        self.driver.process.stdin.close()
        self.driver.process.stdin = None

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

    def driver_arguments(self):
        return [certificate()[0]]

    def server_flags(self):
        return [*super().server_flags(), "--tls-cert", certificate()[0],
                "--tls-key", certificate()[1]]


class OverDtls(WithCertificate):
    def driver_arguments(self):
        return ["relay", *super().driver_arguments()]


class OverWss(WithCertificate):
    websocket = True

    def start(self, *flags, **options):
        super().start(*flags, **options)
        self.proxy.address = self.proxy.address.replace("ws://", "wss://")

    def listed(self, nodes, between=","):
        return between.join(f"wss://{node.http.removeprefix('https://')}" for node in nodes)
