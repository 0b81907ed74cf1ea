"""A deadline that passed under the second release keeps its results. See second_release/README.md."""

import csv
import io
import json
from pathlib import Path

import pytest

from arena.store.database import locate
from tests.server.admin_kit import ADMIN, exported
from tests.server.clients import Caller
from tests.server.harness import Arena
from tests.server.releases.test_first_release import load_dump
from tests.server.reporters import API

FILES = Path(__file__).with_name("second_release")
RECORD = json.loads((FILES / "record.json").read_text())

pytestmark = pytest.mark.both_databases


@pytest.fixture
async def arena(database, tmp_path, nursery):
    load_dump(FILES, database, tmp_path)
    arena = Arena(locate(None, database), nursery, RECORD["leagues"])
    arena.date_error = RECORD["date"] + 60 - arena.date()
    await arena.start()
    yield arena
    await arena.stop()


async def test_the_export_is_the_same_with_the_games_that_were_counted_after_the_deadline(arena):
    boss, before = Caller(arena, RECORD["token"]), list(csv.DictReader(io.StringIO(RECORD["frozen.csv"])))
    await boss.post(ADMIN + "roster?confirm=yes", b"id,name,section\n5,Ed,B")
    assert [{column: row[column] for column in before[0]} for row in await exported(boss)] == before


async def test_a_void_takes_out_a_game_that_was_counted_after_the_deadline(arena):
    boss = Caller(arena, RECORD["token"])
    await boss.post(API + "/void", {"results": [16], "reason": "A fault."})
    assert [row["games"] for row in await exported(boss) if row["username"] == "a"] == ["3"]
