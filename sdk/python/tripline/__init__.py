"""Connects a backend, a tool or a game to a Tripline server."""
from . import commands, events
from ._async_client import AsyncClient
from ._client import Client
from ._session import Focused, Ride, State
from ._values import Command, Event, TriplineError, Vec3
from ._view import Pose, VisibleObject

__all__ = ["AsyncClient", "Client", "Command", "Event", "Focused", "Pose", "Ride", "State",
           "TriplineError", "Vec3", "VisibleObject", "commands", "events"]
