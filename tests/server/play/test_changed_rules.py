"""What the server says once a game's rules no longer give the game that was played."""

import io
import json
import tarfile
import zlib

import msgspec
import pytest
import trio

from arena.service.verification.games import check_games
from arena.store.schema.tables import EVENTS, LOGS
from tests.games.counting import CHANGEABLE, install_counting
from tests.server.play.test_other_games import next_game

SAID = "rules no longer give the game that was played"
PAGE, API = "/leagues/rbc/games/1", "/api/v1/leagues/rbc"


@pytest.fixture
def league_settings(tmp_path, monkeypatch):
    return {"game": install_counting(tmp_path, monkeypatch, CHANGEABLE)}


async def play(arena, actions):
    *sockets, game = await next_game(
        [await arena.socket(name, ranked=True) for name in ("ada", "bo")], "first"
    )
    for number in range(actions):
        await sockets[number % 2].act(game, "1")
    await arena.wait(0)
    return sockets


async def verdict(arena):
    return await trio.to_thread.run_sync(lambda: dict(check_games(arena.engine, "rbc"))[1])


async def test_a_finished_game_shows_no_other_positions(arena, monkeypatch):
    sockets = await play(arena, 4)
    await arena.restart()
    assert len((await arena.anyone.get(f"{PAGE}/frames"))["frames"]) == 5
    assert await verdict(arena) is None
    assert "warning" not in await arena.anyone.get(f"{API}/games/1/file")
    assert (await arena.anyone.raw("GET", f"{API}/steps.jsonl")).text.count("\n") == 4

    monkeypatch.setenv("NEW_RULES", "1")
    await arena.anyone.raw("GET", PAGE)
    assert (await arena.anyone.raw("GET", f"{PAGE}/frames")).status_code == 409
    await arena.restart()
    page = await arena.anyone.raw("GET", PAGE)
    assert (page.status_code, SAID in page.text) == (409, True)
    assert await verdict(arena) == f"the {SAID}"
    log = await arena.anyone.get(f"{API}/games/1/file")
    assert (SAID in log["warning"], log["winner"], len(log["actions"])) == (True, "first", 4)
    with tarfile.open(
        fileobj=io.BytesIO((await arena.anyone.raw("GET", f"{API}/games.tar.gz")).content)
    ) as tar:
        assert json.load(tar.extractfile("rbc-1.json")) == log
    assert SAID in (await arena.anyone.get(f"{API}/games/1/steps.jsonl", 409))["message"]
    stream = await arena.anyone.raw("GET", f"{API}/steps.jsonl")
    assert (stream.status_code, stream.text) == (200, "")
    # A client that still asks about the game is let in.
    await arena.socket(sockets[0].caller, games=[1])


@pytest.mark.both_databases
async def test_a_running_game_that_does_not_replay_ends_with_no_result(arena, monkeypatch):
    sockets = await play(arena, 2)
    await arena.restart()
    assert await verdict(arena) is None
    monkeypatch.setenv("NEW_RULES", "1")
    await arena.restart()
    end = await (await arena.socket(sockets[0].caller, games=[1])).next("end")
    assert (end["reason"], end["score"]) == ("server_error", None)


@pytest.mark.parametrize("actions", [2, 4], ids=["running", "finished"])
async def test_a_game_from_an_earlier_release_opens_unchecked(arena, monkeypatch, actions):
    await play(arena, actions)
    with arena.engine.begin() as connection:
        connection.execute(EVENTS.update().values(digest=None))
        for row in connection.execute(LOGS.select()).all():
            columns = msgspec.msgpack.decode(zlib.decompress(row.packed[1:]))[:4]
            connection.execute(
                LOGS.update().values(packed=b"\x01" + zlib.compress(msgspec.msgpack.encode(columns)))
            )
    monkeypatch.setenv("NEW_RULES", "1")
    await arena.restart()
    assert (await arena.anyone.raw("GET", PAGE)).status_code == 200
    assert await verdict(arena) is None
