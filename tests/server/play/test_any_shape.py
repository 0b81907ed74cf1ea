"""Games of other shapes than two sides in turn, over the play socket."""

import json
from itertools import pairwise

import pytest

from arena.model import MAX_ACTION_BYTES
from arena.service.verification.games import check_games
from tests.games.tiny import install_tiny_games
from tests.server.harness import eventually

NAMES = ("ada", "bo", "cy", "di")
BIDS = pytest.mark.league(game="sealed_bids", players=4, lots=2, clock="60d1", rush_games=1)


@pytest.fixture
def league_settings(league_settings, tmp_path, monkeypatch):
    install_tiny_games(tmp_path, monkeypatch)
    return league_settings


async def seated(arena):
    """The sockets by side, and the game's number."""
    sockets = [await arena.socket(name, ranked=True) for name in NAMES]
    starts = [await socket.join() for socket in sockets]
    for socket in sockets:
        await socket.send("mode", ranked=False, max_games=1)
    by_name = dict(zip(NAMES, sockets, strict=True))
    assert "opponent" not in starts[0]
    return [by_name[player["name"]] for player in starts[0]["players"]], starts[0]["game"]


async def bid(socket, game, action):
    turn = await socket.next("turn", game=game)
    await socket.send("act", game=game, number=turn["number"], action=action)
    await socket.unread("turn")
    return turn


async def come_back(arena, socket, game):
    return await arena.socket(socket.caller, since=socket.welcome["since"], games=[game])


def problems(arena):
    return [checked.problem for checked in check_games(arena.engine, "rbc") if checked.problem]


@BIDS
@pytest.mark.both_databases
async def test_a_game_stopped_in_mid_step_resumes_with_no_action_lost_or_revealed(arena):
    sockets, game = await seated(arena)
    turn = await bid(sockets[0], game, "7")
    assert (turn["actions"], turn["default"]) == (None, "0")
    await arena.wait(11)
    await bid(sockets[1], game, "secret")
    await arena.restart(downtime=500)
    sockets = [await come_back(arena, socket, game) for socket in sockets]
    assert [await socket.unread("turn") for socket in sockets[:2]] == [[], []]
    await sockets[0].send("act", game=game, number=0, action="7")
    assert (await bid(sockets[2], game, "2"))["seconds_left"] == pytest.approx(50, abs=2)
    await bid(sockets[3], game, "1")

    error = await sockets[1].next("error", code="illegal_action", retry=True)
    assert (await bid(sockets[1], game, "3"))["refused"] == error["message"] == "Bid a number from 0 to 9."
    assert (await sockets[0].next("result"))["result"] == {"bids": [7, 3, 2, 1]}
    for socket, action in zip(sockets, "0660", strict=True):
        await bid(socket, game, action)
    ends = [await socket.next("end") for socket in sockets]
    assert (ends[0]["points"], ends[0]["places"], ends[0]["winner"]) == ([1, 1, 1, 0], [1, 1, 1, 4], None)
    assert [end["score"] for end in ends] == pytest.approx([2 / 3, 2 / 3, 2 / 3, 0])
    assert not any("secret" in json.dumps(socket.seen) for socket in sockets)
    assert problems(arena) == []


@BIDS
async def test_nothing_that_the_server_sends_depends_on_a_sealed_action(arena):
    sockets, game = await seated(arena)
    await (admin := await arena.browser("boss")).visit("/")
    secret = "hush" * (MAX_ACTION_BYTES // 4)
    await bid(sockets[0], game, secret)
    await arena.wait(1)
    assert arena.node.owned["rbc"].games.running[game].referee.sealed_by(0) == secret
    pages = [f"/leagues/rbc/games/{game}{tail}" for tail in ("", "/frames")]
    calls = [f"/api/v1/leagues/rbc/games{tail}" for tail in ("", f"/{game}", f"/{game}/file")]
    calls += [f"/api/v1/leagues/rbc/{path}" for path in ("steps.jsonl?all=true", f"games/{game}/steps.jsonl")]
    for path in (*pages, *calls, "/leagues/rbc", "/leagues/rbc/games"):
        text = (await admin.visit(path)).text
        assert not any(sign in text for sign in ("hush", str(len(secret))))
    for socket in sockets[1:]:
        await socket.unread("result")
        assert [each["type"] for each in socket.seen if each.get("game") == game] == [
            "offer",
            "start",
            "turn",
        ]


@BIDS
async def test_a_side_that_goes_out_is_told_at_once_and_learns_nothing_more(arena):
    sockets, game = await seated(arena)
    await bid(sockets[0], game, "4")
    await sockets[1].send("resign", game=game)
    end = await sockets[1].next("end")
    assert (end["out"], end["score"], end["actions"], end["points"]) == (True, 0, [], None)
    await arena.restart()
    sockets = [await come_back(arena, socket, game) for socket in sockets]
    assert await sockets[1].next("end") == end
    await bid(sockets[2], game, "5")
    await arena.wait(62)
    assert (await sockets[3].next("end"))["score"] == pytest.approx(1 / 3)
    await sockets[3].send("act", game=game, number=0, action="6")
    assert await sockets[3].unread("error") == []
    for socket in (sockets[0], sockets[2]):
        await bid(socket, game, "0")
    assert (await sockets[0].next("end"))["places"] == [2, 4, 1, 3]
    assert await sockets[1].unread("result") == []

    async def file():
        response = await arena.anyone.raw("GET", f"/api/v1/leagues/rbc/games/{game}/file")
        return response.ok and response.json()

    assert (await eventually(file))["out"] == {"bidder1": "resignation", "bidder3": "time"}
    assert problems(arena) == []


@pytest.mark.league(game="sealed_bids", players=4, lots=500, rules="average", rush_games=1)
async def test_a_long_game_that_all_have_left_is_played_on_in_short_stretches_and_over_a_restart(arena):
    sockets, number = await seated(arena)
    game, stretches = arena.node.owned["rbc"].games.running[number], []
    game.watchers.append(lambda: stretches.append(len(game.referee.steps[0])))
    for socket in sockets:
        await socket.send("resign", game=number)
        assert (await socket.next("end"))["out"]
    await arena.restart()
    assert 0 < stretches[-1] < 500
    assert max(later - earlier for earlier, later in pairwise(stretches)) <= 40
    await arena.wait(61)

    async def has_ended():
        return not arena.node.owned["rbc"].games.running

    await eventually(has_ended)
    ended = await arena.node.owned["rbc"].games.find(number)
    assert (ended.referee.ending.reason, ended.referee.ending.places) == ("sold_out", (4, 3, 2, 1))
    assert problems(arena) == []


@pytest.mark.league(game="sealed_bids", players=1, lots=10**6, rules="average")
async def test_a_bot_cannot_pile_up_games_for_the_referee_to_play_out(arena, monkeypatch):
    monkeypatch.setattr("arena.service.scheduling.challenges.MAX_OPEN_CHALLENGES", 2)
    socket = await arena.socket("ada")
    for _ in range(2):
        await socket.send("challenge")
        await socket.send("resign", game=(await socket.next("start"))["game"])
        assert (await socket.next("end"))["out"]
    await socket.send("challenge")
    assert "still being played out" in (await socket.next("error", code="challenge_refused"))["message"]
