"""A player's own state follows its room from node to node."""
import pathlib
import tempfile
import time
import unittest

import cluster
import harness
import jwt

SECRET = "a secret for tests, of over 32 bytes"
AT_THE_SHIELD = {"pos": [0, 0, 0], "yaw": 90}


def sign(**claims):
    return jwt.encode({"exp": int(time.time()) + 600, **claims}, SECRET)


class Shop(cluster.Case):
    def test_gold_is_spent_once_through_a_drain_and_a_failover(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        secret = pathlib.Path(scratch.name) / "secret"
        secret.write_text(SECRET)
        game = self.cluster(harness.SOURCE / "examples/shop/world.yaml", "--secret-file", secret,
                            nodes=3)

        def state():
            ann = game.backend(token=sign(role="backend")).call("query", entity="ann")
            return ann["vars"]["gold"], ann["tags"]

        ann = game.join(token=sign(sub="ann", jti="1", vars={"gold": 60}, tags=["coupon", "vip"]),
                        **AT_THE_SHIELD)
        ann.call("interact", target="shield")
        ann.expect("changed", var="gold", value=15)
        game.backend(token=sign(role="backend")).call("untag", entity="ann", tag="coupon")

        ann.server.stop()
        handed_over = ann.expect("redirect")["token"]
        self.assertNotIn("vars", jwt.decode(handed_over, SECRET, ["HS256"]))
        ann = game.join(token=handed_over)
        self.assertEqual(ann.call("interact", target="shield")["reason"], "condition")
        self.assertEqual(state(), (15, ["player", "vip"]))

        ann.server.crash()
        ann = game.join(token=sign(sub="ann"))
        self.assertEqual(ann.call("interact", target="shield")["reason"], "condition")
        self.assertEqual(state(), (15, ["player"]))


class Kicking(cluster.Case):
    def test_a_kick_ends_a_handover_token_and_a_ban_survives_a_failover(self):
        game = self.cluster({}, "--secret-file", self.world_file(SECRET), nodes=3)

        def answer(token):
            owner = game.backend(token=sign(role="backend")).server
            return owner.hello(token=token)[1]

        ann = game.join(token=sign(sub="ann"))
        ann.server.stop()
        handed_over = ann.expect("redirect")["token"]
        backend = game.backend(token=sign(role="backend"))
        backend.call("kick", entity="ann")
        backend.call("kick", entity="bob", ban=600)
        self.assertEqual(answer(handed_over)["code"], "kicked")
        token = sign(sub="bob", jti="once")
        self.assertEqual(answer(token)["code"], "banned")
        nats = game.connect()
        game.wait(lambda: not any(use.data for use in nats.messages("KV_tripline-tokens")),
                  "the refund of both tokens")

        backend.server.crash()
        self.assertEqual(answer(sign(sub="bob"))["code"], "banned")
        game.backend(token=sign(role="backend")).call("unban", entity="bob")
        game.join(token=token)
        game.join(token=sign(sub="ann"))


if __name__ == "__main__":
    unittest.main()
