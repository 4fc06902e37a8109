"""Seed inputs for the import fuzzers. A second file follows the first after SEPARATOR."""
import json
import random
import re

import yaml

import harness
import importing
import test_godot
import test_merge
import test_quake_movers
import test_remerge
import test_tiled_paths

SEPARATOR = "\n----\n"


def compact_json(name):
    return json.dumps(json.loads(importing.read(name)), separators=",:")


def tiled():
    maps = [importing.read("yard.tmx"), compact_json("yard.tmj")]
    alone = re.sub(r'template="[^"]*"', "", maps[0])
    cellar = importing.read("cellar.tmx")
    return [text.encode() for text in (
        *(cellar.replace("orthogonal", grid) for grid in ("orthogonal", "hexagonal", "staggered")),
        alone, alone.replace("orthogonal", "isometric"), json.dumps(test_merge.LEVEL),
        json.dumps(test_tiled_paths.SAMPLE),
        test_tiled_paths.as_xml("map", test_tiled_paths.SAMPLE),
        *(each + SEPARATOR + importing.read("parts/trap.tx") for each in maps),
        alone + SEPARATOR + importing.read("parts/props.tsx"))]


def gltf():
    scenes = [compact_json("omi.gltf"), compact_json("khr.gltf")]
    return [*(each.encode() for each in scenes), *map(importing.as_glb, scenes)]


def quake():
    movers = [f"// Game: {game}\n{test_quake_movers.SAMPLE}" for game in test_quake_movers.GAMES]
    maps = [importing.read(name) for name in ("standard.map", "valve.map")]
    return [text.encode() for text in maps + movers]


def godot():
    levels = [test_godot.LEVEL, *(test_godot.random_level(random.Random(seed))
                                  for seed in range(4))]
    return [test_godot.exported(level).encode() for level in levels]


def merge():
    as_json = json.dumps(yaml.safe_load(test_merge.BEFORE), indent="\t")
    anchors = "prefabs: {a: &a {yaw: 1}}\nentities: &e\n  - {<<: *a, name: door, prefab: a}"
    pairs = [(test_merge.LEVEL, world)
             for world in (test_merge.BEFORE, test_merge.AFTER, as_json, anchors, "{}")]
    pairs += [(level, (test_remerge.RELEASED / f"{name}.yaml").read_text())
              for name, level in test_remerge.LEVELS.items()]
    pairs += [(level.decode(), test_godot.exported(test_godot.LEVEL)) for level in godot()]
    return [((level if isinstance(level, str) else json.dumps(level)) + SEPARATOR + world).encode()
            for level, world in pairs]


SEEDS = {"tiled": tiled, "gltf": gltf, "godot": godot, "quake": quake, "merge": merge}


def words(target):
    """Returns the fuzzing dictionary: every quoted word in the source of the reader."""
    source = harness.SOURCE / "import"
    files = [*source.glob(f"{'output' if target == 'merge' else target}/*.c"),
             source / "model/properties.c"]
    return sorted({word for path in files for word in re.findall(rb'"(\w+)"', path.read_bytes())})
