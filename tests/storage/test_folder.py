"""The data folder: what is refused, how large it grows, its backup, and one from the past."""
import json
import pathlib
import random
import re
import shutil
import subprocess
import unittest

import harness
import vault
from vault import CHEST, HALL, LEVER, add, numbered, resume, world_vars

FORMAT_1 = pathlib.Path(__file__).parent / "format-1"


class Refusals(vault.Case):
    def fill(self, end="stop"):
        backend = self.start().backend()
        for _ in range(5):
            backend.call("emit", name="bell", data="x" * 3000)
        add(backend, 9)
        getattr(self.server, end)()

    def refused(self, cause, commands=("serve", "replay")):
        serve = "serve", self.world_file(vault.world()), "--listen", "127.0.0.1:0", "--data"
        before = self.fingerprint()
        for command in commands:
            result = vault.run(*(serve if command == "serve" else [command]), self.folder)
            self.assertEqual((result.returncode, result.stdout), (1, ""), result.stderr)
            self.assertRegex(result.stderr, f"cannot use the data folder .*{cause}")
            self.assertEqual(self.fingerprint(), before)

    def variants(self, end):
        """Returns a function that starts a subtest on a new copy of one folder."""
        self.fill(end)
        original = self.folder

        def variant(name):
            self.folder = shutil.copytree(original, self.scratch / name)
            return self.subTest(name)
        return variant

    def test_one_that_is_in_use(self):
        backend = self.start().backend()
        result = vault.run("serve", self.world_file(vault.world()), "--listen", "127.0.0.1:0",
                           "--data", self.folder)
        self.assertEqual(result.returncode, 1)
        self.assertIn("in use by another server", result.stderr)
        self.assertEqual(add(backend)["ev"], "ok")

    def test_one_that_is_newer_foreign_or_tampered_with(self):
        variant = self.variants("stop")
        for name, sql, cause in [
            ("newer", "PRAGMA user_version = 3", "newer version.*format 3"),
            ("foreign", "PRAGMA application_id = 7", "not made by Tripline"),
            ("changed", "UPDATE entries SET seq = 99 WHERE id = 3", "entry 3 does not match"),
            ("gap", "DELETE FROM entries WHERE id = 4", 'entry 4, of room "main", is missing'),
            ("short", "DELETE FROM entries WHERE id > 5; DELETE FROM chapters", "they end at 5"),
            ("level", "DELETE FROM levels", "world file is missing"),
            ("table", "DROP TABLE notes", "damaged.*notes"),
        ]:
            with variant(name):
                with self.database() as database:
                    database.executescript(sql)
                self.refused(cause)

    def spoil(self, end, file, ways):
        variant = self.variants(end)
        for name, (spoil, cause) in ways.items():
            with variant(name):
                (self.folder / file).write_bytes(spoil((self.folder / file).read_bytes()))
                self.refused(cause)

    def test_one_whose_database_is_spoilt(self):
        self.spoil("stop", "tripline.db", {
            "garbage": (lambda data: b"no database" * 999, "damaged.*not a database"),
            "cut": (lambda data: data[:-5000], "damaged"),
            "emptied": (lambda data: b"", "missing or empty")})

    def test_one_whose_log_is_spoilt(self):
        self.spoil("crash", "tripline.db-wal", {
            "cut": (lambda data: data[:-9000], "missing or spoilt"),
            "emptied": (lambda data: b"", "missing or spoilt"),
            "hit": (lambda data: data.replace(b"x" * 99, b"y" * 99, 1), "missing or spoilt")})

    def test_a_flipped_bit_is_refused_or_harmless(self):
        variant = self.variants("stop")
        sound, chance = self.replay(), random.Random(5)
        data = (self.folder / "tripline.db").read_bytes()
        outcomes = set()
        for at in chance.sample([at for at, byte in enumerate(data) if byte], 20):
            with variant(f"byte {at}"):
                flipped = bytes([data[at] ^ 1 << chance.randrange(8)])
                (self.folder / "tripline.db").write_bytes(data[:at] + flipped + data[at + 1:])
                outcomes.add(status := vault.run("replay", self.folder).returncode)
                if status == 0:
                    self.assertEqual(self.replay(), sound)
                else:
                    self.refused("", ["serve"])
        self.assertIn(1, outcomes)

    def test_what_is_no_folder(self):
        self.folder.write_text("a file")
        for path, cause in (self.folder, "Not a directory"), ("", "No such file"):
            result = vault.run("serve", self.world_file("{}"), "--listen", "127.0.0.1:0",
                               "--data", path)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(cause, result.stderr)

    def test_replay_needs_a_stored_room(self):
        self.assertIn("No such file", vault.run("replay", self.folder).stderr)
        self.folder.mkdir()
        self.refused("no server has stored anything", ["replay"])
        self.fill()
        result = vault.run("replay", self.folder, "--room", "attic")
        self.assertEqual(result.returncode, 1)
        self.assertIn('"attic": no room of this name', result.stderr)

    def test_replay_changes_nothing(self):
        self.fill("crash")
        before = self.fingerprint()
        self.assertEqual(len(numbered(self.replay())), 6)
        self.assertEqual(self.fingerprint(), before)


