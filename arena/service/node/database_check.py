"""Whether this node can connect to the database and write to it, even while no game is trying to."""

import math
import time
from collections.abc import Callable

import structlog
import trio
from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError

from arena.store.database import first_line
from arena.store.postgresql import WatchedPool

log = structlog.get_logger()

_ANSWER_SECONDS = 2
_REST_SECONDS = 1
_SHORTAGE_SECONDS = 3


class DatabaseCheck:
    """Makes trial writes, and remembers why the last one failed."""

    def __init__(self, engine: Engine, nursery: trio.Nursery) -> None:
        self._nursery = nursery
        self._cause: str | None = None
        self._done: trio.Event | None = None
        self._due_at = -math.inf
        self._shortage = ""
        self._short_until = -math.inf
        if isinstance(engine.pool, WatchedPool):
            engine.pool.on_failure = self._note_shortage

    @property
    def trouble(self) -> str | None:
        if self._cause:
            return f"The database cannot be written: {self._cause}."
        if time.monotonic() < self._short_until:
            return f"No connection to the database can be had: {self._shortage}."
        return None

    async def refresh(self, write: Callable[[], None]) -> None:
        """Make a trial write. Anyone may ask, so there is one at a time, and a rest after each."""
        if self._done is None:
            if trio.current_time() < self._due_at:
                return
            self._done = trio.Event()
            self._nursery.start_soon(self._try, write, self._done)
        with trio.move_on_after(_ANSWER_SECONDS):
            await self._done.wait()
            return
        if self._done is not None:
            self._note("it does not answer")

    async def _try(self, write: Callable[[], None], done: trio.Event) -> None:
        try:
            await trio.to_thread.run_sync(write, abandon_on_cancel=True)
            self._note(None)
        except DBAPIError as error:
            self._note(first_line(error))
        self._done, self._due_at = None, trio.current_time() + _REST_SECONDS
        done.set()

    def _note(self, cause: str | None) -> None:
        if cause and cause != self._cause:
            log.error("the health check cannot write to the database", cause=cause)
        self._cause = cause

    def _note_shortage(self, cause: str) -> None:
        if (now := time.monotonic()) >= self._short_until:
            log.error("cannot get a connection to the database", cause=cause)
        self._shortage, self._short_until = cause.rstrip("."), now + _SHORTAGE_SECONDS
