import gzip
import random
import stat
import time
from itertools import pairwise
from pathlib import Path

import pytest
import sqlalchemy as sa

from arena.leagues.config import default_leagues
from arena.model import SetupError
from arena.store import backups
from arena.store.backup_file import Header, Rows, check_backup, read_rows, write_backup
from arena.store.backups import back_up, restore
from arena.store.coordination import _NODE_LOCKS, NodeSession, Peer
from arena.store.database import connect, is_shared, locate, migrate, open_beside_server, open_database
from arena.store.leagues import read_game
from tests.core.stored_games import add_bots, bytes_a_game, random_game, resigned, started, store
from tests.stored_accounts import stored_account

[LEAGUE] = default_leagues()
AWKWARD = {
    bool: [True, False],
    int: [7, 2**31 - 2],
    float: [0.1 + 0.2, 1.7976931348623157e308, 5e-324, 3.0],
    str: ["", "007", "é '\"\\ 🂡\n%s"],
    bytes: [b"", bytes(range(256))],
    dict: [{"b": 1e-7, "a": [2**70, 1.0, "\0é"]}, [], sa.JSON.NULL],
}


@pytest.fixture
def location(database):
    return locate(Path(), database)


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backup")
    with open_database(folder / "source") as engine:
        store(engine, LEAGUE, add_bots(engine, LEAGUE), [resigned(started(LEAGUE)), started(LEAGUE)])
    back_up(folder / "source", folder / "backup")
    return folder / "backup"


def tables_of(connection):
    schema = sa.MetaData()
    schema.reflect(connection)
    return [table for table in schema.sorted_tables if table.name != "alembic_version"]


def awkward(column, row):
    """Keys depend on the row alone, so that every reference holds."""
    if column.primary_key or column.foreign_keys or "name" in column.name or "digest" in column.name:
        return column.type.python_type(row + 1)
    values = AWKWARD[dict if isinstance(column.type, sa.JSON) else column.type.python_type]
    if column.nullable and row == 4:
        return sa.null()
    is_unique = any(
        column.name in rule.columns
        for rule in column.table.constraints
        if isinstance(rule, sa.UniqueConstraint)
    )
    return column.type.python_type(row + 1) if is_unique else values[row % len(values)]


def contents(location):
    """As text, so that 1, 1.0 and True differ, and so do JSON's null and SQL's."""
    with connect(location, exclusive=False) as engine, engine.connect() as connection:
        return {
            table.name: sorted(
                repr(row) for row in connection.execute(sa.select(table, *(c.is_(None) for c in table.c)))
            )
            for table in tables_of(connection)
        }


def test_every_table_and_kind_of_value_survives_the_way_to_postgresql_and_back(tmp_path, postgres):
    places = [tmp_path / "first", locate(Path(), postgres.new_database()), tmp_path / "last"]
    with open_database(places[0]) as engine, engine.begin() as connection:
        for table in tables_of(connection):
            for row in range(5):
                connection.execute(table.insert().values({c.name: awkward(c, row) for c in table.c}))
    original = contents(places[0])
    assert {len(rows) for rows in original.values()} == {5}
    for source, target in pairwise(places):
        back_up(source, tmp_path / "backup", replace=True)
        restore(tmp_path / "backup", target)
        assert contents(target) == original


@pytest.mark.both_databases
def test_the_first_releases_backup_is_restored_and_migrated(location):
    """The file is never to be made again: it stands for those that organisers keep."""
    path = Path(__file__).with_name("format-1.backup")
    assert check_backup(path).revision == "001"
    restore(path, location)
    with open_beside_server(location) as engine:
        game = read_game(engine, "rbc", 1)
        assert (game.ending.reason, len(game.events)) == ("resignation", 4)
        assert stored_account(engine, "newcomer").id == 5


@pytest.mark.both_databases
def test_a_database_that_is_not_yet_migrated_is_backed_up_as_it_is(location, tmp_path):
    with connect(location, exclusive=True) as engine, engine.begin() as connection:
        migrate(connection, "001")
    back_up(location, tmp_path / "backup")
    assert check_backup(tmp_path / "backup").revision == "001"
    assert stat.S_IMODE((tmp_path / "backup").stat().st_mode) == 0o600


@pytest.mark.both_databases
def test_a_slow_backup_is_of_one_moment_and_holds_no_writer_up(location, tmp_path, monkeypatch):
    with open_database(location) as engine:
        bots = add_bots(engine, LEAGUE)
        store(engine, LEAGUE, bots, [started(LEAGUE)])

        def slowly(contents):
            for number, rows in enumerate(contents, 2):
                yield rows
                store(engine, LEAGUE, bots, [resigned(started(LEAGUE))], first=number)
            time.sleep(1.3 * is_shared(engine))

        monkeypatch.setattr("arena.store.postgresql.SILENCE_SECONDS", 1)
        monkeypatch.setattr(
            backups,
            "write_backup",
            lambda path, head, rows, **how: write_backup(path, head, slowly(rows), **how),
        )
        counts = back_up(location, tmp_path / "backup")
        assert read_game(engine, "rbc", 2)
    assert (counts["matches"], counts["seats"], counts["events"], counts["logs"]) == (1, 2, 4, 0)


