"""Opening the database, SQLite or PostgreSQL, and bringing its schema up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

import alembic.command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock, Timeout
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from arena.model import SetupError
from arena.store import postgresql

FILE_NAME = "arena.sqlite3"
_MIGRATION_LOCK = 0x41524E41
_OLDEST_SQLITE = (3, 35)
"""The first with RETURNING and DROP COLUMN."""

Location = Path | URL


class DatabaseInUse(SetupError):
    """Another server has locked the SQLite file."""


def locate(data: Path, url: str | None) -> Location:
    """The database that the options --data and --database name."""
    if not url:
        return data / FILE_NAME
    with suppress(ArgumentError, ValueError):
        parsed = make_url(url)
        if parsed.drivername in ("postgres", "postgresql", "postgresql+psycopg"):
            return parsed.set(drivername="postgresql+psycopg")
        if parsed.drivername == "sqlite" and parsed.database and parsed.database != ":memory:":
            return Path(parsed.database)
    # The URL may hold a password, so it is not repeated.
    raise SetupError("--database must be postgresql://USER@HOST/NAME or an SQLite file, sqlite:///PATH.")


def describe(location: Location) -> str:
    """The database's name for a message, without any password."""
    return str(location) if isinstance(location, Path) else f"the PostgreSQL database {location.database}"


def require_file(location: Location) -> None:
    """Refuse an SQLite file that does not exist, which connecting would make."""
    if isinstance(location, Path) and not location.is_file():
        raise SetupError(f"There is no database at {location}. Pass the server's --data or --database.")


def is_shared(engine: Engine | Connection) -> bool:
    """Whether other nodes may be serving from it too."""
    return engine.dialect.name == "postgresql"


@contextmanager
def open_database(location: Location) -> Iterator[Engine]:
    """Open a server's database: made if need be, migrated, and on SQLite locked against any other."""
    with connect(location, exclusive=True) as engine:
        with _explained(location):
            if is_shared(engine):
                postgresql.refuse_transaction_pooling(engine)
            with engine.begin() as connection:
                migrate(connection)
        yield engine


@contextmanager
def open_beside_server(location: Location) -> Iterator[Engine]:
    """Open the database whether or not a server is running. This makes and migrates nothing."""
    require_file(location)
    with connect(location, exclusive=False) as engine:
        with _explained(location), engine.connect() as connection:
            revision = require_revision(connection, location)
        if revision != known_revisions()[0]:
            raise SetupError(
                f"An older Arena wrote {describe(location)}. Run `arena serve` once to migrate it."
            )
        yield engine


@contextmanager
def connect(location: Location, *, exclusive: bool) -> Iterator[Engine]:
    with ExitStack() as stack:
        with _explained(location):
            if isinstance(location, URL):
                engine = postgresql.engine_for_queries(location)
            else:
                _refuse_old_sqlite()
                # The file holds password hashes and the hidden state of running games.
                location.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                if exclusive:
                    stack.enter_context(FileLock(f"{location.resolve()}.lock", blocking=False))
                if not location.exists():
                    location.touch(mode=0o600)
                engine = _sqlite(location)
            stack.callback(engine.dispose)
            engine.connect().close()
        yield engine


def revision_of(connection: Connection) -> str | None:
    revision = MigrationContext.configure(connection).get_current_revision()
    if revision is not None and revision not in known_revisions():
        raise SetupError(
            "The database was written by a newer Arena, and is untouched. Upgrade this one to open it."
        )
    return revision


def require_revision(connection: Connection, location: Location) -> str:
    if (revision := revision_of(connection)) is None:
        raise SetupError(f"Arena has never used {describe(location)}.")
    return revision


def lock_schema(connection: Connection) -> None:
    """Lock the schema until the caller's transaction ends."""
    if is_shared(connection):
        connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})")
    elif not getattr(connection.connection.driver_connection, "in_transaction", False):
        # sqlite3 opens no transaction for DDL.
        connection.exec_driver_sql("BEGIN IMMEDIATE")


def migrate(connection: Connection, revision: str = "head") -> None:
    """Upgrade the schema in the caller's transaction, so that a failure leaves none of it half made."""
    lock_schema(connection)
    if revision_of(connection) != known_revisions()[0]:
        alembic.command.upgrade(_alembic(connection=connection), revision)


@contextmanager
def explaining(failure: str, kind: type[DBAPIError] = DBAPIError) -> Iterator[None]:
    """Turn the database's error into a SetupError that says what failed, and why."""
    try:
        yield
    except kind as error:
        raise SetupError(f"{failure}: {first_line(error)}.") from error


def first_line(error: DBAPIError) -> str:
    return str(error.orig).strip().partition("\n")[0].rstrip(".")


@contextmanager
def _explained(location: Location) -> Iterator[None]:
    try:
        with explaining(f"Cannot open {describe(location)}"):
            yield
    except Timeout as error:
        raise DatabaseInUse(
            f"Another Arena server is using {location}. Stop it, or choose other --data."
            " Only PostgreSQL can be shared."
        ) from error
    except OSError as error:
        raise SetupError(f"Cannot keep data in {describe(location)}: {error.strerror}.") from error


def _refuse_old_sqlite() -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise SetupError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and Arena needs"
            f" {'.'.join(map(str, _OLDEST_SQLITE))} or later. Nothing was written. Install Arena in a Python"
            " that brings its own SQLite, as those of uv and conda do, or use PostgreSQL with --database."
        )


def _sqlite(path: Path) -> Engine:
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, connect_args={"timeout": 10}, hide_parameters=True, max_overflow=-1)

    @event.listens_for(engine, "connect")
    def configure(connection: sqlite3.Connection, _record: object) -> None:
        # Without fullfsync, macOS leaves a commit in the drive's cache. Other systems ignore it.
        for pragma in ("fullfsync=ON", "journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")

    return engine


def _alembic(**attributes: object) -> Config:
    config = Config(attributes=attributes)
    config.set_main_option("script_location", "arena.store:migrations")
    return config


@cache
def known_revisions() -> list[str]:
    """The schema's revisions, the latest first."""
    return [script.revision for script in ScriptDirectory.from_config(_alembic()).walk_revisions()]
