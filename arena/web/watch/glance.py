"""What a spectator may know of a game at one moment."""

import asyncio
from itertools import groupby
from typing import NamedTuple

from arena.model import SIDES, Ending
from arena.referee import Referee
from arena.service.table import Table


class Glance(NamedTuple):
    is_public: bool
    ending: Ending | None
    turn: int
    events: int
    """How much of the log is on disk."""
    clocks: list[float] | None
    running: int | None
    """The side whose clock runs."""


async def glance_at(table: Table) -> Glance:
    """Waits until the table is stored."""
    seen: asyncio.Future[Glance] = asyncio.get_running_loop().create_future()

    def look() -> None:
        if not seen.cancelled():
            seen.set_result(_glance(table))

    table.when_stored(look)
    return await seen


def _glance(table: Table) -> Glance:
    referee, clock = table.referee, table.referee.clock
    return Glance(
        is_public=referee.ending.is_result if referee.ending else all(referee.taken),
        ending=referee.ending,
        turn=_turn_number(referee),
        events=len(referee.log),
        clocks=[table.seconds_left(side) for side in SIDES] if clock.control else None,
        running=clock.side if referee.started else None,
    )


def _turn_number(referee: Referee) -> int:
    """It changes when the clock is pressed, which both players know of, and at no action within a turn."""
    actors = [event.side for event in referee.log if event.side is not None and event.action is not None]
    turns = sum(1 for _ in groupby([*actors, referee.clock.side]))
    return (turns + 1) // 2
