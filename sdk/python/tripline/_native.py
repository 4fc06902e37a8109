"""The ctypes bindings for <tripline/client.h>, and the conversion of a tl_value to Python."""
import atexit
import ctypes
import pathlib
import struct
import sys
import threading
import weakref
from ctypes import POINTER, c_char_p, c_double, c_int, c_size_t, c_uint32, c_uint64, c_void_p
from typing import Any, Callable, TypeVar

from ._values import TriplineError, Vec3


class Vector(ctypes.Structure):
    _fields_ = [("x", c_double), ("y", c_double), ("z", c_double)]


class ClientDef(ctypes.Structure):
    _fields_ = [("address", c_char_p), ("name", c_char_p), ("room", c_char_p), ("prefab", c_char_p),
                ("pos", POINTER(Vector)), ("yaw", c_double), ("role", c_int),
                ("timeout_ms", c_uint32), ("allocator", c_void_p * 2), ("token", c_char_p),
                ("reconnect_ms", ctypes.c_int64), ("fingerprint", c_char_p), ("ca_pem", c_char_p),
                ("allow_plaintext", ctypes.c_bool), ("reserved", c_uint64 * 11)]


class Focus(ctypes.Structure):
    _fields_ = [("target", c_char_p), ("interactor", c_char_p), ("prompt", c_char_p),
                ("hold", c_double), ("index", ctypes.c_int32)]


class Value(ctypes.Structure):
    _fields_ = [("kind", c_int), ("size", c_uint32), ("bits", c_uint64), ("place", c_uint32 * 2)]


class Object(ctypes.Structure):
    _fields_ = [("entity", c_char_p), ("prefab", c_char_p), ("parent", c_char_p),
                ("revision", c_uint64), ("pos", Vector), ("yaw", c_double), ("rot", c_double * 4),
                ("has_pos", ctypes.c_bool), ("enabled", ctypes.c_bool), ("used", ctypes.c_bool),
                ("tags", Value), ("vars", Value), ("inside", Value), ("focused", Value),
                ("description", Value), ("scale", Vector), ("pose_tick", c_double), ("mode", c_int),
                ("carrier", c_char_p), ("local_pos", Vector), ("local_yaw", c_double)]


class Pose(ctypes.Structure):
    _fields_ = [("pos", Vector), ("yaw", c_double), ("rot", c_double * 4), ("scale", Vector)]


class Ride(ctypes.Structure):
    _fields_ = [("mode", c_int), ("carrier", c_char_p), ("pos", Vector), ("yaw", c_double)]


Result = TypeVar("Result")
ErrorBuffer = ctypes.c_char * 320

_FILE = {"win32": "tripline-client.dll", "darwin": "libtripline-client.dylib"}.get(
    sys.platform, "libtripline-client.so")
_library = ctypes.CDLL(str(pathlib.Path(__file__).absolute().with_name(_FILE)))


