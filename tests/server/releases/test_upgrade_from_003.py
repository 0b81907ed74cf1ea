"""`revision-003.backup` was written by the release with that schema. It holds:

- results 1 to 3, a series that was settled as two games;
- a gap at 5 and 6, from a settlement that was refused, between the reported results 4 and 7;
- a sheet imported as results 9 and 10, and again with one more row as 11;
- an import of five rows that was stopped after two, 12 and 13;
- in the league `arcade`, an abandon that bob contests.
"""

from pathlib import Path

import pytest
from sqlalchemy import select, text

from arena.cli.verifying import verify_database
from arena.service.verification.games import check_games
from arena.store import backups
from arena.store.database import connect, locate, migrate, open_database
from arena.store.results import results_numbered
from arena.store.schema.tables import CONTROLS, CUT_OFFS
from tests.server.harness import Arena
from tests.server.reporters import Reporter, result
from tests.server.reports.test_imports import FIRST, SECOND, THIRD, sheet
from tests.stored_accounts import stored_login

BACKUP = Path(__file__).with_name("revision-003.backup")
LEAGUES = {"rbc": {"rules": "opleague", "needs_replay": False}, "arcade": {"rules": "nelfe"}}


@pytest.mark.both_databases
async def test_what_the_old_faults_left_is_put_right(database, nursery):
    location = locate(None, database)
    backups.restore(BACKUP, location)
    assert verify_database(location) == 0
    arena = Arena(location, nursery, LEAGUES)
    await arena.start()
    try:
        _, token = await arena.node.tokens.issue(stored_login(arena.engine, "boss").account, "")
        boss = Reporter(arena, "boss", token)
        rulings = [(await result(arena, number))["rulings"][0]["state"] for number in (2, 3)]
        assert rulings == ["confirmed", "voided"]
        assert results_numbered(arena.engine, "arcade", [1])[0].details.contested_leaver == 1

        async def lacked(*lines):
            return (await boss.act("import", rows=sheet(*lines), dry_run=True))["missing"]

        stopped = [f"2026-02-0{day},e,f{day},1-0" for day in range(1, 6)]
        assert (await boss.act("import", rows=sheet(*stopped)))["known"] == 5
        assert await lacked(*stopped[:4]) == [16]
        assert await lacked(FIRST, THIRD) == [10]
        assert await lacked(FIRST, SECOND, "2026-01-04,c,d,1-0") == [11]
        assert await lacked(FIRST, SECOND, "2026-01-03,c,dee,1-0") == [11]
        assert await lacked(FIRST, SECOND, "2026-01-04,a,d,1-0") == []
    finally:
        await arena.stop()


def erase(engine, number):
    with engine.begin() as connection:
        for table in ("seats", "meeting_results", "imported", "rulings"):
            connection.execute(text(f"DELETE FROM {table} WHERE league = 'rbc' AND match_number = {number}"))
        connection.execute(text(f"DELETE FROM matches WHERE league = 'rbc' AND number = {number}"))


def missing(engine):
    return [number for number, problem in check_games(engine, "rbc") if problem]


@pytest.mark.parametrize("lost", [8, 10])
def test_a_result_lost_before_the_upgrade_is_still_found(tmp_path, monkeypatch, lost):
    with monkeypatch.context() as patch:
        patch.setattr(backups, "migrate", lambda connection, revision="003": migrate(connection, revision))
        backups.restore(BACKUP, tmp_path / "db")
    with connect(tmp_path / "db", exclusive=True) as engine:
        erase(engine, lost)
    with open_database(tmp_path / "db") as engine:
        assert lost in missing(engine)


def test_a_result_lost_beside_an_old_gap_is_found(tmp_path):
    backups.restore(BACKUP, tmp_path / "db")
    with open_database(tmp_path / "db") as engine:
        erase(engine, 4)
        erase(engine, 7)
        assert missing(engine) == [4, 7]


@pytest.mark.parametrize(("deadline", "has_passed"), [(1.7e9, True), (1e11, False)])
def test_only_a_deadline_that_passed_before_the_upgrade_keeps_the_former_rules(
    tmp_path, monkeypatch, deadline, has_passed
):
    with monkeypatch.context() as patch:
        patch.setattr(backups, "migrate", lambda connection, revision="017": migrate(connection, revision))
        backups.restore(BACKUP, tmp_path / "db")
    with connect(tmp_path / "db", exclusive=True) as engine, engine.begin() as connection:
        connection.execute(CONTROLS.delete())
        connection.execute(CONTROLS.insert().values(league="rbc", is_paused=False, deadline=deadline))
    with open_database(tmp_path / "db") as engine, engine.connect() as connection:
        assert connection.scalars(select(CUT_OFFS.c.has_former_rules)).all() == [has_passed]
