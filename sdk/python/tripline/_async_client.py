"""The client for asyncio."""
import asyncio
from typing import AsyncIterator

from ._session import PAUSE, Session, State
from ._values import Command, Event, TriplineError

EVENTS_IN_A_TURN = 200  # before other tasks get theirs


class AsyncClient(Session):
    """Use it in `async with`, which waits for the welcome and runs a task that keeps the link
    alive, however long the handling of an event takes."""

    _pump: "asyncio.Task[None] | None" = None
    _news: asyncio.Event

    async def __aenter__(self) -> "AsyncClient":
        self._news = asyncio.Event()
        self._pump = asyncio.create_task(self._run())
        try:
            while self.state is State.JOINING:
                await self._hear()
            if self.state is State.CLOSED:
                self._raise_failure()
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def __aiter__(self) -> AsyncIterator[Event]:
        """Every event until the client is closed. Then it raises the failure, if there is one."""
        while self._backlog or self.state is not State.CLOSED:
            if self._backlog:
                yield self._take()
            else:
                await self._hear()
        self._raise_failure()

    async def call(self, command: Command) -> Event:
        """Sends a command and returns its reply, or raises it if it is an error."""
        reply: asyncio.Future[Event] = self._running().get_loop().create_future()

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
        self._end()
        await self._running()
        self._end()

    def _running(self) -> "asyncio.Task[None]":
        if self._pump is None:
            raise RuntimeError("an AsyncClient works only in `async with`")
        return self._pump

    async def _hear(self) -> None:
        if self._running().done():
            self._running().result()
        self._news.clear()
        await self._news.wait()

    async def _run(self) -> None:
        try:
            while self.state is not State.CLOSED:
                busy = all(self._advance() for _ in range(EVENTS_IN_A_TURN))
                if self._backlog:
                    self._news.set()
                await asyncio.sleep(0 if busy else PAUSE)
        finally:
            self._fail_calls(self.failure or TriplineError("network", "the connection is closed"))
            self._news.set()
