import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from arena.model import SetupError
from arena.store.database import open_database, sqlite_path
from arena.store.leagues import open_league
from arena.store.tables import Row


def test_the_migrations_build_the_schema_that_the_tables_declare(tmp_path):
    with open_database(tmp_path / "db") as engine, engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Row.metadata) == []
        assert connection.exec_driver_sql("PRAGMA synchronous").scalar() == 2


def test_a_database_from_a_newer_release_is_refused(tmp_path):
    with open_database(tmp_path / "db") as engine, engine.begin() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '999'")
    with pytest.raises(SetupError, match="newer Arena"), open_database(tmp_path / "db"):
        pass


def test_another_file_is_refused_untouched(tmp_path):
    (tmp_path / "notes").write_text("not a database, but somebody's notes")
    with pytest.raises(SetupError, match="not a database"), open_database(tmp_path / "notes"):
        pass
    assert (tmp_path / "notes").read_text() == "not a database, but somebody's notes"


def test_a_league_keeps_its_game(tmp_path):
    with open_database(tmp_path / "db") as engine:
        open_league(engine, "spring", "rbc")
        with pytest.raises(SetupError, match="holds games of rbc"):
            open_league(engine, "spring", "chess")


@pytest.mark.parametrize(
    "url", ["sqlite://", "sqlite:///:memory:", "mysql://me:secret@localhost/db", "nonsense"]
)
def test_a_url_that_is_no_sqlite_file_is_refused_without_being_repeated(url):
    with pytest.raises(SetupError, match="SQLite file") as caught:
        sqlite_path(url)
    assert "secret" not in str(caught.value)
