"""The client for asyncio."""
import asyncio
from typing import AsyncIterator

from ._session import POLL_INTERVAL, Session, State
from ._values import Command, Event, TriplineError

EVENTS_PER_BATCH = 200  # polled before yielding to other tasks


class AsyncClient(Session):
    """Use it in `async with`, which waits for the welcome and starts a task that keeps the
    connection alive, however long the handling of an event takes."""

    _poll_task: "asyncio.Task[None] | None" = None
    _wakeup: asyncio.Event

    async def __aenter__(self) -> "AsyncClient":
        self._wakeup = asyncio.Event()
        self._poll_task = asyncio.create_task(self._run())
        try:
            while self.state is State.JOINING:
                await self._wait_for_events()
            if self.state is State.CLOSED:
                self._raise_failure()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def __aiter__(self) -> AsyncIterator[Event]:
        """Yields every event until the client is closed, and then raises the failure if there is
        one."""
        while self._backlog or self.state is not State.CLOSED:
            if self._backlog:
                yield self._pop_event()
            else:
                await self._wait_for_events()
        self._raise_failure()

    async def call(self, command: Command) -> Event:
        """Sends a command and returns its reply, or raises it if it is an error."""
        reply: asyncio.Future[Event] = self._require_task().get_loop().create_future()

        def settle(outcome: Event | TriplineError) -> None:
            if reply.cancelled():
                return
            if isinstance(outcome, TriplineError):
                reply.set_exception(outcome)
            else:
                reply.set_result(outcome)

        ref = self._begin_call(command, settle)
        try:
            return await reply
        finally:
            self._calls.pop(ref, None)

    async def close(self) -> None:
        """Leaves, and waits until the server has what was sent. Unread events are dropped."""
        self._leave_and_discard()
        await self._require_task()
        self._leave_and_discard()

    def _require_task(self) -> "asyncio.Task[None]":
        if self._poll_task is None:
            raise RuntimeError("an AsyncClient works only in `async with`")
        return self._poll_task

    async def _wait_for_events(self) -> None:
        if self._require_task().done():
            self._require_task().result()
        self._wakeup.clear()
        await self._wakeup.wait()

    async def _run(self) -> None:
        try:
            while self.state is not State.CLOSED:
                busy = all(self._poll_once() for _ in range(EVENTS_PER_BATCH))
                if self._backlog:
                    self._wakeup.set()
                await asyncio.sleep(0 if busy else POLL_INTERVAL)
        finally:
            self._fail_calls(self.failure or TriplineError("network", "the connection is closed"))
            self._wakeup.set()
