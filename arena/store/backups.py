"""Copying a whole database to a backup and back. No table is named here: the migrations say what there is."""

import time
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Connection, MetaData, Table, func, select
from sqlalchemy.dialects.postgresql import REGCLASS

from arena.model import SetupError
from arena.store import database
from arena.store.backup_file import Header, Rows, check_backup, read_rows, write_backup
from arena.store.coordination import is_served
from arena.store.database import Location, describe, is_shared, migrate

_ALEMBIC_TABLE = "alembic_version"
_ROWS_AT_ONCE = 1000
_BLOB_BYTES_AT_ONCE = 4 << 20


def back_up(location: Location, path: Path, *, replace: bool = False) -> Counter[str]:
    """Copy one moment of a database of any revision, served or not. Returns each table's row count."""
    database.require_file(location)
    counts: Counter[str] = Counter()
    with _transaction(location, "back up", exclusive=False) as connection:
        if not is_shared(connection):
            # sqlite3 opens no transaction for reading.
            connection.exec_driver_sql("BEGIN")
        revision = database.require_revision(connection, location)
        with closing(_read_all(connection, revision)) as contents:
            write_backup(path, Header(revision, time.time()), _counting(contents, counts), replace=replace)
    return counts


def restore(path: Path, location: Location) -> Counter[str]:
    """Load all of a backup into an empty database, or none of it. Returns each table's row count."""
    revision = check_backup(path).revision
    if revision not in database.known_revisions():
        raise SetupError(f"A newer Arena wrote {path}. Upgrade this one to restore it.")
    counts: Counter[str] = Counter()
    with _transaction(location, "restore into", exclusive=True) as connection:
        # A server that starts now waits for this lock.
        database.lock_schema(connection)
        _clear(connection, describe(location))
        migrate(connection, revision)
        for rows in _counting(read_rows(path), counts):
            # Columns without types pass JSON on as the text that it is.
            insert = sa.table(rows.table, *map(sa.column, rows.columns)).insert()
            connection.execute(insert, [dict(zip(rows.columns, row, strict=True)) for row in rows.values])
        if is_shared(connection):
            for table in _tables_at(revision):
                _catch_up(connection, table)
        migrate(connection)
    return counts


@contextmanager
def _transaction(location: Location, purpose: str, *, exclusive: bool) -> Iterator[Connection]:
    with database.connect(location, exclusive=exclusive) as engine:
        if is_shared(engine) and not exclusive:
            engine = engine.execution_options(isolation_level="REPEATABLE READ", postgresql_readonly=True)
        with database.explaining(f"Cannot {purpose} {describe(location)}"), engine.begin() as connection:
            if is_shared(connection):
                # A slow disk may keep the transaction idle for longer than a server's ever is.
                connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")
                connection.exec_driver_sql("SET LOCAL statement_timeout = 0")
                connection.exec_driver_sql("SET LOCAL extra_float_digits = 3")
            yield connection


def _tables_at(revision: str) -> list[Table]:
    """The tables of that revision, each after those that it refers to."""
    schema, engine = MetaData(), sa.create_engine("sqlite://")
    with engine.begin() as connection:
        migrate(connection, revision)
        schema.reflect(connection)
    engine.dispose()
    return [table for table in schema.sorted_tables if table.name != _ALEMBIC_TABLE]


def _read_all(connection: Connection, revision: str) -> Generator[Rows]:
    for table in _tables_at(revision):
        at_once, names = _ROWS_AT_ONCE, [str(column.name) for column in table.c]
        for column in table.c:
            if isinstance(column.type, sa.LargeBinary):
                longest = connection.scalar(select(func.max(func.length(column)))) or 1
                at_once = max(1, min(at_once, _BLOB_BYTES_AT_ONCE // longest))
        query = select(*map(_as_stored, table.c)).order_by(*table.primary_key)
        with connection.execute(query.execution_options(yield_per=at_once)) as result:
            for rows in result.partitions():
                yield Rows(str(table.name), names, [list(row) for row in rows])


def _as_stored(column: sa.Column[Any]) -> sa.ColumnElement[Any]:
    return sa.cast(column, sa.Text) if isinstance(column.type, sa.JSON) else column


def _counting(contents: Iterable[Rows], counts: Counter[str]) -> Iterator[Rows]:
    for rows in contents:
        counts[rows.table] += len(rows.values)
        yield rows


def _clear(connection: Connection, name: str) -> None:
    """Refuses a database that is in use or holds any row, and drops Arena's empty tables."""
    if is_shared(connection) and is_served(connection):
        raise SetupError(f"An Arena server is using {name}. Restore into a new database.")
    for table in sa.inspect(connection).get_table_names():
        if table != _ALEMBIC_TABLE and connection.scalar(select(1).select_from(sa.table(table)).limit(1)):
            raise SetupError(f"There is data in {name}, which is untouched. Restore into a new database.")
    if revision := database.revision_of(connection):
        for empty in reversed(_tables_at(revision)):
            empty.drop(connection)
        connection.execute(sa.table(_ALEMBIC_TABLE).delete())


def _catch_up(connection: Connection, table: Table) -> None:
    """Update PostgreSQL's sequences and statistics, which know nothing of rows that came numbered."""
    name = connection.dialect.identifier_preparer.format_table(table)
    for column in table.primary_key:
        if sequence := connection.scalar(select(func.pg_get_serial_sequence(name, str(column.name)))):
            # With no rows the maximum is NULL, and setval does nothing.
            connection.execute(select(func.setval(sa.cast(sequence, REGCLASS), func.max(column))))
    connection.exec_driver_sql(f"ANALYZE {name}")
