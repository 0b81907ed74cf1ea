import pkgutil
from importlib import import_module
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from arena.leagues.config import default_leagues
from arena.model import SetupError, Side
from arena.referee import Event, Verb
from arena.store import schema
from arena.store.database import locate, open_database
from arena.store.journal import Deposed, claim_league
from arena.store.leagues import save_leagues
from arena.store.packing import pack, unpack
from arena.store.schema.base import SchemaRow


@pytest.fixture
def location(database):
    return locate(Path(), database)


@pytest.mark.both_databases
def test_the_migrations_build_the_schema_that_the_tables_declare(location):
    for module in pkgutil.iter_modules(schema.__path__):
        import_module(f"arena.store.schema.{module.name}")
    with open_database(location) as engine, engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), SchemaRow.metadata) == []


def test_sqlite_syncs_every_commit(location):
    with open_database(location) as engine, engine.connect() as connection:
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2


@pytest.mark.both_databases
def test_a_commit_gets_through_once_and_only_from_the_latest_owner(location):
    with open_database(location) as engine:
        save_leagues(engine, default_leagues())

        def admits(fence, commit):
            with engine.begin() as connection:
                return fence.admits(connection, commit)

        former = claim_league(engine, "rbc", 1)
        assert [admits(former, commit) for commit in (1, 1, 2)] == [True, False, True]
        latest = claim_league(engine, "rbc", 2)
        with pytest.raises(Deposed):
            admits(former, 3)
        assert admits(latest, 1)


def test_a_packed_log_keeps_every_event():
    events = [
        Event(Verb.DEAL, None, "é"),
        Event(Verb.TAKE, Side.SECOND),
        Event(Verb.ACT, Side.FIRST, "e4", 1.234),
    ]
    assert unpack(pack(events)) == events


@pytest.mark.both_databases
def test_a_database_from_a_newer_release_is_refused(location):
    with open_database(location) as engine, engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '999'")
    with pytest.raises(SetupError, match="newer Arena"), open_database(location):
        pass


def test_another_file_is_refused_untouched(tmp_path):
    (tmp_path / "notes").write_text("not a database, but somebody's notes")
    with pytest.raises(SetupError, match="not a database"), open_database(tmp_path / "notes"):
        pass
    assert (tmp_path / "notes").read_text() == "not a database, but somebody's notes"


@pytest.mark.parametrize(
    "url", ["sqlite://", "sqlite:///:memory:", "mysql://me:secret@localhost/db", "nonsense"]
)
def test_a_url_that_is_no_sqlite_file_is_refused_without_being_repeated(url):
    with pytest.raises(SetupError, match="SQLite file") as caught:
        locate(Path(), url)
    assert "secret" not in str(caught.value)


def test_an_old_sqlite_is_refused_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))
    with pytest.raises(SetupError, match=r"needs 3\.35 or later"), open_database(tmp_path / "data" / "file"):
        pass
    assert not any(tmp_path.iterdir())


def test_sqlite_empties_the_drives_cache_on_macos(tmp_path):
    with open_database(tmp_path / "file") as engine, engine.connect() as connection:
        assert connection.exec_driver_sql("PRAGMA fullfsync").scalar() == 1
