"""One world with all the examples of docs/moving.md, side by side."""
import re

import harness
import yaml


def build():
    """The guard walks from the origin. Players have the actions `leave` and `fire`."""
    text = (harness.SOURCE / "docs/moving.md").read_text(encoding="utf-8")
    examples = [yaml.safe_load(block) for block in re.findall(r"```yaml\n(.*?)```", text, re.S)]
    entities = {entity["name"]: entity
                for example in examples for entity in example.get("entities", [])}
    player, actions = {}, {}
    for example in examples:
        player |= example.get("prefabs", {}).get("player", {})
        actions |= player.get("actions", {})

    entities["blade"]["pos"] = [-10, 0, 10]
    entities["car"]["pos"] = [0, 0, -6]
    entities["zone"]["radius"] = 24
    lift = entities["lift"]["motion"]
    lift["path"] = [[x - 8, y, z - 4] for x, y, z in lift["path"]]
    return {"prefabs": {"player": player | {"actions": actions}},
            "entities": list(entities.values())}


def entity(world, name):
    return next(each for each in world["entities"] if each["name"] == name)
