"""Generates a C# class for each event and command, whose properties read and write a map."""
import html
import re
from typing import Iterator

from catalog import NOTICE, Catalog, Field, Message, TypeMapper, pascal, wrap

FORMS = {"text": "string", "boolean": "bool", "integer": "long", "number": "double",
         "any": "object", "scalar": "object", "period": "object", "scale": "object",
         "numbers": "Array", "kind": "string", "vector": "Vec3", "rotation": "Quat", "?": "%s",
         "!": "object%.0s"}
STRUCTS = ("bool", "long", "double", "Vec3", "Quat")

event_type = TypeMapper(
    FORMS | {"[]": "IReadOnlyList<%s>", "{}": "IReadOnlyDictionary<string, %s>"},
    lambda words: "string")
command_type = TypeMapper(
    FORMS | {"[]": "IList<%s>", "{}": "IDictionary<string, %s>"},
    lambda words: "string")


def summary(doc: str, indent: str) -> list[str]:
    text = re.sub("`(.*?)`", r"<c>\1</c>", html.escape(doc, quote=False))
    return wrap(f"<summary>{text}</summary>", indent + "/// ")


def reader(type: str, value: str, depth: int = 0) -> str:
    """An expression that turns `value` into that type."""
    if type.endswith(("[]", "{}")):
        item = reader(type[:-2], f"v{depth}", depth + 1)
        return f"Read.{'List' if type.endswith('[]') else 'Map'}({value}, v{depth} => {item})"
    type = type.removesuffix("?")
    if type not in FORMS:
        return f"new {pascal(type)}({value})"
    return value if FORMS[type] == "object" else f"Read.{pascal(type)}({value})"


def getter(field: Field) -> str:
    type, value = event_type(field.type), f'this["{field.name}"]'
    read = reader(field.type, value)
    if type in ("Vec3", "Quat") and not field.required:
        type, read = type + "?", f"{value} == null ? ({type}?)null : {read}"
    elif read.startswith("new "):
        read = f"{value} == null ? null : {read}"
    return f"public {type} {pascal(field.name)} => {read};"


def accessors(field: Field) -> str:
    type = command_type(field.type)
    type += "?" * (type in STRUCTS)
    return (f'public {type} {pascal(field.name)} {{ get => this["{field.name}"] as {type}; '
            f'set => this["{field.name}"] = value; }}')


def declare(message: Message, head: str, constructor: str, properties: list[str]) -> Iterator[str]:
    yield from ["", *summary(message.doc, "    "), f"    public sealed class {head}", "    {"]
    if constructor:
        yield f"        {constructor} {{ }}"
    for field, line in zip(message.fields, properties):
        words = re.search(r"[\w|]+\|\w+", field.type)
        doc = field.doc + (f" One of: {words[0].replace('|', ', ')}." if words else "")
        yield from [*summary(doc, "        "), "        " + line]
    yield "    }"


def events(messages: Catalog) -> Iterator[str]:
    yield from [f"// {NOTICE}", "using System.Collections.Generic;", "", "namespace Tripline", "{",
                "    public partial class ServerEvent", "    {",
                "        internal static ServerEvent Of(Dictionary<string, object> fields)",
                "        {", '            switch (fields["ev"] as string)', "            {"]
    for event in messages.events:
        yield f'                case "{event.name}": return new {pascal(event.name)}Event(fields);'
    yield from ["                default: return new ServerEvent(fields);", "            }",
                "        }", "    }"]
    groups = (messages.events, "Event", "ServerEvent"), (messages.rows, "", "Row")
    for group, suffix, base in groups:
        for message in group:
            name = pascal(message.name) + suffix
            yield from declare(message, f"{name} : {base}",
                               f"internal {name}(object fields) : base(fields)",
                               [*map(getter, message.fields)])
    yield "}"


def commands(messages: Catalog) -> Iterator[str]:
    yield from [f"// {NOTICE}", "using System;", "using System.Collections.Generic;", "",
                "namespace Tripline", "{"]
    for record in messages.records:
        yield from declare(record, f"{pascal(record.name)} : Keys", "",
                           [*map(accessors, record.fields)])
    for command in messages.commands:
        name = pascal(command.name) + "Command"
        yield from declare(command, f"{name} : Command",
                           f'public {name}() : base("{command.name}")',
                           [*map(accessors, command.fields)])
    yield "}"
