"""A cluster in the world of the storage tests."""
import sys
import time

import cluster
import harness
import jwt

sys.path.append(str(harness.SOURCE / "tests/storage"))

import vault  # noqa: E402

SECRET = "a secret that is long enough for HS256"
ENDLESS = "--lease", 60  # so a room that moves was handed over
SHORT = "--lease", 1


def token(**claims):
    return jwt.encode({"exp": int(time.time()) + 600, **claims}, SECRET)


class Case(cluster.Case):
    def begin(self, *flags, nodes=2, world=None, **options):
        self.game = self.cluster(world or vault.world(), "--threads", 2, *flags, nodes=nodes,
                                 **options)
        return self.game.nodes

    def with_secret(self):
        return "--secret-file", self.world_file(SECRET)

    def refused_start(self, *flags, **options):
        """What a node says that will not start."""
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
        """Takes the first change of gold out of the room's journal. Returns what is left of it."""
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
        """The event stream, once it has this many events of a room."""
        return self.game.wait(lambda: len(found := self.game.events(room)) >= count and found,
                              f"{count} events in the stream")
