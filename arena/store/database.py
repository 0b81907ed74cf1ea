"""Opening the database and bringing its schema up to date."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import alembic.command
import alembic.config
import alembic.util
from filelock import FileLock, Timeout
from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DatabaseError

from arena.model import SetupError

FILE_NAME = "arena.sqlite3"


def sqlite_path(url: str) -> Path:
    with suppress(ArgumentError, ValueError):
        parsed = make_url(url)
        if parsed.drivername == "sqlite" and parsed.database and parsed.database != ":memory:":
            return Path(parsed.database)
    # The URL may hold a password, so it is not repeated.
    raise SetupError("--database must name an SQLite file, as in sqlite:///ladder.sqlite3.")


@contextmanager
def open_database(path: Path) -> Iterator[Engine]:
    with ExitStack() as stack:
        try:
            # The file holds password hashes and the hidden state of running games.
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            stack.enter_context(FileLock(f"{path.resolve()}.lock", blocking=False))
            path.touch(mode=0o600)
            engine = create_engine(
                URL.create("sqlite", database=str(path)), connect_args={"timeout": 10}, hide_parameters=True
            )
            stack.callback(engine.dispose)
            event.listen(engine, "connect", _configure)
            _migrate(engine)
        except Timeout as error:
            raise SetupError(
                f"Another Arena server is using {path}. Stop it, or choose other --data."
            ) from error
        except OSError as error:
            raise SetupError(f"Cannot keep data in {path.parent}: {error.strerror}.") from error
        except DatabaseError as error:
            raise SetupError(f"Cannot open {path}: {error.orig}.") from error
        except alembic.util.CommandError as error:
            raise SetupError(f"{path} was written by a newer Arena. Upgrade this one to open it.") from error
        yield engine


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")


def _migrate(engine: Engine) -> None:
    config = alembic.config.Config()
    config.set_main_option("script_location", "arena.store:migrations")
    with engine.begin() as connection:
        # sqlite3 opens no transaction for DDL, and a half-made schema could never be migrated.
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        config.attributes["connection"] = connection
        alembic.command.upgrade(config, "head")
