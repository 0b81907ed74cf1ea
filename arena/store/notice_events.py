"""What is stored about a league that people are mailed notices of. These block, so call them in a thread."""

import msgspec
from sqlalchemy import Connection, or_, select

from arena.model import Account
from arena.store.rows import account_in
from arena.store.schema.tables import ACCOUNTS, BOTS, CONTROLS, SCHEDULED_TOURNAMENTS, SEATS, SUBMISSIONS
from arena.store.submissions import SubmissionState
from arena.store.tournaments import TournamentRecord, TournamentState


def latest_rejections(connection: Connection, league: str, since: float) -> dict[Account, int]:
    """The number of each account's latest submission, if it came since then and was rejected."""
    query = select(*SUBMISSIONS.c["account_id", "number", "state"], ACCOUNTS.c.name).filter_by(league=league)
    query = query.join(ACCOUNTS).where(SUBMISSIONS.c.received_at > since).order_by(SUBMISSIONS.c.number)
    latest = {account_in(row): row for row in connection.execute(query)}
    return {account: row.number for account, row in latest.items() if row.state == SubmissionState.REJECTED}


def paused_bots(connection: Connection, league: str, now: float) -> list[tuple[Account, int, float]]:
    """The account and version of each paused bot, and when its pause ends."""
    query = select(*BOTS.c["account_id", "version", "paused_until"], ACCOUNTS.c.name).filter_by(league=league)
    rows = connection.execute(query.join(ACCOUNTS).where(BOTS.c.paused_until > now))
    return [(account_in(row), row.version, row.paused_until) for row in rows]


def league_deadline(connection: Connection, league: str) -> float | None:
    deadline: float | None = connection.scalar(select(CONTROLS.c.deadline).filter_by(league=league))
    return deadline


def upcoming_tournaments(connection: Connection, league: str) -> list[TournamentRecord]:
    stored = connection.scalars(select(SCHEDULED_TOURNAMENTS.c.record).filter_by(league=league))
    records = (msgspec.convert(each, TournamentRecord) for each in stored)
    return [each for each in records if each.state is TournamentState.UPCOMING]


def league_players(connection: Connection, league: str) -> set[Account]:
    """Those who have connected a bot, submitted one or played."""
    has_rows = (
        select(table.c.account_id).filter_by(league=league, account_id=ACCOUNTS.c.id).exists()
        for table in (BOTS, SUBMISSIONS, SEATS)
    )
    return {
        Account(*row) for row in connection.execute(select(*ACCOUNTS.c["id", "name"]).where(or_(*has_rows)))
    }
