"""Scenarios: a world, what is done in each tick, and every event that must follow.

    | entities:                         lines of the world; those above the first scenario
    | - {name: pool, ...}               are shared, and a scenario's own come after them

    == a swimmer enters once: enter exit        its name, and the kinds of event that it watches
    1 > spawn ann 9,0,0                         a command, given in tick 1
    2 > move ann 0,0,0
        enter pool ann pos=2,0,0                an event of the same tick
    5 end                                       without this, two quiet ticks follow the last

The watched events must be exactly those listed, in order. `error` is always watched. Words without
a name fill the fields listed in COMMAND_WORDS and EVENT_WORDS. A value is YAML, or numbers joined
by commas. Fields that are left out are not compared, `field=null` also matches an absent one, and
`field~text` matches any text that contains it.
"""
import dataclasses
import json
import os
import pathlib
import re
import subprocess
import tempfile

import yaml

SOURCE = pathlib.Path(__file__).resolve().parents[2]
FOLDER = SOURCE / "tests/scenarios"
PROGRAMS = pathlib.Path(os.environ.get("TRIPLINE_BIN", SOURCE / "build/bin")).resolve()
TOLERANCE = 0.0015
QUIET_TICKS = 2


def by_kind(rows):
    return {kind: words.split() for kinds, words in rows.items() for kind in kinds.split()}


COMMAND_WORDS = by_kind({
    "spawn hello": "name pos", "sweep": "name from to", "move teleport": "entity pos",
    "attach": "entity to pos", "enable disable": "entity component", "why": "entity object",
    "interact focus unfocus drop": "entity target", "set add": "entity var value",
    "tag untag": "entity tag", "script": "lua", "emit": "name entity",
    "act": "entity name dir", "evaluate": "graph entity", "reset_gate": "graph gate entity"})
EVENT_WORDS = by_kind({
    "enter stay exit empty": "trigger object reason",
    "collider_enter collider_stay collider_exit": "trigger collider reason",
    "activate deactivate": "controller trigger object",
    "focus unfocus hold hold_end interact denied": "interactor target reason",
    "enabled disabled": "entity component", "tagged untagged": "entity tag",
    "teleported": "entity pos", "changed": "entity var value", "gate": "gate triggered entity",
    "attached detached": "entity carrier mode", "arrived": "entity point", "act": "entity name",
    "hit": "entity target",
    "run": "root entity", "emit": "name entity", "error": "code", "ok result": "ref cause"})


@dataclasses.dataclass
class Containing:
    text: str


@dataclasses.dataclass
class Scenario:
    name: str
    place: str  # FILE:LINE
    world: str  # YAML
    kinds: set
    commands: list = dataclasses.field(default_factory=list)  # of (tick, command)
    expected: list = dataclasses.field(default_factory=list)  # of events, each with its tick
    ticks: int = 0

    def script(self):
        """Its commands and steps, as `tripline run` takes them."""
        done = 0
        for tick, command in [*self.commands, (self.ticks + 1, None)]:
            if tick - 1 > done:
                yield {"op": "step", "ticks": tick - 1 - done}
                done = tick - 1
            if command:
                yield command

    def mismatch(self, events, ignore=()):
        """None if these are the events that it expects, else a report. `ignore` names fields."""
        watched = [event for event in events if event["ev"] in self.kinds]
        for index in range(max(len(self.expected), len(watched))):
            want, got = (side[index] if index < len(side) else None
                         for side in (self.expected, watched))
            if not (want and got and all(same(value, got.get(key)) for key, value in want.items()
                                         if key not in ignore)):
                lines = [f"{self.place}: {self.name}", f"event {index + 1} should be {want}"]
                lines += [("> " if at == index else "  ") + describe(event)
                          for at, event in enumerate(watched[:index + 6])]
                return "\n".join(lines)
        return None


def describe(event):
    rest = (f"{key}={json.dumps(value, ensure_ascii=False)}" for key, value in event.items()
            if key not in ("ev", "tick", "seq"))
    return " ".join([str(event.get("tick")), event["ev"], *rest])


