"""Whom an admin's authority reaches, and which leagues an act touches. These block on the database."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from arena.accounts import fields
from arena.leagues.league import League
from arena.model import Account, Refusal
from arena.service.audit_log import AdminRequest
from arena.service.members.directory import MemberDirectory, read_directory
from arena.store.accounts import Login, find_login, find_logins, read_logins
from arena.store.roster import Student
from arena.store.stakes import read_stakes


class AboutAccount(AdminRequest, frozen=True):
    username: str


def login_named(connection: Connection, name: str) -> Login:
    """A person's login. The server's own accounts are not an admin's to act on."""
    login = find_login(connection, " ".join(name.split()))
    if login is None:
        raise Refusal("not_found", f"No account is called {name[:80]!r}.")
    if fields.is_the_servers(login.account.name):
        raise Refusal("forbidden", f"{login.account.name} is the server's own account.")
    return login


class RosterView(NamedTuple):
    """The roster entries that an admin may see in a league, beside those of its players."""

    roster_ids: set[str] | None = None
    """None stands for the whole roster."""

    @classmethod
    def of_league_admin(cls, directory: MemberDirectory, league: League) -> "RosterView":
        """A league that is open to all has no students of its own, or its admins would see everybody."""
        students = () if league.membership.is_open else directory.students_of(league)
        return cls({student.roster_id for student in students})

    def shows(self, student: Student) -> bool:
        return self.roster_ids is None or not student.roster_id or student.roster_id in self.roster_ids


def is_server_admin(connection: Connection, account: Account) -> bool:
    return any(login.is_admin for login in read_logins(connection, id=account.id))


def check_import(connection: Connection, admin: Account, league: League, names: Sequence[str]) -> None:
    """A league's admin imports only members' results, since a new account would reach beyond the league."""
    if is_server_admin(connection, admin):
        return
    holders, directory = find_logins(connection, names), read_directory(connection)
    for name in names:
        holder = holders.get(name.casefold())
        if holder is None or not directory.is_member(league, holder.account):
            raise Refusal(
                "forbidden",
                f"No member of {league.name} is called {name[:80]!r}, so this takes a server admin.",
            )


def leagues_of(
    connection: Connection,
    leagues: Mapping[str, League],
    accounts: Collection[Account] = (),
    enrolments: Collection[tuple[Student, Account | None]] = (),
    directory: MemberDirectory | None = None,
) -> set[str]:
    """The leagues that an act on these people touches: where they have a stake, are admins or are members.

    Being a member of a league that is open to all does not count. An enrolment is a student and their team.
    `directory` is by default today's.
    """
    students = {student for student, _ in enrolments}
    accounts = {
        *accounts,
        *(each for student, team in enrolments for each in (student.account, team) if each),
    }
    directory, touched = directory or read_directory(connection), read_stakes(connection, accounts)
    for name, league in leagues.items():
        is_admin = any(directory.is_admin(name, each) for each in accounts)
        is_member = any(directory.is_member(league, each) for each in accounts)
        is_enrolled = not students.isdisjoint(directory.students_of(league))
        if is_admin or (not league.membership.is_open and (is_member or is_enrolled)):
            touched.add(name)
    return touched
