"""Today's server opens a database of the first release whole. See first_release/README.md."""

import csv
import json
import lzma
import sqlite3
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest
import trio
from click.testing import CliRunner

from arena.cli.data import backup, restore, verify
from arena.store.database import locate
from tests.server.clients import Browser, Caller
from tests.server.harness import Arena, eventually

FILES = Path(__file__).with_name("first_release")
RECORD = json.loads(lzma.decompress((FILES / "record.json.xz").read_bytes()))
ON_THE_SCALE = ("rating", "elo", "elo_low", "elo_high")
VOIDED = 9
"""The number of each refereed league's voided game, whose file no longer gives its result."""

pytestmark = pytest.mark.both_databases


def run(command, *arguments):
    done = CliRunner().invoke(command, list(map(str, arguments)), catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def load_dump(files, database, tmp_path):
    """On PostgreSQL, `restore` loads the rows into the old schema and then migrates them."""
    with closing(sqlite3.connect(tmp_path / "arena.sqlite3")) as connection:
        connection.executescript(lzma.decompress((files / "database.sql.xz").read_bytes()).decode())
    if database.startswith("postgres"):
        run(backup, tmp_path / "old.backup", "--data", tmp_path)
        run(restore, tmp_path / "old.backup", "--database", database)


@pytest.fixture
def old_database(database, tmp_path):
    load_dump(FILES, database, tmp_path)
    return database


@pytest.fixture
async def arena(old_database, nursery):
    arena = Arena(locate(None, old_database), nursery, RECORD["leagues"])
    arena.date_error = RECORD["date"] + 60 - arena.date()
    await arena.start()
    yield arena
    await arena.stop()


def caller(arena, name):
    return Caller(arena, RECORD["tokens"].get(name))


def lasting_part(path, body):
    """The answer without what the changelog says has moved: prize places, and the zero of the Elo scale."""
    if path.endswith("/chess/admin/frozen.csv"):
        return list(lasting_rows(list(csv.DictReader(body.splitlines()))))
    if path.endswith(("/chess/standings", "/chess/frozen")):
        [table] = body["tables"]
        return body | {"tables": [table | {"rows": list(lasting_rows(table["rows"]))}]}
    return body


def lasting_rows(rows):
    zero = float(rows[0]["elo"])
    for row in rows:
        moved = {"prize_rank", "elo_low", "elo_high"}  # The interval is wider for a part of the schedule.
        if (row.get("username"), row["kind"]) == ("cy", "human"):
            moved |= {"eligible", "why_not"}  # Their bot is placed higher, and a person wins one prize.
        kept = {key: value for key, value in row.items() if key not in moved}
        yield kept | {key: float(kept[key]) - zero for key in ON_THE_SCALE if kept.get(key)}


def differences(old, new, place):
    """Where today's answer lacks or changes something. It may have more fields, and say "admin"."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from differences(value, new.get(key, "missing"), f"{place} {key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new, strict=True)):
            yield from differences(*pair, f"{place} {index}")
    elif place.endswith(("_at", " deadline")) and old and new:
        # The first release rounded some times up, and gave others with a fraction of a second.
        if not 0 <= (datetime.fromisoformat(old) - datetime.fromisoformat(new)).total_seconds() <= 1:
            yield f"{place}: was {old}, is {new}"
    elif isinstance(old, str) and new == old.replace("An organiser", "An admin"):
        return
    elif new != (pytest.approx(old, abs=0.05) if isinstance(old, float) else old):
        yield f"{place}: was {old!r}, is {new!r}"


async def test_it_answers_as_the_first_release_did(arena):
    found = []
    for answer in RECORD["answers"]:
        path, old = answer["path"], answer["body"]
        reply = await caller(arena, answer["caller"]).raw("GET", path)
        assert reply.ok, (path, reply.text)
        new = reply.content.decode("latin-1") if isinstance(old, str) else reply.json()
        if path.endswith(f"/games/{VOIDED}/file"):
            assert "-void." in reply.headers["Content-Disposition"]
        else:
            found += differences(lasting_part(path, old), lasting_part(path, new), path)
    assert not found, "\n".join(found)

    games = (await arena.anyone.get("/api/v1/leagues/rbc/games"))["games"]
    player = games[0]["seats"][0]["name"]
    page = await arena.anyone.raw("GET", f"/leagues/rbc/games?player={player}")
    assert f">#{games[0]['number']}</a>" in page.text


async def test_people_carry_on_where_they_were(arena):
    for name, password in RECORD["passwords"].items():
        for auth in ((name, password), RECORD["tokens"][name]):
            reply = await Caller(arena, auth).raw("GET", "/api/v1/tokens")
            assert "suspended" in reply.text if name == "eve" else reply.ok
    await Caller(arena, RECORD["revoked_token"]).get("/api/v1/tokens", expect=401)

    [link] = RECORD["links"]["links"]
    await Browser(arena).submit(link["path"], {"username": "one", "password": "a new password"})
    await Caller(arena, ("one", "a new password")).get("/api/v1/tokens")

    newcomer = {"username": "dee", "password": "a new password"}
    await arena.anyone.post("/api/v1/accounts", newcomer, expect=403)
    await arena.anyone.post("/api/v1/accounts", {**newcomer, "invite": RECORD["policy"]["code"]}, expect=201)

    match = await caller(arena, "cy").post(RECORD["unanswered"] + "/confirm", {})
    [number] = match["results"]
    result = await arena.anyone.get(f"/api/v1/leagues/opleague/results/{number}")
    assert (result["state"], result["reason"]) == ("confirmed", None)


async def test_the_running_games_finish_and_everything_verifies(arena, old_database):
    for game in RECORD["running"]:
        league, number = game["league"], game["game"]
        sockets = [
            await arena.socket(caller(arena, name), league, games=[number]) for name in game["players"]
        ]
        for side, socket in enumerate(sockets):
            start = await socket.next("start", game=number, ranked=game["ranked"])
            played = [action for by, action in game["played"] if by == side]
            assert [step["action"] for step in start["steps"]] == played
            await socket.send("ready", game=number)
        for side, action in game["rest"]:
            await sockets[side].act(number, action)
        assert (await sockets[side].next("end", game=number))["score"] == 1

    for league in ("rbc", "chess"):
        path = f"/api/v1/leagues/{league}/standings"
        [old] = [answer["body"]["tables"][0] for answer in RECORD["answers"] if answer["path"] == path]

        async def has_counted_the_ranked_game_alone(path=path, old=old):
            return (await arena.anyone.get(path))["tables"][0]["games"] == old["games"] + 1

        await eventually(has_counted_the_ranked_game_alone)

    await arena.stop()
    assert "No differences." in await trio.to_thread.run_sync(run, verify, "--database", old_database)
