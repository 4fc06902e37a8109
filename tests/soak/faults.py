"""What can befall a cluster. Each fault starts from a sound game.py, and leaves one."""
import random
import time

from actors import token
from game import Game
from ledger import require
from proxy import DOWN, UP

TABLES = 3


def some_owner(game):
    return game.chance.choice(game.tables).owner()


def stayers_on(game, *nodes):
    return [stayer for table in game.tables for stayer in table.stayers if stayer.node in nodes]


def race(game):
    """All nodes are asked for a new room. NATS stands still meanwhile, so that none is ahead."""
    if len(game.tables) >= TABLES:
        game.audit()
        game.close_table(game.tables[0])
    for server in game.nats:
        server.pause()
    table = game.open_table()
    game.wait(lambda: all(one.node and one.actor.greeted for one in table.racers), "the hellos")
    game.play_for(0.02)
    for server in game.nats:
        server.resume()
    game.play_on()


def kill(game):
    owner = some_owner(game)
    game.troubled.add(owner)
    owner.crash()
    game.play_on()
    game.add_node(owner.name)


def freeze(game):
    """The owner is stopped until its rooms play elsewhere, and wakes to what was sent to it."""
    owner = some_owner(game)
    game.troubled.add(owner)
    owner.pause()
    game.play_on(stayers_too=False)
    owner.resume()
    game.play_on()
    game.troubled.remove(owner)


def stutter(game):
    """The owner wakes about when its lease ends: before, during or just after a takeover."""
    owner = some_owner(game)
    game.troubled.add(owner)
    owner.pause()
    game.play_for(game.lease * game.chance.uniform(0.7, 1.5))
    owner.resume()
    game.troubled.remove(owner)
    game.play_on()


def isolate(game, cut):
    """The owner keeps its clients, and loses NATS until its rooms play elsewhere."""
    owner = some_owner(game)
    game.troubled.add(owner)
    for relay in game.relays[owner]:
        cut(relay)
    game.play_on(stayers_too=False)
    game.wait(lambda: all(stayer.warned for stayer in stayers_on(game, owner)),
              f"{owner} to say that it cannot store")
    for relay in game.relays[owner]:
        relay.mend()
    game.play_on()
    game.troubled.remove(owner)


def delay(game):
    """What the old owner wrote reaches NATS after its successor has begun."""
    isolate(game, lambda relay: relay.hold())


def sever(game):
    isolate(game, lambda relay: relay.sever())


def lose_answers(game):
    """The owner never learns what became of its last writes."""
    relays, way = game.relays[some_owner(game)], game.chance.choice([DOWN, DOWN, UP])
    for relay in relays:
        relay.hold(way)
    game.play_for(game.lease * game.chance.uniform(0.1, 0.6))
    for relay in relays:
        relay.sever()
    game.play_for(0.05)
    for relay in relays:
        relay.mend()
    game.play_on()


def lose_nats_leader(game):
    game.nats.leader("tripline-journal").kill()
    game.nats.leader("tripline-journal")
    game.play_on()
    game.nats.start()


def lose_all_nats(game):
    stayers = stayers_on(game, *game.nodes)
    game.nats.kill()
    game.wait(lambda: all(stayer.warned for stayer in stayers), "the rooms to say that they pause")
    told = [table.ledger.newest for table in game.tables]
    for node in game.sound():
        _, answer = node.hello(token=token(room="a new room"))
        require(answer.get("code") == "storage", "without NATS,", node, "said", answer)
    game.play_for(game.lease)
    require(told == [table.ledger.newest for table in game.tables], "announced without NATS")
    game.nats.start()
    game.play_on()


def replace(game, node):
    node.stop()
    game.troubled.add(node)
    game.add_node(node.name)
    game.play_on()


def drain(game):
    replace(game, some_owner(game))


def roll(game):
    for node in game.sound():
        replace(game, node)


FAULTS = (race, kill, freeze, stutter, delay, sever, lose_answers, lose_nats_leader, lose_all_nats,
          drain, roll)


def begin(game, nodes):
    for _ in range(nodes):
        game.add_node()
    for _ in range(TABLES):
        race(game)


def soak(scratch, count, seed):
    """Returns what was counted. The seed fixes the order of the faults, whatever the clients do."""
    game = Game(scratch, seed, servers=3, lease=2)
    try:
        begin(game, nodes=3)
        for number, fault in enumerate(random.Random(seed).choices(FAULTS, k=count), 1):
            print(f"{number:5} {fault.__name__:17}", end="", flush=True)
            began = time.monotonic()
            game.play_for(game.chance.uniform(0, 0.5))
            fault(game)
            game.audit()
            print(f"{time.monotonic() - began:5.1f} s", flush=True)
        return game.counts()
    finally:
        game.release()
