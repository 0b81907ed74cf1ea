"""Lists the games that have a result, without a scan. These block, so call them in a thread."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import groupby
from typing import Any

from sqlalchemy import ColumnElement, Connection, Engine, Select, exists, func, select, tuple_

from arena.model import Entrant, Kind, Origin
from arena.ratings import Finish, Result, Source
from arena.store.accounts import sought_name
from arena.store.results import FORFEITS, SCORED_SEATS, WENT_OUT, results_in
from arena.store.rows import fetch_value
from arena.store.schema.tables import ACCOUNTS, GAMES, IS_PUBLIC, IS_RATED, SEATS

_FEW_GAMES = 500
_Place = tuple[float, int]
"""A game's ending time and then its number, which orders games that ended together."""


@dataclass(frozen=True, slots=True)
class Finished:
    """A game with a result, as a list shows it."""

    result: Result
    origin: Origin
    reason: str
    """Why it ended, in the referee's word or the reporter's."""
    code: Mapping[int, str] = field(default_factory=dict)
    """By position, the SHA-256 of the submission that played each hosted seat."""


class PlayerOutcome(StrEnum):
    """How a game went for one player: first alone, sharing first place, or neither. Then a loss's causes."""

    WON = "won"
    DRAWN = "drawn"
    LOST = "lost"
    BEATEN = "beaten"
    TIME = "time"
    CRASH = "crash"
    NO_SHOW = "no_show"
    ILLEGAL_ACTION = "illegal_action"
    ABANDON = "abandon"


@dataclass(frozen=True, slots=True)
class GameFilter:
    """Which games to list. `kind`, `version` and `outcome` are the player's, and mean nothing without one."""

    player: str | None = None
    kind: Kind | None = None
    version: int | None = None
    before: int | None = None
    """Only the games before the one with this number: by number or by ending time, as the list goes."""
    after: int | None = None
    """Only for a list by number, where the lowest then comes first."""
    outcome: PlayerOutcome | None = None


def list_games(engine: Engine, league: str, wanted: GameFilter, limit: int) -> list[Finished]:
    """The games with a result, the highest number first. A running one might name who plays."""
    number, is_descending = SEATS.c.match_number, wanted.after is None
    query = select(number).order_by(number.desc() if is_descending else number).limit(limit)
    if wanted.before is not None:
        query = query.where(number < wanted.before)
    if wanted.after is not None:
        query = query.where(number > wanted.after)
    with engine.connect() as connection:
        found = {each for seats in _seats(league, wanted) for each in connection.scalars(query.where(seats))}
        return _read_in_order(connection, league, sorted(found, reverse=is_descending)[:limit])


def latest_games(engine: Engine, league: str, wanted: GameFilter, limit: int) -> list[Finished]:
    """The games with a result, the last to end first."""
    if wanted.player is None:
        queries = [_of_league(league)]
    else:
        places_of_seats = select(*SEATS.c["ended_at", "match_number"])
        queries = [places_of_seats.where(seats) for seats in _seats(league, wanted)]
    with engine.connect() as connection:
        bound = _place_of(connection, league, wanted.before)
        places = [place for query in queries for place in _walk(connection, query, bound, limit)]
        return _read_latest(connection, league, places, limit)


def latest_between(
    engine: Engine,
    league: str,
    pair: tuple[Entrant, Entrant],
    numbers: Sequence[int],
    before: int | None,
    limit: int,
) -> list[Finished]:
    """The same for a pair's ranked games, which have those `numbers`. Version 0 stands for any."""
    with engine.connect() as connection:
        bound = _place_of(connection, league, before)
        # A few games may lie anywhere in a long career, so they are looked up. Many are soon come upon.
        if len(numbers) <= _FEW_GAMES:
            query = select(*GAMES.c["ended_at", "number"]).filter_by(league=league)
            found = _places(connection, query.where(GAMES.c.number.in_(numbers)))
            places = [place for place in found if bound is None or place < bound]
        else:
            places = _walk(connection, _of_pair(league, *pair), bound, limit)
        return _read_latest(connection, league, places, limit)


def read_games(
    engine: Engine, league: str, numbers: Collection[int], *, private_too: bool = False
) -> list[Finished]:
    """Those of the games that have a result, the highest number first. No list has a private one."""
    with engine.connect() as connection:
        games = _read_in_order(connection, league, sorted(set(numbers), reverse=True))
    return [each for each in games if private_too or each.origin is not Origin.BASELINE]


def most_sides(engine: Engine, league: str, after: int) -> int:
    """The sides of the largest game with places that has a higher number, or 0."""
    query = select(func.max(SEATS.c.position) + 1).filter_by(league=league)
    return fetch_value(engine, query.where(SEATS.c.match_number > after, SEATS.c.place.is_not(None))) or 0


