"""The one rule for who is a member of a league."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field

from sqlalchemy import Connection

from arena.accounts.fields import HOUSE_PREFIX
from arena.leagues.league import League
from arena.model import Account, Refusal
from arena.store.departures import departed_ids
from arena.store.members import read_admins, read_lists
from arena.store.roster import Student, read_students
from arena.store.teams import members_by_team


@dataclass(frozen=True)
class MemberDirectory:
    """A snapshot of all that membership depends on, except the leagues' settings."""

    roster: Sequence[Student] = ()
    students: Mapping[Account | None, Student] = field(default_factory=dict)
    teams: Mapping[Account, Sequence[Account]] = field(default_factory=dict)
    lists: Mapping[str, set[Account]] = field(default_factory=dict)
    admins: Mapping[str, set[Account]] = field(default_factory=dict)
    deleted: Set[int] = frozenset()

    def is_member(self, league: League, account: Account) -> bool:
        if account.id in self.deleted:
            return False
        if league.membership.is_open or account.name.startswith(HOUSE_PREFIX):
            return True
        people = self.teams.get(account, [account])
        return bool(people) and all(self._has_person(league, person) for person in people)

    def check_member(self, league: League, account: Account) -> None:
        if not self.is_member(league, account):
            raise Refusal("not_a_member", self.why_outside(league, account))

    def why_outside(self, league: League, account: Account) -> str:
        membership = league.membership
        words = (
            f"{account.name} is not a member of {league.name}, which is open only to {membership.audience}."
        )
        if account in self.teams:
            words += " A team is a member only while all its people are."
        if membership.members == "code":
            return f"{words} Enter the code at /join on the site, or run: arena-bot join CODE"
        return f"{words} Ask an admin."

    def is_admin(self, league: str, account: Account) -> bool:
        return account in self.admins.get(league, ())

    def students_of(self, league: League) -> list[Student]:
        """Those whom its overview and export account for. A listed member need not be on the roster."""
        if not league.membership.has_list:
            return [student for student in self.roster if _is_enrolled(league, student)]
        return sorted(
            self.students.get(account) or Student("", "", "", account, has_joined=True)
            for account in self.lists.get(league.name, ())
        )

    def _has_person(self, league: League, person: Account) -> bool:
        if league.membership.has_list:
            return person in self.lists.get(league.name, ())
        return person in self.students and _is_enrolled(league, self.students[person])


def read_directory(connection: Connection) -> MemberDirectory:
    roster = read_students(connection)
    students = {student.account: student for student in roster}
    lists, admins = read_lists(connection), read_admins(connection)
    return MemberDirectory(
        roster, students, members_by_team(connection), lists, admins, departed_ids(connection)
    )


def _is_enrolled(league: League, student: Student) -> bool:
    sections = league.membership.sections
    return not sections or any(map(student.is_in, sections))
