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

    def test_they_carry_on_through_a_drain_and_a_death(self):
        town, secret = worlds.town(40), ("--secret-file", self.secret())
        game = self.cluster(town, *secret, nodes=3)
        first, *others = game.nodes
        token = jwt.encode({"role": "backend", "exp": 2**32}, secret[1].read_text(), "HS256")
        first.join(token=token)
        # Neither of these has the room.
        listed = types.SimpleNamespace(address=",".join(node.address for node in others),
                                       wait=game.wait)
        follower = self.start(listed, *secret, "--follow", "--events", ",".join(KINDS))
        bots = self.start_bots(listed.address, town, *secret, "--players", PLAYERS,
                               "--seconds", 600, "--speed", 40)

        def play_on(stay):
            """Until all have begun that stay, and have crossed some triggers in it."""
            def since():
                heard = follower.printed()
                joins = [at for at, event in enumerate(heard) if event["ev"] == "spawned"]
                return heard[joins[-1]:] if len(joins) == stay * PLAYERS else []

            game.wait(lambda: len(since()) > 2 * PLAYERS, lambda: follower.printed()[-5:])

        play_on(1)
        first.stop()
        play_on(2)
        game.join(token=token).server.crash()
        play_on(3)
        bots.send_signal(signal.SIGINT)
        summary = self.finish(bots, 0)
        self.assertEqual([summary[key] for key in ("missing", "unexpected", "failed", "errors")],
                         [0] * 4)
        self.assertEqual((summary["joins"], summary["rejoins"]), (3 * PLAYERS, 2 * PLAYERS))
        self.assertGreaterEqual(summary["redirects"], 2 * PLAYERS)
        self.assertGreater(summary["judged"], 0)
        self.assertGreater(summary["gap_ms"]["max"], summary["gap_ms"]["p50"])

        # One of its nodes is dead by now.
        self.cli(listed, *secret, "spawn", "name=last")
        game.wait(lambda: follower.printed()[-1].get("entity") == "last", "the last event")
        printed = [event for event in follower.printed() if "seq" in event]
        witness, _ = game.running()[0].hello(token=token, after=0, events=KINDS)
        witness.expect("spawned", entity="last")
        self.assertEqual(printed, witness.events[1:])


if __name__ == "__main__":
    unittest.main()
