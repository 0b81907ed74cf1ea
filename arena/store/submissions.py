"""Each account's submissions in a league. These block, so call them in a thread."""

from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, Engine, select

from arena.model import Account, Json
from arena.store.rows import fetch
from arena.store.schema.tables import ACCOUNTS, SUBMISSIONS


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
    values: Json = {"state": str(submission.state), "version": submission.version}
    if output is not None:
        values["output"] = output.encode(errors="replace")
    connection.execute(SUBMISSIONS.update().filter_by(**_key(league, submission)).values(values))


def read_output(engine: Engine, league: str, submission: Submission) -> str:
    rows = fetch(engine, select(SUBMISSIONS.c.output).filter_by(**_key(league, submission)))
    return bytes(rows[0].output).decode() if rows else ""


def _key(league: str, submission: Submission) -> Json:
    return {"league": league, "account_id": submission.account.id, "number": submission.number}
