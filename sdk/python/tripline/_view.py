"""The objects in a player's view, as a mapping that reads from the C client."""
import ctypes
import itertools
from types import MappingProxyType
from typing import Any, ItemsView, Iterator, Literal, Mapping, NamedTuple, ValuesView

from . import _native as native
from ._values import Scalar, Vec3

RideMode = Literal["seat", "walk", "drive"]
RIDE_MODES: tuple[RideMode | None, ...] = (None, "seat", "walk", "drive")


class Pose(NamedTuple):
    pos: Vec3
    yaw: float
    rot: tuple[float, ...]  # x, y, z, w
    scale: Vec3


class VisibleObject(NamedTuple):
    """An object as it was when it was read. It never changes."""

    entity: str
    prefab: str | None
    parent: str | None
    pos: Vec3 | None  # None while it is nowhere
    rot: tuple[float, ...]  # x, y, z, w
    yaw: float
    tags: tuple[str, ...]
    vars: Mapping[str, Scalar]
    enabled: bool
    used: bool
    inside: tuple[str, ...]  # triggers, oldest first
    focused: tuple[str, ...]  # targets, newest first
    description: Mapping[str, Any]  # its other keys, such as `shape` and `radius`
    scale: Vec3 = Vec3(1, 1, 1)  # in the world, like `pos` and `rot`
    pose_tick: float = 0  # the tick that the pose is from
    mode: RideMode | None = None
    carrier: str | None = None  # None if it does not ride, or the player may not see its carrier
    local_pos: Vec3 = Vec3(0, 0, 0)  # as last reported, relative to its carrier or parent
    local_yaw: float = 0


def _convert(found: native.Object) -> VisibleObject:
    description = native.to_python(found.description)
    return VisibleObject(
        entity=found.entity.decode(), prefab=description.get("prefab"),
        parent=description.get("parent"), pos=None, rot=(), yaw=0,
        tags=tuple(native.to_python(found.tags)),
        vars=MappingProxyType(native.to_python(found.vars)),
        enabled=found.enabled, used=found.used, inside=tuple(native.to_python(found.inside)),
        focused=tuple(native.to_python(found.focused)), description=MappingProxyType(description),
        mode=RIDE_MODES[found.mode], carrier=description.get("carrier"))


def _each_object(client: ctypes.c_void_p) -> Iterator[native.Object]:
    pointers = (native.visible(client, index) for index in itertools.count())
    return (pointer.contents for pointer in itertools.takewhile(bool, pointers))


class View(Mapping[str, VisibleObject]):
    """A loop over it gets the view as it was at the start, so the loop may poll or await."""

    def __init__(self, handle: native.Handle) -> None:
        self._handle = handle
        # Converting is slow, and mostly only the poses change between two frames.
        self._by_revision: dict[int, VisibleObject] = {}

    def __len__(self) -> int:
        return int(self._handle.apply(native.visible_count, 0))

    def __iter__(self) -> Iterator[str]:
        names: list[str] = self._handle.read(
            lambda client: [found.entity.decode() for found in _each_object(client)], [])
        return iter(names)

    def __getitem__(self, name: object) -> VisibleObject:
        def find(client: ctypes.c_void_p) -> VisibleObject | None:
            if not isinstance(name, str) or "\0" in name:
                return None
            found = native.find_visible(client, name.encode(errors="surrogatepass"))
            self._trim_cache(client)
            return self._read(found.contents) if found else None

        if visible := self._handle.read(find, None):
            return visible
        raise KeyError(name)

    def __repr__(self) -> str:
        return repr(self._copy())

    def values(self) -> ValuesView[VisibleObject]:
        return self._copy().values()

    def items(self) -> ItemsView[str, VisibleObject]:
        return self._copy().items()

    def _copy(self) -> dict[str, VisibleObject]:
        def copy(client: ctypes.c_void_p) -> dict[str, VisibleObject]:
            self._trim_cache(client)
            return {each.entity: each for each in map(self._read, _each_object(client))}

        return self._handle.read(copy, {})

    def _trim_cache(self, client: ctypes.c_void_p) -> None:
        if len(self._by_revision) > 2 * native.visible_count(client):
            self._by_revision.clear()

    def _read(self, found: native.Object) -> VisibleObject:
        if found.revision not in self._by_revision:
            self._by_revision[found.revision] = _convert(found)
        return self._by_revision[found.revision]._replace(
            pos=native.to_vec3(found.pos) if found.has_pos else None, yaw=found.yaw,
            rot=tuple(found.rot), scale=native.to_vec3(found.scale), pose_tick=found.pose_tick,
            local_pos=native.to_vec3(found.local_pos), local_yaw=found.local_yaw)
