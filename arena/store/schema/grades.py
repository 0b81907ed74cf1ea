"""The SQL tables of baselines, their games, and extensions. A grade is worked out from these."""

from sqlalchemy import Double
from sqlmodel import Field

from arena.store.schema.base import OfGame, OfLeagueAccount, of_a_game


class BaselineRow(OfLeagueAccount, table=True):
    """Its code is its account's submissions."""

    name: str
    pass_mark: float = Field(sa_type=Double)
    points: float = Field(sa_type=Double)


class BaselineGameRow(OfGame, table=True):
    __table_args__ = (of_a_game(),)

    ordinal: int
    """Its place in its series, from 0. A game that is played again keeps it."""
    position: int
    """The side of the bot that is measured. The baseline has all the others."""
    deadline: float | None = Field(sa_type=Double)
    """The league's deadline that it is graded for. None in a trial."""


class ExtensionRow(OfLeagueAccount, table=True):
    until: float = Field(sa_type=Double)
