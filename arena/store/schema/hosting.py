"""The SQL tables of hosted bots: their code, their submissions, and how each fared in a game."""

from sqlalchemy import JSON, BigInteger, Double, Index
from sqlmodel import Field

from arena.store.schema.base import OfGame, OfLeague, OfLeagueAccount, SchemaRow, of_a_game


class ArchiveRow(SchemaRow, table=True):
    """A zip of submitted code. This row is written after its last piece."""

    sha256: str = Field(primary_key=True)
    size: int = Field(sa_type=BigInteger)


class ArchivePieceRow(SchemaRow, table=True):
    """A megabyte of a zip that an earlier release stored whole."""

    sha256: str = Field(primary_key=True)
    number: int = Field(primary_key=True)
    content: bytes


class CodePieceRow(OfLeague, table=True):
    """Code is in pieces, so that each file is stored once, and none is ever whole in memory."""

    digest: bytes = Field(primary_key=True)
    content: bytes


class CodeListRow(OfLeague, table=True):
    sha256: str = Field(primary_key=True)
    pieces: bytes
    """The digest and size of each piece of that zip, in order."""


class SubmissionRow(OfLeagueAccount, table=True):
    number: int = Field(primary_key=True)
    """Counts the account's submissions in the league."""
    sha256: str = Field(foreign_key="archives.sha256")
    received_at: float = Field(sa_type=Double)
    sender: str
    note: str
    state: str
    version: int | None = None
    pins: str = ""
    pruned_at: float | None = Field(default=None, sa_type=Double)
    output: bytes
    """The check's, as UTF-8. PostgreSQL's text cannot hold all that a program may print."""
    needs: list[str] = Field(sa_type=JSON)
    can_resume: bool
    """Neither this nor `needs` is used. Both have defaults in the database."""


class SeatReportRow(OfGame, table=True):
    __table_args__ = (of_a_game(), Index("ix_seat_reports_at", "league", "at"))

    position: int = Field(primary_key=True)
    at: float = Field(sa_type=Double)
    packed: bytes


class RunnerTokenRow(SchemaRow, table=True):
    name: str = Field(primary_key=True)
    digest: str = Field(unique=True)
    created_at: float = Field(sa_type=Double)
    is_local: bool
    """Made by a server for the runner that it starts itself."""
