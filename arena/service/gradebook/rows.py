"""Which student each row of a gradebook is. A row that could be either of two is nobody's."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from arena.service.roster.file import RosterFile, RosterLine
from arena.service.roster.matching import RosterMatching
from arena.spreadsheets.sheet import Line, Sheet
from arena.store.roster import Student


class MatchedRows(NamedTuple):
    students: dict[int, Student]
    """By line number."""
    unmatched: list[str]


def match_rows(sheet: Sheet, lines: Sequence[Line], file: RosterFile, students: list[Student]) -> MatchedRows:
    def identity(line: Line) -> tuple[str, ...]:
        return tuple(cell for field, cell in sheet.fields(line).items() if field != "section")

    identities = {line.number: identity(line) for line in lines}
    # A student may have a row for each section.
    entries = {identities[entry.line]: entry for entry in file.entries}
    matching = RosterMatching(list(entries.values()), students, [])
    found, causes = {}, {}
    for who, entry in entries.items():
        if (student := matching.found.get(entry.line) or matching.by_login(entry)) is None:
            causes[who] = "is not among the league's students"
        elif doubt := matching.doubt_about(entry, student):
            causes[who] = doubt
        else:
            found[who] = student
    rows = Counter(found.values())
    causes |= {who: "is the same student as another row" for who in found if rows[found[who]] > 1}
    unmatched = {
        each.line or 0: each.cause for each in file.problems if identities[each.line or 0] not in entries
    }
    unmatched |= {entries[who].line: f"{named(entries[who])} {cause}" for who, cause in causes.items()}
    return MatchedRows(
        {number: found[who] for number, who in identities.items() if who in found and who not in causes},
        [f"line {number}: {cause}" for number, cause in sorted(unmatched.items())],
    )


def named(student: Student | RosterLine) -> str:
    return f"{student.name} ({student.roster_id})" if student.name else student.roster_id
