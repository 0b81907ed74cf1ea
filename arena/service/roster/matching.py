"""Which student each row of a file is, when one system's export has ids and another's does not."""

import re
from collections.abc import Iterator

from arena.service.roster.file import RosterLine
from arena.spreadsheets.problems import Problem
from arena.store.roster import Student


def loosely(roster_id: str) -> str:
    """The id without what a spreadsheet may add or drop."""
    return roster_id.casefold().removesuffix(".0").lstrip("0")


class RosterMatching:
    def __init__(self, entries: list[RosterLine], students: list[Student]) -> None:
        self._entries = entries
        self._by_id = {student.roster_id: student for student in students}
        self._by_email = {student.email.casefold(): student for student in students if student.email}
        self.found = {entry.line: student for entry in entries if (student := self._find(entry))}
        """By line, the student who is already on the roster."""
        listed = set(self.found.values())
        self.absent = [student for student in students if student not in listed]

    def _find(self, entry: RosterLine) -> Student | None:
        if student := self._by_id.get(entry.roster_id):
            return student
        student = self._by_email.get(entry.email.casefold())
        if student and not (entry.has_id and _has_id(student)):
            return student
        # These served in a file without ids. But they may be someone else's id, so the name must agree.
        for stand_in in (entry.login, entry.canvas_id):
            if (student := self._by_id.get(stand_in)) and _words(student.name) == _words(entry.name):
                return student
        return None

    def problems(self) -> Iterator[Problem]:
        """Rows that would put one person on the roster twice, or make two people one."""
        lookalikes = {loosely(student.roster_id): student for student in self.absent}
        by_email = {student.email.casefold(): student for student in self.absent if student.email}
        namesakes = {_words(student.name): student for student in self.absent if student.name}
        first_rows: dict[Student, RosterLine] = {}
        for entry in self._entries:
            old, email = self.found.get(entry.line), entry.email.casefold()
            other = by_email.get(email)
            if old and (first := first_rows.setdefault(old, entry)) is not entry:
                # A plain repeat is reported as one.
                if first.roster_id != entry.roster_id:
                    yield Problem(f"the student {old.roster_id!r} is on line {first.line} too", entry.line)
            elif old:
                if other and email != old.email.casefold():
                    cause = f"the email address {entry.email!r} is that of student {other.roster_id!r}"
                    yield Problem(f"{cause}: mend it, or remove that student first", entry.line)
            elif other := lookalikes.get(loosely(entry.roster_id)) or other:
                advice = "mend the id, which a spreadsheet may have changed, or remove that student first"
                yield _already_here(entry, other, advice)
            elif (other := namesakes.get(_words(entry.name))) and not _can_tell_apart(entry, other):
                yield _already_here(entry, other, "give this row both an id and an email address")


def _already_here(entry: RosterLine, student: Student, advice: str) -> Problem:
    cause = f"{entry.roster_id!r} seems to be the student already here as {student.roster_id!r}"
    return Problem(f"{cause}: {advice}", entry.line)


def _has_id(student: Student) -> bool:
    return student.roster_id.casefold() != student.email.casefold()


def _can_tell_apart(entry: RosterLine, student: Student) -> bool:
    return bool(entry.email and student.email) or (entry.has_id and _has_id(student))


def _words(name: str) -> frozenset[str]:
    """The same for "Example, Ada" as for "Ada Example"."""
    return frozenset(re.findall(r"\w+", name.casefold()))
