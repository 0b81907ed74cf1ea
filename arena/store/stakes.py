"""The leagues in which accounts have a stake. These block, so call them in a thread."""

from collections.abc import Iterable

import msgspec
from sqlalchemy import Connection, select

from arena.model import Account
from arena.ratings import State
from arena.store.matches import MatchStatus, StatementVerb
from arena.store.schema.tables import (
    GAMES,
    HAS_STAKES,
    LEAGUES,
    MATCHES,
    SCHEDULED_TOURNAMENTS,
    SEATS,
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


def read_stakes(connection: Connection, accounts: Iterable[Account]) -> set[str]:
    """The leagues where any of them has played, submitted or entered a tournament, alone or in a team."""
    ids = read_own_ids(connection, accounts)
    league = LEAGUES.c.name
    stands = GAMES.c.state.not_in([state for state in State if state.is_annulled])
    played = select(SEATS.c.position).select_from(SEATS.join(GAMES)).where(HAS_STAKES, stands)
    played = played.where(SEATS.c.league == league, SEATS.c.account_id.in_(ids))
    playing = select(STATEMENTS.c.meeting).select_from(STATEMENTS.join(MATCHES))
    playing = playing.where(STATEMENTS.c.league == league, STATEMENTS.c.verb == StatementVerb.OPEN)
    playing = playing.where(MATCHES.c.status == MatchStatus.OPEN, STATEMENTS.c.account_id.in_(ids))
    submitted = select(SUBMISSIONS.c.number).filter_by(league=league).where(SUBMISSIONS.c.account_id.in_(ids))
    stakes = set(
        connection.scalars(select(league).where(played.exists() | playing.exists() | submitted.exists()))
    )
    for row in connection.execute(select(SCHEDULED_TOURNAMENTS)):
        record = msgspec.convert(row.record, TournamentRecord)
        entered = {entrant.account.id for entrant in (*record.entrants, *record.plan.named)}
        if entered & ids and record.state is not TournamentState.CANCELLED:
            stakes.add(row.league)
    return stakes
