"""Tournaments of games that have not two sides, on the server."""

import csv
import io
from collections import defaultdict
from contextlib import suppress

import pytest
import trio
from sqlalchemy import text

from arena.service.verification.games import check_games
from arena.service.verification.tournaments import check_tournaments
from tests.games.tiny import install_tiny_games
from tests.server.deadlines.test_hosted_deadlines import class_of, runner_of
from tests.server.harness import eventually
from tests.server.stored_results import service_of, words
from tests.server.tournament_kit import CUP, LEAGUE, cast, schedule, shown, table, until

NAMES = ("ada", "bo", "cy", "di", "ed")
PAGE = "/leagues/rbc/tournaments/cup"
bids = pytest.mark.league(game="sealed_bids", lots=1)


@pytest.fixture
def league_settings(league_settings, tmp_path, monkeypatch):
    install_tiny_games(tmp_path, monkeypatch)
    return league_settings


async def play_on(socket, dealt):
    """The earlier its name, the more it bids. Where the actions are listed, it takes the last."""
    with suppress(ConnectionError, TimeoutError):
        while True:
            await socket._read()
            message = socket.seen[-1]
            if message["type"] == "offer":
                await socket.send("take", game=message["game"])
            elif message["type"] == "start":
                await socket.send("ready", game=message["game"])
            elif message["type"] == "turn":
                dealt.append(message["observation"])
                action = (message["actions"] or [str(9 - NAMES.index(socket.welcome["username"]))])[-1]
                await socket.send("act", game=message["game"], number=message["number"], action=action)


async def takes_the_last(job, message):
    if message["type"] == "start":
        await job.load()
    elif message["type"] == "turn":
        await job.say("thought", number=message["number"], seconds=0, action=message["actions"][-1])
    elif message["type"] in ("end", "cancel"):
        await job.say("done")


async def connect(arena, nursery, callers):
    dealt = defaultdict(list)
    for caller in callers:
        nursery.start_soon(play_on, await arena.socket(caller, max_games=2), dealt[caller.name])
    return dealt


@bids
@pytest.mark.parametrize("system", ["round-robin", "knockout", "gauntlet"])
async def test_a_tournament_of_three_sides_is_played_shown_and_restored(arena, nursery, system):
    boss, *players = await cast(arena, *NAMES)
    await connect(arena, nursery, players)
    await schedule(boss, *NAMES, system=system, games=3)
    status = await until(arena, state="finished")
    assert (status["sides"], status["standings"][0]["name"]) == (3, "ada")
    assert status["standings"][0]["points"] == status["standings"][0]["games"]
    for path in "", "?show=standings", "?show=crosstable", "/games?a=ada&b=bo":
        reply = await arena.anyone.raw("GET", PAGE + path)
        assert reply.status_code == 200
        assert "pponent" not in reply.text
        assert "1\N{EN DASH}0" not in words(reply.text)
    await arena.restart()
    assert (await shown(arena))["standings"] == status["standings"]
    assert check_tournaments(arena.engine, "rbc", lambda _: status) == (1, [])


@bids
async def test_what_cannot_be_played_with_three_sides_is_refused_in_words(arena):
    boss, *_ = await cast(arena, *NAMES)
    assert "two by two" in str(await schedule(boss, *NAMES, system="swiss", expect=400))
    assert "needs from 3" in str(await schedule(boss, "ada", "bo", expect=400))


