"""The download for learning, against what bots were sent."""

import json
import random
from functools import partial

import pytest
import trio

from tests.client.commands import run
from tests.games.tiny import install_tiny_games
from tests.programs.kit import EXAMPLES, game_of
from tests.server.clients import socket_game
from tests.server.harness import eventually
from tests.server.pages.test_resumed_downloads import API, void
from tests.server.play.test_any_shape import BIDS, bid, seated


@pytest.fixture
def league_settings(league_settings, tmp_path, monkeypatch):
    install_tiny_games(tmp_path, monkeypatch)
    return league_settings


async def lines_at(arena, path):
    async def response():
        return await arena.anyone.raw("GET", API + path)

    return [json.loads(line) for line in (await eventually(response)).content.splitlines()]


async def assert_as_sent(arena, sockets, game):
    """Compares each side's own lines with its turns, results and end. Returns all the lines."""
    lines = await lines_at(arena, f"/games/{game}/steps.jsonl")
    assert await lines_at(arena, "/steps.jsonl") == lines
    for socket in sockets:
        start, turns, results, end = (
            [each for each in socket.seen if each["type"] == kind and each["game"] == game]
            for kind in ("start", "turn", "result", "end")
        )
        turns, side = {turn["number"]: turn for turn in turns}, start[0]["side_number"]
        own = [line for line in lines if line["player"] == socket.caller.name and not line["by_referee"]]
        assert results
        assert [(line["observation"], line["actions"], line["action"], line["result"]) for line in own] == [
            (
                turns[each["number"]]["observation"],
                turns[each["number"]]["actions"],
                each["action"],
                each["result"],
            )
            for each in results
        ]
        assert {(line["game"], line["side"], line["score"]) for line in own} == {
            (game, start[0]["side"], end[0]["score"])
        }
        if end[0]["points"]:
            assert {(line["points"], line["place"]) for line in own} == {
                (end[0]["points"][side], end[0]["places"][side])
            }
    return lines


@pytest.mark.both_databases
async def test_rbc_steps_are_what_each_side_was_sent(arena):
    *sockets, game = await socket_game(arena)
    dice = random.Random(0)
    for number in range(40):  # More than the referee keeps unpacked.
        socket = sockets[number // 2 % 2]
        turn = await socket.next("turn", game=game)
        await socket.send("act", game=game, number=turn["number"], action=dice.choice(turn["actions"]))
        await socket.next("result")
    await arena.anyone.get(f"{API}/games/{game}/steps.jsonl", 404)
    await sockets[0].send("resign", game=game)
    for socket in sockets:
        await socket.next("end")
    assert [line["step"] for line in await assert_as_sent(arena, sockets, game)] == [*range(40)]


@BIDS
async def test_a_refused_action_is_left_out_and_the_referees_are_marked(arena):
    sockets, game = await seated(arena)
    for socket, action in zip(sockets, ["7", "refuse me", "2", "1"], strict=True):
        await bid(socket, game, action)
    await bid(sockets[1], game, "3")
    await sockets[3].next("result")
    await sockets[3].send("resign", game=game)
    for socket in sockets[:3]:
        await bid(socket, game, "0")
    for socket in sockets:
        await socket.next("end")
    lines = await assert_as_sent(arena, sockets, game)
    assert [line["step"] for line in lines] == [0] * 4 + [1] * 4
    assert "".join(line["action"] for line in lines) == "73210000"
    assert [(line["side"], line["place"]) for line in lines if line["by_referee"]] == [("bidder3", 4)]


@pytest.mark.league(game=game_of(EXAMPLES / "sealed_bids.py"), players=2, settings={"lots": 2})
async def test_a_programs_game_needs_no_program(arena, monkeypatch):
    *sockets, game = await socket_game(arena)
    for actions in ("12", "43"):
        for socket, action in zip(sockets, actions, strict=True):
            await bid(socket, game, action)
    for socket in sockets:
        await socket.next("end")
    monkeypatch.delattr("arena.programs.process.ProgramProcess.__init__")
    assert len(await assert_as_sent(arena, sockets, game)) == 4


async def test_a_void_takes_a_games_steps_out_of_downloads(arena, tmp_path):
    download = partial(trio.to_thread.run_sync, run, "download", arena.url, "ada", tmp_path / "data")
    sockets = [await arena.socket(name, ranked=True, max_games=1) for name in ("ada", "bo")]
    for game in (1, 2):
        sides = {(await socket.join())["side"]: socket for socket in sockets}
        await bid(sides["white"], game, "e4")
        await sockets[0].send("resign", game=game)
        await sockets[0].next("end")
    first, second = await lines_at(arena, "/steps.jsonl")
    assert await lines_at(arena, "/steps.jsonl?after=1") == [second]
    assert "Downloaded 2 games" in (await download()).output
    assert "Downloaded 2 games" in (await trio.to_thread.run_sync(*download.args, "--steps")).output
    await void(arena, 2)
    assert await lines_at(arena, "/steps.jsonl") == [first]
    voided = second | dict.fromkeys(["points", "place", "score"])
    assert await lines_at(arena, "/games/2/steps.jsonl") == [voided]
    assert "has been voided" in (await trio.to_thread.run_sync(*download.args, "--steps")).output
    assert [json.loads(file.read_text()) for file in tmp_path.glob("data/*.jsonl")] == [first]
