"""Keeps the roster's teams in step with its Team or Group column."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from sqlalchemy import Connection

from arena.accounts import fields
from arena.model import Account, Refusal
from arena.service.roster.groups import Group, Matching, match_groups
from arena.service.roster.usernames import check_student_username
from arena.store import teams as store
from arena.store.accounts import find_login, refuse_team
from arena.store.departures import former_holders
from arena.store.roster import Student, read_students
from arena.store.stakes import leagues_played

_LONGEST_PART = 26
_LONGEST_STEM = 36


def follow_roster(connection: Connection, now: float) -> list[Account]:
    """Make a team for each group, and have in it just those of its students who have claimed an account.

    Returns the teams with games that this leaves with nobody.
    """
    students = read_students(connection)
    groups = {Group.of(student): student for student in reversed(students) if student.team}
    sections = Counter(student.team.casefold() for student in groups.values())
    teams, moved = _match(connection, students)
    _move(connection, moved)
    for group, student in groups.items():
        if group not in teams:
            names = _names(student, is_in_several_sections=sections[student.team.casefold()] > 1)
            name = next(name for name in names if _is_free(connection, name))
            teams[group] = store.add_team(connection, name, group.key)
    wanted = set()
    for student in students:
        if student.account and not student.has_joined:
            refuse_team(connection, student.account, "be a student's account")
        if student.team and student.account and student.has_joined:
            wanted.add((teams[Group.of(student)], student.account))
    held = set(_members(connection))
    for team, person in sorted(held - wanted):
        store.drop_member(connection, team, person, now)
    for team, person in sorted(wanted - held):
        store.add_member(connection, team, person, now)
    emptied = {team for team, _ in held} - {team for team, _ in wanted}
    return [team for team in sorted(emptied) if leagues_played(connection, [team])]


def name_in_several_teams(connection: Connection) -> str | None:
    """A group's name that stands for more than one team, as when each section numbers its groups from 1."""
    first: dict[str, Account] = {}
    for student, team in teams_of_students(connection).items():
        if team and first.setdefault(Group.of(student).name, team) != team:
            return student.team
    return None


def teams_of_students(connection: Connection) -> dict[Student, Account | None]:
    """Each student's team, whether or not they have claimed an account."""
    students = read_students(connection)
    teams = _match(connection, students).teams
    return {student: teams.get(Group.of(student)) for student in students}


def _match(connection: Connection, students: Sequence[Student]) -> Matching:
    keys = {team: key for team, key in store.read_teams(connection) if key}
    return match_groups(students, keys, _members(connection))


def _members(connection: Connection) -> list[tuple[Account, Account]]:
    present = store.read_memberships(connection, left_at=None)
    return [(each.team, each.person) for each in present if each.is_from_roster]


def _move(connection: Connection, moved: Mapping[Account, Group]) -> None:
    owners = {key: team for team, key in store.read_teams(connection)}
    # Keys are unique, and two teams may be swapping theirs.
    for group in moved.values():
        if owner := owners.get(group.key):
            store.set_roster_key(connection, owner, group.spare_key(owner))
    for team, group in moved.items():
        store.set_roster_key(connection, team, group.key)


def _names(student: Student, *, is_in_several_sections: bool) -> Iterator[str]:
    """Usernames for a group's team, the best first."""
    group, section = _as_name(student.team)[:_LONGEST_PART].strip(), _as_name(student.section)
    if not any(map(str.isalpha, group)):
        group = f"Team {group}".strip()
    # A section's name usually starts with the course's, and differs at its end.
    with_section = f"{group} ({section[len(group) + 3 - _LONGEST_STEM :].strip()})" if section else group
    if not is_in_several_sections:
        yield group
    yield with_section
    for number in count(2):
        yield f"{with_section} {number}"
        yield f"Team {number}"


def _as_name(text: str) -> str:
    """The text without what a username cannot hold. A letter outside Latin-1 loses its accent."""
    letters = (each if fields.fits_basic_auth(each) else unicodedata.normalize("NFKD", each) for each in text)
    kept = "".join(each for each in "".join(letters) if fields.fits_basic_auth(each))
    return " ".join(kept.replace(":", " ").split())


def _is_free(connection: Connection, name: str) -> bool:
    try:
        fields.check_name(name)
        check_student_username(connection, name)
    except Refusal:
        return False
    return not (find_login(connection, name) or former_holders(connection, [name]))
