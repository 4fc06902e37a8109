"""Imports and merges what the Godot add-on exports. tests/godot has the add-on's own side."""
import copy
import json
import random
import unittest

import yaml

import importing

BOX = {"shape": "box", "size": [2, 2, 2]}
DING = {"op": "emit", "name": "ding"}
HURT = {"op": "add", "var": "health", "value": -1}
LEVEL = {
    "settings": {"reconnect_grace": 30, "public_vars": ["health"]},
    "vars": {"alarm": False},
    "prefabs": {"player": {"shape": "capsule", "radius": 0.4, "height": 1.8, "tags": ["player"],
                           "interactor": {"area": {"shape": "sphere", "radius": 2}}}},
    "entities": [
        {"name": "Wall", "pos": [9, 0, 0], **BOX, "solid": True},
        {"name": "Lava", **BOX, "trigger": {"tags": ["player"], "on_enter": [HURT, DING]}},
        {"name": "Lava/Chest", "parent": "Lava", **BOX, "tags": ["loot", "wood"],
         "interactable": {"prompt": "Open", "single_use": True}, "vars": {"gold": 5}},
        {"name": "Lift", "pos": [0, 0, 9], **BOX, "solid": True,
         "motion": {"path": [[0, 0, 9], [0, 6, 9]], "speed": 2}}]}


def exported(level):
    text = yaml.safe_dump(level, sort_keys=False, default_flow_style=None, allow_unicode=True)
    return f'# Exported from Godot.\n{text}imported:\n  logic:\n    $: ""\n'


def by_name(world):
    return {**world, "entities": {entity["name"]: entity for entity in world["entities"]}}


def random_level(rng):
    def some(**choices):
        return {key: rng.choice(values) for key, values in choices.items() if rng.random() < 0.5}

    def commands():
        return [rng.choices([DING, HURT, {**DING, "name": "dong"}, {**HURT, "value": -2}], k=count)
                for count in (1, 2, 3)]

    def keys():
        return {**rng.choice([BOX, {"shape": "sphere", "radius": rng.choice([1, 2])}]),
                **some(tags=[["a"], ["b"], ["a", "b"]],
                       vars=[some(n=[1, 2.5], on_fire=[True, False])])}

    entities = [{"name": name, "pos": [rng.randrange(3), 0, 0], **keys(), **some(
        solid=[True, {"transparent": True}, {"when": ["object.tags.a"]}], enabled=[False],
        trigger=[some(once=[True], dwell=[1, 2], on_enter=commands(), area=[BOX])],
        interactable=[some(prompt=["Open", "007"], cooldown=[1], on_interact=commands())],
        motion=[{"spin": 90}, {"path": [[0, 0, 0], [1, 0, rng.randrange(3)]], "speed": 1}])}
        for name in "abcdef" if rng.random() < 0.8]
    return copy.deepcopy({"entities": entities, **some(
        settings=[some(remember=[False], tick_rate=[20, 60])], vars=[some(round=[1, 2])],
        prefabs=[{"player": {**keys(), **some(max_speed=[5, 9])}}],
        graphs=[[{"name": name} for name in names] for names in ("g", "h", "gh")])})


