"""Applies the rule on stakes to the roster. These block on the database."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager

from sqlalchemy import Connection

from arena.leagues.league import League
from arena.model import Account
from arena.service import stake
from arena.service.audit_log import AuditLog
from arena.service.members.authority import leagues_of
from arena.service.members.directory import MemberDirectory, read_directory
from arena.service.roster.teams import teams_of_students
from arena.store.roster import Student


def leagues_of_students(
    connection: Connection,
    leagues: Mapping[str, League],
    enrolments: Collection[tuple[Student, Account | None]],
    directory: MemberDirectory | None = None,
) -> set[str]:
    """The leagues that an act on these students touches. Each comes with their team."""
    accounts = {account for student, team in enrolments for account in (student.account, team) if account}
    return leagues_of(connection, leagues, accounts, {student for student, _ in enrolments}, directory)


@contextmanager
def changing_roster(
    connection: Connection, audit: AuditLog, admin: Account, leagues: Mapping[str, League]
) -> Iterator[None]:
    """Log a change in each league that it touches, or refuse it if the admin has a stake in one."""
    # Asked beforehand too, since the change may take the admin out of a team.
    stakes = stake.stakes_of(connection, admin)
    before, directory = teams_of_students(connection), read_directory(connection)
    yield
    changed = before.items() ^ teams_of_students(connection).items()
    touched = leagues_of_students(connection, leagues, changed, directory)
    touched |= leagues_of_students(connection, leagues, changed)
    if league := min(touched & stakes.keys(), default=None):
        raise stake.refusal(admin, league, stakes[league])
    audit.note_in(connection, touched, admin, "changed", "the roster, for some of the league's players")
