"""The usernames that the roster rules out. These block on the database."""

from sqlalchemy import Connection

from arena.model import Refusal
from arena.service.roster.matching import loosely
from arena.store.roster import read_students


def check_not_a_roster_id(connection: Connection, name: str) -> None:
    """Usernames are public, so none may give away what only admins see of a student."""
    if loosely(name) in {loosely(student.roster_id) for student in read_students(connection)}:
        raise Refusal("invalid", "Everyone sees a username, so it cannot be a student's id. Choose another.")


def check_student_username(connection: Connection, name: str) -> None:
    check_not_a_roster_id(connection, name)
    if "@" in name:
        raise Refusal(
            "invalid", "Everyone sees a username, so it cannot be an email address. Choose another."
        )
