"""The data folder: which ones are refused, trimming, a backup by hand, and storage format 1."""
import json
import pathlib
import random
import re
import shutil
import subprocess
import unittest

import harness
import storage_fixture as fixture
from storage_fixture import CHEST, HALL, LEVER, add, numbered, resume, world_vars

FORMAT_1 = pathlib.Path(__file__).parent / "format-1"


class Refusals(fixture.Case):
    def fill(self, end="stop"):
        backend = self.start().backend()
        for _ in range(5):
            backend.call("emit", name="bell", data="x" * 3000)
        add(backend, 9)
        getattr(self.server, end)()

    def assert_refused(self, cause, commands=("serve", "replay")):
        serve = "serve", self.world_file(fixture.world()), "--listen", "127.0.0.1:0", "--data"
        before = self.fingerprint()
        for command in commands:
            result = fixture.run(*(serve if command == "serve" else [command]), self.folder)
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

    def test_a_folder_that_is_in_use(self):
        backend = self.start().backend()
        result = fixture.run("serve", self.world_file(fixture.world()), "--listen", "127.0.0.1:0",
                             "--data", self.folder)
        self.assertEqual(result.returncode, 1)
        self.assertIn("in use by another server", result.stderr)
        self.assertEqual(add(backend)["ev"], "ok")

    def test_a_folder_that_is_newer_foreign_or_tampered_with(self):
        variant = self.variants("stop")
        for name, sql, cause in [
            ("newer", "PRAGMA user_version = 4", "newer version.*format 4"),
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
                self.assert_refused(cause)

    def damage(self, end, file, ways):
        variant = self.variants(end)
        for name, (damage, cause) in ways.items():
            with variant(name):
                (self.folder / file).write_bytes(damage((self.folder / file).read_bytes()))
                self.assert_refused(cause)

    def test_a_damaged_database(self):
        self.damage("stop", "tripline.db", {
            "garbage": (lambda data: b"no database" * 999, "damaged.*not a database"),
            "cut": (lambda data: data[:-5000], "damaged"),
            "emptied": (lambda data: b"", "missing or empty")})

    def test_a_damaged_wal(self):
        self.damage("crash", "tripline.db-wal", {
            "cut": (lambda data: data[:-9000], "missing or spoilt"),
            "emptied": (lambda data: b"", "missing or spoilt"),
            "hit": (lambda data: data.replace(b"x" * 99, b"y" * 99, 1), "missing or spoilt")})

    def test_a_flipped_bit_is_refused_or_harmless(self):
        variant = self.variants("stop")
        intact, rng = self.replay(), random.Random(5)
        data = (self.folder / "tripline.db").read_bytes()
        outcomes = set()
        for at in rng.sample([at for at, byte in enumerate(data) if byte], 20):
            with variant(f"byte {at}"):
                flipped = bytes([data[at] ^ 1 << rng.randrange(8)])
                (self.folder / "tripline.db").write_bytes(data[:at] + flipped + data[at + 1:])
                outcomes.add(status := fixture.run("replay", self.folder).returncode)
                if status == 0:
                    self.assertEqual(self.replay(), intact)
                else:
                    self.assert_refused("", ["serve"])
        self.assertIn(1, outcomes)

    def test_a_path_that_is_no_folder(self):
        self.folder.write_text("a file")
        for path, cause in (self.folder, "Not a directory"), ("", "No such file"):
            result = fixture.run("serve", self.world_file("{}"), "--listen", "127.0.0.1:0",
                                 "--data", path)
            self.assertNotEqual(result.returncode, 0)
            self.assertIn(cause, result.stderr)

    def test_replay_needs_a_stored_room(self):
        self.assertIn("No such file", fixture.run("replay", self.folder).stderr)
        self.folder.mkdir()
        self.assert_refused("no server has stored anything", ["replay"])
        self.fill()
        result = fixture.run("replay", self.folder, "--room", "attic")
        self.assertEqual(result.returncode, 1)
        self.assertIn('"attic": no room of this name', result.stderr)

    def test_replay_changes_nothing(self):
        self.fill("crash")
        before = self.fingerprint()
        self.assertEqual(len(numbered(self.replay())), 6)
        self.assertEqual(self.fingerprint(), before)


class History(fixture.Case):
    def test_old_segments_are_trimmed_and_their_space_is_reused(self):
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


class Backup(fixture.Case):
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


class Format1(fixture.Case):
    """format-1/ was left by a crash of the first release. Never regenerate it."""

    def setUp(self):
        super().setUp()
        shutil.copytree(FORMAT_1 / "data", self.folder)
        self.received = [json.loads(line) for line in (FORMAT_1 / "heard.jsonl").open()]

    def test_it_opens(self):
        server = self.start("--history", 1e9, level=FORMAT_1 / "world.json")
        backend = server.connect()
        backend.send({"op": "hello", "role": "backend", "after": 0,
                      "incarnation": self.received[0]["incarnation"]})
        backend.expect("exit", object="ann", reason="restart")
        stored = numbered(self.received)
        self.assertEqual(numbered(backend.events)[:len(stored)], stored)

        add(backend, 50, key="order-1")
        self.assertEqual(world_vars(backend), {"gold": 57, "looted": 1})
        self.assertEqual(backend.call("query", entity="crate")["pos"], [1, 0, 0.1])
        backend.expect("emit", name="fuse")
        for pos, target, reason in (CHEST, "chest", "used"), (LEVER, "lever", "cooldown"):
            self.assertEqual(server.join(pos=pos).call("interact", target=target)["reason"], reason)
        server.join(pos=HALL).expect("enter")
        self.assertEqual(len(backend.received("emit", name="ring")), 1)
        self.assertEqual(world_vars(server.backend(room="closed")), {"gold": 2})

    def test_it_becomes_format_2_when_a_server_writes_to_it(self):
        self.start(level=FORMAT_1 / "world.json").stop()
        with self.database() as database:
            self.assertEqual(database.execute("PRAGMA user_version").fetchone(), (3,))


if __name__ == "__main__":
    unittest.main()
