"""The basic types that events and commands share."""
from dataclasses import dataclass, field
from typing import Any, Mapping, NamedTuple

Scalar = str | float | bool
Command = Mapping[str, Any]

ABSENT: Any = object()  # None is a real argument: it unsets a var, or removes an entity key.


class Vec3(NamedTuple):
    x: float
    y: float
    z: float


@dataclass(kw_only=True, slots=True)
class Event:
    """The base of all events, and the class of one that is newer than this package."""

    ev: str
    tick: int = 0
    seq: int = 0  # 0 on replies, and on events that are made for this client alone
    unix_time: float = 0.0  # seconds since 1970; only backends get it, with a `seq`
    extra: dict[str, Any] = field(default_factory=dict)  # the fields that have no attribute


class TriplineError(Exception):
    """`code` is one of the reference's error codes."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return f"{self.code}: {self.message}"


def compose(op: str, fields: Mapping[str, Any]) -> Command:
    return {"op": op} | {key: value for key, value in fields.items() if value is not ABSENT}
