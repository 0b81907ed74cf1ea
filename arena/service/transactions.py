"""Runs a transaction outside any league's journal."""

from collections.abc import Callable
from typing import TypeVar

import trio
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import IntegrityError

from arena.model import Refusal

_Answer = TypeVar("_Answer")


async def transact(engine: Engine, work: Callable[[Connection], _Answer]) -> _Answer:
    """Run `work` in a thread, as one transaction. A Refusal undoes all of it."""

    def run() -> _Answer:
        try:
            with engine.begin() as connection:
                return work(connection)
        except IntegrityError as error:
            raise Refusal("conflict", "Someone else changed that at the same moment. Try again.") from error

    return await trio.to_thread.run_sync(run)
