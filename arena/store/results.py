"""A league's results, as its book and its scheduler take them. These block, so call them in a thread."""

from collections.abc import Collection, Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from functools import cache
from itertools import groupby
from typing import Any, NamedTuple

import msgspec
from sqlalchemy import ColumnElement, Connection, Engine, Row, String, case, cast, func, select, true

from arena.model import Account, Entrant, Kind, Reason
from arena.ratings import Counted, Details, Result, Seat, Source, State
from arena.ratings.results import NO_DETAILS
from arena.store.rows import entrant_in
from arena.store.schema.tables import ACCOUNTS, GAMES, IS_RATED, SEATS

_IS_COUNTED = (GAMES.c.source == Source.REFEREED) & (GAMES.c.state == State.CONFIRMED)

FORFEITS = (Reason.TIME, Reason.CRASH, Reason.NO_SHOW, Reason.ILLEGAL_ACTION)

WENT_OUT = SEATS.c.out | (SEATS.c.place.is_(None) & (SEATS.c.score == 0) & SEATS.c.reason.in_(FORFEITS))
"""Whether a seat's `reason` is its own. Earlier releases marked none, and there a forfeit was the loser's."""

SCORED_SEATS = (
    select(*GAMES.c["number", "ended_at", "details", "source", "state"], *SEATS.c["score", "faction"])
    .add_columns(*ACCOUNTS.c["id", "name"], *SEATS.c["kind", "version", "place", "points"])
    .add_columns(case((WENT_OUT, SEATS.c.reason)).label("out"))
    .select_from(GAMES.join(SEATS).join(ACCOUNTS))
    .where(SEATS.c.score.is_not(None))
    .order_by(GAMES.c.number, SEATS.c.position)
)

_RESULTS_PER_QUERY = 5000


class PairCount(NamedTuple):
    counted: Counted
    last_number: int
    last_scheduled_at: float
    joined_numbers: str

    @property
    def numbers(self) -> Iterator[int]:
        return map(int, self.joined_numbers.split(","))


def counts_without(counts: Iterable[PairCount], numbers: Set[int]) -> list[Counted]:
    """The totals as they would be without the games that have those numbers."""
    if not numbers:
        return [count.counted for count in counts]
    kept = (count.counted._replace(games=len(set(count.numbers) - numbers)) for count in counts)
    return [counted for counted in kept if counted.games]


class Forfeit(NamedTuple):
    entrant: Entrant
    reason: str


@dataclass(frozen=True, slots=True)
class Past:
    counts: list[PairCount]
    """The refereed games of two sides that count. Larger lineups seldom recur, so they are not totalled."""
    results: list[Result]
    forfeits: list[Forfeit]
    """Those in the games among the counts. A result says who went out."""
    scheduled_at: dict[int, float]
    """By number, for the refereed games that count and are not among the counts."""


def read_past(
    engine: Engine, league: str, last_number: int, running: Collection[int], *, in_full: bool
) -> Past:
    """The ranked results up to that number, less games that were running, which are counted as they end.

    Unless `in_full`, a result that is among the counts is not listed as well.
    """
    past = _up_to(league, last_number, running)
    with engine.connect() as connection:
        has_two_sides = _has_two_sides(connection, league)
        is_totalled = _IS_COUNTED & has_two_sides
        times = select(*GAMES.c["number", "scheduled_at"]).where(past, IS_RATED, _IS_COUNTED, ~has_two_sides)
        return Past(
            _count(connection, past & IS_RATED & is_totalled),
            list(_results(connection, past if in_full else _few(league, past & ~is_totalled))),
            _forfeits(connection, league, past & IS_RATED & is_totalled),
            {row.number: row.scheduled_at for row in connection.execute(times)},
        )


def read_counts(engine: Engine, league: str, last_number: int, running: Collection[int]) -> list[PairCount]:
    """The `counts` of `read_past` alone."""
    with engine.connect() as connection:
        past = _up_to(league, last_number, running) & IS_RATED
        return _count(connection, past & _IS_COUNTED & _has_two_sides(connection, league))


def is_listed_singly(engine: Engine, league: str) -> ColumnElement[bool]:
    """Whether a game of the league is of a kind that is never among the counts."""
    with engine.connect() as connection:
        return (GAMES.c.source != Source.REFEREED) | ~_has_two_sides(connection, league)


