"""Dates follow the system's clock when it is set, and games' clocks do not."""

import pytest

from arena.store.games import GameFilter, list_games
from tests.server.clients import lose, socket_game

HOUR, YEAR = 3600, 365 * 24 * 3600


async def set_clock(arena, seconds):
    arena.date_error += seconds
    await arena.wait(0.3)


@pytest.mark.parametrize("seconds", [HOUR, -HOUR])
async def test_a_game_is_dated_by_the_corrected_clock_and_timed_as_before(arena, seconds):
    white, _, game = await socket_game(arena)
    await set_clock(arena, seconds)
    await white.act(game, "pass")
    assert 880 < (await white.next("turn", number=1))["seconds_left"] < 900
    await white.send("resign", game=game)
    following = (await white.next("offer"))["game"]
    [finished] = list_games(arena.engine, "rbc", GameFilter(), 10)
    scheduled = arena.node.owned["rbc"].games.running[following].scheduled.scheduled_at
    assert finished.result.played_at == pytest.approx(arena.date(), abs=20)
    assert scheduled == pytest.approx(arena.date(), abs=20)


@pytest.mark.league(rush_games=1)
@pytest.mark.parametrize("seconds", [HOUR, -YEAR])
async def test_a_rematch_falls_due_when_the_clock_is_set(arena, seconds):
    ada, bo = [await arena.socket(name, ranked=True) for name in ("ada", "bo")]
    await lose(ada, bo)
    assert await ada.unread("offer") == []
    await set_clock(arena, seconds)
    assert await ada.next("offer")


@pytest.mark.league(faults_to_pause=1)
async def test_a_pause_does_not_grow_when_the_clock_is_set_back(arena):
    white, _, game = await socket_game(arena)
    await white.send("resign", game=game, crashed=True)
    await white.next("status", waiting="paused")
    await set_clock(arena, -YEAR)
    await arena.wait(601)
    assert await white.next("offer")


async def test_the_client_that_started_last_is_in_charge_though_the_clock_was_set_back(arena):
    old = await arena.socket("ada")
    await set_clock(arena, -HOUR)
    new = await arena.socket(old.caller)
    assert await old.next("replaced")
    new = await arena.socket(old.caller, since=new.welcome["since"])
    assert await new.unread("replaced") == []
