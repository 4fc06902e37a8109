"""The non-blocking part of a client, which Client and AsyncClient share."""
import collections
import ctypes
import dataclasses
import enum
import itertools
import math
from typing import Any, Callable, Literal, Mapping, NamedTuple, Sequence

import msgpack  # type: ignore[import]

from . import _native as native, events
from ._values import Command, Event, TriplineError, Vec3
from ._view import RIDE_MODES, Pose, RideMode, View, VisibleObject

POLL_INTERVAL = 0.002  # seconds between polls that found nothing
MAX_BACKLOG = 1_000_000  # events that have been polled but not yet read
PLACING_EVENTS = (events.Teleported, events.Attached, events.Detached)
ROLES = ("player", "backend", "observer")


class State(enum.Enum):
    JOINING = 0
    JOINED = 1
    LEAVING = 2
    CLOSED = 3
    RECONNECTING = 4


class Focused(NamedTuple):
    target: str
    interactor: str
    prompt: str | None
    hold: float
    index: int  # type: ignore[assignment]


class Ride(NamedTuple):
    """What the player rides on, and the pose that its moves go on from."""

    mode: RideMode | None = None
    carrier: str | None = None
    pos: Vec3 = Vec3(0, 0, 0)
    yaw: float = 0


class Call(NamedTuple):
    keyed: bool  # The command has an idempotency key, so it survives a reconnect.
    settle: Callable[[Event | TriplineError], None]


# For each event class, its attributes and whether each of them is a vector.
LAYOUTS = {kind: {field.name: "Vec3" in str(field.type) for field in dataclasses.fields(kind)
                  if field.name != "extra"}
           for kind in (Event, *events.BY_KIND.values())}


def _to_event(fields: dict[str, Any]) -> Event:
    kind = events.BY_KIND.get(fields["ev"], Event)
    known: dict[str, Any] = {name: Vec3(*fields.pop(name)) if is_vector else fields.pop(name)
                             for name, is_vector in LAYOUTS[kind].items() if name in fields}
    return kind(**known, extra=fields)


def _to_focused(focus: native.Focus) -> Focused:
    return Focused(focus.target.decode(), focus.interactor.decode(),
                   native.decode_text(focus.prompt), focus.hold, focus.index)


def _read_ride(client: ctypes.c_void_p) -> Ride:
    ride = native.ride(client).contents
    return Ride(RIDE_MODES[ride.mode], native.decode_text(ride.carrier), native.to_vec3(ride.pos),
                ride.yaw)


def _poll(client: ctypes.c_void_p) -> dict[str, Any] | None:
    found = native.poll(client)
    return native.fields_of(found) if found else None


def _milliseconds(name: str, seconds: float) -> int:
    if not seconds > 0:
        raise TriplineError("bad_value", f"{name} is {seconds}, must be above 0")
    return math.ceil(min(seconds * 1000, 2**31 - 1))


