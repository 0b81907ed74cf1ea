"""Finding games by when they ended, without a scan. These block, so call them in a thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import ColumnElement, Connection, Engine, Select, exists, select, tuple_

from arena.model import Entrant, Kind
from arena.ratings import Finish
from arena.store.accounts import sought_name
from arena.store.games import Finished, read_in_order
from arena.store.results import FORFEITS
from arena.store.schema.tables import ACCOUNTS, GAMES, IS_RATED, SEATS

_FEW_GAMES = 500
_Place = tuple[float, int]
"""A game's ending time and then its number, which orders games that ended together."""


class PlayerOutcome(StrEnum):
    """How a game went for one player. All from `BEATEN` on are the causes of a loss."""

    WON = "won"
    DRAWN = "drawn"
    LOST = "lost"
    BEATEN = "beaten"
    TIME = "time"
    CRASH = "crash"
    NO_SHOW = "no_show"
    ABANDON = "abandon"


@dataclass(frozen=True, slots=True)
class GameSearch:
    player: str | None = None
    """The next three narrow it, and mean nothing without it."""
    kind: Kind | None = None
    version: int | None = None
    outcome: PlayerOutcome | None = None
    before: int | None = None
    """Only games that ended before the one with this number."""


def latest_games(engine: Engine, league: str, wanted: GameSearch, limit: int) -> list[Finished]:
    """The games with a result, the last to end first."""
    with engine.connect() as connection:
        bound = _place_of(connection, league, wanted.before)
        queries = [_of_league(league)] if wanted.player is None else _of_player(league, wanted)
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


def _place_of(connection: Connection, league: str, number: int | None) -> _Place | None:
    """If that game has not ended, the next one that has stands in for it."""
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
    return read_in_order(connection, league, [number for _, number in latest])


def _of_league(league: str) -> Select[Any]:
    has_result = exists().where(
        SEATS.c.league == GAMES.c.league, SEATS.c.match_number == GAMES.c.number, SEATS.c.score.is_not(None)
    )
    return select(*GAMES.c["ended_at", "number"]).where(GAMES.c.league == league, has_result)


def _of_player(league: str, wanted: GameSearch) -> list[Select[Any]]:
    """A query for each kind of player, as each walks one index in order."""
    account = select(ACCOUNTS.c.id).where(ACCOUNTS.c.folded_name == sought_name(wanted.player or ""))
    query = select(*SEATS.c["ended_at", "match_number"]).filter_by(league=league)
    query = query.where(SEATS.c.account_id == account.scalar_subquery(), _has_outcome(wanted.outcome))
    if wanted.version is not None:
        query = query.where(SEATS.c.version == wanted.version)
    return [query.where(SEATS.c.kind == kind) for kind in Kind if wanted.kind in (None, kind)]


def _of_pair(league: str, one: Entrant, other: Entrant) -> Select[Any]:
    [query] = _of_player(league, GameSearch(one.account.name, one.kind, one.version or None))
    rival = SEATS.alias()
    met = exists().where(rival.c.league == league, rival.c.match_number == SEATS.c.match_number)
    met = met.where(rival.c.account_id == other.account.id, rival.c.kind == other.kind)
    if other.version:
        met = met.where(rival.c.version == other.version)
    # Among more than two players, those with equal scores were a team.
    third = SEATS.alias()
    has_teams = exists().where(
        third.c.league == league, third.c.match_number == rival.c.match_number, third.c.position == 2
    )
    met = met.where((rival.c.score != SEATS.c.score) | ~has_teams)
    is_ranked = exists().where(GAMES.c.league == league, GAMES.c.number == SEATS.c.match_number, IS_RATED)
    return query.where(met, is_ranked)


def _has_outcome(outcome: PlayerOutcome | None) -> ColumnElement[bool]:
    score, reason = SEATS.c["score", "reason"]
    match outcome:
        case None:
            return score.is_not(None)
        case PlayerOutcome.WON:
            return score == 1
        case PlayerOutcome.DRAWN:
            return (score == 0.5) & reason.not_in([Finish.VOID, Finish.NO_CONTEST])
        case PlayerOutcome.LOST:
            return score == 0
        case PlayerOutcome.BEATEN:
            return (score == 0) & reason.not_in([*FORFEITS, Finish.ABANDON])
        case _:
            return (score == 0) & (reason == str(outcome))