def _seats(league: str, wanted: GameFilter) -> list[ColumnElement[bool]]:
    """The conditions that find one seat of each wanted game. Each walks one index in order."""
    is_public = exists().where(GAMES.c.league == league, GAMES.c.number == SEATS.c.match_number, IS_PUBLIC)
    seats = (SEATS.c.league == league) & is_public
    if wanted.player is None:
        return [seats & SEATS.c.score.is_not(None) & (SEATS.c.position == 0)]
    account = select(ACCOUNTS.c.id).where(ACCOUNTS.c.folded_name == sought_name(wanted.player))
    seats &= (SEATS.c.account_id == account.scalar_subquery()) & _has_outcome(wanted.outcome)
    if wanted.version is not None:
        seats &= SEATS.c.version == wanted.version
    return [seats & (SEATS.c.kind == kind) for kind in Kind if wanted.kind in (None, kind)]


def _place_of(connection: Connection, league: str, number: int | None) -> _Place | None:
    """A game's place in the order of endings. If it has not ended, the next that has stands in for it."""
    if number is None:
        return None
    query = select(*GAMES.c["ended_at", "number"]).filter_by(league=league).where(GAMES.c.number >= number)
    query = query.where(GAMES.c.reason.is_not(None)).order_by(GAMES.c.number).limit(1)
    return next(iter(_places(connection, query)), None)


def _walk(connection: Connection, query: Select[Any], bound: _Place | None, limit: int) -> list[_Place]:
    ended_at, number = query.selected_columns
    query = query.where(ended_at.is_not(None))
    if bound is not None:
        query = query.where(tuple_(ended_at, number) < bound)
    return _places(connection, query.order_by(ended_at.desc(), number.desc()).limit(limit))


def _places(connection: Connection, query: Select[Any]) -> list[_Place]:
    return list(map(tuple, connection.execute(query)))


def _read_latest(connection: Connection, league: str, places: list[_Place], limit: int) -> list[Finished]:
    latest = sorted(set(places), reverse=True)[:limit]
    return _read_in_order(connection, league, [number for _, number in latest])


def _of_league(league: str) -> Select[Any]:
    has_result = exists().where(
        SEATS.c.league == GAMES.c.league, SEATS.c.match_number == GAMES.c.number, SEATS.c.score.is_not(None)
    )
    return select(*GAMES.c["ended_at", "number"]).where(GAMES.c.league == league, IS_PUBLIC, has_result)


def _of_pair(league: str, one: Entrant, other: Entrant) -> Select[Any]:
    [seats] = _seats(league, GameFilter(one.account.name, one.kind, one.version or None))
    rival = SEATS.alias()
    met = exists().where(rival.c.league == league, rival.c.match_number == SEATS.c.match_number)
    met = met.where(rival.c.account_id == other.account.id, rival.c.kind == other.kind)
    if other.version:
        met = met.where(rival.c.version == other.version)
    # Among more than two players with no places, those with equal scores were a team.
    third = SEATS.alias()
    has_teams = exists().where(
        third.c.league == league, third.c.match_number == rival.c.match_number, third.c.position == 2
    )
    met = met.where((rival.c.score != SEATS.c.score) | rival.c.place.is_not(None) | ~has_teams)
    is_ranked = exists().where(GAMES.c.league == league, GAMES.c.number == SEATS.c.match_number, IS_RATED)
    return select(*SEATS.c["ended_at", "match_number"]).where(seats, met, is_ranked)


def _has_outcome(outcome: PlayerOutcome | None) -> ColumnElement[bool]:
    score, reason, place = SEATS.c["score", "reason", "place"]
    # The index has the score, which settles every game of two.
    is_between = (score > 0) & (score < 1)
    is_lost = (score == 0) | (is_between & (place > 1))
    match outcome:
        case None:
            return score.is_not(None)
        case PlayerOutcome.WON:
            return score == 1
        case PlayerOutcome.DRAWN:
            is_first = func.coalesce(place, 1) == 1
            return is_between & is_first & reason.not_in([Finish.VOID, Finish.NO_CONTEST])
        case PlayerOutcome.LOST:
            return is_lost
        case PlayerOutcome.BEATEN:
            return is_lost & (reason != Finish.ABANDON) & ~(reason.in_(FORFEITS) & WENT_OUT)
        case PlayerOutcome.ABANDON:
            return is_lost & (reason == Finish.ABANDON)
        case _:
            return score.is_not(None) & (reason == str(outcome)) & WENT_OUT


def _read_in_order(connection: Connection, league: str, numbers: Sequence[int]) -> list[Finished]:
    """Those of the games that have a result, in the order given."""
    query = SCORED_SEATS.add_columns(*GAMES.c["origin", "reason"], *SEATS.c["position", "code"])
    rows = connection.execute(query.where(GAMES.c.league == league, GAMES.c.number.in_(numbers))).all()
    by_game = (list(seats) for _, seats in groupby(rows, lambda row: row.number))
    games = {}
    for result, seats in zip(results_in(rows), by_game, strict=True):
        reason = seats[0].reason if result.source is Source.REFEREED else result.details.finish
        code = {seat.position: seat.code for seat in seats if seat.code}
        games[result.number] = Finished(result, Origin(seats[0].origin), reason, code)
    return [games[number] for number in numbers if number in games]
