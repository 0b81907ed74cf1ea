"""The leagues in which accounts have a stake. These block, so call them in a thread."""

import math
from collections.abc import Collection, Iterable

import msgspec
from sqlalchemy import ColumnElement, Connection, select

from arena.model import Account
from arena.store.matches import MatchStatus, StatementVerb
from arena.store.schema.tables import (
    GAMES,
    HAS_STAKES,
    LEAGUES,
    MATCHES,
    SCHEDULED_TOURNAMENTS,
    SEATS,
    STANDS,
    STATEMENTS,
    SUBMISSIONS,
    TEAM_MEMBERS,
)
from arena.store.tournaments import TournamentRecord, TournamentState


def read_own_ids(connection: Connection, accounts: Iterable[Account]) -> set[int]:
    """The accounts and their teams. One that they have left counts, or an admin would leave it to act."""
    ids = {account.id for account in accounts}
    teams = select(TEAM_MEMBERS.c.team_id).where(TEAM_MEMBERS.c.account_id.in_(ids))
    return ids | set(connection.scalars(teams))


def leagues_played(
    connection: Connection,
    accounts: Iterable[Account],
    by: float = math.inf,
    games: ColumnElement[bool] = HAS_STAKES,
) -> set[str]:
    """Where any of them, alone or in a team, had submitted code or begun one of those games."""
    ids, league = read_own_ids(connection, accounts), LEAGUES.c.name
    seats = select(SEATS.c.position).select_from(SEATS.join(GAMES)).where(games)
    seats = seats.where(SEATS.c.league == league, SEATS.c.account_id.in_(ids), GAMES.c.scheduled_at <= by)
    code = select(SUBMISSIONS.c.number).where(SUBMISSIONS.c.league == league)
    code = code.where(SUBMISSIONS.c.account_id.in_(ids), SUBMISSIONS.c.received_at <= by)
    return set(connection.scalars(select(league).where(seats.exists() | code.exists())))


def read_stakes(connection: Connection, accounts: Collection[Account]) -> set[str]:
    """Where any of them has played, opened a match or entered a tournament, alone or in a team."""
    ids = read_own_ids(connection, accounts)
    opened = select(STATEMENTS.c.league).join(MATCHES).where(MATCHES.c.status == MatchStatus.OPEN)
    opened = opened.where(STATEMENTS.c.verb == StatementVerb.OPEN, STATEMENTS.c.account_id.in_(ids))
    stakes = leagues_played(connection, accounts, games=HAS_STAKES & STANDS) | set(connection.scalars(opened))
    for row in connection.execute(select(SCHEDULED_TOURNAMENTS)):
        record = msgspec.convert(row.record, TournamentRecord)
        entered = {entrant.account.id for entrant in (*record.entrants, *record.plan.named)}
        if entered & ids and record.state is not TournamentState.CANCELLED:
            stakes.add(row.league)
    return stakes
