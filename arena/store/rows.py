"""The ways of reading and writing rows that the store's modules share."""

from collections.abc import Iterable, Sequence
from typing import Any, TypeVar

from sqlalchemy import Connection, Engine, Executable, Row, Select, Table

from arena.model import Account, Entrant, Json, Kind

AnyRow = Row[*tuple[Any, ...]]
_Value = TypeVar("_Value")


def fetch(engine: Engine, query: Executable) -> Sequence[AnyRow]:
    """All the rows of one query."""
    with engine.connect() as connection:
        return connection.execute(query).all()


def fetch_value(engine: Engine, query: Select[_Value]) -> _Value | None:
    """The first value that a query gives, if it gives any."""
    with engine.connect() as connection:
        return connection.scalar(query)


def add_rows(connection: Connection, table: Table, rows: Iterable[Json], **common: object) -> None:
    """Insert the rows, if there are any, each with the columns that they have in common."""
    if whole := [common | row for row in rows]:
        connection.execute(table.insert(), whole)


def replace_row(connection: Connection, table: Table, **row: object) -> None:
    """Insert a row in place of any that has its primary key."""
    connection.execute(table.delete().where(*(column == row[column.name] for column in table.primary_key)))
    connection.execute(table.insert(), row)


def account_in(row: AnyRow) -> Account:
    """The account of a row that has its `account_id` and its `name`."""
    return Account(row.account_id, row.name)


def entrant_in(row: AnyRow) -> Entrant:
    """The same for an entrant. The participants of reported matches have no versions."""
    return Entrant(account_in(row), Kind(row.kind), getattr(row, "version", 0))


def entrant_columns(entrant: Entrant) -> Json:
    return {"account_id": entrant.account.id, "kind": str(entrant.kind), "version": entrant.version}
