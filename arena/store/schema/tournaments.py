"""The SQL tables of the tournaments that the server runs. Those of reported ladders are in `reports.py`."""

from typing import Any

from sqlalchemy import JSON, ForeignKeyConstraint
from sqlmodel import Field

from arena.store.schema.base import OfLeague, SchemaRow, of_a_game


def _of_a_tournament() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(
        ["league", "tournament"], ["scheduled_tournaments.league", "scheduled_tournaments.name"]
    )


class ScheduledTournamentRow(OfLeague, table=True):
    name: str = Field(primary_key=True)
    record: dict[str, Any] = Field(sa_type=JSON)


class OfTournament(SchemaRow):
    league: str = Field(primary_key=True)
    tournament: str = Field(primary_key=True)


class TournamentFileRow(OfTournament, table=True):
    """A file that was uploaded for a setting, such as a book."""

    __table_args__ = (_of_a_tournament(),)

    setting: str = Field(primary_key=True)
    content: bytes


class TournamentRoundRow(OfTournament, table=True):
    __table_args__ = (_of_a_tournament(),)

    number: int = Field(primary_key=True)
    plan: dict[str, Any] = Field(sa_type=JSON)


class TournamentGameRow(OfTournament, table=True):
    """Says which planned game a game is. One that had to be played again has several rows."""

    __table_args__ = (_of_a_tournament(), of_a_game())

    match_number: int = Field(primary_key=True)
    round: int
    first: int
    second: int
    """-1 in a solo game."""
    number: int
    others: str = Field(sa_column_kwargs={"server_default": ""})
    """The seeds of the sides after the second, with spaces between them."""
    absent: str = Field(sa_column_kwargs={"server_default": ""})
    """The sides without which it was played, in the same form."""


class TournamentForfeitRow(OfTournament, table=True):
    __table_args__ = (_of_a_tournament(),)

    round: int = Field(primary_key=True)
    first: int = Field(primary_key=True)
    second: int = Field(primary_key=True)
    number: int = Field(primary_key=True)
    outcome: str
    others: str = Field(primary_key=True, sa_column_kwargs={"server_default": ""})
