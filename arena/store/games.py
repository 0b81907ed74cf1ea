"""Listing games that have a result, without a scan. These block, so call them in a thread."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlalchemy import Connection, Engine, Select, select

from arena.model import Kind, Origin
from arena.ratings import Result, Source
from arena.store.accounts import sought_name
from arena.store.database import fetch
from arena.store.results import SCORED_SEATS, results_in
from arena.store.schema.tables import ACCOUNTS, GAMES, SEATS


@dataclass(frozen=True, slots=True)
class Finished:
    result: Result
    origin: Origin
    reason: str
    """Why it ended, in the referee's word or the reporter's."""
    code: Mapping[int, str] = field(default_factory=dict)
    """By position, the SHA-256 of the submission that played each hosted seat."""


@dataclass(frozen=True, slots=True)
class GameFilter:
    player: str | None = None
    kind: Kind | None = None
    version: int | None = None
    before: int | None = None
    after: int | None = None
    """With this, the lowest number comes first."""


def list_games(engine: Engine, league: str, wanted: GameFilter, limit: int) -> list[Finished]:
    """The games with a result, the highest number first. Another might name an opponent too early."""
    is_descending = wanted.after is None
    with engine.connect() as connection:
        numbers: set[int] = set()
        for query in _searches(league, wanted):
            order = SEATS.c.match_number.desc() if is_descending else SEATS.c.match_number
            numbers.update(connection.scalars(query.order_by(order).limit(limit)))
        return read_in_order(connection, league, sorted(numbers, reverse=is_descending)[:limit])


def read_games(engine: Engine, league: str, numbers: Collection[int]) -> list[Finished]:
    """Those of the games that have a result, the highest number first."""
    with engine.connect() as connection:
        return read_in_order(connection, league, sorted(set(numbers), reverse=True))


def running_numbers(engine: Engine, league: str) -> list[int]:
    query = select(GAMES.c.number).filter_by(league=league, ended_at=None)
    return [row.number for row in fetch(engine, query)]


def _searches(league: str, wanted: GameFilter) -> list[Select[Any]]:
    """The queries for the games' numbers. Each walks one index in order."""
    query = select(SEATS.c.match_number).where(SEATS.c.league == league, SEATS.c.score.is_not(None))
    if wanted.before is not None:
        query = query.where(SEATS.c.match_number < wanted.before)
    if wanted.after is not None:
        query = query.where(SEATS.c.match_number > wanted.after)
    if wanted.player is None:
        return [query.where(SEATS.c.position == 0)]
    account = select(ACCOUNTS.c.id).where(ACCOUNTS.c.folded_name == sought_name(wanted.player))
    query = query.where(SEATS.c.account_id == account.scalar_subquery())
    if wanted.version is not None:
        query = query.where(SEATS.c.version == wanted.version)
    return [query.where(SEATS.c.kind == kind) for kind in Kind if wanted.kind in (None, kind)]


def read_in_order(connection: Connection, league: str, numbers: Sequence[int]) -> list[Finished]:
    """Those of the games that have a result, in the order given."""
    query = SCORED_SEATS.add_columns(
        *GAMES.c["origin", "reason"], SEATS.c.code, SEATS.c.position.label("code_at")
    )
    rows = connection.execute(query.where(GAMES.c.league == league, GAMES.c.number.in_(numbers))).all()
    endings = {row.number: row for row in rows}
    code: defaultdict[int, dict[int, str]] = defaultdict(dict)
    for row in rows:
        if row.code:
            code[row.number][row.code_at] = row.code
    games = {}
    for result in results_in(rows):
        ending = endings[result.number]
        reason = ending.reason if result.source is Source.REFEREED else result.details.finish
        games[result.number] = Finished(result, Origin(ending.origin), reason, code[result.number])
    return [games[number] for number in numbers if number in games]