class History(vault.Case):
    def test_old_chapters_are_forgotten_and_their_space_is_used_again(self):
        early = self.start("--history", 0).backend()
        early.close()
        backend, size, rounds = self.server.backend(events=[]), 20000, 0

        def pages():
            with self.database() as database:
                return database.execute(
                    "SELECT page_count, freelist_count FROM pragma_page_count,"
                    " pragma_freelist_count").fetchone()

        def is_far_smaller_than_all_that_was_written():
            nonlocal rounds
            rounds += 1
            backend.send({"op": "emit", "name": "bell", "data": "x" * size})
            add(backend)
            return rounds > 20 and pages()[0] * 4096 < rounds * 2 * size * 0.8

        self.server.wait(is_far_smaller_than_all_that_was_written, pages)
        late = resume(self.crash_and_start("--history", 0), early)
        late.expect("error", code="resume_expired")
        self.assertEqual(world_vars(late), {"gold": rounds})
        self.assertGreater(numbered(self.replay() + [{"ev": "", "seq": 2}])[0]["seq"], 1)


class Backup(vault.Case):
    def test_the_manual_s_backup_goes_on_as_a_new_incarnation(self):
        self.folder = self.scratch / "data"
        before = {room: self.start_once().backend(room=room) for room in ("main", "side")}
        for backend in before.values():
            add(backend, 3)
        manual = (harness.SOURCE / "docs/storage.md").read_text()
        script = re.search(r"### With SQLite.*?```sh\n(.*?)```", manual, re.S)[1]
        subprocess.run(["sh", "-ec", script], cwd=self.scratch, check=True)
        for backend in before.values():
            add(backend, 100)
        self.server.stop()

        self.folder = self.scratch / "backup"
        self.start().backend()
        self.crash_and_start()
        for room, earlier in before.items():
            after = resume(self.server, earlier, room=room, after=0)
            after.expect("error", code="resume_expired")
            self.assertEqual(world_vars(after), {"gold": 3})
            self.assertTrue(resume(self.crash_and_start(), after, room=room).welcome["resumed"])

    def start_once(self):
        return getattr(self, "server", None) or self.start()


class Format1(vault.Case):
    """format-1/ was left by a crash of the first release. Never make it anew."""

    def setUp(self):
        super().setUp()
        shutil.copytree(FORMAT_1 / "data", self.folder)
        self.heard = [json.loads(line) for line in (FORMAT_1 / "heard.jsonl").open()]

    def test_it_opens(self):
        server = self.start("--history", 1e9, level=FORMAT_1 / "world.json")
        backend = server.connect()
        backend.send({"op": "hello", "role": "backend", "after": 0,
                      "incarnation": self.heard[0]["incarnation"]})
        backend.expect("exit", object="ann", reason="restart")
        stored = numbered(self.heard)
        self.assertEqual(numbered(backend.events)[:len(stored)], stored)

        add(backend, 50, key="order-1")
        self.assertEqual(world_vars(backend), {"gold": 57, "looted": 1})
        self.assertEqual(backend.call("query", entity="crate")["pos"], [1, 0, 0.1])
        backend.expect("emit", name="fuse")
        for pos, target, reason in (CHEST, "chest", "used"), (LEVER, "lever", "cooldown"):
            self.assertEqual(server.join(pos=pos).call("interact", target=target)["reason"], reason)
        server.join(pos=HALL).expect("enter")
        self.assertEqual(len(backend.heard("emit", name="ring")), 1)
        self.assertEqual(world_vars(server.backend(room="closed")), {"gold": 2})

    def test_it_becomes_format_2_when_a_server_writes_to_it(self):
        self.start(level=FORMAT_1 / "world.json").stop()
        with self.database() as database:
            self.assertEqual(database.execute("PRAGMA user_version").fetchone(), (2,))


if __name__ == "__main__":
    unittest.main()
