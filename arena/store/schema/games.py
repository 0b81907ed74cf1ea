"""The SQL tables of games. `matches` holds every game and result, whether refereed, reported or imported."""

from typing import Any

from sqlalchemy import JSON, BigInteger, Double, Index, false, text
from sqlmodel import Field

from arena.store.schema.base import OfGame, OfLeague, of_a_game

_WITHOUT_ROWID = {"sqlite_with_rowid": False}
_IS_RUNNING = text("ended_at IS NULL")
_ENDING = ("ended_at", "match_number", "score", "reason")


def _of_ended(name: str, *columns: str) -> Index:
    """Running games stay out of it, and so do the queries that do not go by ending time."""
    has_ended = text("ended_at IS NOT NULL")
    return Index(name, *columns, sqlite_where=has_ended, postgresql_where=has_ended)


class GameRow(OfLeague, table=True):
    __tablename__ = "matches"
    __table_args__ = (
        Index("ix_matches_running", "league", sqlite_where=_IS_RUNNING, postgresql_where=_IS_RUNNING),
        _of_ended("ix_matches_ended", "league", "ended_at", "number"),
    )

    number: int = Field(primary_key=True)
    game: str
    terms: dict[str, Any] = Field(sa_type=JSON)
    origin: str
    scheduled_at: float = Field(sa_type=Double)
    ended_at: float | None = Field(default=None, sa_type=Double)
    reason: str | None = None
    source: str
    state: str
    details: dict[str, Any] | None = Field(default=None, sa_type=JSON)


class SeatRow(OfGame, table=True):
    __table_args__ = (
        # Without the score in them, SQLite would rather walk the whole league by its primary key.
        Index("ix_seats_account", "league", "account_id", "kind", "match_number", "score"),
        Index("ix_seats_version", "league", "account_id", "kind", "version", "match_number", "score"),
        _of_ended("ix_seats_account_ended", "league", "account_id", "kind", *_ENDING),
        _of_ended("ix_seats_version_ended", "league", "account_id", "kind", "version", *_ENDING),
        of_a_game(),
        _WITHOUT_ROWID,
    )

    position: int = Field(primary_key=True)
    account_id: int = Field(foreign_key="accounts.id")
    kind: str
    version: int
    score: float | None = Field(default=None, sa_type=Double)
    """None while the game runs, and for good if it ends without a result."""
    faction: str | None = None
    code: str | None = None
    """The SHA-256 of the submission that played, if the seat was hosted."""
    ended_at: float | None = Field(default=None, sa_type=Double)
    """It repeats the game's, so that one index can order and filter a player's games."""
    reason: str | None = None
    """Why the side went out, or else why the game ended."""
    place: int | None = None
    """This and `points` are None in a reported result, and in a game that an earlier release stored."""
    points: float | None = Field(default=None, sa_type=Double)
    out: bool = Field(default=False, sa_column_kwargs={"server_default": false()})


class LogRow(OfGame, table=True):
    """A finished game's events, packed."""

    __table_args__ = (of_a_game(),)

    packed: bytes


class EventRow(OfGame, table=True):
    """One line of a running game's log."""

    __table_args__ = (of_a_game(), _WITHOUT_ROWID)

    number: int = Field(primary_key=True)
    verb: str
    position: int | None
    action: str | None
    seconds: float = Field(sa_type=Double)
    digest: int | None = Field(default=None, sa_type=BigInteger)


class ClockRow(OfLeague, table=True):
    """A league's running clocks as last read. One row holds them all, since all are written together."""

    readings: list[Any] = Field(sa_type=JSON)
