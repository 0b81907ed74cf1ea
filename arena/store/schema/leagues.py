"""The SQL tables of leagues, the nodes that own them, and what they keep of each bot and rating."""

from typing import Any

from sqlalchemy import JSON, BigInteger, Double, Index, false
from sqlmodel import Field

from arena.store.schema.base import OfLeague, OfLeagueAccount, SchemaRow


class LeagueRow(SchemaRow, table=True):
    name: str = Field(primary_key=True)
    game: str
    config: dict[str, Any] = Field(sa_type=JSON)
    """Its settings as last served, for commands that are not given the file."""
    owner: int | None = None
    epoch: int = Field(default=0, sa_type=BigInteger)
    """Counts its owners."""
    commits: int = Field(default=0, sa_type=BigInteger)
    """Counts the present owner's commits."""
    source: str = Field(default="file", sa_column_kwargs={"server_default": "file"})
    config_file: str = Field(default="", sa_column_kwargs={"server_default": ""})
    revision: int = Field(default=0, sa_column_kwargs={"server_default": "0"})
    """Counts the changes to its settings."""


class DeletedLeagueRow(SchemaRow, table=True):
    """Where a deleted league's counts stood. A new one of its name goes on, so that no node confuses them."""

    name: str = Field(primary_key=True)
    epoch: int = Field(sa_type=BigInteger)
    revision: int


class LeagueFileRow(OfLeague, table=True):
    """A file that was uploaded for a setting, such as a book. The setting's value is its name."""

    setting: str = Field(primary_key=True)
    content: bytes


class ViewerRow(SchemaRow, table=True):
    """The HTML with which a program's finished games are shown."""

    sha256: str = Field(primary_key=True)
    content: bytes


class NodeRow(SchemaRow, table=True):
    id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    address: str
    leagues: list[str] = Field(sa_type=JSON)
    secret: str


class BotRow(OfLeagueAccount, table=True):
    """What a bot carries over a restart. A reconchess client says `ranked` only once, when it starts."""

    version: int
    ranked: bool
    max_games: int
    faults: int
    paused_until: float | None = Field(sa_type=Double)
    lifted_at: float | None = Field(sa_type=Double)


class SampleRow(SchemaRow, table=True):
    """A fitted rating as it once stood."""

    __table_args__ = (Index("ix_samples_entrant", "league", "account_id", "kind", "version", "at"),)

    id: int | None = Field(default=None, primary_key=True)
    league: str = Field(foreign_key="leagues.name")
    account_id: int = Field(foreign_key="accounts.id")
    kind: str
    version: int
    at: float = Field(sa_type=Double)
    games: int
    rating: float = Field(sa_type=Double)
    elo: float = Field(sa_type=Double)
    bound: float = Field(sa_type=Double)
    by_points: bool = Field(default=False, sa_column_kwargs={"server_default": false()})
    """Whether `elo` holds a mean. A league can change its rule set, and the two do not compare."""