@bids
@pytest.mark.parametrize("is_withdrawn", [False, True])
async def test_games_go_ahead_without_an_entrant_that_has_gone(arena, nursery, is_withdrawn):
    boss, _, *players = await cast(arena, *NAMES[:4])
    await connect(arena, nursery, players)
    await schedule(boss, *NAMES[:4], settings={"absence_seconds": 60})

    async def is_awaited():
        return any(each["forfeits_in"] for each in (await shown(arena))["entrants"])

    await eventually(is_awaited)
    assert (await shown(arena))["games"] == 1
    if is_withdrawn:
        await boss.post(CUP + "/withdraw", {"username": "ada"})
    else:
        await arena.wait(61)
    status = await until(arena, state="finished")
    assert table(status) == [("bo", 2, 3, 0), ("cy", 0.75, 3, 0), ("di", 0.25, 3, 0), ("ada", 0, 0, 3)]
    assert [checked.problem for checked in check_games(arena.engine, "rbc")] == [None] * 4
    await arena.restart()
    assert (await shown(arena))["standings"] == status["standings"]
    assert check_tournaments(arena.engine, "rbc", lambda _: status) == (1, [])
    with arena.engine.begin() as connection:
        connection.execute(text("UPDATE tournament_games SET absent = '0' WHERE match_number = 1"))
    problem = "tournament cup: game 1 counts as forfeited by a side that played it"
    assert check_tournaments(arena.engine, "rbc", None) == (1, [problem])


@pytest.mark.league(game="solo", bots="hosted", rush_games=1, games_to_list=1, rematch_seconds=10**7)
async def test_hosted_bots_get_the_same_solo_games_and_nothing_shows_the_secret(arena):
    boss = await class_of(arena, *NAMES[:3])
    await schedule(boss, *NAMES[:3], games=7)
    await runner_of(boss, takes_the_last)
    status = await until(arena, state="finished")
    tournament = service_of(arena).tournaments.director.named("cup")
    laps = {(game.key.number, game.outcome.points) for game in tournament.played.values()}
    assert len(laps) == 7
    assert len({points for _, points in laps}) > 1
    assert {(row["rank"], row["games"], row["elo"]) for row in status["standings"]} == {(1, 7, None)}
    export = (await boss.raw("GET", CUP + "/standings.csv")).text
    row = next(csv.DictReader(io.StringIO(export)))
    assert float(row["mean"]) == pytest.approx(float(row["points"]) / 7, abs=0.01)
    page = (await arena.anyone.raw("GET", PAGE)).text
    assert "Elo" not in words(page)
    assert tournament.record.secret not in f"{status}{export}{page}{await boss.get(LEAGUE + '/tournaments')}"


@pytest.mark.league(game="high_card", bots="hosted", rush_games=1, games_to_list=1, rematch_seconds=10**7)
async def test_hosted_bots_that_play_alike_tie_and_play_on_without_one_that_is_withdrawn(arena):
    boss = await class_of(arena, *NAMES[:4])
    await schedule(boss, *NAMES[:4], games=6)
    await schedule(boss, *NAMES[:4], name="other")
    await until(arena, "other", state="running")
    await boss.post(LEAGUE + "/tournaments/other/withdraw", {"username": "di"})
    await runner_of(boss, takes_the_last)
    assert {(row["rank"], row["points"]) for row in (await until(arena, state="finished"))["standings"]} == {
        (1, 0)
    }
    other = await until(arena, "other", state="finished")
    assert [row[2:] for row in table(other)] == [(3, 0), (3, 0), (3, 0), (0, 3)]


@pytest.mark.league(game="solo")
async def test_remote_bots_get_chance_of_their_own(arena):
    boss, *players = await cast(arena, *NAMES[:2])
    async with trio.open_nursery() as nursery:
        dealt = await connect(arena, nursery, players)
        await schedule(boss, *NAMES[:2], games=15)
        await until(arena, state="finished")
        nursery.cancel_scope.cancel()
    ada, bo = (sorted(each["roll"] for each in dealt[name]) for name in NAMES[:2])
    assert len(ada) == len(bo) == 45
    assert ada != bo


@pytest.mark.league(game="sealed_bids", lots=1, bots="hosted", rush_games=1, games_to_list=1)
async def test_a_deadline_with_fewer_bots_than_sides_is_called_off_in_words(arena):
    boss = await class_of(arena, *NAMES[:2])
    await boss.post(LEAGUE + "/admin/freeze", {"at": "now"})
    assert "with 3 sides needs from 3" in (await until(arena, "deadline", state="cancelled"))["note"]
