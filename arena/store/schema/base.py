"""What every SQL table is made from."""

import re

from sqlalchemy import ForeignKeyConstraint, MetaData, Table
from sqlalchemy.orm import declared_attr
from sqlmodel import Field, SQLModel


class SchemaRow(SQLModel):
    """A table's row. Unless it names its table, `CutOffRow` is a row of `cut_offs`."""

    # Named constraints are what lets a later migration alter them on SQLite.
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(referred_table_name)s",
            "uq": "uq_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_name)s",
        }
    )

    @declared_attr.directive
    @classmethod
    def __tablename__(cls) -> str:
        return "_".join(re.findall("[A-Z][a-z]+", cls.__name__.removesuffix("Row"))).lower() + "s"


class OfLeague(SchemaRow):
    """A row whose key begins with its league. The other `Of` classes begin a key likewise."""

    league: str = Field(primary_key=True, foreign_key="leagues.name")


class OfLeagueAccount(OfLeague):
    account_id: int = Field(primary_key=True, foreign_key="accounts.id")


class OfGame(SchemaRow):
    league: str = Field(primary_key=True)
    match_number: int = Field(primary_key=True)


def of_a_game() -> ForeignKeyConstraint:
    return ForeignKeyConstraint(["league", "match_number"], ["matches.league", "matches.number"])


def core(row: type[SchemaRow]) -> Table:
    """The plain table, for the bulk work where the ORM is too slow."""
    return SchemaRow.metadata.tables[str(row.__tablename__)]
