"""Cut-offs and their snapshots, digests of running games, dates of invitations, and lists of sections."""

import re
import time
from collections import Counter, defaultdict
from itertools import groupby
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "018"
down_revision = "017"

_RULES_WITHOUT_VERSIONS = ("heroes", "nelfe", "opleague")
_DEADLINES = """
    SELECT league, deadline, config FROM controls JOIN leagues ON name = league WHERE deadline IS NOT NULL
"""
_HOSTED_BOTS = """
    SELECT account_id, submissions.version FROM submissions JOIN bots USING (league, account_id)
    WHERE league = :league AND received_at <= :at AND submissions.version = COALESCE(
        (SELECT MIN(later.version) - 1 FROM versions AS later
         WHERE later.league = :league AND later.account_id = bots.account_id AND later.at > :at),
        bots.version)
"""
_SEATS = """
    SELECT number, account_id, version FROM matches
    JOIN seats ON seats.league = matches.league AND match_number = number
    WHERE matches.league = :league AND origin = 'ladder' AND kind = 'bot'
    AND (matches.ended_at IS NULL OR (score IS NOT NULL AND state = 'confirmed'))
"""
_TEAM_MEMBERS = """
    SELECT team_id, team_members.account_id FROM team_members JOIN teams ON teams.account_id = team_id
    WHERE joined_at <= :at AND (roster_key IS NULL OR left_at IS NULL OR left_at > :at)
"""
# Nobody knows when these were sent, so only those that no code or game can have outdated get a week more.
_RENEW_INVITATIONS = """
    UPDATE team_invitations SET sent_at = :now
    WHERE team_id NOT IN (SELECT account_id FROM submissions UNION SELECT account_id FROM seats)
"""
# A later game shows that it passed, whatever this machine's clock says.
_MARK_PASSED = """
    UPDATE cut_offs SET has_former_rules = TRUE WHERE at <= :now OR EXISTS
    (SELECT 1 FROM matches WHERE league = cut_offs.league AND source = 'refereed' AND scheduled_at > at)
"""
_OLD_SEPARATORS = ",? and | ?[,;] ?"


def upgrade() -> None:
    connection = op.get_bind()
    op.add_column("events", sa.Column("digest", sa.BigInteger))
    op.add_column("team_invitations", sa.Column("sent_at", sa.Double, nullable=False, server_default="0"))
    connection.execute(sa.text(_RENEW_INVITATIONS), {"now": time.time()})
    _add_cut_offs(connection)
    separate_sections(connection)


def _add_cut_offs(connection: sa.Connection) -> None:
    cut_offs = op.create_table(
        "cut_offs",
        sa.Column("league", sa.String, sa.ForeignKey("leagues.name"), primary_key=True),
        sa.Column("at", sa.Double, primary_key=True),
        sa.Column("snapshot", sa.String),
        sa.Column("late_games", sa.JSON, nullable=False, server_default="[]"),
        sa.Column("counted_groups", sa.JSON, nullable=False, server_default="[]"),
        sa.Column("has_former_rules", sa.Boolean, nullable=False, server_default=sa.false()),
    )
    deadlines = sa.text(_DEADLINES).columns(config=sa.JSON)
    late = {
        (league, at): _late_games(connection, {"league": league, "at": at}, config)
        for league, at, config in connection.execute(deadlines).all()
    }
    moments = set(late)
    tournaments = sa.text("SELECT league, record FROM scheduled_tournaments").columns(record=sa.JSON)
    for league, record in connection.execute(tournaments):
        moments |= {(league, record[key]) for key in ("starts_at", "started_at") if record.get(key)}
    op.bulk_insert(
        cut_offs,
        [{"league": league, "at": at, "late_games": late.get((league, at), [])} for league, at in moments],
    )
    connection.execute(sa.text(_MARK_PASSED), {"now": time.time()})


def _late_games(connection: sa.Connection, deadline: dict[str, object], config: dict[str, Any]) -> list[int]:
    """The hosted games after a deadline that revision 017's server counted, for bots that were short."""

    def rows(query: str) -> list[tuple[Any, ...]]:
        return [tuple(row) for row in connection.execute(sa.text(query), deadline)]

    bots = rows(_HOSTED_BOTS)
    if not bots or config.get("rules", "").lower() in _RULES_WITHOUT_VERSIONS:
        return []
    full_schedule = config.get("rush_games", 40) * (len(bots) - 1)
    wanted = max(
        config.get("games_to_list", 10), min(config.get("hosting.deadline_games", 100), full_schedule)
    )
    games = Counter(row[1:] for row in rows(f"{_SEATS} AND scheduled_at <= :at"))
    people = defaultdict(set)
    for team, person in rows(_TEAM_MEMBERS):
        people[team].add(person)
    counted = []
    later = rows(f"{_SEATS} AND scheduled_at > :at AND code IS NOT NULL ORDER BY number")
    for number, seats in groupby(later, lambda row: row[0]):
        pair = [seat[1:] for seat in seats if seat[1:] in bots]
        if len(pair) == 2 and min(games[bot] for bot in pair) < wanted:
            first, second = (people[account] | {account} for account, _ in pair)
            if first.isdisjoint(second):
                games.update(pair)
                counted.append(number)
    return counted


def separate_sections(connection: sa.Connection) -> None:
    """Only a semicolon parts sections now, so cells that a league read as lists get them."""
    students = sa.table("students", sa.column("section"))
    configs = connection.scalars(sa.text("SELECT config FROM leagues").columns(config=sa.JSON))
    named = {" ".join(section.split()) for config in configs for section in config.get("sections", [])}
    for cell in set(connection.scalars(sa.select(students.c.section))):
        if any(_holds(cell, name, _OLD_SEPARATORS) and not _holds(cell, name, " ?; ?") for name in named):
            listed = re.sub(_OLD_SEPARATORS, "; ", cell)
            connection.execute(students.update().filter_by(section=cell).values(section=listed))


def _holds(cell: str, name: str, between: str) -> bool:
    return bool(re.search(f"(^|{between}){re.escape(name)}($|{between})", cell, re.IGNORECASE))
