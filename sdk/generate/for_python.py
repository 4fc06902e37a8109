"""Generates a Python dataclass for each event, and a function for each command."""
import keyword
from typing import Iterator

from catalog import NOTICE, WIDTH, Catalog, Field, Message, TypeMapper, pascal, wrap

FORMS = {"text": "str", "boolean": "bool", "integer": "int", "number": "float", "any": "Any",
         "scalar": "Scalar", "vector": "Sequence[float]", "rotation": "Sequence[float]",
         "period": "bool | float", "scale": "float | Sequence[float]", "kind": "Kind",
         "numbers": "Sequence[float] | bytes", "!": "bool | %s",
         "[]": "Sequence[%s]", "{}": "Mapping[str, %s]", "?": "%s | None"}
NULLABLE = ("text", "vector", "rotation", "trajectory", "verdict", "filtering")
ZEROS = {"text": '""', "boolean": "False", "integer": "0", "number": "0.0", "any": "None",
         "vector": "Vec3(0.0, 0.0, 0.0)"}

type_name = TypeMapper(FORMS, lambda words: f"Literal[{', '.join(map(repr, words))}]")


def allow_long_line(line: str) -> str:
    return line + ("  # noqa: E501" if len(line) > WIDTH else "")


def docstring(message: Message) -> Iterator[str]:
    yield from wrap('"""' + message.doc, "    ")
    yield ""
    for field in message.fields:
        yield from wrap(f"{field.name}: {field.doc}", "    ", "        ")
    yield '    """'


def attribute(field: Field) -> str:
    type = "Vec3" if field.type == "vector" else type_name(field.type)
    if field.type.endswith("[]"):
        return f"{type} = ()"
    if field.type.endswith("{}"):
        return f"{type} = field(default_factory=dict)"
    if field.type.endswith("?"):
        return f"{type} = None"
    if not field.required and field.type in NULLABLE:
        return f"{type} | None = None"
    return f"{type} = {ZEROS[field.type]}"


def typed_dict(message: Message, total: bool) -> Iterator[str]:
    """Uses TypedDict's functional syntax, because a key may be a Python keyword."""
    name = pascal(message.name)
    yield from ["", *wrap(message.doc, "# "), f'{name} = TypedDict("{name}", {{']
    for field in message.fields:
        yield allow_long_line(f'    "{field.name}": "{type_name(field.type)}",')
    yield "})" if total else "}, total=False)"


def events(messages: Catalog) -> Iterator[str]:
    yield from [f"# {NOTICE}", '"""A class for each kind of event."""',
                "from __future__ import annotations", "",
                "from dataclasses import dataclass, field",
                "from typing import Any, Mapping, Sequence, TypedDict", "",
                "from ._values import Event, Scalar, Vec3"]
    for row in messages.rows:
        yield from typed_dict(row, all(field.required for field in row.fields))
    for event in messages.events:
        yield from ["", "", "@dataclass(kw_only=True, slots=True)",
                    f"class {pascal(event.name)}(Event):", *docstring(event), "",
                    f'    ev: str = field(default="{event.name}", repr=False)']
        yield from (f"    {field.name}: {attribute(field)}" for field in event.fields)
    yield from ["", "", "BY_KIND: dict[str, type[Event]] = {"]
    yield from (f'    "{event.name}": {pascal(event.name)},' for event in messages.events)
    yield "}"


def function(command: Message) -> Iterator[str]:
    names = {field.name: field.name + "_" * keyword.iskeyword(field.name)
             for field in command.fields}
    yield from ["", "", f"def {command.name}(", "    *,"]
    for field in command.fields:
        default = "" if field.required else " = ABSENT"
        yield allow_long_line(f"    {names[field.name]}: {type_name(field.type)}{default},")
    yield from [") -> Command:", *docstring(command), f'    return compose("{command.name}", {{']
    yield from (f'        "{key}": {name},' for key, name in names.items())
    yield "    })"


def commands(messages: Catalog) -> Iterator[str]:
    yield from [f"# {NOTICE}", '"""A function for each command, which makes it for sending."""',
                "from typing import Any, Literal, Mapping, Sequence, TypedDict", "",
                "from ._values import ABSENT, Command, Scalar, compose", "", "Kind = Literal["]
    yield from wrap(" ".join(f'"{event.name}",' for event in messages.events), "    ")
    yield "]"
    for record in messages.records:
        yield from typed_dict(record, False)
    for command in messages.commands:
        yield from function(command)