class Godot(importing.Case):
    def setUp(self):
        super().setUp()
        self.level = copy.deepcopy(LEVEL)
        self.nodes = by_name(self.level)["entities"]

    def merge(self):
        return self.load(self.write(exported(self.level)), "--merge", "world.yaml")

    def start(self, *edits):
        self.load(self.write(exported(self.level)))
        text = self.world.read_text()
        for old, new in edits:
            self.assertIn(old, text)
            text = text.replace(old, new, 1)
        self.world.write_text(text)

    def test_a_new_world_has_the_values_of_the_export(self):
        self.start()
        self.assertEqual(list(self.document.pop("imported")["logic"]),
                         ["$", "$player", *self.nodes])
        self.assertEqual(self.document, LEVEL)
        as_json = self.tripline("import", "level", "-o", "world.json")
        self.assertIn("4 entities, with 1 trigger, 1 interactable, 2 solids", as_json.stderr)
        self.assertEqual(json.loads((self.folder / "world.json").read_text())["entities"],
                         LEVEL["entities"])

    def test_changes_arrive_and_the_users_additions_stay(self):
        self.start(("use: true", "use: true, on_interact: {op: disable, entity: Lava}"),
                   ("tags: [loot, wood]", "tags: [loot, wood, mine]  # for the quest"),
                   ("reconnect_grace: 30", "reconnect_grace: 30, tick_rate: 60"),
                   ("height: 1.8", "height: 1.8, vars: {health: 9}"),
                   ("entities:\n", "entities:\n  - {name: ghost}\n"))
        chest = self.nodes["Lava/Chest"]
        chest.update(tags=["loot", "iron"], vars={"gold": 6}, interactable={"prompt": "Unlock"})
        self.nodes["Lift"]["motion"]["speed"] = 3
        self.nodes["Lift"]["solid"] = {"transparent": True}
        self.level["entities"].remove(self.nodes["Wall"])
        self.level["prefabs"]["player"] = {**BOX, "tags": ["player"], "max_speed": 8}
        self.level["settings"] = {"reconnect_grace": 5}
        found = self.merge()
        self.assertEqual(list(found), ["ghost", "Lava", "Lava/Chest", "Lift"])
        self.assertEqual(found["Lift"], self.nodes["Lift"])
        self.assertEqual(found["Lava/Chest"], {
            **chest, "tags": ["loot", "mine", "iron"],
            "interactable": {"prompt": "Unlock",
                             "on_interact": {"op": "disable", "entity": "Lava"}}})
        self.assertEqual(self.document["prefabs"]["player"],
                         {**self.level["prefabs"]["player"], "vars": {"health": 9}})
        self.assertEqual(self.document["settings"], {"reconnect_grace": 5, "tick_rate": 60})
        self.assertIn("# for the quest", self.world.read_text())
        self.assertNotIn("differs", self.report)

    def test_what_the_user_changed_or_deleted_stays_so_with_a_warning(self):
        self.start(("prompt: Open", "prompt: Mine"), ("[loot, wood]", "[loot]"),
                   ("reconnect_grace: 30", "reconnect_grace: 1"), ("solid: true", "solid: false"),
                   ("value: -1", "value: -7"), ("radius: 2", "radius: 5"))
        before = yaml.safe_load(self.world.read_text())
        self.nodes["Lava/Chest"]["interactable"]["prompt"] = "Unlock"
        self.merge()
        self.assertEqual({**self.document, "imported": None}, {**before, "imported": None})
        for what in ('"interactable.prompt" of "Lava/Chest"', '"tags" of "Lava/Chest"',
                     '"settings.reconnect_grace" of the level', '"solid" of "Wall"',
                     '"trigger.on_enter" of "Lava"',
                     '"interactor.area.radius" of the prefab "player"'):
            self.assertIn(f"{what} differs in the world", self.report)

    def test_a_pose_or_a_shape_of_the_users_stays_until_it_is_deleted(self):
        self.start(("pos: [9, 0, 0]", "pos: [8, 0, 0]"), ("radius: 0.4", "radius: 0.3"))
        self.nodes["Wall"].update(pos=[7, 0, 0], size=[3, 3, 3])
        self.assertEqual(self.merge()["Wall"], {**self.nodes["Wall"], "pos": [8, 0, 0]})
        self.assertEqual(self.document["prefabs"]["player"]["radius"], 0.3)
        self.assertIn('the pose of "Wall" differs', self.report)
        self.assertIn('the shape of the prefab "player" differs', self.report)
        self.world.write_text(self.world.read_text().replace("    pos: [8, 0, 0]\n", ""))
        self.assertEqual(self.merge()["Wall"], self.nodes["Wall"])

    def test_a_default_that_a_merge_wrote_out_is_not_the_users(self):
        self.start(("name: Wall", "name: Wall\n    prefab: stone"),
                   ("prefabs: {", "prefabs: {stone: {yaw: 5}, "))
        for pos in [1, 0, 0], [2, 0, 0]:
            self.nodes["Wall"]["pos"] = pos
            self.assertEqual(self.merge()["Wall"],
                             {**self.nodes["Wall"], "prefab": "stone", "yaw": 0})

    def test_a_new_command_is_not_taken_for_a_similar_one_of_the_users(self):
        self.start(("name: ding}", "name: ding}, {op: emit, name: mine}"))
        self.nodes["Lava"]["trigger"]["on_enter"].append({"op": "emit", "name": "new"})
        names = [command.get("name") for command in self.merge()["Lava"]["trigger"]["on_enter"]]
        self.assertCountEqual(names, [None, "ding", "mine", "new"])

    def test_a_deleted_wall_that_logic_names_stays_but_stops_nobody(self):
        self.start(("name: ding}", "name: ding}, {op: disable, entity: Wall}"))
        self.level["entities"].remove(self.nodes["Wall"])
        self.assertNotIn("solid", self.merge()["Wall"])

    def test_a_world_written_by_hand_gets_the_level_and_may_be_named_by_it(self):
        self.world.write_text("prefabs:\n  player: {vars: {health: 3}}\n"
                              "entities:\n  - {name: bell}\n"
                              "  - {name: Lava/Chest, interactable: {hold: 2}}\n")
        self.nodes["Lava"]["trigger"]["on_exit"] = [{"op": "disable", "entity": "bell"}]
        self.refuse(exported(self.level), r'^level:\d+:\d+: .*"bell", but no entity')
        self.assertEqual(self.merge()["Lava/Chest"]["interactable"],
                         {"hold": 2, "prompt": "Open", "single_use": True})
        self.assertEqual(self.document["prefabs"]["player"],
                         {**LEVEL["prefabs"]["player"], "vars": {"health": 3}})

    def test_merging_into_an_unedited_world_gives_the_new_export(self):
        def essence(value, key=None):
            if isinstance(value, dict):
                return {inner: essence(each, inner) for inner, each in value.items()
                        if each or inner not in ("settings", "vars")}
            return sorted(value, key=str) if key in ("tags", "graphs") else value

        rng = random.Random(19)
        self.start()
        for _ in range(25):
            self.level = random_level(rng)
            self.merge()
            del self.document["imported"]
            self.document["entities"] = self.document["entities"] or []
            self.assertEqual(essence(by_name(self.document)), essence(by_name(self.level)))
            self.assertNotIn("differs", self.report)
        once = self.world.read_bytes()
        self.merge()
        self.assertEqual(self.world.read_bytes(), once)

    def test_an_export_as_editors_save_it_gives_the_same_world(self):
        self.nodes["Lava/Chest"]["interactable"]["prompt"] = "Öffnen"
        self.start()
        clean = self.world.read_bytes()
        for encoding in "utf-8-sig", "utf-16":
            self.load(self.write(exported(self.level).replace("\n", "\r\n").encode(encoding)))
            self.assertEqual(self.world.read_bytes(), clean)
        self.load(self.write("\n---\n# yaml-language-server\n" + exported(self.level)))
        self.assertEqual(self.world.read_bytes(), clean)

    def test_a_bad_export_is_refused_at_its_place_and_changes_nothing(self):
        self.start()
        whole = exported(self.level)
        line = whole[:whole.index("speed: 2")].count("\n") + 1
        for text, message in (
                (whole[:whole.index("- name: Lift")], "^level: this export is incomplete"),
                (whole.replace("speed: 2", "sped: 2"), rf'^level:{line}:\d+: .*mean "speed"'),
                (whole.replace("name: Lift", "name: Wall"), r"^level:\d+:\d+: .*name of its own"),
                (whole.replace("parent: Lava", "parent: Lave"), r'^level:\d+:\d+: .*"Lave"')):
            self.refuse(text, message, "--merge", "world.yaml")
        self.refuse(whole, "takes no --solid, --height or --units", "--units", "2")


if __name__ == "__main__":
    unittest.main()
