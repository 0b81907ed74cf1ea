"""What a spectator may know of a game at one moment."""

import asyncio
from typing import NamedTuple

from arena.model import SIDES, Ending
from arena.service.gallery import gallery_of, turn_number
from arena.service.hall import Hall
from arena.service.table import Table


class Glance(NamedTuple):
    is_public: bool
    ending: Ending | None
    turn: int
    events: int = 0
    """How much of the log is on disk."""
    clocks: list[float] | None = None
    running: int | None = None
    """The side whose clock runs."""


async def first_glance(hall: Hall, table: Table) -> Glance:
    """Of a running game with secrets it is answered at once: a wait would show that someone is acting."""
    gallery = gallery_of(hall)
    if not table.referee.game.perfect_information and table in gallery.taken_up():
        [running] = gallery.describe([table])
        return Glance(is_public=True, ending=None, turn=running.turn)
    return await glance_at(table)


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
        turn=turn_number(referee),
        events=len(referee.log),
        clocks=[table.seconds_left(side) for side in SIDES] if clock.control else None,
        running=clock.side if referee.started else None,
    )
