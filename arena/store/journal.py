"""Group commit: whatever arrives during one commit goes into the next."""

from collections.abc import Callable

import structlog
import trio
from sqlalchemy import Engine
from sqlalchemy.exc import OperationalError

from arena.store.writes import Batch

log = structlog.get_logger()

_RETRY_SECONDS = 1
_STALL_SECONDS = 1


class Journal:
    def __init__(self, engine: Engine) -> None:
        self.trouble: str | None = None
        """Why commits are failing, while they are."""
        self.on_stall: list[Callable[[], None]] = []
        """Called every second or so while a commit is overdue."""
        self._engine = engine
        self._batch = Batch()
        self._callbacks: list[Callable[[], None]] = []
        self._committing: list[Callable[[], None]] | None = None
        self._work = trio.Event()

    def batch(self, then: Callable[[], None] | None = None) -> Batch:
        """The next transaction, to be added to at once. `then` is called when it is on disk."""
        if then:
            self._callbacks.append(then)
        self._work.set()
        return self._batch

    async def flushed(self) -> None:
        """Wait until everything written so far is on disk."""
        waiting = self._callbacks if self._work.is_set() else self._committing
        if waiting is not None:
            done = trio.Event()
            waiting.append(done.set)
            await done.wait()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._watch)
            await self._write()

    async def _watch(self) -> None:
        while True:
            commit = self._committing
            await trio.sleep(_STALL_SECONDS)
            if commit is not None and commit is self._committing:
                for callback in self.on_stall:
                    callback()

    async def _write(self) -> None:
        while True:
            await self._work.wait()
            batch, self._committing = self._batch, self._callbacks
            self._batch, self._callbacks, self._work = Batch(), [], trio.Event()
            await self._commit(batch)
            callbacks, self._committing = self._committing, None
            for callback in callbacks:
                try:
                    callback()
                except Exception:
                    log.exception("a committed write could not be followed up")

    async def _commit(self, batch: Batch) -> None:
        """A locked or full database is waited for. Any other failure stops the server, unanswered."""
        while True:
            try:
                await trio.to_thread.run_sync(self._execute, batch)
            except OperationalError as error:
                if self.trouble is None:
                    log.error("cannot write to the database; retrying", cause=str(error.orig))
                self.trouble = str(error.orig)
                await trio.sleep(_RETRY_SECONDS)
            else:
                self.trouble = None
                return

    def _execute(self, batch: Batch) -> None:
        with self._engine.begin() as connection:
            batch.execute(connection)
