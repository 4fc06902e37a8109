"""The inputs that each fuzz target starts from, made from the examples and the manual.

    seeds.py TARGET FOLDER      writes FOLDER/seeds/ and FOLDER/dictionary
"""
import functools
import json
import pathlib
import random
import re
import struct
import sys

import jwt
import msgpack

HERE = pathlib.Path(__file__).resolve().parent
SOURCE = HERE.parents[1]
sys.path.insert(0, str(SOURCE / "tests/support"))
sys.path.insert(0, str(SOURCE / "tests/import"))
sys.path.insert(0, str(SOURCE / "tests/access"))

import dtls  # noqa: E402
import level_seeds  # noqa: E402
import raw_peer  # noqa: E402
import scenarios  # noqa: E402

all_scenarios = functools.cache(scenarios.read_all)


def commands():
    """One of each op and set of keys that the scenarios use."""
    found = {(command["op"], *sorted(command)): command
             for scenario in all_scenarios() for _, command in scenario.commands}
    return [*found.values(),
            {"op": "hello", "name": "ann", "pos": [0, 0, 0], "events": ["enter"], "version": 1},
            {"op": "subscribe", "entities": ["ann"], "positions": 10, "ref": "a"}]


def events():
    focus = {"interactor": "ann", "object": "ann", "target": "chest", "index": 0, "hold": 0.5}
    return [[{"ev": "welcome", "entity": "ann", "tick": 1, "epoch": 0, "tick_rate": 30},
             {"ev": "snapshot", "inside": [{"trigger": "pool", "object": "ann"}],
              "focused": [focus], "vars": {"$world": {"open": True}}}],
            [{"ev": "enter", "trigger": "pool", "object": "ann", "pos": [1, 0, 0.5], "seq": 1},
             {"ev": "focus", "prompt": "Open", **focus},
             {"ev": "unfocus", "reason": "left", **focus},
             {"ev": "exit", "trigger": "pool", "object": "ann", "reason": "left", "at": 0.5},
             {"ev": "error", "code": "limit", "message": "too many", "ref": 7}],
            view_events(focus), moving_events()]


def moving_events():
    pose = {"pos": [1, 0, 2], "yaw": 9}
    start = {"tick_rate": 30, "pos": [0, 0, 0], "rot": [0, 0, 0, 1]}
    path = {"path": [[0, 0, 0], [3, 0, 0]], "speed": 2, "wait": [0, 0.5], "repeat": "bounce",
            "next": 1, "backward": False, "departs": 1.5, "yaw": 0}
    turning = {"spin": 90, "spin_tick": 1, "scale_from": [1, 1, 1], "scale_to": [2, 1, 2],
               "scale_start": 1, "scale_end": 9}
    ride = {"entity": "ann", **pose, "carrier": "lift", "epoch": 1}
    return [{"ev": "welcome", "entity": "ann", "tick": 1, "tick_rate": 30, "up": "y"},
            {"ev": "spawned", "entity": "lift", **pose, "motion": {**start, **path}},
            {"ev": "spawned", "entity": "fan", **pose, "motion": {**start, **turning}},
            {"ev": "attached", **ride, "mode": "walk", "local_pos": [0, 1, 0], "local_yaw": 0},
            {"ev": "arrived", "entity": "lift", "tick": 46, "point": 2, "at": 0.5},
            {"ev": "attached", **ride, "mode": "drive", "carrier_pos": [3, 0, 0], "carrier_yaw": 9},
            {"ev": "act", "entity": "ann", "name": "fire", "pos": [0, 0, 0], "dir": [0, 0, 1]},
            {"ev": "hit", "entity": "ann", "name": "bullet", "target": "fan", "collider": "fan",
             "pos": [0, 0, 2], "dir": [0, 0, 1], "rewind": 0.1},
            {"ev": "detached", **ride}]


def view_events(focus):
    bob = {"entity": "bob", "prefab": "player", "pos": [1, 0, 2], "rot": [0, 0, 0, 1], "yaw": 9,
           "tags": ["red"], "shape": "sphere", "radius": 1}
    return [{"ev": "appeared", **bob, "vars": {"hp": 3}, "used": ["hat"],
             "children": [{"entity": "hat", "parent": "bob"}], "child_vars": {"hat": {"hp": 1}},
             "disabled": [{"entity": "hat"}], "inside": [{"trigger": "pool", "object": "bob"}]},
            {"ev": "spawned", "entity": "ann"}, {"ev": "focus", **focus}, {"ev": "hold", **focus},
            {"ev": "moved", "entity": "bob", "tick": 2, "pos": [2, 0, 2], "yaw": 0},
            {"ev": "changed", "entity": "bob", "var": "hp", "value": "low"},
            {"ev": "tagged", "entity": "bob", "tag": "it"}, {"ev": "used", "target": "chest"},
            {"ev": "configured", "entity": "chest"},
            {"ev": "disappeared", "entity": "bob", "children": ["hat"]},
            {"ev": "snapshot", "entities": [bob], "vars": {"bob": {"hp": 2}}, "used": ["bob"]},
            {"ev": "despawned", "entity": "ann"}]


def wire():
    positions = [[1, 2, 3], [0.5, -1, 1e6, 90], [0, 0, 0, None, 2],
                 [1, 0, 1, 90, 2, 7, 0, 0, 0, 1, 0, 0]]
    packed = {"op": "moves", "entities": ["ann"], "pos": bytes(12)}
    return [msgpack.packb(value) for value in [*positions, *events(), packed, *commands()]]


def json_lines():
    def on_stage(command):
        return {**command, "entity": "ann"} if "entity" in command else command
    return [json.dumps(on_stage(command)).encode() for command in commands()]


