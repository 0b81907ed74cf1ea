"""Counts each stored result once: in the rule set's book and in the running totals."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace as copy_with
from functools import partial
from typing import TypeVar

import trio
from msgspec.structs import replace

from arena.leagues.league import League
from arena.matchmaking import PairHistory
from arena.model import Ending, Entrant, Side
from arena.ratings import Book, Facts, FittedBook, Result, Seat, Source, State
from arena.service.context import LeagueContext
from arena.service.play.live_game import LiveGame
from arena.service.standings.totals import Totals
from arena.service.timekeeper import Flag
from arena.store.results import Past, read_past

_STEPS_BETWEEN_PAUSES = 200
_Answer = TypeVar("_Answer")


class ThreadedBook:
    """A book that works in a thread, so that no fit holds up a game. It takes one question at a time."""

    def __init__(self, book: Book) -> None:
        self._book = book
        self._untold: list[Callable[[Book], None]] = []
        self._turn = trio.Lock()

    def tell(self, change: Callable[[Book], None]) -> None:
        """Queue a change, which the book gets before the next question."""
        self._untold.append(change)

    async def ask(self, question: Callable[[Book], _Answer]) -> _Answer:
        async with self._turn:
            changes, self._untold = self._untold, []
            # Only a league that is closing cancels this, and its book is not used again.
            return await trio.to_thread.run_sync(self._answer, changes, question, abandon_on_cancel=True)

    def _answer(self, changes: list[Callable[[Book], None]], question: Callable[[Book], _Answer]) -> _Answer:
        for change in changes:
            change(self._book)
        return question(self._book)


class ResultCounter:
    """Keeps a league's book, totals and history of pairs up with its stored results."""

    def __init__(self, context: LeagueContext, pairs: PairHistory) -> None:
        self.book = ThreadedBook(context.league.open_book())
        self.totals = Totals(by_version=context.league.rule_set.rates_versions)
        self.revision = 0
        """Grows whenever a list of games would change."""
        self.has_news = Flag()
        """Set when the standings need working out again."""
        self._context = context
        self._pairs = pairs
        self._successor: ResultCounter | None = None

    async def load(self, last_number: int, running: Collection[int]) -> None:
        """Read the past. Games go on meanwhile, however long it is."""
        league, engine = self._context.league, self._context.engine
        in_full = not league.rates_totals
        read = partial(read_past, engine, league.name, last_number, running, in_full=in_full)
        past = await trio.to_thread.run_sync(read, abandon_on_cancel=True)
        self.book.tell(partial(enter_past, past))
        for index, _ in enumerate(self._count_past(past)):
            if index % _STEPS_BETWEEN_PAUSES == 0:
                await trio.lowlevel.checkpoint()

    async def recount(self, league: League, last_number: int, running: Collection[int]) -> None:
        """Count everything by that league's rules. Hold the writer's turn, so that no report comes in."""
        successor = self._successor = ResultCounter(copy_with(self._context, league=league), PairHistory())
        try:
            await successor.load(last_number, running)
        finally:
            self._successor = None
        self.book, self.totals = successor.book, successor.totals
        self.revision += 1

    def enter(self, result: Result) -> None:
        """Count a new result, once it is on disk."""
        self._tell(lambda book: book.add(result))
        self.totals.add(result)

    def amend(self, old: Result, new: Result) -> None:
        """Count a confirmation, void or correction, once it is on disk and the past has been loaded."""
        if old.source is Source.REFEREED:
            games = (new.state is State.CONFIRMED) - (old.state is State.CONFIRMED)
            self._pairs.add_finished(old.lineup, games, 0, 0)
        self._tell(lambda book: book.replace(old, new))
        self.totals.remove(old)
        self.totals.add(new)

    def count_game(self, game: LiveGame) -> None:
        """Count a refereed game, whose ending is on disk."""
        ending = game.referee.ending
        assert ending is not None
        if self._successor:
            self._successor.count_game(game)
        self.revision += 1
        if game.scheduled.origin.is_rated and ending.is_result:
            seats = tuple(_seat(game.entrant(side), side, ending) for side in game.scheduled.sides)
            self.enter(Result(game.number, game.ended_at, seats))

    async def count_in_bulk(self, added: Sequence[Result], voided: Sequence[Result]) -> None:
        """Count new results and voids that are on disk. However many there are, they show at one moment."""
        changes, lost = self.totals.blank(), Counter[tuple[Entrant, ...]]()

        def count() -> None:
            for old in voided:
                changes.remove(old)
                if old.source is Source.REFEREED and old.state is State.CONFIRMED:
                    lost[old.lineup] += 1
            for result in added:
                changes.add(result)

        def rate(book: Book) -> None:
            for old in voided:
                book.replace(old, replace(old, state=State.VOIDED))
            for result in added:
                book.add(result)

        await trio.to_thread.run_sync(count, abandon_on_cancel=True)
        for lineup, games in lost.items():
            self._pairs.add_finished(lineup, -games, 0, 0)
        self.totals.merge(changes)
        self._tell(rate)

    def set_facts(self, facts: Facts) -> None:
        self._tell(lambda book: book.set_facts(facts))

    def _tell(self, change: Callable[[Book], None]) -> None:
        self.book.tell(change)
        self.revision += 1
        self.has_news.set()

    def _count_past(self, past: Past) -> Iterator[None]:
        """Count the past in the totals and the pairs' history, yielding after each small step."""
        # The counts have no points. Where those are rated, every result is listed too.
        uses_counts = not self._context.league.by_points
        for forfeit in past.forfeits if uses_counts else ():
            self.totals.count_forfeit(*forfeit)
            yield
        for count in past.counts:
            first, second, _, games = count.counted
            self._pairs.add_finished((first, second), games, count.last_number, count.last_scheduled_at)
            if uses_counts:
                self.totals.add_counted(count.counted, count.numbers)
            yield
        for result in past.results:
            if is_single := result.number in past.scheduled_at:
                self._pairs.add_finished(result.lineup, 1, result.number, past.scheduled_at[result.number])
            is_counted = result.source is Source.REFEREED and result.state is State.CONFIRMED
            if is_single or not (is_counted and uses_counts):
                self.totals.add(result)
            yield


def _seat(entrant: Entrant, side: Side, ending: Ending) -> Seat:
    place, points, out = ending.places[side], ending.own_points(side), ending.out.get(side)
    return Seat(entrant, ending.score(side) or 0.0, place=place, points=points, out=out)


def enter_past(past: Past, book: Book) -> None:
    if isinstance(book, FittedBook):
        book.add_counts(count.counted for count in past.counts)
    for result in past.results:
        book.add(result)
