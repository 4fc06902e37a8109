"""tripline-bots and tripline-cli on a cluster of real nodes."""
import signal
import types
import unittest

import cluster
import jwt
import test_bots
import test_cli
import worlds

PLAYERS = 20
KINDS = ["spawned", "enter", "exit"]


class Programs(cluster.Case, test_cli.Case):
    start_bots, finish = test_bots.Case.start, test_bots.Case.finish

    def test_both_continue_through_a_drain_and_a_crash(self):
        town, secret = worlds.town(40), ("--secret-file", self.secret())
        game = self.cluster(town, *secret, nodes=3)
        first, *others = game.nodes
        token = jwt.encode({"role": "backend", "exp": 2**32}, secret[1].read_text(), "HS256")
        first.join(token=token)
        # Neither of these nodes owns the room.
        listed = types.SimpleNamespace(address=",".join(node.address for node in others),
                                       wait=game.wait)
        follower = self.start(listed, *secret, "--follow", "--events", ",".join(KINDS))
        bots = self.start_bots(listed.address, town, *secret, "--players", PLAYERS,
                               "--seconds", 600, "--speed", 40)

        def wait_for_join(join_count):
            """Waits until every bot has joined that many times, and they have crossed some
            triggers."""
            def since():
                received = follower.printed()
                joins = [at for at, event in enumerate(received) if event["ev"] == "spawned"]
                return received[joins[-1]:] if len(joins) == join_count * PLAYERS else []

            game.wait(lambda: len(since()) > 2 * PLAYERS, lambda: follower.printed()[-5:])

        wait_for_join(1)
        first.stop()
        wait_for_join(2)
        game.join(token=token).server.crash()
        wait_for_join(3)
        bots.send_signal(signal.SIGINT)
        summary = self.finish(bots, 0)
        self.assertEqual([summary[key] for key in ("missing", "unexpected", "failed", "errors")],
                         [0] * 4)
        self.assertEqual((summary["joins"], summary["rejoins"]), (3 * PLAYERS, 2 * PLAYERS))
        self.assertGreaterEqual(summary["redirects"], 2 * PLAYERS)
        self.assertGreater(summary["judged"], 0)
        self.assertGreater(summary["gap_ms"]["max"], summary["gap_ms"]["p50"])

        # One of the listed nodes is dead by now.
        self.cli(listed, *secret, "spawn", "name=last")
        game.wait(lambda: follower.printed()[-1].get("entity") == "last", "the last event")
        printed = [event for event in follower.printed() if "seq" in event]
        direct, _ = game.running()[0].hello(token=token, after=0, events=KINDS)
        direct.expect("spawned", entity="last")
        self.assertEqual(printed, direct.events[1:])


if __name__ == "__main__":
    unittest.main()
