"""A person loses only a game that they saw begin, and learns nothing by leaving before then."""

import pytest

from tests.server.clients import StockGame
from tests.server.tournament_kit import cast, schedule, until


def referee(arena, game):
    return arena.node.owned["rbc"].games.at_hand(game).referee


async def waiting(arena, *, ranked):
    """A person who is at the page, a bot that has yet to answer, and their game's number."""
    ada, bo = await arena.socket("ada", kind="human", ranked=ranked), await arena.socket("bo", ranked=ranked)
    if not ranked:
        await ada.send("challenge", opponent="bo", side="white")
    game = (await bo.next("offer"))["game"]
    await ada.send("ready" if not ranked else "take", game=game)
    await settled(arena, ada)
    return ada, bo, game


async def settled(arena, *sockets):
    for _ in range(2):
        for socket in sockets:
            await socket.unread("end")
        await arena.wait(0)


async def get_ready(arena, socket, game):
    for verb in ("take", "ready"):
        await socket.send(verb, game=game)
    await socket.next("start")
    await settled(arena, socket)


@pytest.mark.parametrize("ranked", [False, True])
@pytest.mark.parametrize("how", ["close", "away", "restart"])
async def test_a_game_that_a_person_has_left_never_begins(arena, ranked, how):
    ada, bo, game = await waiting(arena, ranked=ranked)
    if how == "restart":
        await arena.restart()
        bo = await arena.socket(bo.caller, games=[game])
    elif how == "close":
        await ada.close()
    else:
        await ada.send("away", game=game)
        await settled(arena, ada)
    await get_ready(arena, bo, game)
    assert not referee(arena, game).started
    await arena.wait(121)
    assert (await bo.next("end", game=game))["reason"] == "aborted"


@pytest.mark.parametrize("ranked", [False, True])
async def test_the_game_begins_when_the_person_comes_back(arena, ranked):
    ada, bo, game = await waiting(arena, ranked=ranked)
    await ada.close()
    await get_ready(arena, bo, game)
    await arena.wait(50)
    ada = await arena.socket(ada.caller, kind="human", games=[game])
    await ada.next("offer" if ranked else "start", game=game)
    await ada.send("take" if ranked else "ready", game=game)
    await settled(arena, ada)
    assert referee(arena, game).started
    # From here on there is no way out.
    for verb in ("away", "withdraw", "resign"):
        await ada.send(verb, game=game)
    assert (await ada.next("end"))["score"] == 0


@pytest.mark.parametrize("verb", ["withdraw", "resign"])
async def test_a_person_can_stop_waiting_and_has_learnt_nothing(arena, verb):
    ada, bo, game = await waiting(arena, ranked=True)
    await bo.send("take", game=game)
    await bo.next("start")
    await StockGame(ada.caller, game).get("color", 400)
    for page in ("", "/games", f"/games/{game}", "/humans/ada"):
        text = (await ada.caller.raw("GET", "/leagues/rbc" + page)).text
        assert f"/games/{game}" not in text or "/bots/bo" not in text, page
    await ada.send(verb, game=game)
    assert (await ada.next("end"))["score"] is None
    assert len(await ada.unread("offer")) == 1
    assert not any("opponent" in message or "side" in message for message in ada.seen)


async def test_a_bot_that_has_learnt_its_opponent_still_loses_by_not_showing(arena):
    ada, bo, game = await waiting(arena, ranked=True)
    await bo.send("take", game=game)
    await bo.send("withdraw", game=game)
    await bo.next("error", code="challenge_refused")
    await bo.next("start")
    await arena.wait(121)
    end = await ada.next("end")
    assert (end["score"], end["reason"], (await ada.next("start"))["opponent"]["name"]) == (
        1,
        "no_show",
        "bo",
    )


@pytest.mark.league(faults_to_pause=2)
async def test_a_person_who_keeps_leaving_bots_waiting_is_paused(arena):
    await arena.socket("bo", ranked=True)
    ada = await arena.socket("ada", kind="human")
    for _ in range(2):
        await ada.send("mode", ranked=True, max_games=1)
        game = (await ada.next("offer"))["game"]
        await ada.send("take", game=game)
        await ada.send("withdraw", game=game)
        await ada.next("end", game=game)
    ada = await arena.socket(ada.caller, kind="human", ranked=True)
    assert (await ada.next("status"))["waiting"] == "paused"
    assert await ada.unread("offer") == []


async def test_backing_out_of_a_tournaments_games_is_absence_and_holds_nobody_up(arena):
    boss, *players = await cast(arena, "ada", "bo")
    ada, bo = await arena.socket(players[0], kind="human"), await arena.socket(players[1])
    await schedule(boss, "ada", "bo", settings={"humans": "true", "absence_seconds": "20"})
    for _ in range(15):
        if await ada.unread("offer"):
            game = await ada.take_up()
            await ada.send("withdraw", game=game)
            assert (await bo.next("end", game=game))["score"] is None
        await arena.wait(2)
    assert (await until(arena, state="finished"))["standings"][0]["name"] == "bo"
    assert len(await ada.unread("end")) > 1
    assert await ada.unread("start") == []
