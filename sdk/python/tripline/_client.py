"""The client for plain scripts and game loops."""
import math
import time
from typing import Iterator

from ._session import POLL_INTERVAL, Session, State
from ._values import Command, Event, TriplineError


class Client(Session):
    """A blocking client, for one thread at a time. Its connection stays alive only while it is
    polled, iterated or in a call. `with` waits for the welcome, and closes the client
    afterwards."""

    def __enter__(self) -> "Client":
        while self.state is State.JOINING:
            self._wait()
        if self.state is State.CLOSED:
            self._raise_failure()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[Event]:
        """Yields every event until the client is closed, and then raises the failure if there is
        one."""
        while event := self.poll(math.inf):
            yield event
        self._raise_failure()

    def poll(self, timeout: float = 0) -> Event | None:
        """The next event, or None if none comes in `timeout` seconds or the client is closed."""
        deadline = time.monotonic() + timeout
        while not self._backlog:
            if self._poll_once():
                continue
            if self.state is State.CLOSED or time.monotonic() >= deadline:
                return None
            time.sleep(POLL_INTERVAL)
        return self._pop_event()

    def call(self, command: Command, timeout: float = math.inf) -> Event:
        """Sends a command and returns its reply, or raises it if it is an error. The events that
        come meanwhile are kept for `poll`."""
        replies: list[Event | TriplineError] = []
        deadline = time.monotonic() + timeout
        ref = self._begin_call(command, replies.append)
        try:
            while not replies:
                if time.monotonic() > deadline:
                    raise TriplineError("timeout", f"no reply came in {timeout} s")
                self._wait()
        finally:
            self._calls.pop(ref, None)
        if isinstance(replies[0], TriplineError):
            raise replies[0]
        return replies[0]

    def close(self) -> None:
        """Leaves, and waits until the server has what was sent. Unread events are dropped."""
        while self.state is not State.CLOSED:
            self._leave_and_discard()
            self._wait()
        self._leave_and_discard()

    def _wait(self) -> None:
        if not self._poll_once():
            time.sleep(POLL_INTERVAL)