def results_numbered(engine: Engine, league: str, numbers: Sequence[int]) -> list[Result]:
    """The results of those of the games that are rated and have one, in whatever state."""
    results: list[Result] = []
    for start in range(0, len(numbers), _RESULTS_PER_QUERY):
        chosen = GAMES.c.number.in_(numbers[start : start + _RESULTS_PER_QUERY])
        with engine.connect() as connection:
            results += _results(connection, (GAMES.c.league == league) & chosen)
    return results


def _up_to(league: str, last_number: int, running: Collection[int]) -> ColumnElement[bool]:
    return (GAMES.c.league == league) & (GAMES.c.number <= last_number) & GAMES.c.number.not_in(running)


def _has_two_sides(connection: Connection, league: str) -> ColumnElement[bool]:
    """Whether a game has two seats. In a league where all do, this adds nothing to a query."""
    seats = SEATS.alias()
    others = select(seats.c.match_number).filter_by(league=league).group_by(seats.c.match_number)
    others = others.having(func.count() != 2).correlate(None)
    return true() if connection.scalar(others.limit(1)) is None else GAMES.c.number.not_in(others)


def _entrant(account_id: int, name: str, kind: str, version: int) -> Entrant:
    return Entrant(Account(account_id, name), Kind(kind), version)


def _results(connection: Connection, where: ColumnElement[bool]) -> Iterator[Result]:
    return results_in(connection.execute(SCORED_SEATS.where(where, IS_RATED)))


def results_in(rows: Iterable[Row[*tuple[Any, ...]]]) -> Iterator[Result]:
    """The results that rows of `SCORED_SEATS` make up."""
    entrant = cache(_entrant)
    for (number, ended_at, details, source, state), seats in groupby(rows, lambda row: row[:5]):
        yield Result(
            number,
            ended_at,
            tuple(Seat(entrant(*seat[7:11]), seat.score, seat.faction or "", *seat[11:14]) for seat in seats),
            msgspec.convert(details, Details) if details else NO_DETAILS,
            Source(source),
            State(state),
        )


def _few(league: str, where: ColumnElement[bool]) -> ColumnElement[bool]:
    """The same games, found before any join. SQLite would search the seats by a range, for each game."""
    numbers = select(GAMES.c.number).where(where).correlate(None)
    return (GAMES.c.league == league) & GAMES.c.number.in_(numbers)


def _forfeits(connection: Connection, league: str, where: ColumnElement[bool]) -> list[Forfeit]:
    # A game may go on after a forfeit, and end for another reason. So the seats' reasons are searched.
    numbers = select(SEATS.c.match_number).where(SEATS.c.league == league, SEATS.c.reason.in_(FORFEITS))
    chosen = _few(league, where & GAMES.c.number.in_(numbers.correlate(None)))
    query = select(*SEATS.c["reason", "account_id", "kind", "version"], ACCOUNTS.c.name)
    query = query.select_from(GAMES.join(SEATS).join(ACCOUNTS))
    rows = connection.execute(query.where(chosen, WENT_OUT, SEATS.c.reason.in_(FORFEITS)))
    return [Forfeit(entrant_in(row), row.reason) for row in rows]


def _count(connection: Connection, where: ColumnElement[bool]) -> list[PairCount]:
    names = {row.id: row.name for row in connection.execute(select(*ACCOUNTS.c["id", "name"]))}
    entrant = cache(lambda account_id, kind, version: _entrant(account_id, names[account_id], kind, version))
    first, second = seats = [SEATS.alias(), SEATS.alias()]
    key = [*(seat.c[name] for seat in seats for name in ("account_id", "kind", "version")), first.c.score]
    query = select(*key, func.count(), func.max(GAMES.c.number), func.max(GAMES.c.scheduled_at))
    query = query.add_columns(func.aggregate_strings(cast(GAMES.c.number, String), ","))
    same_game = (first.c.league == second.c.league) & (first.c.match_number == second.c.match_number)
    query = query.select_from(GAMES.join(first).join(second, same_game))
    query = query.where(where, first.c.score.is_not(None), first.c.position == 0, second.c.position == 1)
    return [
        PairCount(Counted(entrant(*row[0:3]), entrant(*row[3:6]), row[6], row[7]), *row[8:])
        for row in connection.execute(query.group_by(*key))
    ]
