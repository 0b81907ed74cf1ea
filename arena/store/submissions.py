"""Submissions, and their code by its SHA-256, kept here so that a backup has it. Call these in a thread."""

from contextlib import suppress
from enum import StrEnum
from functools import partial
from typing import IO, NamedTuple

from sqlalchemy import Connection, Engine, select
from sqlalchemy.exc import IntegrityError

from arena.model import Account, Json
from arena.store.rows import fetch_value
from arena.store.schema.tables import ACCOUNTS, ARCHIVE_PIECES, ARCHIVES, SUBMISSIONS

# A stored format: an upload that was cut short is finished by the next, which must cut it alike.
_PIECE_BYTES = 1 << 20


class SubmissionState(StrEnum):
    CHECKING = "checking"
    PASSED = "passed"
    """It passed its check, and waits for an earlier one's, or for the league to take submissions again."""
    ACCEPTED = "accepted"
    REJECTED = "rejected"


class Submission(NamedTuple):
    account: Account
    number: int
    """Counts the account's submissions in the league, from 1."""
    sha256: str
    received_at: float
    sender: str
    """The name of whoever handed it in, who may be a team's member or an admin."""
    note: str
    state: SubmissionState = SubmissionState.CHECKING
    version: int | None = None
    pins: str = ""
    """The versions and hashes of the packages that its check installed."""

    @property
    def is_open(self) -> bool:
        return self.state in (SubmissionState.CHECKING, SubmissionState.PASSED)

    @property
    def has_passed(self) -> bool:
        return self.state in (SubmissionState.PASSED, SubmissionState.ACCEPTED)


def read_submissions(connection: Connection, league: str) -> list[Submission]:
    """A league's submissions, with each account's in order."""
    query = select(*ACCOUNTS.c["id", "name"], *SUBMISSIONS.c[Submission._fields[1:]]).join(SUBMISSIONS)
    rows = connection.execute(query.where(SUBMISSIONS.c.league == league).order_by(SUBMISSIONS.c.number))
    return [
        Submission(Account(*row[:2]), *row[2:])._replace(state=SubmissionState(row.state)) for row in rows
    ]


def add_submission(connection: Connection, league: str, submission: Submission) -> None:
    values = submission._asdict() | _key(league, submission) | {"output": b""}
    del values["account"]
    connection.execute(SUBMISSIONS.insert(), values)


def save_outcome(connection: Connection, league: str, submission: Submission, output: str | None) -> None:
    values: Json = {"state": str(submission.state), "version": submission.version, "pins": submission.pins}
    if output is not None:
        values["output"] = output.encode(errors="replace")
    connection.execute(SUBMISSIONS.update().filter_by(**_key(league, submission)).values(values))


def read_output(engine: Engine, league: str, submission: Submission) -> str:
    query = select(SUBMISSIONS.c.output).filter_by(**_key(league, submission))
    return (fetch_value(engine, query) or b"").decode()


def _key(league: str, submission: Submission) -> Json:
    return {"league": league, "account_id": submission.account.id, "number": submission.number}


def add_archive(engine: Engine, sha256: str, file: IO[bytes]) -> None:
    """Store a file with that hash, unless it is there. Each piece is a commit of its own."""
    if archive_size(engine, sha256) is not None:
        return
    for number, content in enumerate(iter(partial(file.read, _PIECE_BYTES), b"")):
        with suppress(IntegrityError), engine.begin() as connection:
            connection.execute(ARCHIVE_PIECES.insert().values(sha256=sha256, number=number, content=content))
    with suppress(IntegrityError), engine.begin() as connection:
        connection.execute(ARCHIVES.insert(), {"sha256": sha256, "size": file.tell()})


def archive_size(engine: Engine, sha256: str) -> int | None:
    return fetch_value(engine, select(ARCHIVES.c.size).filter_by(sha256=sha256))


def read_piece(engine: Engine, sha256: str, number: int) -> bytes:
    """One piece of an archive. It is empty after the last."""
    query = select(ARCHIVE_PIECES.c.content).filter_by(sha256=sha256, number=number)
    return fetch_value(engine, query) or b""
