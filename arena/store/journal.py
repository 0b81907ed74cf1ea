"""A league's group commit: whatever arrives during one commit goes into the next."""

import itertools
import time
from collections.abc import Callable

import structlog
import trio
from sqlalchemy import Engine
from sqlalchemy.exc import DBAPIError, OperationalError

from arena.metrics import COMMIT_SECONDS
from arena.model import Refusal
from arena.store.database import first_line
from arena.store.nodes import Fence
from arena.store.writes import Batch

log = structlog.get_logger()

_RETRY_SECONDS = 0.5
_STALL_SECONDS = 1


class Journal:
    def __init__(self, engine: Engine, fence: Fence, writers: trio.CapacityLimiter) -> None:
        self.fence = fence
        self.trouble: str | None = None
        """Why commits are failing, while they are."""
        self.on_stall: list[Callable[[], None]] = []
        """Called every second or so while a commit is overdue."""
        self._engine = engine
        self._writers = writers
        self._batch = Batch()
        self._callbacks: list[Callable[[], None]] = []
        self._committing: list[Callable[[], None]] | None = None
        self._work = trio.Event()
        self._is_closed = False
        self._flushing: set[trio.Event] = set()
        self._commit_seconds = COMMIT_SECONDS.labels(fence.league)

    def batch(self, then: Callable[[], None] | None = None) -> Batch:
        """The next transaction, to be added to at once. `then` is called when it is on disk."""
        if then:
            self._callbacks.append(then)
        self._work.set()
        return self._batch

    async def flushed(self) -> None:
        """Wait until everything written so far is on disk. Raises Refusal if this node can no longer tell."""
        waiting = self._callbacks if self._work.is_set() else self._committing
        if waiting is not None and not self._is_closed:
            done = trio.Event()
            waiting.append(done.set)
            self._flushing.add(done)
            try:
                await done.wait()
            finally:
                self._flushing.remove(done)
        if self._is_closed:
            raise Refusal("unavailable", "The league is moving to another server. Try again.")

    async def run(self) -> None:
        """Raises Deposed if another node has claimed the league."""
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._watch)
                await self._write()
        finally:
            self._is_closed = True
            for done in self._flushing:
                done.set()

    async def _watch(self) -> None:
        while True:
            commit = self._committing
            await trio.sleep(_STALL_SECONDS)
            if commit is not None and commit is self._committing:
                for callback in self.on_stall:
                    callback()

    async def _write(self) -> None:
        for number in itertools.count(1):
            await self._work.wait()
            batch, self._committing = self._batch, self._callbacks
            self._batch, self._callbacks, self._work = Batch(), [], trio.Event()
            await self._commit(batch, number)
            callbacks, self._committing = self._committing, None
            for callback in callbacks:
                try:
                    callback()
                except Exception:
                    log.exception("a committed write could not be followed up", league=self.fence.league)

    async def _commit(self, batch: Batch, number: int) -> None:
        """A database that is away, locked or full is waited for. Any other failure stops the server."""
        while True:
            began = time.perf_counter()
            try:
                # A commit left to finish by itself is harmless: it is unanswered, and fenced.
                await trio.to_thread.run_sync(
                    self._execute, batch, number, limiter=self._writers, abandon_on_cancel=True
                )
            except DBAPIError as error:
                if not (isinstance(error, OperationalError) or error.connection_invalidated):
                    raise
                if self.trouble is None:
                    log.error(
                        "cannot write to the database; retrying",
                        league=self.fence.league,
                        cause=first_line(error),
                    )
                self.trouble = first_line(error)
                await trio.sleep(_RETRY_SECONDS)
            else:
                self.trouble = None
                self._commit_seconds.observe(time.perf_counter() - began)
                return

    def _execute(self, batch: Batch, number: int) -> None:
        with self._engine.begin() as connection:
            if self.fence.admits(connection, number):
                batch.execute(connection)
