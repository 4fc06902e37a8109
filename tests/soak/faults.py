"""The faults that the soak injects into a cluster. Each starts and ends with a healthy one."""
import random
import time

from clients import token
from cluster_load import ClusterLoad
from checker import require
from proxy import DOWN, UP

ROOMS = 3


def some_owner(load):
    return load.rng.choice(load.rooms).owner()


def sticky_connections_to(load, *nodes):
    return [each for room in load.rooms for each in room.sticky if each.node in nodes]


def race(load):
    """All nodes are asked for a new room. NATS is paused meanwhile, so that none is ahead."""
    if len(load.rooms) >= ROOMS:
        load.audit()
        load.close_room(load.rooms[0])
    for server in load.nats:
        server.pause()
    room = load.open_room()
    load.wait(lambda: all(one.node and one.actor.sent_hello for one in room.racers), "the hellos")
    load.play_for(0.02)
    for server in load.nats:
        server.resume()
    load.wait_for_progress()


def kill(load):
    owner = some_owner(load)
    load.faulty.add(owner)
    owner.crash()
    load.wait_for_progress()
    load.add_node(owner.name)


def freeze(load):
    """The owner is stopped until its rooms play elsewhere, and wakes to what was sent to it."""
    owner = some_owner(load)
    load.faulty.add(owner)
    owner.pause()
    load.wait_for_progress(sticky_too=False)
    owner.resume()
    load.wait_for_progress()
    load.faulty.remove(owner)


def pause_briefly(load):
    """The owner wakes about when its lease ends: before, during or just after a takeover."""
    owner = some_owner(load)
    load.faulty.add(owner)
    owner.pause()
    load.play_for(load.lease * load.rng.uniform(0.7, 1.5))
    owner.resume()
    load.faulty.remove(owner)
    load.wait_for_progress()


def isolate(load, cut):
    """The owner keeps its clients, and loses NATS until its rooms play elsewhere."""
    owner = some_owner(load)
    load.faulty.add(owner)
    for relay in load.relays[owner]:
        cut(relay)
    load.wait_for_progress(sticky_too=False)
    load.wait(lambda: all(connection.warned for connection in sticky_connections_to(load, owner)),
              f"{owner} to say that it cannot store")
    for relay in load.relays[owner]:
        relay.restore()
    load.wait_for_progress()
    load.faulty.remove(owner)


def delay(load):
    """What the old owner wrote reaches NATS after its successor has begun."""
    isolate(load, lambda relay: relay.hold())


def sever(load):
    isolate(load, lambda relay: relay.sever())


def lose_answers(load):
    """The owner never learns what became of its last writes."""
    relays, way = load.relays[some_owner(load)], load.rng.choice([DOWN, DOWN, UP])
    for relay in relays:
        relay.hold(way)
    load.play_for(load.lease * load.rng.uniform(0.1, 0.6))
    for relay in relays:
        relay.sever()
    load.play_for(0.05)
    for relay in relays:
        relay.restore()
    load.wait_for_progress()


def lose_nats_leader(load):
    load.nats.leader("tripline-journal").kill()
    load.nats.leader("tripline-journal")
    load.wait_for_progress()
    load.nats.start()


def lose_all_nats(load):
    sticky = sticky_connections_to(load, *load.nodes)
    load.nats.kill()
    load.wait(lambda: all(each.warned for each in sticky), "the rooms to say that they pause")
    newest = [room.checker.newest for room in load.rooms]
    for node in load.healthy():
        _, answer = node.hello(token=token(room="a new room"))
        require(answer.get("code") == "storage", "without NATS,", node, "said", answer)
    load.play_for(load.lease)
    require(newest == [room.checker.newest for room in load.rooms], "announced without NATS")
    load.nats.start()
    load.wait_for_progress()


def replace(load, node):
    node.stop()
    load.faulty.add(node)
    load.add_node(node.name)
    load.wait_for_progress()


def drain(load):
    replace(load, some_owner(load))


def roll(load):
    for node in load.healthy():
        replace(load, node)


FAULTS = (race, kill, freeze, pause_briefly, delay, sever, lose_answers, lose_nats_leader,
          lose_all_nats, drain, roll)


def begin(load, nodes):
    for _ in range(nodes):
        load.add_node()
    for _ in range(ROOMS):
        race(load)


def soak(scratch, count, seed):
    """Returns what was counted. The seed fixes the order of the faults, whatever the clients do."""
    load = ClusterLoad(scratch, seed, servers=3, lease=2)
    try:
        begin(load, nodes=3)
        for number, fault in enumerate(random.Random(seed).choices(FAULTS, k=count), 1):
            print(f"{number:5} {fault.__name__:17}", end="", flush=True)
            began = time.monotonic()
            load.play_for(load.rng.uniform(0, 0.5))
            fault(load)
            load.audit()
            print(f"{time.monotonic() - began:5.1f} s", flush=True)
        return load.counts()
    finally:
        load.release()
