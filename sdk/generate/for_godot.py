"""Generates a GDScript class and a signal for each event, and a class for each command."""
from typing import Iterator

from catalog import NOTICE, WIDTH, Catalog, Field, Message, pascal, wrap

# A type's name in GDScript, and the function of wire/fields.gd that reads it.
READERS = {"text": ("String", "text"), "boolean": ("bool", "flag"), "integer": ("int", "integer"),
           "number": ("float", "number"), "vector": ("Vector3", "vector"),
           "rotation": ("Quaternion", "rotation"), "any": ("Variant", "value"),
           "text[]": ("Array[String]", "texts")}
PARAMETERS = {"text": "String", "boolean": "bool", "integer": "int", "number": "float",
              "vector": "Vector3", "rotation": "Quaternion"}
RESERVED = {"var": "var_"}
TAB = 4


def comment(doc: str, depth: int = 0) -> list[str]:
    """Godot reads square brackets in a doc comment as markup."""
    text = "".join({"[": "[lb]", "]": "[rb]"}.get(character, character) for character in doc)
    return ["\t" * depth + line.lstrip() for line in wrap(text, " " * TAB * depth + "## ")]


def words(name: str, items: list[str]) -> Iterator[str]:
    lines = wrap(" ".join(f'"{item}",' for item in items), " " * TAB)
    yield from [f"const {name}: Array[String] = [", *("\t" + line.lstrip() for line in lines), "]"]


def event_class(event: Message) -> str:
    """`Error` is a global enum."""
    return "ErrorEvent" if event.name == "error" else pascal(event.name)


def reader_of(field: Field, rows: set[str]) -> tuple[str, str]:
    type = field.type.removesuffix("?")
    if type in READERS:
        return READERS[type]
    if type.endswith("[]"):
        return ("Array[Dictionary]", "rows") if type[:-2] in rows else ("Array", "list")
    return "Dictionary", "map"


def events(messages: Catalog) -> Iterator[str]:
    yield from [f"# {NOTICE}", "class_name TriplineEvents", "extends RefCounted",
                "## A class for each kind of event.", "",
                'const Event := preload("wire/event.gd")', ""]
    yield from words("KINDS", [event.name for event in messages.events])
    yield "## The error codes, by their numbers."
    yield from words("CODES", messages.codes)
    yield from ["", "static var _classes: Dictionary[String, GDScript] = {"]
    yield from (f'\t"{event.name}": {event_class(event)},' for event in messages.events)
    yield from ["}", "", "", "## An event of an unknown kind is a plain [code]Event[/code].",
                "static func from_fields(fields: Dictionary) -> Event:",
                '\tvar type: GDScript = _classes.get(fields["ev"], Event)',
                "\treturn type.new(fields)"]
    rows = {row.name for row in messages.rows}
    for event in messages.events:
        yield from ["", "", *comment(event.doc), f"class {event_class(event)}:", "\textends Event"]
        for field in event.fields:
            type, reader = reader_of(field, rows)
            yield from [*comment(field.doc, 1),
                        f"\tvar {RESERVED.get(field.name, field.name)}: {type}:",
                        f'\t\tget: return Fields.{reader}(fields, "{field.name}")']


def signals(messages: Catalog) -> Iterator[str]:
    yield from [f"# {NOTICE}", "@abstract", "class_name TriplineEventSignals", "extends Node",
                "## The signal of [TriplineClient] for each kind of event.", ""]
    for event in messages.events:
        yield from [*comment(event.doc), '@warning_ignore("unused_signal")',
                    f"signal {event.name}_event(event: TriplineEvents.{event_class(event)})"]


def parameter_type(field: Field) -> str:
    type = field.type.removesuffix("?")
    if type.endswith("[]"):
        return "Array"
    if type.endswith(("{}", "_keys")):
        return "Dictionary"
    return "String" if type.startswith("|") else PARAMETERS.get(type, "Variant")


def constructor(command: Message) -> Iterator[str]:
    required = [field for field in command.fields if field.required]
    parameters = ", ".join(f"p_{field.name}: {parameter_type(field)}" for field in required)
    for field in required:
        yield from comment(f"p_{field.name}: {field.doc}", 1)
    line = f"\tfunc _init({parameters}) -> void:"
    assert len(line.expandtabs(TAB)) <= WIDTH
    yield from [line, f'\t\tfields["op"] = "{command.name}"']
    yield from (f'\t\tfields["{field.name}"] = p_{field.name}' for field in required)


def commands(messages: Catalog) -> Iterator[str]:
    yield from [f"# {NOTICE}", "class_name TriplineCommands", "extends RefCounted",
                "## A class for each command. Its constructor takes the required fields.", "##",
                "## [codeblock]",
                '## client.send(TriplineCommands.Add.new("gold", 5).with_entity("ann"))',
                "## [/codeblock]", "", "", "class Command:", "\t## The command as it is sent.",
                "\tvar fields := {}", "", "\t## Sets any field."]
    # Without a method that names its own class, Godot 4.6 frees Command too early as it exits, and
    # then reports other scripts as leaked.
    yield from ["\tfunc with(field: String, value: Variant) -> Command:",
                "\t\tfields[field] = value", "\t\treturn self"]
    for command in messages.commands:
        name = pascal(command.name) + "Command" * (command.name == "script")  # an engine class
        yield from ["", "", *comment(command.doc), f"class {name}:", "\textends Command", "",
                    *constructor(command)]
        for field in command.fields:
            if not field.required:
                yield from ["", *comment(field.doc, 1),
                            f"\tfunc with_{field.name}(value: {parameter_type(field)}) -> {name}:",
                            f'\t\tfields["{field.name}"] = value', "\t\treturn self"]
