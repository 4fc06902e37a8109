"""The world, the tokens and the base test case for the tests of --http."""
import pathlib
import tempfile
import time

import harness
import jwt
import web

HALL, OUTSIDE = [0, 0, 0], [50, 0, 0]
SECRET = "a secret of more than thirty-two bytes"


def world(*more, **settings):
    return {"settings": {"tick_rate": 120, **settings}, "entities": [
        {"name": "hall", "shape": "box", "size": [10, 10, 10], "trigger": {}},
        {"name": "chest", "pos": [0, 0, 1], "interactable": {"single_use": True}}, *more]}


def token(**claims):
    return jwt.encode({"exp": time.time() + 600, "role": "backend", **claims}, SECRET)


def bearer(**claims):
    return {"Authorization": f"Bearer {token(**claims)}"}


class Case(harness.Case):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = pathlib.Path(folder.name)
        (self.folder / "secret").write_text(SECRET + "\n")
        self.with_secret = "--secret-file", self.folder / "secret"
        self.with_data = "--data", self.folder / "data"

    def start(self, *flags, level=None):
        self.server = self.serve(level or world(), *web.HTTP, *flags)
        return self.server

    def ask(self, *request, **more):
        return web.ask(self.server, *request, **more)

    def command(self, op, **fields):
        return web.command(self.server, op, **fields)

    def stream(self, path, headers=()):
        stream = web.Stream(self.server, path, headers)
        self.addCleanup(stream.close)
        return stream

    def socket(self, **options):
        socket = web.Socket(self.server, **options)
        self.addCleanup(socket.vanish)
        return socket

    def certificate(self, name):
        return web.certificate(self.folder, name)

    def refused(self, answer, status, code, words=""):
        self.assertEqual((answer.status, answer.body["code"]), (status, code), answer.body)
        self.assertIn(words, answer.body["message"])
