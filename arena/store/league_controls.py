"""A league's controls, and how it stood at its deadline. These block, so call them in a thread."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import msgspec
from sqlalchemy import ColumnElement, Connection, Engine, func, select

from arena.model import Account, Entrant
from arena.ratings import Details, Result, Source, State
from arena.store.cut_offs import plan_cut_off
from arena.store.matches import StatementVerb
from arena.store.results import PairCount, is_listed_singly, read_counts, results_numbered
from arena.store.rows import entrant_in, fetch, replace_row
from arena.store.schema.tables import (
    ACCOUNTS,
    BOTS,
    CONTROLS,
    GAMES,
    IS_RATED,
    MATCH_RESULTS,
    SEATS,
    STATEMENTS,
    VERSIONS,
)


class Settings(NamedTuple):
    is_paused: bool = False
    deadline: float | None = None
    announcement: str | None = None


def read_settings(engine: Engine, league: str) -> Settings:
    rows = fetch(engine, select(*CONTROLS.c[Settings._fields]).filter_by(league=league))
    return Settings(*rows[0]) if rows else Settings()


def save_settings(connection: Connection, league: str, settings: Settings) -> None:
    replace_row(connection, CONTROLS, league=league, **settings._asdict())
    if settings.deadline is not None:
        plan_cut_off(connection, league, settings.deadline)


def add_version(connection: Connection, league: str, bot: Entrant, at: float) -> None:
    key = {"league": league, "account_id": bot.account.id, "version": bot.version}
    connection.execute(VERSIONS.insert(), {**key, "at": at})


def versions_at(engine: Engine, league: str, moment: float) -> dict[Account, int]:
    """Each bot's version at that moment. Versions go up by one, so it precedes the first that came later."""
    same_bot = (VERSIONS.c.league == BOTS.c.league) & (VERSIONS.c.account_id == BOTS.c.account_id)
    earlier = select(func.min(VERSIONS.c.version) - 1).where(same_bot, VERSIONS.c.at > moment)
    query = select(*ACCOUNTS.c["id", "name"], func.coalesce(earlier.scalar_subquery(), BOTS.c.version))
    rows = fetch(engine, query.select_from(BOTS.join(ACCOUNTS)).where(BOTS.c.league == league))
    return {Account(row.id, row.name): row[-1] for row in rows}


def games_left(
    engine: Engine, league: str, deadline: float, late: Collection[int]
) -> dict[int, list[Entrant]]:
    """The players of each ranked game that was in time or is among `late`, and is running or undecided."""
    is_open = GAMES.c.ended_at.is_(None) | GAMES.c.state.in_([State.AWAITING, State.DISPUTED])
    counts = _in_time(league, deadline) | ((GAMES.c.league == league) & GAMES.c.number.in_(late))
    numbers = select(GAMES.c.number).where(counts, is_open).correlate(None)
    query = select(*GAMES.c["number", "details"], *SEATS.c["account_id", "kind", "version"], ACCOUNTS.c.name)
    query = query.select_from(GAMES.join(SEATS).join(ACCOUNTS))
    left = defaultdict(list)
    with engine.connect() as connection:
        for row in connection.execute(query.where(GAMES.c.league == league, GAMES.c.number.in_(numbers))):
            if not msgspec.convert(row.details or {}, Details).practice:
                left[row.number].append(entrant_in(row))
    return dict(left)


def counts_until(engine: Engine, league: str, deadline: float, left: Collection[int]) -> list[PairCount]:
    """The refereed games of two sides that were scheduled by then and count now, less those `left`."""
    number, scheduled_at = GAMES.c.number, GAMES.c.scheduled_at
    refereed = (GAMES.c.league == league) & (GAMES.c.source == Source.REFEREED)
    with engine.connect() as connection:
        last = connection.scalar(select(func.max(number)).where(refereed, scheduled_at <= deadline)) or 0
        # Dates are out of order if the system's clock was ever set back.
        late = connection.scalars(
            select(number).where(refereed, number <= last, scheduled_at > deadline)
        ).all()
    # In one order on any database, lest rounding settle a tie differently at each request.
    return sorted(read_counts(engine, league, last, [*late, *left]))


def results_until(
    engine: Engine, league: str, deadline: float, left: Collection[int], *, refereed_too: bool
) -> list[Result]:
    """The results that were in time, in whatever state, less those that are `left`."""
    query = select(GAMES.c.number).where(_in_time(league, deadline))
    if not refereed_too:
        query = query.where(is_listed_singly(engine, league))
    numbers = [row.number for row in fetch(engine, query) if row.number not in left]
    return results_numbered(engine, league, numbers)


def _in_time(league: str, deadline: float) -> ColumnElement[bool]:
    """Whether a game was in time. A reported one goes by its report, not by when its match was opened."""
    reports = select(STATEMENTS.c.meeting).filter_by(league=league, verb=StatementVerb.REPORT)
    late = reports.group_by(STATEMENTS.c.meeting).having(func.min(STATEMENTS.c.at) > deadline)
    reported_late = select(MATCH_RESULTS.c.match_number).filter_by(league=league)
    reported_late = reported_late.where(MATCH_RESULTS.c.meeting.in_(late))
    scheduled = (GAMES.c.league == league) & IS_RATED & (GAMES.c.scheduled_at <= deadline)
    return scheduled & GAMES.c.number.not_in(reported_late)


def leagues_with_deadlines(connection: Connection) -> set[str]:
    return set(connection.scalars(select(CONTROLS.c.league).where(CONTROLS.c.deadline.is_not(None))))
