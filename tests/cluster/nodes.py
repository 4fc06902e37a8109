"""The base test case for clusters, which run the world of the storage tests."""
import sys
import time

import cluster
import harness
import jwt

sys.path.append(str(harness.SOURCE / "tests/storage"))

import storage_fixture as fixture  # noqa: E402

SECRET = "a secret that is long enough for HS256"
LONG_LEASE = "--lease", 60  # too long to run out, so a room can move only by handover
SHORT_LEASE = "--lease", 1


def token(**claims):
    return jwt.encode({"exp": int(time.time()) + 600, **claims}, SECRET)


class Case(cluster.Case):
    def begin(self, *flags, nodes=2, world=None, **options):
        self.game = self.cluster(world or fixture.world(), "--threads", 2, *flags, nodes=nodes,
                                 **options)
        return self.game.nodes

    def with_secret(self):
        return "--secret-file", self.world_file(SECRET)

    def refused_start(self, *flags, **options):
        """Starts a node that must fail to join, and returns its output."""
        with self.assertRaises(AssertionError) as refusal:
            self.game.start(*flags, **options)
        self.assertRegex(str(refusal.exception), "(?s)the server said '', and:\n.*cannot join")
        self.assertNotRegex(str(refusal.exception), harness.SANITIZER_REPORT)
        return str(refusal.exception)

    def keys(self, stream, prefix):
        client = self.game.connect()
        state = client.api(f"STREAM.INFO.{stream}", {"subjects_filter": f"{prefix}.>"})["state"]
        client.close()
        return {subject.removeprefix(f"{prefix}.") for subject in state.get("subjects", ())}

    def damage(self, room):
        """Deletes the first change of gold from the room's journal. Returns the other messages."""
        client = self.game.connect()
        stored = dict(client.read("tripline-journal", f"tripline.journal.{room}"))
        seq = min(seq for seq, message in stored.items() if b"gold" in message.data)
        self.assertLess(seq, max(stored))
        self.assertIn("success", client.api("STREAM.MSG.DELETE.tripline-journal", {"seq": seq}))
        del stored[seq]
        return stored

    def leases(self):
        return self.keys("KV_tripline-leases", "$KV.tripline-leases.rooms")

    def streamed(self, count, room="main"):
        """Waits until the event stream has `count` events of the room, and returns them."""
        return self.game.wait(lambda: len(found := self.game.events(room)) >= count and found,
                              f"{count} events in the stream")
