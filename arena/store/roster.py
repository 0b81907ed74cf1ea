"""The class roster. These block, so call them in a thread."""

import re
from typing import NamedTuple

from sqlalchemy import Connection, select

from arena.model import Account
from arena.store.accounts import CREDENTIALS, HAS_OWNER
from arena.store.coordination import notify
from arena.store.password_links import Target, drop_links
from arena.store.schema.tables import ACCOUNTS, LINKS, STUDENTS

_BETWEEN_PIECES = r"(?:,? and | ?[,;] ?)"
_TEXTS = ("name", "email", "section", "team", "login", "canvas_id")


class Student(NamedTuple):
    roster_id: str
    name: str
    email: str
    account: Account | None = None
    has_joined: bool = False
    """Whether the student has an account that they can sign in to."""
    section: str = ""
    """It may name several, with semicolons between them. Ask `is_in`."""
    team: str = ""
    """The one team's name in the file, or nothing."""
    login: str = ""
    canvas_id: str = ""
    """What a course system calls the student in the names of hand-ins."""

    def is_in(self, section: str) -> bool:
        """Whether this is one of the student's sections. Only a semicolon parts them."""
        # Reading a list from Canvas or Moodle may have put one for a comma or an "and" within a name.
        name = _BETWEEN_PIECES.join(map(re.escape, re.split(_BETWEEN_PIECES, " ".join(section.split()))))
        return bool(name and re.search(f"(^|; ?){name}($| ?;)", self.section, re.IGNORECASE))

    @property
    def target(self) -> Target:
        return Target(self.account) if self.account else Target(roster_id=self.roster_id)


def split_sections(text: str) -> set[str]:
    """The pieces of a cell, for telling whether it has grown. They need not be whole sections."""
    return set(filter(None, re.split(_BETWEEN_PIECES, text)))


def read_students(connection: Connection, **where: object) -> list[Student]:
    query = select(*STUDENTS.c["roster_id", "account_id", *_TEXTS]).filter_by(**where)
    query = query.add_columns(ACCOUNTS.c.name, HAS_OWNER).outerjoin(ACCOUNTS)
    return sorted(
        Student(roster_id, name, email, key and Account(key, username), bool(has_owner), *texts)
        for roster_id, key, name, email, *texts, username, has_owner in connection.execute(query)
    )


def save_student(connection: Connection, student: Student) -> None:
    fields = {text: getattr(student, text) for text in _TEXTS}
    fields["account_id"] = student.account.id if student.account else None
    if not connection.execute(STUDENTS.update().filter_by(roster_id=student.roster_id), fields).rowcount:
        connection.execute(STUDENTS.insert(), {"roster_id": student.roster_id, **fields})
    if student.account:
        drop_links(connection, Target(roster_id=student.roster_id))
    notify(connection, CREDENTIALS)


def change_roster_id(connection: Connection, student: Student, roster_id: str) -> None:
    """The student keeps their account, and any link that they were sent."""
    moved = student._replace(roster_id=roster_id)
    # The links refer to the row, so the new one must be there before the old one goes.
    save_student(connection, moved._replace(account=None))
    connection.execute(LINKS.update().filter_by(roster_id=student.roster_id).values(roster_id=roster_id))
    connection.execute(STUDENTS.delete().filter_by(roster_id=student.roster_id))
    save_student(connection, moved)


def drop_student(connection: Connection, student: Student) -> None:
    if not student.has_joined:
        drop_links(connection, student.target)
    connection.execute(STUDENTS.delete().filter_by(roster_id=student.roster_id))
    notify(connection, CREDENTIALS)
