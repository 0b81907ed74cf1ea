"""Today's server carries on where the second release stopped. See second_release_in_play/README.md."""

import csv
import json
import lzma
from datetime import UTC, datetime
from pathlib import Path

import pytest
import trio

from arena.cli.data import restore, verify
from arena.store.database import locate, open_database
from tests.server.clients import Caller
from tests.server.harness import Arena, eventually
from tests.server.releases.test_first_release import differences, load_dump, run
from tests.server.runner_kit import ScriptedRunner, plays
from tests.server.submission_kit import API, SUBMISSIONS, history
from tests.server.team_kit import TEAMS, members_of
from tests.server.tournament_kit import table, until

FILES = Path(__file__).with_name("second_release_in_play")
RECORD = json.loads(lzma.decompress((FILES / "record.json.xz").read_bytes()))

ESTIMATES = {"margin", "strongest", "best_place", "worst_place", "elo_low", "elo_high", "seconds_left"}
"""A tournament's figures that are worked out anew, and decide no place."""

pytestmark = pytest.mark.both_databases


@pytest.fixture(params=["stopped", "backed up"])
def old_database(request, database, tmp_path, monkeypatch):
    """The database, upgraded on the day that it was written. `restore` loads the old schema, and migrates."""
    with monkeypatch.context() as patch:
        patch.setattr("time.time", lambda: RECORD["date"])
        if request.param == "backed up":
            run(restore, FILES / "served.backup", "--database", database)
            return database
        load_dump(FILES, database, tmp_path)
        with open_database(locate(None, database)):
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
    """The answer without a tournament's estimates. A CSV is read by column, since it may have gained some."""
    if ".csv" in path:
        body = {"standings": list(csv.DictReader(body.splitlines()))}
    if "/tournaments/" not in path:
        return body
    rows = [{key: row[key] for key in row.keys() - ESTIMATES} for row in body["standings"]]
    return {key: body[key] for key in body.keys() - ESTIMATES} | {"standings": rows}


def as_the_changelog_says(name, path, old):
    """The old answer, with what the upgrade is meant to change in it."""
    if path == TEAMS and name == "cy":  # The invitation to a team with code has lapsed.
        return old | {"teams": [old["teams"][0] | {"invited": []}]}
    if path == TEAMS and name == "fay":
        return old | {"invitations": []}
    if path == API + "/tournaments":
        return old | {"scheduled": [*old["scheduled"][:2], {"name": "deadline"}, *old["scheduled"][2:]]}
    if path == API + "/tournaments/present":  # Its interrupted game is due again.
        return old | {"running_games": 0}
    if path == SUBMISSIONS:  # Hosted bots may submit during a tournament.
        return old | {"why_not": None}
    if path == SUBMISSIONS + "/1" and name == "eve":
        return old | {"waits_for": "It waits for its check, because no runner is connected just now."}
    return old


async def test_it_answers_as_the_second_release_did(arena):
    found = []
    for answer in RECORD["answers"]:
        name, path = answer["caller"], answer["path"]
        old = as_the_changelog_says(name, path, answer["body"])
        reply = await caller(arena, name).raw("GET", path)
        assert reply.ok, (path, reply.text)
        new = reply.content.decode("latin-1") if isinstance(old, str) else reply.json()
        found += differences(lasting_part(path, old), lasting_part(path, new), path)
    assert not found, "\n".join(found)


async def test_play_carries_on_to_the_tournaments_ends_and_everything_verifies(arena, old_database):
    # An invitation still holds, unless the team has code to give away.
    await caller(arena, "hal").post(TEAMS + "/larks/join")
    assert not (await caller(arena, "fay").raw("POST", TEAMS + "/owls/join")).ok
    assert [await members_of(arena, team) for team in ("larks", "owls")] == [["gil", "hal"], ["cy", "dee"]]

    number, names = RECORD["remote_game"]["game"], RECORD["remote_game"]["players"]
    white, black = [await arena.socket(caller(arena, name), "remote", games=[number]) for name in names]
    for socket, move in ((white, "f2f3"), (black, "e7e5")):
        assert [step["action"] for step in (await socket.next("start", game=number))["steps"]] == [move]
        await socket.send("ready", game=number)
    await white.act(number, "g2g4")
    await black.act(number, "d8h4")
    assert (await black.next("end", game=number))["score"] == 1

    # The script has the bot whose name comes later in the alphabet lose.
    whole_round_robin = [("ada", 4, 4, 0), ("bo", 2, 4, 0), ("owls", 0, 4, 0)]
    runner = await ScriptedRunner(arena, RECORD["runner_token"], plays).connect()
    assert table(await until(arena, "present", state="finished")) == whole_round_robin

    async def is_checked():
        return await history(caller(arena, "eve")) == [("accepted", 1)]

    await eventually(is_checked)
    await runner.die()

    async def start_again_in_2040(month):
        await arena.restart(datetime(2040, month, 2, tzinfo=UTC).timestamp() - arena.date())
        await ScriptedRunner(arena, RECORD["runner_token"], plays).connect()

    await start_again_in_2040(month=1)
    assert table(await until(arena, "next", state="finished")) == whole_round_robin

    await start_again_in_2040(month=6)
    await until(arena, "deadline", state="finished", games=8)
    frozen = await arena.anyone.get(API + "/frozen")
    games = {row["username"]: row["games"] for row in frozen["tables"][0]["rows"]}
    assert (frozen["games_left"], games) == (0, dict.fromkeys(("ada", "bo", "eve", "owls"), 4))

    await arena.stop()
    assert "No differences." in await trio.to_thread.run_sync(run, verify, "--database", old_database)