def same(want, got):
    if isinstance(want, Containing):
        return isinstance(got, str) and want.text in got
    if isinstance(want, list):
        return isinstance(got, list) and len(want) == len(got) and all(map(same, want, got))
    if isinstance(want, dict):
        return (isinstance(got, dict) and want.keys() == got.keys()
                and all(same(value, got[key]) for key, value in want.items()))
    if type(want) in (int, float):
        return type(got) in (int, float) and abs(want - got) <= TOLERANCE
    return type(want) is type(got) and want == got


def split_words(line):
    """At the spaces that are outside quotes and brackets."""
    words, depth = [""], 0
    for piece in re.findall(r"""'[^']*'|"(?:\\.|[^"])*"|.""", line):
        depth += (piece in ("[", "{")) - (piece in ("]", "}"))
        if piece == " " and not depth:
            words.append("")
        else:
            words[-1] += piece
    return [word for word in words if word]


def read_value(word):
    if re.fullmatch(r"[-\d.e+]+(,[-\d.e+]+)+", word):
        return json.loads(f"[{word}]")
    return yaml.load(word, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def read_fields(line, kind_key, word_table):
    kind, *words = split_words(line)
    fields, unnamed = {kind_key: kind}, iter(word_table.get(kind, ["entity"]))
    for word in words:
        if named := re.fullmatch(r"(\w+)([=~])(.+)", word):
            value = read_value(named[3])
            fields[named[1]] = value if named[2] == "=" else Containing(str(value))
        else:
            fields[next(unnamed)] = read_value(word)
    return fields


def read_scenario(place, shared_world, heading, lines):
    name, _, kinds = heading.rpartition(":")
    scenario = Scenario(name, place, shared_world + world_of(lines), {"error", *kinds.split()})
    tick = 1
    for line in lines:
        number, rest = re.fullmatch(r"(\d*)\s*(.*)", line).groups()
        assert int(number or tick) >= tick, f"{place}: ticks go backwards at {line}"
        tick = int(number or tick)
        if rest.startswith(">"):
            scenario.commands.append((tick, read_fields(rest[1:], "op", COMMAND_WORDS)))
        elif rest == "end":
            scenario.ticks = tick
        elif not rest.startswith("|"):
            scenario.expected.append({"tick": tick, **read_fields(rest, "ev", EVENT_WORDS)})
    scenario.ticks = scenario.ticks or tick + QUIET_TICKS
    unwatched = {event["ev"] for event in scenario.expected} - scenario.kinds
    assert name and not unwatched, f"{place}: needs a name, and to watch {unwatched}"
    assert scenario.expected, f"{place}: expects nothing, so a world that did nothing would pass"
    return scenario


def world_of(lines):
    return "".join(line[2:] + "\n" for line in lines if line.startswith("|"))


def read(path):
    shared, blocks = [], []
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        if line.startswith("== "):
            blocks.append((f"{path}:{number}", line[3:], []))
        elif line.strip() and not line.lstrip().startswith("#"):
            (blocks[-1][2] if blocks else shared).append(line.strip())
    return [read_scenario(place, world_of(shared), *rest) for place, *rest in blocks]


def read_all():
    return [scenario for path in sorted(FOLDER.rglob("*.scenarios")) for scenario in read(path)]


def tripline(*arguments, **options):
    return subprocess.run([PROGRAMS / "tripline", *arguments], capture_output=True,
                          encoding="utf-8", timeout=120, check=False, **options)


def play(scenario):
    """Through `tripline run`. None if all is well, else a report."""
    script = "".join(json.dumps(command) + "\n" for command in scenario.script())
    with tempfile.NamedTemporaryFile("w", suffix=".yaml", encoding="utf-8") as world:
        world.write(scenario.world)
        world.flush()
        done = tripline("run", world.name, input=script)
    events = [json.loads(line) for line in done.stdout.splitlines()]
    status = int(any(event["ev"] == "error" for event in events))
    if done.returncode != status or re.search(r"Sanitizer|runtime error:", done.stderr):
        return f"{scenario.place}: {scenario.name}\nstatus {done.returncode}: {done.stderr}"
    numbers = [event["seq"] for event in events if "seq" in event]
    if numbers != list(range(1, len(numbers) + 1)):
        return f"{scenario.place}: {scenario.name}\nseq runs {numbers}"
    return scenario.mismatch(events)
