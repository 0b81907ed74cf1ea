"""Applies the rule on stakes to the roster. These block on the database."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager

from sqlalchemy import Connection

from arena.leagues.league import League
from arena.model import Account
from arena.service import stake
from arena.service.audit_log import AuditLog
from arena.service.members.directory import read_directory
from arena.service.roster.teams import teams_of_students
from arena.store.roster import Student
from arena.store.stakes import read_stakes
from arena.store.teams import lock_teams

Enrolment = tuple[Student, Account | None]
"""A student's entry, and their team."""


def read_enrolments(connection: Connection) -> set[Enrolment]:
    return set(teams_of_students(connection).items())


def stakes_of_students(connection: Connection, enrolments: Iterable[Enrolment]) -> set[str]:
    """The leagues in which these students, or their teams, have a stake."""
    accounts = (account for student, team in enrolments for account in (student.account, team) if account)
    return read_stakes(connection, accounts)


def classes_of(connection: Connection, leagues: Iterable[League]) -> dict[str, Collection[Student]]:
    """The students of each league that is not open to all, whether or not they have joined."""
    directory = read_directory(connection)
    return {each.name: set(directory.students_of(each)) for each in leagues if not each.membership.is_open}


def _classes_with(classes: dict[str, Collection[Student]], enrolments: set[Enrolment]) -> set[str]:
    return {name for name, students in classes.items() for student, _ in enrolments if student in students}


@contextmanager
def changing_roster(
    connection: Connection, audit: AuditLog, admin: Account, leagues: Iterable[League]
) -> Iterator[None]:
    """Log a change in each league that it touches, or refuse it if the admin has a stake in one."""
    lock_teams(connection)
    # Asked beforehand too, since the change may take the admin out of a team.
    stakes = stake.stakes_of(connection, admin)
    before, classes = read_enrolments(connection), classes_of(connection, leagues)
    yield
    changed = before ^ read_enrolments(connection)
    touched = stakes_of_students(connection, changed)
    touched |= _classes_with(classes, changed)
    joined = _classes_with(classes_of(connection, leagues), changed)
    if league := min((touched | joined) & stakes.keys(), default=None):
        raise stake.refusal(admin, league, stakes[league])
    audit.note_in(connection, touched, admin, "changed", "the roster, for some of the league's players")