def test_large_blobs_are_read_a_few_at_a_time(tmp_path):
    with open_database(tmp_path / "db") as engine:
        store(engine, LEAGUE, add_bots(engine, LEAGUE), [resigned(started(LEAGUE))] * 3)
        with engine.begin() as connection:
            connection.exec_driver_sql("UPDATE logs SET packed = zeroblob(3000000)")
    back_up(tmp_path / "db", tmp_path / "backup")
    assert [len(rows.values) for rows in read_rows(tmp_path / "backup") if rows.table == "logs"] == [1, 1, 1]


def test_nothing_is_written_over_by_accident(backup):
    source, earlier = backup.with_name("source"), backup.read_bytes()
    with pytest.raises(SetupError, match="pass --replace"):
        back_up(source, backup)
    for other in (source, source.parent):
        with pytest.raises(SetupError, match="is not a backup"):
            back_up(source, other, replace=True)
    with pytest.raises(SetupError, match="Cannot write"):
        back_up(source, source.parent / "nowhere" / "backup")
    assert backup.read_bytes() == earlier


def test_a_backup_that_fails_leaves_the_earlier_one_and_nothing_else(backup, tmp_path):
    def until_full():
        yield from read_rows(backup)
        raise OSError(28, "No space left on device")

    (tmp_path / "backup").write_bytes(backup.read_bytes())
    with pytest.raises(SetupError, match="No space"):
        write_backup(tmp_path / "backup", Header("001", 0), until_full(), replace=True)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [backup.read_bytes()]


def test_a_file_that_is_cut_or_damaged_anywhere_is_refused(backup, tmp_path):
    whole, path = backup.read_bytes(), tmp_path / "spoilt"
    line, _, stream = whole.partition(b"\n")
    spoilt = [whole[:length] for length in [*range(0, len(whole), 9), *range(-9, 0)]]
    # Past gzip's own header, whose time and flags mean nothing, and short of the padding in its last byte.
    places = [*range(len(line) + 11, len(whole) - 9, 9), *range(len(whole) - 8, len(whole))]
    spoilt += [whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :] for at in places]
    spoilt += [whole + b"more", line + b"\n" + gzip.compress(b"\xff" * 9), stream]
    for content in spoilt:
        path.write_bytes(content)
        with pytest.raises(SetupError, match=r"damaged or cut short|not a file that `arena backup` wrote"):
            restore(path, tmp_path / "db")
    assert not (tmp_path / "db").exists()


def test_a_backup_from_a_newer_release_is_refused(tmp_path):
    write_backup(tmp_path / "schema", Header("999", 0), [], replace=False)
    (tmp_path / "format").write_bytes(b"arena-backup 2\n")
    for name in ("schema", "format"):
        with pytest.raises(SetupError, match="newer Arena"):
            restore(tmp_path / name, tmp_path / "db")


@pytest.mark.both_databases
def test_a_restore_is_all_or_nothing_and_only_into_an_empty_database(backup, location, tmp_path):
    orphan = Rows("logs", ["league", "match_number", "packed"], [["rbc", 99, b""]])
    write_backup(tmp_path / "bad", check_backup(backup), [*read_rows(backup), orphan], replace=False)
    with pytest.raises(SetupError, match=r"(?i)Cannot restore.*foreign key"):
        restore(tmp_path / "bad", location)
    assert contents(location) == {}

    with open_database(location) as engine:
        session = is_shared(engine) and NodeSession(engine, Peer(1, "", [], ""))
        with pytest.raises(SetupError, match="Arena server is using"):
            restore(backup, location)
        if session:
            session.close()
            with engine.begin() as connection:
                # This waits for the session's end.
                connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_NODE_LOCKS}, 1)")
                connection.exec_driver_sql("DELETE FROM nodes")

    restore(backup, location)
    assert contents(location) == contents(backup.with_name("source"))
    with pytest.raises(SetupError, match="There is data"):
        restore(backup, location)


@pytest.mark.both_databases
def test_finished_games_take_at_most_a_tenth_of_their_reconchess_json(location):
    dice = random.Random(1)
    games = [random_game(LEAGUE, dice) for _ in range(15)]
    with open_database(location) as engine:
        stored, as_json = bytes_a_game(engine, LEAGUE, games, copies=20)
    assert as_json / 100 < stored <= as_json / 10