class Session:
    def __init__(self, address: str | Sequence[str] = "127.0.0.1:7777", *,
                 role: Literal["player", "backend", "observer"] = "player",
                 name: str | None = None, room: str | None = None, prefab: str | None = None,
                 pos: Sequence[float] | None = None, yaw: float = 0, token: str | None = None,
                 timeout: float | None = None, reconnect: float = 120,
                 fingerprint: str | None = None, ca_pem: str | None = None,
                 allow_plaintext: bool = False) -> None:
        """Starts joining. `address` is a server's, or a list of a cluster's nodes. `timeout` is the
        seconds of silence that count as a lost connection: 10 by default, or about 2 in a cluster.
        `reconnect` is how many seconds it keeps trying after that; with 0 it never tries.

        The client encrypts if it has the `fingerprint` of the server's key, the text of CA
        certificates in `ca_pem`, or a token with the claim `srv`. Otherwise it sends a token only
        to loopback, unless `allow_plaintext` is set."""
        if role not in ROLES:
            raise TriplineError("bad_value", f"role is {role!r}, must be one of {ROLES}")
        nodes = address if address is None or isinstance(address, str) else ",".join(address)
        definition = native.ClientDef(
            *map(native.encode_text, (nodes, name, room, prefab)),
            pos=None if pos is None else ctypes.pointer(native.Vector(*Vec3(*pos))), yaw=yaw,
            role=ROLES.index(role), token=native.encode_text(token),
            timeout_ms=0 if timeout is None else _milliseconds("timeout", timeout),
            reconnect_ms=_milliseconds("reconnect", reconnect) if reconnect else -1,
            fingerprint=native.encode_text(fingerprint), ca_pem=native.encode_text(ca_pem),
            allow_plaintext=allow_plaintext)
        self._handle = native.Handle(definition)
        self._view = View(self._handle)
        self._backlog: collections.deque[Event] = collections.deque()
        self._unread_placing: Event | None = None
        self._calls: dict[str, Call] = {}
        self._refs = (f"$call:{number}" for number in itertools.count(1))

    @property
    def state(self) -> State:
        return State(self._handle.apply(native.state, State.CLOSED.value))

    @property
    def failure(self) -> TriplineError | None:
        """Why the client has closed. It is None if it is still open, or left by itself."""
        try:
            self._handle.apply(lambda client: native.check(native.failure, client), None)
        except TriplineError as error:
            return error
        return None

    @property
    def entity(self) -> str | None:
        name: bytes | None = self._handle.apply(native.entity, None)
        return name.decode() if name else None

    @property
    def epoch(self) -> int:
        return int(self._handle.apply(native.epoch, 0))

    @property
    def ride(self) -> Ride:
        """As of the player's last Teleported, Attached or Detached."""
        return self._handle.read(_read_ride, Ride())

    @property
    def tick(self) -> float:
        """The tick that `visible` shows motions at. It advances when a poll finds no event."""
        return float(self._handle.apply(native.tick, 0))

    @property
    def tick_rate(self) -> float:
        return float(self._handle.apply(native.tick_rate, 0))

    @property
    def inside(self) -> list[str]:
        """The triggers that the player is in, oldest first."""
        return self._read_list(native.inside, bytes.decode)

    @property
    def focused(self) -> list[Focused]:
        """What the player is focusing, newest first."""
        return self._read_list(native.focused, lambda pointer: _to_focused(pointer.contents))

    @property
    def visible(self) -> Mapping[str, VisibleObject]:
        """The objects that the player sees, itself included, by name. A backend has none."""
        return self._view

    def pose_at(self, name: str, tick: float) -> Pose | None:
        """An object's pose at any tick, by its motion and those of what carries it. It is None if
        the object is not in view, or is nowhere."""
        pose, text = native.Pose(), native.encode_text(name)
        if not self._handle.apply(lambda client: bool(native.pose_at(client, text, tick, pose)),
                                  False):
            return None
        return Pose(native.to_vec3(pose.pos), pose.yaw, tuple(pose.rot), native.to_vec3(pose.scale))

    def seen_tick(self, target: str | None = None) -> float | None:
        """The `seen_tick` of a press on `target`, or None if it would have none."""
        text = native.encode_text(target)
        tick = self._handle.apply(lambda client: float(native.seen_tick(client, text)), -1.0)
        return tick if tick >= 0 else None

    def set_delay(self, seconds: float) -> None:
        """For a game that draws the room this late, to interpolate between position reports."""
        self._handle.apply_checked(native.set_delay, seconds)

    def move(self, pos: Sequence[float], yaw: float | None = None) -> None:
        """Sets the player's position, in the frame that `ride` gives. Without `yaw` it keeps the
        last one."""
        # The C client has the new epoch already, so a move would undo a teleport that the game has
        # not read yet, or be in the frame of the wrong ride.
        if self._unread_placing is None:
            self._handle.apply_checked(native.move, native.Vector(*Vec3(*pos)),
                                       None if yaw is None else ctypes.c_double(yaw))

    def press(self, target: str | None = None, *, seen_tick: float | None = None) -> None:
        """The use key went down: on `target`, or on the newest focus."""
        if seen_tick is None:
            self._handle.apply_checked(native.press, native.encode_text(target))
        else:
            self._handle.apply_checked(native.press_at, native.encode_text(target), seen_tick)

    def act(self, name: str, dir: Sequence[float] | None = None, *,
            seen_tick: float | None = None) -> None:
        """Performs one of the player's `actions`, forward or in a direction in world space."""
        self._handle.apply_checked(native.act, native.encode_text(name),
                                   None if dir is None else native.Vector(*Vec3(*dir)),
                                   None if seen_tick is None else ctypes.c_double(seen_tick))

    def release(self) -> None:
        """The use key came up, which ends a hold."""
        self._handle.apply_checked(native.release)

    def send(self, command: Command | Sequence[Command]) -> None:
        """Sends without waiting. A failure, or any reply that a `ref` asks for, is an event."""
        packed = msgpack.packb(command)
        self._handle.apply_checked(native.send, packed, len(packed))

    def set_token(self, token: str) -> None:
        """Sets the token for later reconnects. An `unauthorized` Error asks for a new one."""
        self._handle.apply_checked(native.set_token, native.encode_text(token))

    def leave(self) -> None:
        """Delivers what was sent, and then disconnects. The last events still follow."""
        self._handle.apply(native.leave, None)

    def _read_list(self, item: Callable[..., Any], convert: Callable[[Any], Any]) -> list[Any]:
        def copy(client: ctypes.c_void_p) -> list[Any]:
            items = (item(client, index) for index in itertools.count())
            return [*map(convert, itertools.takewhile(bool, items))]

        return self._handle.read(copy, [])

    def _begin_call(self, command: Command, settle: Callable[[Event | TriplineError], None]) -> str:
        ref = next(self._refs)
        self.send({**command, "ref": ref})
        self._calls[ref] = Call(command.get("key") is not None, settle)
        return ref

    def _fail_calls(self, error: TriplineError, keyed_too: bool = True) -> None:
        for ref, call in list(self._calls.items()):
            if keyed_too or not call.keyed:
                self._calls.pop(ref).settle(error)

    def _poll_once(self) -> bool:
        """Polls one event and passes it to its call or to the backlog. Returns whether it found
        one."""
        if len(self._backlog) >= MAX_BACKLOG:
            self._fail_calls(TriplineError("limit", f"{MAX_BACKLOG} events wait to be read"))
            return False
        found = self._handle.read(_poll, None)
        if found is not None:
            self._route(_to_event(found))
        elif self.state is State.CLOSED:
            self._fail_calls(self.failure or TriplineError("network", "the connection is closed"))
        return found is not None

    def _route(self, event: Event) -> None:
        error = TriplineError(event.code, event.message) if type(event) is events.Error else None
        ref = getattr(event, "ref", None)
        if isinstance(ref, str) and ref.startswith("$call:"):
            if call := self._calls.pop(ref, None):
                call.settle(error or event)
            return
        if error and error.code == "network":
            self._fail_calls(error, keyed_too=False)
        if isinstance(event, PLACING_EVENTS) and event.entity == self.entity:
            self._unread_placing = event
        self._backlog.append(event)

    def _pop_event(self) -> Event:
        event = self._backlog.popleft()
        if event is self._unread_placing:
            self._unread_placing = None
        return event

    def _raise_failure(self) -> None:
        if failure := self.failure:
            raise failure

    def _leave_and_discard(self) -> None:
        """Leaves, and drops what has not been read."""
        self.leave()
        self._backlog.clear()
        self._unread_placing = None
