"""Uses the database outside any league's journal."""

from collections.abc import Awaitable, Callable
from typing import TypeVar, TypeVarTuple

import structlog
import trio
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import IntegrityError, OperationalError

from arena.model import Refusal
from arena.store.database import first_line

log = structlog.get_logger()

_Answer = TypeVar("_Answer")
_Arguments = TypeVarTuple("_Arguments")


async def transact(
    engine: Engine, work: Callable[[Connection, *_Arguments], _Answer], *arguments: *_Arguments
) -> _Answer:
    """Run `work` in a thread, as one transaction. A Refusal undoes all of it."""

    def run() -> _Answer:
        try:
            with engine.begin() as connection:
                return work(connection, *arguments)
        except IntegrityError as error:
            raise Refusal("conflict", "Someone else changed that at the same moment. Try again.") from error

    return await trio.to_thread.run_sync(run)


async def keep_trying(read: Callable[[], Awaitable[None]], what: str, **context: str) -> None:
    """Run `read` again each second, for as long as the database is away."""
    while True:
        try:
            return await read()
        except OperationalError as error:
            log.error(f"cannot read {what}; retrying", **context, cause=first_line(error))
            await trio.sleep(1)
