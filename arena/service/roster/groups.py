"""Decides which team each of the roster's groups is, so that a team outlives a change to its section."""

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from arena.model import Account
from arena.store.roster import Student, split_sections


class Group(NamedTuple):
    section: str
    name: str

    @classmethod
    def of(cls, student: Student) -> "Group":
        return cls(*(" ".join(text.casefold().split()) for text in (student.section, student.team)))

    @classmethod
    def from_key(cls, key: str) -> "Group":
        return cls(*json.loads(key)[:2])

    @property
    def key(self) -> str:
        return json.dumps(self)

    def spare_key(self, team: Account) -> str:
        """A key that matches no group, for a team whose own another team needs."""
        return json.dumps([*self, team.id])

    def is_like(self, other: "Group") -> bool:
        """Whether they differ only in that one lists more sections."""
        if self.name != other.name:
            return False
        ours, theirs = split_sections(self.section), split_sections(other.section)
        return bool(ours and theirs) and (ours <= theirs or theirs <= ours)


class Matching(NamedTuple):
    teams: dict[Group, Account]
    """A group that is left out needs a new team."""
    moved: dict[Account, Group]
    """The teams that follow their members to another section."""


def match_groups(
    students: Sequence[Student], keys: Mapping[Account, str], members: Iterable[tuple[Account, Account]]
) -> Matching:
    """`keys` has each roster team's key, and `members` has a team and a person for each of their members."""
    homes = {team: Group.from_key(key) for team, key in keys.items()}
    owners = {key: team for team, key in keys.items()}
    groups = dict.fromkeys(Group.of(student) for student in students if student.team)
    group_of = {student.account: Group.of(student) for student in students if student.team}
    carried = Counter(
        (group, team)
        for team, person in members
        if (group := group_of.get(person)) and group.name == homes[team].name
    )
    vacant = groups.keys() - {group for group, _ in carried}

    def strength(pair: tuple[Group, Account]) -> tuple[bool, bool, int]:
        group, team = pair
        return group == homes[team], group.is_like(homes[team]), carried[pair]

    teams: dict[Group, Account] = {}
    moved: dict[Account, Group] = {}
    for group, team in sorted(carried, key=strength, reverse=True):
        if group in teams:
            continue
        if group == homes[team] or group.is_like(homes[team]):
            teams[group] = team
        # Someone who goes from one standing group to another takes no team along.
        elif team not in teams.values() and not (homes[team] in vacant and group.key in owners):
            teams[group], moved[team], homes[team] = team, group, group
    for group in groups:
        if group in teams:
            continue
        if (owner := owners.get(group.key)) and owner not in moved:
            teams[group] = owner
        elif len(alike := [team for team, home in homes.items() if group.is_like(home)]) == 1:
            teams[group] = alike[0]
    return Matching(teams, moved)
