"""What spectators may know of a league's games, running and finished."""

import math
import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from typing import NamedTuple

import trio

from arena.model import Entrant
from arena.ratings import Book, Curve, Standings
from arena.ratings.verdicts import set_aside
from arena.referee import Referee
from arena.service.hall import Hall
from arena.service.movement import read_trails
from arena.service.table import Table
from arena.store.games import Finished, GameFilter, read_games

_LATEST = 8
_UNRANKED = "Challenges are not ranked."


class Listed(NamedTuple):
    game: Finished
    not_counted: str | None
    """The reason, as a sentence."""


class Running(NamedTuple):
    number: int
    entrants: tuple[Entrant, ...]
    ranked: bool
    turn: int


@dataclass(slots=True)
class _Kept:
    revision: int
    standings: Standings
    latest: list[Listed] | None = None
    curves: dict[Entrant, list[Curve]] = field(default_factory=dict)


class Gallery:
    def __init__(self, hall: Hall) -> None:
        self._hall = hall
        self._kept: _Kept | None = None
        self._reading = trio.Lock()
        self._turns: dict[int, int] = {}
        """Of the running games that both sides have taken up, as last seen on disk."""
        self._awaited: set[int] = set()
        self._lacks_movement = hall.league.rule_set.fitted

    async def games(self, wanted: GameFilter, limit: int) -> list[Listed]:
        return await self._judge(await self._hall.tables.finished(wanted, limit))

    async def numbered(self, numbers: list[int]) -> list[Listed]:
        hall = self._hall
        return await self._judge(
            await trio.to_thread.run_sync(read_games, hall.engine, hall.league.name, numbers)
        )

    async def latest(self) -> list[Listed]:
        async with self._reading:
            if (kept := self._current()).latest is None:
                kept.latest = await self.games(GameFilter(), _LATEST)
            return kept.latest

    async def recall_movement(self) -> None:
        """A fit cannot say how it stood before the server started, so its samples are read, once."""
        hall, movement = self._hall, self._hall.board.movement
        async with self._reading:
            if self._lacks_movement and movement.began < math.inf:
                wanted = hall.engine, hall.league.name, hall.board.standings.tables[0], movement.began
                if trails := await trio.to_thread.run_sync(read_trails, *wanted):
                    movement.recall(trails, hall.timekeeper.now())
                    # The board learns from this when the oldest snapshot lapses.
                    hall.ledger.has_news.set()
                self._lacks_movement = False

    async def curves(self, entrant: Entrant, thin: Callable[[Curve], Curve]) -> list[Curve]:
        """A book goes through all the entrant's results for these, so they are kept until the next change."""
        kept, now = self._current(), self._hall.timekeeper.now()
        if entrant not in kept.curves:
            history = await self._hall.ledger.bookkeeper.ask(lambda book: book.history(entrant, now))
            kept.curves[entrant] = list(map(thin, history))
        return kept.curves[entrant]

    def taken_up(self) -> list[Table]:
        """The running games that may be shown, oldest first. Read no more than their `match`."""
        running = self._hall.tables.running
        self._turns = {number: turn for number, turn in self._turns.items() if number in running}
        self._look(table for number, table in running.items() if number not in self._turns)
        return [table for number, table in running.items() if number in self._turns]

    def describe(self, tables: list[Table]) -> list[Running]:
        """For some of those that `taken_up` has just returned."""
        self._look(tables)
        matches = (table.match for table in tables)
        return [
            Running(each.number, each.entrants, each.ranked, self._turns[each.number]) for each in matches
        ]

    def _current(self) -> _Kept:
        # An organiser's act can change which results count, and shows only in the standings.
        revision, standings, kept = self._hall.ledger.revision, self._hall.board.standings, self._kept
        if kept is None or kept.revision != revision or kept.standings is not standings:
            kept = self._kept = _Kept(revision, standings)
        return kept

    def _look(self, tables: Iterable[Table]) -> None:
        for table in list(tables):
            if table.match.number not in self._awaited:
                self._awaited.add(table.match.number)
                table.when_stored(partial(self._see, table))

    def _see(self, table: Table) -> None:
        self._awaited.remove(table.match.number)
        if all(table.referee.taken):
            self._turns[table.match.number] = turn_number(table.referee)

    async def _judge(self, games: list[Finished]) -> list[Listed]:
        now = self._hall.timekeeper.now()

        def judge(book: Book) -> list[Listed]:
            return [Listed(game, _why_not(book, game, now)) for game in games]

        return await self._hall.ledger.bookkeeper.ask(judge) if games else []


_galleries: weakref.WeakKeyDictionary[Hall, Gallery] = weakref.WeakKeyDictionary()


def gallery_of(hall: Hall) -> Gallery:
    """It lasts as long as the hall."""
    if hall not in _galleries:
        _galleries[hall] = Gallery(weakref.proxy(hall))
    return _galleries[hall]


def _why_not(book: Book, game: Finished, now: float) -> str | None:
    if verdict := set_aside(game.result):
        return verdict.reason
    if not game.ranked:
        return _UNRANKED
    try:
        return book.verdict(game.result, now).reason
    except LookupError:
        # It is on disk, and the ledger is about to hear of it.
        return None


def turn_number(referee: Referee) -> int:
    """From 1, and counting both sides' turns as one. Actions within a turn do not show in it."""
    sides = [event.side for event in referee.log if event.action is not None and event.side is not None]
    return (sum(1 for _ in groupby([*sides, referee.clock.side])) + 1) // 2
