"""Generates annotations for the Lua language server."""
from typing import Iterator

from catalog import NOTICE, Catalog, Message, TypeMapper, pascal, wrap

FORMS = {"text": "string", "boolean": "boolean", "integer": "integer", "number": "number",
         "any": "any", "scalar": "tripline.Scalar", "vector": "tripline.Vec3",
         "rotation": "number[]", "period": "boolean|number", "scale": "number|number[]",
         "!": "boolean|%s", "kind": "tripline.Kind", "numbers": "number[]",
         "[]": "%s[]", "{}": "table<string, %s>", "?": "%s|tripline.Null"}

type_name = TypeMapper(FORMS, lambda words: "(" + "|".join(f'"{word}"' for word in words) + ")",
                       lambda name: f"tripline.{pascal(name)}")


def record(message: Message, name: str, *first_fields: str, incoming: bool) -> Iterator[str]:
    """In what the client receives, a null arrives as nil, so such a field is optional."""
    yield from ["", *wrap(message.doc, "---"), f"---@class tripline.{name}"]
    yield from (f"---@field {field}" for field in first_fields)
    for field in message.fields:
        type = field.type.removesuffix("?") if incoming else field.type
        suffix = "" if field.required and type == field.type else "?"
        yield f"---@field {field.name}{suffix} {type_name(type)} # {field.doc}"


def union(name: str, members: list[str]) -> Iterator[str]:
    yield from ["", f"---@alias tripline.{name}", *(f"---| {member}" for member in members)]


def types(messages: Catalog) -> Iterator[str]:
    yield from [f"-- {NOTICE}", "-- luacheck: no max comment line length", "---@meta", "",
                "---@alias tripline.Vec3 {[1]: number, [2]: number, [3]: number}",
                "---@alias tripline.Scalar string|number|boolean",
                "---@alias tripline.Null function"]
    yield from union("Kind", [f'"{event.name}"' for event in messages.events])
    yield from union("Event", [f"tripline.{pascal(event.name)}" for event in messages.events])
    yield from union("Command", [f"tripline.{pascal(command.name)}Command"
                                 for command in messages.commands])
    for row in messages.rows:
        yield from record(row, pascal(row.name), incoming=True)
    for event in messages.events:
        yield from record(event, pascal(event.name), f'ev "{event.name}"', "tick integer",
                          "seq? integer", "unix_time? number",
                          incoming=True)
    for keys in messages.records:
        yield from record(keys, pascal(keys.name), incoming=False)
    for command in messages.commands:
        yield from record(command, f"{pascal(command.name)}Command", f'op "{command.name}"',
                          incoming=False)