def worlds():
    files = [path.read_bytes() for path in [HERE / "stage.yaml",
                                            *sorted(SOURCE.glob("examples/**/*.yaml"))]]
    aliased = "entities:\n- &a {name: a, shape: point}\n- {<<: *a, name: !!str b}\n"
    return [*files, *(scenario.world.encode() for scenario in all_scenarios()[::4]),
            aliased.encode(), aliased.encode("utf-16"),
            b'{"entities": [{"name": "\\u00e9", "pos": [1e0, 0, -0.5], "vars": null}]}']


def tokens():
    claims = [{"exp": 1}, {"exp": 2e9, "nbf": 1.5, "role": "backend", "iss": None},
              {"exp": 9, "sub": "ann", "jti": "1", "room": "keep", "prefab": "knight",
               "pos": [0, 1, 2], "tags": ["red"], "vars": {"gold": 5, "srv": 1},
               "srv": "5a" * 32}]
    return [*(b'{"alg":"HS256","typ":"JWT"}\n' + json.dumps(each).encode() for each in claims),
            jwt.encode(claims[-1], "a stranger's", headers={"crit": []}).encode(),
            jwt.encode(claims[-1], "a stranger's").encode()]


def stored(value):
    """As server/storage/record_codec.c writes it, for what is short."""
    def text(string):
        return bytes([len(string.encode())]) + string.encode() + b"\0"
    if isinstance(value, dict):
        return bytes([10, len(value)]) + b"".join(text(k) + stored(v) for k, v in value.items())
    if isinstance(value, list):
        return bytes([9, len(value)]) + b"".join(map(stored, value))
    if isinstance(value, str):
        return b"\6" + text(value[:30])
    if value is None or isinstance(value, bool):
        return bytes([{None: 0, False: 2, True: 3}[value]])
    return b"\5" + struct.pack("<d", value)


def journal_batches():
    step, name_ann = b"\0\0", b"\7\0\3ann\0"
    eve = {"name": "eve", "account": "eve", "pos": [6, 0, 0], "tags": ["red"], "vars": {"n": 1}}
    walk = name_ann + b"\x12\0" + struct.pack("<3f", 6, 0, 0) + step
    return [walk + b"\1\5" + b"\3\1" + step + b"\4\0" + step,
            b"\6\0" + stored({"entities": 3}) + walk,
            2 * (b"\x08\2" + stored(eve) + step + b"\3\2" + step),
            *(b"\2\1\0\0" + stored(json.loads(line)) + walk for line in json_lines()[::3])]


def datagrams():
    for_oldest_peer, ends_batch = 4, 8

    def framed(content, flags=0):
        return bytes([flags | ends_batch, *divmod(len(content), 16)]) + content

    def to_peer(commands):
        return framed(struct.pack("!HH", raw_peer.HAS_TIME, 0) + commands, for_oldest_peer)

    connected = (framed(struct.pack("!HH", raw_peer.HAS_TIME | 0xfff, 0) + raw_peer.connect())
                 + to_peer(struct.pack("!BBHHH", raw_peer.ACKNOWLEDGE, 255, 1, 1, 0)))
    sequels = [[raw_peer.reliable(1, b"hello"), raw_peer.unreliable(0, 1, b"move")],
               [raw_peer.fragment(1, n, 2, bytes(300)) for n in (1, 0)],
               [raw_peer.reliable(2, b"early"), raw_peer.reliable(1), raw_peer.reliable(3)],
               [struct.pack("!BBHI", raw_peer.DISCONNECT | raw_peer.NEEDS_ACK, 255, 2, 0)]]
    handshake = [dtls.client_hello(), dtls.client_hello(b"cookie"),
                 dtls.handshake_datagram(dtls.CLIENT_KEY_EXCHANGE, b"\x41\4" + bytes(64), 2),
                 dtls.record(dtls.APPLICATION_DATA, bytes(40)), dtls.record(dtls.ALERT, b"\1\0", 0)]
    return [b"".join(map(framed, handshake)),
            *(connected + b"".join(map(to_peer, sequel)) for sequel in sequels)]


def random_choices():
    return [random.Random(seed).randbytes(20 + 4 * seed) for seed in range(60)]


SEEDS = {"wire": wire, "json": json_lines, "world": worlds, "commands": random_choices,
         "token": tokens, "journal": journal_batches, "state": random_choices,
         "datagrams": datagrams, **level_seeds.SEEDS}


def words(target):
    """Every key and choice of the reference, as the target's format spells it."""
    if target in level_seeds.SEEDS:
        return level_seeds.words(target)
    reference = (SOURCE / "docs/reference.md").read_text(encoding="utf-8")
    names = sorted(set(re.findall(r"`(\$?[a-z_]+)`", reference)))
    spell = {"wire": msgpack.packb, "json": lambda name: f'"{name}"'.encode(), "world": str.encode}
    return [spell[target](name) for name in names] if target in spell else []


def write(target, folder):
    """Returns the seeds' files, and those of the inputs that once failed."""
    (folder / "seeds").mkdir(parents=True, exist_ok=True)
    inputs = {str(number): seed for number, seed in enumerate(SEEDS[target]())}
    inputs.update({path.name: path.read_bytes() for path in HERE.glob(f"regressions/{target}/*")})
    for name, content in inputs.items():
        (folder / "seeds" / name).write_bytes(content)
    entries = ("".join(f"\\x{byte:02x}" for byte in word) for word in words(target))
    (folder / "dictionary").write_text("# words\n" + "".join(f'"{entry}"\n' for entry in entries))
    return [folder / "seeds" / name for name in inputs]


if __name__ == "__main__":
    write(sys.argv[1], pathlib.Path(sys.argv[2]))
