"""Generates a TypeScript interface for each event and command, and a union type for each group."""
from typing import Iterator

from catalog import NOTICE, Catalog, Message, TypeMapper, pascal, wrap

type_name = TypeMapper(
    {"text": "string", "boolean": "boolean", "integer": "number", "number": "number",
     "any": "unknown", "scalar": "Scalar", "vector": "Vec3", "rotation": "Quat",
     "period": "boolean | number", "scale": "number | Vec3", "kind": "EventKind",
     "numbers": "readonly number[] | Float32Array | Float64Array", "!": "boolean | %s",
     "[]": "ReadonlyArray<%s>", "{}": "Record<string, %s>", "?": "%s | null"},
    lambda words: " | ".join(f'"{word}"' for word in words))


def comment(doc: str, indent: str = "") -> list[str]:
    return wrap(f"/** {doc} */", indent, indent + " * ")


def interface(message: Message, suffix: str = "", tag: str = "", base: str = "") -> Iterator[str]:
    yield from ["", *comment(message.doc),
                f"export interface {pascal(message.name)}{suffix}{base} {{"]
    if tag:
        yield f'  {tag}: "{message.name}";'
    for field in message.fields:
        yield from comment(field.doc, "  ")
        yield from wrap(f"{field.name}{'' if field.required else '?'}: {type_name(field.type)};",
                        "  ", "    ")
    yield "}"


def union(name: str, messages: list[Message], suffix: str) -> Iterator[str]:
    yield from ["", f"export type {name} ="]
    yield from wrap(" | ".join(pascal(message.name) + suffix for message in messages) + ";", "  ")


def words(name: str, items: list[str]) -> Iterator[str]:
    yield from ["", f"export const {name}: readonly string[] = ["]
    yield from [*wrap(" ".join(f'"{item}",' for item in items), "  "), "];"]


def messages(all: Catalog) -> Iterator[str]:
    yield from [f"// {NOTICE}", "",
                "export type Scalar = string | number | boolean;",
                "export type Vec3 = readonly [x: number, y: number, z: number];",
                "export type Quat = readonly [x: number, y: number, z: number, w: number];",
                'export type EventKind = ServerEvent["ev"];', "",
                "export interface Stamped {", "  tick: number;",
                "  /** Absent from replies, and from events that the client generated itself. */",
                "  seq?: number;",
                "  /** Seconds since 1970. Only backends get it, with a `seq`. */",
                "  unix_time?: number;", "}"]
    yield from union("ServerEvent", all.events, "Event")
    yield from union("Command", all.commands, "Command")
    yield from words("EVENT_KINDS", [event.name for event in all.events])
    yield from words("CODES_BY_NUMBER", all.codes)
    for event in all.events:
        yield from interface(event, "Event", "ev", " extends Stamped")
    for command in all.commands:
        yield from interface(command, "Command", "op")
    for record in all.rows + all.records:
        yield from interface(record)