def _bind(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    function = _library["tl_" + name]
    function.restype, function.argtypes = result, arguments
    return function


create = _bind("client_create", c_int, POINTER(ClientDef), POINTER(c_void_p), c_char_p)
destroy = _bind("client_destroy", None, c_void_p)
poll = _bind("client_poll", c_void_p, c_void_p)
state = _bind("client_get_state", c_int, c_void_p)
failure = _bind("client_failure", c_int, c_void_p, c_char_p)
leave = _bind("client_leave", None, c_void_p)
set_token = _bind("client_set_token", c_int, c_void_p, c_char_p, c_char_p)
move = _bind("client_move", c_int, c_void_p, Vector, POINTER(c_double), c_char_p)
press = _bind("client_press", c_int, c_void_p, c_char_p, c_char_p)
press_at = _bind("client_press_at", c_int, c_void_p, c_char_p, c_double, c_char_p)
act = _bind("client_act", c_int, c_void_p, c_char_p, POINTER(Vector), POINTER(c_double), c_char_p)
release = _bind("client_release", c_int, c_void_p, c_char_p)
send = _bind("client_send_msgpack", c_int, c_void_p, c_char_p, c_size_t, c_char_p)
entity = _bind("client_entity", c_char_p, c_void_p)
epoch = _bind("client_epoch", c_uint32, c_void_p)
ride = _bind("client_get_ride", POINTER(Ride), c_void_p)
tick = _bind("client_tick", c_double, c_void_p)
tick_rate = _bind("client_tick_rate", c_double, c_void_p)
set_delay = _bind("client_set_delay", c_int, c_void_p, c_double, c_char_p)
seen_tick = _bind("client_seen_tick", c_double, c_void_p, c_char_p)
pose_at = _bind("client_pose_at", ctypes.c_bool, c_void_p, c_char_p, c_double, POINTER(Pose))
inside = _bind("client_inside", c_char_p, c_void_p, c_size_t)
focused = _bind("client_focused", POINTER(Focus), c_void_p, c_size_t)
visible_count = _bind("client_visible_count", c_size_t, c_void_p)
visible = _bind("client_visible", POINTER(Object), c_void_p, c_size_t)
find_visible = _bind("client_find_visible", POINTER(Object), c_void_p, c_char_p)
_status_name = _bind("status_name", c_char_p, c_int)
_arena_create = _bind("arena_create", c_void_p, c_void_p)
_arena_destroy = _bind("arena_destroy", None, c_void_p)
_event_to_value = _bind("event_to_value", Value, c_void_p, c_void_p)


def check(function: Callable[..., int], *arguments: Any) -> None:
    """Calls a C function that returns a tl_status and takes a tl_error last. Raises on failure."""
    cause = ErrorBuffer()
    if status := function(*arguments, cause):
        # The message may quote the system's, which need not be UTF-8.
        raise TriplineError(_status_name(status).decode(), cause.value.decode(errors="replace"))


def encode_text(value: str | None) -> bytes | None:
    if value is not None and "\0" in value:
        raise TriplineError("bad_value", "a name, address, token or option cannot have a NUL in it")
    return None if value is None else value.encode()


def decode_text(value: bytes | None) -> str | None:
    return None if value is None else value.decode()


def to_vec3(vector: Vector) -> Vec3:
    return Vec3(vector.x, vector.y, vector.z)


_NULL, _BOOL, _INT, _FLOAT, _TEXT, _BYTES, _LIST, _MAP = range(8)
_VALUE, _INT64, _DOUBLE = struct.Struct("=iIq8x"), struct.Struct("=q"), struct.Struct("=d")


def _read(kind: int, size: int, bits: int) -> Any:
    if kind == _TEXT:
        return ctypes.string_at(bits, size).decode()
    if kind == _INT:
        return bits
    if kind == _FLOAT:
        return _DOUBLE.unpack(_INT64.pack(bits))[0]
    if kind == _BOOL:
        return bool(bits & 0xFF)
    if kind == _BYTES:
        return ctypes.string_at(bits, size)
    if kind not in (_LIST, _MAP):
        return None
    values = ctypes.string_at(bits, size * _VALUE.size * (2 if kind == _MAP else 1))
    items = [_read(*value) for value in _VALUE.iter_unpack(values)]
    return items if kind == _LIST else dict(zip(items[::2], items[1::2]))


def to_python(value: Value) -> Any:
    return _read(*_VALUE.unpack(bytes(value)))


def fields_of(event: int) -> dict[str, Any]:
    """Converts a tl_event to a dict with the fields' names on the wire."""
    arena = _arena_create(None)
    if not arena:
        raise MemoryError
    try:
        fields = to_python(_event_to_value(arena, event))
    finally:
        _arena_destroy(arena)
    if not isinstance(fields, dict):
        raise MemoryError
    return fields


class Handle:
    """Owns a tl_client, which lives until nothing refers to it or the last `atexit` handler has
    run. After that only a finalizer or a daemon thread can use it, and sees a closed client."""

    def __init__(self, definition: ClientDef) -> None:
        self._lock = threading.RLock()  # An exit handler may race with a daemon thread.
        self._is_reading = False
        self._pointer = c_void_p()
        check(create, definition, self._pointer)
        _handles[id(self)] = self

    def __del__(self) -> None:
        self.destroy()

    def destroy(self) -> None:
        self.apply(self._destroy, None)

    def _destroy(self, pointer: c_void_p) -> None:
        self._pointer = c_void_p()
        destroy(pointer)

    def apply_checked(self, function: Callable[..., int], *arguments: Any) -> None:
        """Like `check`, with the client as the first argument. Raises if the client is
        destroyed."""
        def call(pointer: c_void_p) -> bool:
            check(function, pointer, *arguments)
            return True

        if not self.apply(call, False):
            raise TriplineError("network", "the connection is closed")

    def apply(self, function: Callable[[c_void_p], Result], if_destroyed: Result) -> Result:
        if not self._pointer:  # Shutdown may have frozen a daemon thread that holds the lock.
            return if_destroyed
        with self._lock:
            return function(self._pointer) if self._pointer else if_destroyed

    def read(self, function: Callable[[c_void_p], Result], if_destroyed: Result) -> Result:
        """Like `apply`, for a function that follows pointers which the next poll would free."""
        def call(pointer: c_void_p) -> Result:
            if self._is_reading:
                raise RuntimeError("a signal handler or finalizer has interrupted this client")
            try:
                self._is_reading = True
                return function(pointer)
            finally:
                self._is_reading = False

        return self.apply(call, if_destroyed)


class _ExitCleanup:
    """Destroys the remaining clients at exit. Their finalizers do not run if a daemon thread holds
    them."""

    def __del__(self) -> None:
        for reference in _handles.valuerefs():
            if handle := reference():
                handle.destroy()


_handles: "weakref.WeakValueDictionary[int, Handle]" = weakref.WeakValueDictionary()

# The clients must outlive all `atexit` handlers, including those that run after this one. The
# arguments of a handler are released only once every handler has run.
atexit.register(lambda _: None, _ExitCleanup())
