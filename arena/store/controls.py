"""A league's pause and deadline, and how it stood at that deadline. These block, so call them in a thread."""

from collections.abc import Iterator
from typing import NamedTuple

from sqlalchemy import Connection, Engine, func, select

from arena.model import Account, Entrant
from arena.ratings import Counted, Result, Source
from arena.store.admin_tables import ControlRow, VersionRow
from arena.store.results import read_past, read_results
from arena.store.tables import AccountRow, BotRow, MatchRow, core

_accounts, _bots, _matches = core(AccountRow), core(BotRow), core(MatchRow)
_controls, _versions = core(ControlRow), core(VersionRow)
_RESULTS_PER_QUERY = 5000


class Settings(NamedTuple):
    is_paused: bool = False
    deadline: float | None = None


def read_settings(connection: Connection, league: str) -> Settings:
    row = connection.execute(select(*_controls.c[Settings._fields]).filter_by(league=league)).first()
    return Settings(*row or ())


def save_settings(connection: Connection, league: str, settings: Settings) -> None:
    connection.execute(_controls.delete().filter_by(league=league))
    connection.execute(_controls.insert(), {"league": league, **settings._asdict()})


def add_version(connection: Connection, league: str, bot: Entrant, at: float) -> None:
    key = {"league": league, "account_id": bot.account.id, "version": bot.version}
    connection.execute(_versions.insert(), {**key, "at": at})


def versions_at(engine: Engine, league: str, moment: float) -> dict[Account, int]:
    """Versions go up by one, so it is the one before the first that came later."""
    same_bot = (_versions.c.league == _bots.c.league) & (_versions.c.account_id == _bots.c.account_id)
    earlier = select(func.min(_versions.c.version) - 1).where(same_bot, _versions.c.at > moment)
    query = select(*_accounts.c["id", "name"], func.coalesce(earlier.scalar_subquery(), _bots.c.version))
    with engine.connect() as connection:
        rows = connection.execute(query.select_from(_bots.join(_accounts)).where(_bots.c.league == league))
        return {Account(row.id, row.name): row[-1] for row in rows}


def counts_until(engine: Engine, league: str, moment: float) -> list[Counted]:
    """The refereed games that had ended by then, and count now."""
    number, ended_at = _matches.c.number, _matches.c.ended_at
    refereed = (_matches.c.league == league) & (_matches.c.source == Source.REFEREED)
    with engine.connect() as connection:
        last = connection.scalar(select(func.max(number)).where(refereed, ended_at <= moment)) or 0
        unfinished = select(number).where(refereed, number <= last, ended_at.is_(None) | (ended_at > moment))
        running = connection.scalars(unfinished).all()
    return [count.counted for count in read_past(engine, league, last, running, in_full=False).counts]


def results_until(engine: Engine, league: str, moment: float, *, refereed_too: bool) -> Iterator[Result]:
    query = select(_matches.c.number).filter_by(league=league).where(_matches.c.ended_at <= moment)
    if not refereed_too:
        query = query.where(_matches.c.source != Source.REFEREED)
    with engine.connect() as connection:
        numbers = connection.scalars(query).all()
    for start in range(0, len(numbers), _RESULTS_PER_QUERY):
        yield from read_results(engine, league, numbers[start : start + _RESULTS_PER_QUERY]).values()
