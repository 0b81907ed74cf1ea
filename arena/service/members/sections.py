"""Reads and checks a league's sections against the roster. These block on the database."""

from collections.abc import Collection

from sqlalchemy import Connection

from arena.leagues.league import League
from arena.model import Refusal
from arena.store.roster import read_students

_MOST_NAMED = 20


def typed_sections(connection: Connection, text: str) -> list[str]:
    """The sections in a text with commas, each of which may part two sections or be in the name of one."""
    students, parts = read_students(connection), [part.strip() for part in text.split(",") if part.strip()]
    if not students:
        raise Refusal(
            "invalid",
            f'With no roster, {text[:80]!r} may be one section or several. Write ["A, B"] or ["A", "B"].',
        )
    are_whole = {part.casefold() for part in parts} <= {student.section.casefold() for student in students}
    return [text.strip()] if not are_whole and any(student.is_in(text) for student in students) else parts


def check_sections(connection: Connection, league: League, known: Collection[str] = ()) -> None:
    """A misspelt section would shut its students out, and make them resign. The roster may yet be to come."""
    students = read_students(connection)
    for section in league.membership.sections:
        if students and section not in known and not any(student.is_in(section) for student in students):
            found = sorted({student.section for student in students if student.section})
            listed = ", ".join(map(repr, found[:_MOST_NAMED])) + (" and more" if found[_MOST_NAMED:] else "")
            raise Refusal(
                "invalid",
                f"No student on the roster is in the section {section!r}. It has {listed or 'no sections'}.",
            )
