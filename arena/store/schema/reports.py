"""The SQL tables of reported, imported and corrected results. `meetings` holds the reported matches."""

from typing import Any

from sqlalchemy import JSON, Double, ForeignKeyConstraint, Index, LargeBinary
from sqlmodel import Field

from arena.store.schema.base import OfGame, OfLeague, SchemaRow, of_a_game


def _of_a_match() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["league", "meeting"], ["meetings.league", "meetings.id"])


class MatchRow(OfLeague, table=True):
    """What players call a match: one game or a series. Each of its games becomes a row of `matches`."""

    __tablename__ = "meetings"
    __table_args__ = (
        Index("ix_meetings_party", "league", "party", "id"),
        Index("ix_meetings_opener", "league", "opener_id", "opened_at"),
        Index("ix_meetings_status", "league", "status", "id"),
    )

    id: int = Field(primary_key=True)
    party: str
    """The same for all matches of the same entrants."""
    opener_id: int = Field(foreign_key="accounts.id")
    opened_at: float = Field(sa_type=Double)
    details: dict[str, Any] = Field(sa_type=JSON)
    status: str
    changed_at: float = Field(sa_type=Double)


class OfMatch(SchemaRow):
    league: str = Field(primary_key=True)
    meeting: int = Field(primary_key=True)


class ParticipantRow(OfMatch, table=True):
    __table_args__ = (Index("ix_participants_account", "league", "account_id", "meeting"), _of_a_match())

    position: int = Field(primary_key=True)
    account_id: int = Field(foreign_key="accounts.id")
    kind: str
    faction: str


class StatementRow(OfMatch, table=True):
    """What a player said of a match. Only ever appended."""

    __table_args__ = (Index("ix_statements_key", "league", "account_id", "key"), _of_a_match())

    number: int = Field(primary_key=True)
    account_id: int = Field(foreign_key="accounts.id")
    verb: str
    at: float = Field(sa_type=Double)
    claim: dict[str, Any] | None = Field(sa_type=JSON)
    note: str
    key: str


class MatchResultRow(OfGame, table=True):
    __tablename__ = "meeting_results"
    __table_args__ = (Index("ix_meeting_results_meeting", "league", "meeting"), _of_a_match(), of_a_game())

    meeting: int


class ReplayRow(SchemaRow, table=True):
    """A replay file, only ever appended. Each account's latest for a result is the one on show."""

    __table_args__ = (
        Index("ix_replays_result", "league", "match_number"),
        Index("ix_replays_account", "account_id", "at"),
        of_a_game(),
    )

    id: int | None = Field(default=None, primary_key=True)
    league: str
    match_number: int
    account_id: int = Field(foreign_key="accounts.id")
    at: float = Field(sa_type=Double)
    name: str
    size: int
    sha256: str
    content: bytes = Field(sa_type=LargeBinary)


class RulingRow(SchemaRow, table=True):
    """An admin's correction of one result. Only ever appended."""

    __table_args__ = (Index("ix_rulings_result", "league", "match_number"), of_a_game())

    id: int | None = Field(default=None, primary_key=True)
    league: str
    match_number: int
    at: float = Field(sa_type=Double)
    organiser: str
    state: str
    reason: str


class TournamentRow(OfLeague, table=True):
    position: int = Field(primary_key=True)
    name: str
    official: bool
    category: str
    rules: str
    winners: list[Any] = Field(sa_type=JSON)
    """An account's id and a kind for each."""
    won_at: float | None = Field(sa_type=Double)


class SeasonEndRow(OfLeague, table=True):
    at: float = Field(primary_key=True, sa_type=Double)


class ImportedRow(OfGame, table=True):
    """A row of a results file that the league has."""

    __tablename__ = "imported"
    __table_args__ = (of_a_game(),)

    identity: str
    replay: str
    """A file's name or a link, as the row gave it."""
    import_number: int | None
    """The same for the rows of files that had rows in common. None once a later import has replaced it."""
    file_is_known: bool
    """False if it is not on record which earlier rows its file also had."""


class SkippedRow(OfLeague, table=True):
    """A run of numbers that an earlier release used up without making a result."""

    __tablename__ = "skipped_numbers"

    first: int = Field(primary_key=True)
    last: int
