"""Baselines, their games, and extensions. These block, so call them in a thread."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from sqlalchemy import Connection, select

from arena.model import Account, Origin
from arena.store.results import FORFEITS
from arena.store.rows import account_in, replace_row
from arena.store.schema.tables import (
    ACCOUNTS,
    BASELINE_GAMES,
    BASELINES,
    EXTENSIONS,
    GAMES,
    SEATS,
    STANDS,
)
from arena.store.teams import members_by_team


class Baseline(NamedTuple):
    account: Account
    name: str
    pass_mark: float
    points: float


class SeriesKey(NamedTuple):
    """Names the games between one bot's code and one baseline's."""

    account_id: int
    code: str
    baseline_id: int
    baseline_code: str
    deadline: float | None
    """The league's deadline that they are graded for. None for a trial."""


class BaselineGame(NamedTuple):
    number: int
    ordinal: int
    """Its place in its series, from 0. A game that is played again keeps it."""
    side: int
    """That of the bot that is measured."""
    score: float | None = None
    """None unless it counts."""
    has_baseline_failed: bool = False


def is_spoiled(score: float | None, baselines_reasons: Iterable[str]) -> bool:
    """Whether the baseline forfeited a side. A bot that still came last had lost already, so that stands."""
    return score != 0 and any(reason in FORFEITS for reason in baselines_reasons)


def read_baselines(connection: Connection, league: str) -> list[Baseline]:
    query = select(*ACCOUNTS.c["id", "name"], *BASELINES.c[Baseline._fields[1:]]).join(BASELINES)
    rows = connection.execute(query.where(BASELINES.c.league == league))
    return [Baseline(Account(*row[:2]), *row[2:]) for row in rows]


def save_baseline(connection: Connection, league: str, baseline: Baseline) -> None:
    values = baseline._asdict()
    replace_row(connection, BASELINES, league=league, account_id=values.pop("account").id, **values)


def drop_baseline(connection: Connection, league: str, baseline: Baseline) -> None:
    connection.execute(BASELINES.delete().filter_by(league=league, account_id=baseline.account.id))


def add_baseline_game(connection: Connection, league: str, key: SeriesKey, game: BaselineGame) -> None:
    row = {"ordinal": game.ordinal, "position": game.side, "deadline": key.deadline}
    connection.execute(BASELINE_GAMES.insert(), {"league": league, "match_number": game.number, **row})


def read_baseline_games(connection: Connection, league: str) -> Iterator[tuple[SeriesKey, BaselineGame]]:
    """Every game against a baseline, in order, each with its series."""
    query = select(*BASELINE_GAMES.c["match_number", "ordinal", "position", "deadline"], STANDS)
    query = query.add_columns(*SEATS.c["account_id", "code", "score", "out", "reason"])
    query = query.select_from(BASELINE_GAMES.join(GAMES).join(SEATS)).where(GAMES.c.league == league)
    rows = connection.execute(query.order_by(GAMES.c.number, SEATS.c.position))
    for (number, ordinal, side, deadline, stands), of_game in groupby(rows, lambda row: row[:5]):
        others = list(of_game)
        own = others.pop(side)
        has_failed = is_spoiled(own.score, (each.reason for each in others if each.out))
        key = SeriesKey(own.account_id, own.code, others[0].account_id, others[0].code, deadline)
        score = own.score if stands and not has_failed else None
        yield key, BaselineGame(number, ordinal, side, score, has_failed and bool(stands))


def read_baseline_numbers(connection: Connection, league: str) -> list[int]:
    """The games whose origin says that they are against a baseline."""
    return list(connection.scalars(select(GAMES.c.number).filter_by(league=league, origin=Origin.BASELINE)))


def read_extensions(connection: Connection, league: str) -> dict[Account, float]:
    query = select(EXTENSIONS, ACCOUNTS.c.name).filter_by(league=league).join(ACCOUNTS)
    return {account_in(row): row.until for row in connection.execute(query)}


def save_extension(connection: Connection, league: str, account: Account, until: float | None) -> None:
    connection.execute(EXTENSIONS.delete().filter_by(league=league, account_id=account.id))
    if until is not None:
        connection.execute(EXTENSIONS.insert(), {"league": league, "account_id": account.id, "until": until})


def own_deadlines(connection: Connection, league: str, deadline: float) -> dict[Account, float]:
    """The latest cut-off of each account that has an extension, or was by the deadline in a team with one."""
    teams, ends = members_by_team(connection, deadline), dict[Account, float]()
    for holder, until in read_extensions(connection, league).items():
        for account in (holder, *teams.get(holder, ())):
            ends[account] = max(until, ends.get(account, deadline))
    return ends
