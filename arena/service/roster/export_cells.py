"""The cells that say, in any export, who is behind a row and whether they can win."""

from arena.model import Account, Json
from arena.service.members.cut_off import CutOff
from arena.store.roster import Student

STUDENT_COLUMNS = ("roster_id", "name", "email")
SUSPENDED = "suspended"


def eligibility(why_not: str) -> Json:
    return {"eligible": "no" if why_not else "yes", "why_not": why_not}


def about_team(name: str, members: list[Student], suspended: frozenset[int] = frozenset()) -> list[Json]:
    """One row's worth for each member. A team that everyone has left keeps one."""
    people = [_about_member(each, suspended) for each in members]
    return [{**person, "team": name} for person in people or [{}]]


def _about_member(member: Student, suspended: frozenset[int]) -> Json:
    about = {**about_student(member), "member": member.account and member.account.name}
    if member.account and member.account.id in suspended:
        return {**about, **eligibility(SUSPENDED), "prize_rank": None}
    return about


def about_student(student: Student | None) -> Json:
    return {column: getattr(student, column, None) for column in (*STUDENT_COLUMNS, "section")}


def about_account(account: Account, cut_off: CutOff, suspended: frozenset[int] = frozenset()) -> list[Json]:
    """One row's worth for each person who was behind the account at the cut-off."""
    students = cut_off.students
    if (people := cut_off.members.teams.get(account)) is None:
        return [about_student(students.get(account))]
    members = [students.get(each) or Student("", "", "", each, has_joined=True) for each in people]
    return about_team(account.name, members, suspended)


def about_absent(student: Student) -> Json:
    """For a student who has no other row."""
    who = {"username": student.account and student.account.name, "team": student.team, "games": 0}
    return who | about_student(student)
