"""Going through all of a league's games, a few at a time, at a pace that leaves play its share."""

import time
from collections.abc import Callable, Iterable
from typing import TypeVar

import trio

from arena.games import Played, Record
from arena.games.record import GameFile, write_file
from arena.league import referee_for
from arena.service.hall import Hall
from arena.store.leagues import read_game

_Answer = TypeVar("_Answer")

# A busy thread slows the event loop, since they share the interpreter.
_REST_PER_SECOND_OF_WORK = 3
_TURN: trio.lowlevel.RunVar[trio.Lock] = trio.lowlevel.RunVar("archive")


async def paced(halls: Iterable[Hall], step: Callable[[], _Answer]) -> _Answer:
    """Runs a short step in a thread. Steps take turns, so many downloads cost play no more than one."""

    def timed() -> tuple[_Answer, float]:
        began = time.thread_time()
        return step(), time.thread_time() - began

    turn = _TURN.get(trio.Lock())
    _TURN.set(turn)
    async with turn:
        answer, seconds = await trio.to_thread.run_sync(timed)
        if any(hall.tables.running for hall in halls):
            await trio.sleep(_REST_PER_SECOND_OF_WORK * seconds)
    return answer


def read_file(hall: Hall, number: int) -> GameFile:
    """Of a refereed game that has a result. This blocks."""
    stored = read_game(hall.engine, hall.league.name, number)
    assert stored is not None
    assert stored.ending is not None
    referee = referee_for(stored.game, stored.terms)
    actions = [
        Played(side, action, seconds) for _, side, action, seconds in stored.events if action is not None
    ]
    return write_file(referee.game, Record(stored.match, referee.timing.clock, actions, stored.ending))
