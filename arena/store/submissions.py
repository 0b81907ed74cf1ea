"""The rows of submissions. Call these in a thread."""

from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, Engine, select, union

from arena.model import Account, Entrant, Json, Kind, Origin
from arena.store.rows import fetch, fetch_value
from arena.store.schema.tables import (
    ACCOUNTS,
    CUT_OFFS,
    EXTENSIONS,
    GAMES,
    HAS_STAKES,
    SEATS,
    STANDS,
    SUBMISSIONS,
)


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
    pruned_at: float | None = None
    """When an admin deleted its code."""

    @property
    def entrant(self) -> Entrant:
        """The version that it became."""
        return Entrant(self.account, Kind.BOT, self.version or 0)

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
    values["pruned_at"] = submission.pruned_at
    if output is not None:
        values["output"] = output.encode(errors="replace")
    connection.execute(SUBMISSIONS.update().filter_by(**_key(league, submission)).values(values))


def read_output(engine: Engine, league: str, submission: Submission) -> str:
    query = select(SUBMISSIONS.c.output).filter_by(**_key(league, submission))
    return (fetch_value(engine, query) or b"").decode()


def _key(league: str, submission: Submission) -> Json:
    return {"league": league, "account_id": submission.account.id, "number": submission.number}


def read_cut_off_times(engine: Engine, league: str) -> list[float]:
    """Those of deadlines, tournaments and extensions."""
    times = (select(column).filter_by(league=league) for column in (CUT_OFFS.c.at, EXTENSIONS.c.until))
    return [row[0] for row in fetch(engine, union(*times))]


def versions_with_results(engine: Engine, league: str, only_tournaments: bool) -> set[tuple[int, int | None]]:
    """The account id and version of each bot in a game that is running, or whose result stands."""
    counts = (GAMES.c.origin == Origin.TOURNAMENT) if only_tournaments else HAS_STAKES
    query = select(*SEATS.c["account_id", "version"]).select_from(GAMES.join(SEATS)).distinct()
    query = query.where(GAMES.c.league == league, SEATS.c.kind == Kind.BOT)
    rows = fetch(engine, query.where(GAMES.c.ended_at.is_(None) | (STANDS & counts)))
    return {(row.account_id, row.version) for row in rows}
