"""The Why panel says what is true now, in the cases where the obvious answer is wrong."""
import re

import browser
import harness

BALL = {"shape": "sphere", "radius": 2}
BOX = {"shape": "box", "size": [4, 2, 4]}
ON_ENTRY = "Filters are judged only on entry"
RECHECK = "With recheck: true, the trigger judges them in every tick."


class Why(browser.Case):
    def start(self, *entities, pos=(0, 0, 0), **world):
        settings = harness.ANY_SPEED.get("settings", {}) | world.pop("settings", {})
        server = self.open(harness.ANY_SPEED | world | {"settings": settings, "entities": entities})
        self.backend, self.ann = server.backend(), server.join(name="ann", pos=pos)
        self.fill("#why-actor", "ann")

    def says(self, subject, *sentences, kind=None):
        self.fill("#why-subject", subject)
        self.expect_all(f"#why p[data-kind={kind}]" if kind else "#why p", list(sentences))

    def set(self, var, value):
        self.backend.call("set", entity="$world", var=var, value=value)

    def test_a_filter_that_has_changed_since_entry(self):
        self.start({"name": "club", **BOX, "trigger": {"tags": ["vip"]}},
                   {"name": "bar", **BOX, "trigger": {"tags": ["vip"], "recheck": True}},
                   {"name": "den", **BOX, "trigger": {"tags": ["vip"], "when": "world.open"}},
                   {"name": "shop", **BOX, "trigger": {"when": "world.open"}},
                   {"name": "cafe", **BOX, "trigger": {"when": "not world.open"}})
        self.says("club", "ann is not in club: it has none of the tags [vip].")
        self.backend.call("tag", entity="ann", tag="vip")
        passes = f"It would pass now. {ON_ENTRY}, so it must leave and come back. {RECHECK}"
        self.expect_all("#why", [
            f"ann is not in club: it had none of the tags [vip] when it entered. {passes}"])
        self.says("bar", "ann is inside bar.")
        self.says("den", "ann is not in den: it had none of the tags [vip] when it entered. If it "
                  "entered now, it would be refused: the condition world.open does not hold. "
                  f"{ON_ENTRY}. {RECHECK}")
        self.set("open", True)
        self.says("shop", "ann is not in shop: the condition world.open did not hold when it "
                  f"entered. {passes}")
        self.says("cafe", "ann is inside cafe. If it entered now, it would be refused: the "
                  f"condition not world.open does not hold. {ON_ENTRY}. {RECHECK}")

    def test_a_press_that_would_be_denied_is_not_green(self):
        self.start({"name": "door", "interactable": {"when": "world.unlocked", "cooldown": 50}})
        denied = "ann has door in focus, but a press would be denied: "
        self.says("door", denied + "the condition world.unlocked does not hold.", kind="bad")
        self.set("unlocked", True)
        self.says("door", "ann has door in focus, and a press would be accepted.", kind="good")

        def seconds_left():
            found = re.fullmatch(denied + r"its cooldown has (\S+) s left\.",
                                 "".join(self.texts("#why [data-kind=bad]")))
            return found and float(found[1])

        self.ann.call("interact")
        first = self.wait(seconds_left)
        self.assertLessEqual(first, 50)
        self.wait(lambda: seconds_left() < first, "the time to count down")
        self.backend.call("configure", entity="door", interactable={"cooldown": 86400})
        self.backend.call("restart", entity="door")
        self.ann.call("interact")
        self.expect("#why", "its cooldown has 23 h 59 min")

    def test_too_high_and_too_low_for_any_shape(self):
        point = {"shape": "point", "interactor": {"area": BALL}}
        for up, at in ("y", lambda x, h: [x, h, 0]), ("z", lambda x, h: [x, 0, h]):
            tilt = [0, 0, 0.3826834, 0.9238795] if up == "y" else [0, 0.3826834, 0, 0.9238795]
            self.start({"name": "dome", "pos": at(1.2, -3), **BALL, "trigger": {}},
                       {"name": "ramp", "pos": at(1, 4), "shape": "box", "size": [2, 2, 2],
                        "rot": tilt, "trigger": {}},
                       {"name": "far", "pos": at(3, -4), **BALL, "trigger": {}},
                       {"name": "lamp", "pos": at(1.2, 3), "interactable": {}},
                       settings={"up": up}, prefabs={"player": point})
            self.says("dome", "ann is not in dome: it is 1.4 m too high.")
            self.says("ramp", "ann is not in ramp: it is 3.59 m too low.")
            self.says("far", "ann is not in far: it is 3 m away.")
            self.says("lamp", "ann cannot focus lamp: it is 1.4 m too high.")

    def test_a_child_collider_fills_in_its_object(self):
        def part(name):
            return {"children": [{"name": name, **BALL}]}

        self.start({"name": "horse", "static": False, **part("leg")},
                   {"name": "chest", "interactable": {}, **part("lid")},
                   {"name": "pen", **BOX, "trigger": {}},
                   prefabs={"player": {"children": [
                       {"name": "torso", **BALL}, {"name": "hand", "interactor": {"area": BALL}}]}})
        self.select("pen")
        for child, sentence in [
                ("horse/leg", "horse is inside pen."), ("ann/torso", "ann is inside pen."),
                ("chest/lid", "ann/hand has chest in focus, and a press would be accepted."),
                ("horse/leg", '"horse" has no interactor, so it cannot use "chest"'),
                ("ann/hand", "ann/hand has chest in focus, and a press would be accepted.")]:
            self.select(child)
            self.expect_all("#why", [sentence])

    def test_the_other_reasons_for_which_a_target_cannot_be_used(self):
        def item(name, **keys):
            return {"name": name, "tags": ["loot"], "interactable": keys}

        self.start(item("winch", hold=900), item("lock", interactor_id=2),
                   item("shrine", once_per_object=True), item("coin", single_use=True),
                   item("bug", when="world.no.such"), item("off", enabled=False), item("junk"),
                   {"name": "rock", "interactable": {}},
                   prefabs={"player": {"interactor": {
                       "area": BALL, "single_focus": False, "tags": ["loot"]}}})
        self.says("winch", "ann has winch in focus, and a press would be accepted if it is held "
                  "for 15 min 0 s.")
        self.server.join(name="bob", pos=[0, 0, 0]).call("interact", target="winch")
        for target in "shrine", "coin":
            self.ann.call("interact", target=target)
        self.backend.call("drop", entity="ann", target="junk")
        self.backend.call("tag", entity="rock", tag="loot")
        denied = "in focus, but a press would be denied:"
        self.says("winch", f"ann has winch {denied} bob is holding it.")
        self.says("lock", f"ann has lock {denied} it needs an interactor with id: 2.")
        self.says("shrine", "ann cannot focus shrine: ann has used it already, and it has "
                  "once_per_object.")
        self.says("coin", "ann cannot focus coin: it is used up.")
        self.says("off", "ann cannot focus off: it is disabled.")
        self.says("junk", "ann cannot focus junk: drop or restart excludes it until it has been "
                  "out of reach.")
        self.says("rock", "ann cannot focus rock: it had none of the tags [loot] when it entered. "
                  f"It would pass now. {ON_ENTRY}, so it must leave and come back.")
        self.fill("#why-subject", "bug")
        self.expect("#why", "A condition raised an error:")
        self.backend.call("ping")
        self.assertEqual(self.backend.received("error"), [])
        self.backend.call("disable", entity="ann", component="interactor")
        self.says("lock", "ann cannot focus lock: the interactor is disabled.")

    def test_an_entity_that_is_several_things_gets_an_answer_for_each(self):
        self.start({"name": "gate", "pos": [9, 0, 0], **BOX, "solid": True, "trigger": {},
                    "interactable": {}},
                   {"name": "trap", **BOX, "trigger": {"once": True}},
                   {"name": "crate", "pos": [-9, 0, 0], **BALL, "static": False},
                   {"name": "wall", "pos": [20, 0, 0], **BOX, "solid": True},
                   prefabs={"player": {"shape": "point", "interactor": {"area": BALL},
                                       "trigger": {"area": BALL}}})
        self.says("gate", "ann is not in gate: it is 7 m away.",
                  "ann cannot focus gate: it is 5 m out of reach.", "gate blocks ann.")
        self.says("trap", "ann is not in trap: the trigger is disabled. It has once, which "
                  "disables it after its first entry.")
        self.fill("#why-actor", "crate")
        self.says("wall", "wall blocks crate. Solids stop only the moves that a player makes, and "
                  "not a backend's.")
        self.server.crash()
        self.expect_all("#why", ["Waiting for the server."])


if __name__ == "__main__":
    browser.main()
