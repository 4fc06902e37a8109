"""Seeded worlds for the bots. As a program, prints a town: worlds.py TRIGGERS [AUDIENCE]"""
import json
import math
import random
import sys

PLAYER = {"tags": ["player"], "shape": "capsule", "radius": 0.4, "height": 1.8,
          "interactor": {"area": {"shape": "sphere", "radius": 2}}}


def town(triggers, audience="all", seed=1):
    """Spheres, rotated boxes and cylinders, one per 400 square metres, and one lever per ten."""
    rng = random.Random(seed)
    side = 20 * math.sqrt(triggers)

    def place():
        return [rng.uniform(0, side), 0, rng.uniform(0, side)]

    def half():
        return rng.uniform(2, 8)

    def volume(number):
        return [{"shape": "sphere", "radius": half()},
                {"shape": "box", "size": [2 * half() for _ in "xyz"], "yaw": rng.uniform(0, 360)},
                {"shape": "cylinder", "radius": half(), "height": 2 * half()}][number % 3]

    entities = [{"name": f"zone{n}", "pos": place(), "trigger": {}, **volume(n)}
                for n in range(triggers)]
    entities += [{"name": f"lever{n}", "pos": place(), "interactable": {}}
                 for n in range(triggers // 10)]
    return {"settings": {"audience": audience}, "prefabs": {"player": PLAYER}, "entities": entities}


def any_shape(rng, kinds=("sphere", "box", "cylinder", "capsule", "prism", "hull", "union")):
    def vector(low, high):
        return [rng.uniform(low, high) for _ in "xyz"]

    kind = rng.choice(kinds)
    radius = rng.uniform(0.5, 2)
    corners = [(n * math.pi / 4, rng.uniform(0.7, 3)) for n in range(8)]
    dimensions = {
        "sphere": lambda: {"radius": radius},
        "box": lambda: {"size": [rng.choice([0.02, 2, 5]), *vector(1, 5)[1:]]},
        "cylinder": lambda: {"radius": radius, "height": rng.uniform(0.5, 5)},
        "capsule": lambda: {"radius": radius, "height": 2 * radius + rng.uniform(0, 3)},
        "prism": lambda: {"height": rng.uniform(1, 4),
                          "points": [[r * math.cos(a), r * math.sin(a)] for a, r in corners]},
        "hull": lambda: {"points": [vector(-3, 3) for _ in range(10)]},
        "union": lambda: {"parts": [any_shape(rng, kinds[:-1]) | {"yaw": rng.uniform(0, 360)}
                                    for _ in range(3)]},
    }
    return {"shape": kind, "offset": vector(-1, 1), **dimensions[kind]()}


def mixed_shapes(up, player, seed=1, origin=0):
    """Every shape and filter, rotated and scaled within rotated and scaled parents."""
    rng = random.Random(seed)
    filters = [{}, {}, {"tags": ["player"]}, {"tags": ["hand"]}, {"tags": ["npc"]},
               {"layers": ["default"]}, {"layers": ["limbs"]}, {"exit_margin": 0.7},
               {"audience": "backend"}, {"audience": "inside"}, {"audience": "near"}]

    def placement(spread, centre=0):
        return {"pos": [centre + rng.uniform(-spread, spread) for _ in "xyz"],
                "scale": rng.uniform(0.6, 1.5),
                **rng.choice([{"yaw": rng.uniform(0, 360)},
                              {"rot": [rng.gauss(0, 1) for _ in "xyzw"]}])}

    def trigger(name):
        shape, keys = any_shape(rng), placement(4)
        if shape["shape"] not in ("union", "capsule"):
            keys["scale"] = [rng.uniform(0.6, 1.5) for _ in "xyz"]
        if rng.random() < 0.2:
            return {"name": name, **keys, "trigger": {"area": shape, **rng.choice(filters)}}
        return {"name": name, **keys, **shape, "trigger": rng.choice(filters)}

    return {"settings": {"up": up, "audience": "actor"}, "prefabs": {"player": player},
            "entities": [{"name": f"group{n}", **placement(15, origin),
                          "children": [trigger(name) for name in "abc"]} for n in range(25)]}


if __name__ == "__main__":
    json.dump(town(int(sys.argv[1]), *sys.argv[2:]), sys.stdout)
