"""No account can stop a league by holding its slots."""

import pytest

from arena.model import Side
from tests.server.clients import lose, stock_game


def games_of(arena, *names):
    tables = arena.node.owned["rbc"].games.running.values()
    return sum(set(names) <= {each.account.name for each in table.scheduled.entrants} for table in tables)


async def test_one_account_holds_at_most_half_of_a_bots_slots_whatever_its_version(arena):
    names = ("ada", "bo", "cy")
    for name in names:
        await arena.socket(name, ranked=True, max_games=4)
    hog = await arena.register("hog")
    for _ in range(6):
        await arena.socket(hog, ranked=True, max_games=256, new_version=True)
        for table in list(arena.node.owned["rbc"].games.running.values()):
            if all(each.account.name != "hog" for each in table.scheduled.entrants):
                table.take(Side.FIRST)
                table.resign(Side.FIRST)
        await arena.wait(0)
    assert [games_of(arena, "hog", name) for name in names] == [2, 2, 2]
    assert games_of(arena) > games_of(arena, "hog")


async def test_an_opponent_that_is_busy_still_has_its_half_kept_and_gives_it_up_by_leaving(arena):
    ada = await arena.socket("ada", ranked=True)
    await arena.socket("hog", ranked=True, max_games=256)
    await arena.socket("bo", ranked=True, max_games=4)
    assert games_of(arena, "hog", "bo") == 2
    await ada.send("mode", ranked=False, max_games=1)
    await arena.wait(0)
    assert games_of(arena, "hog", "bo") == 4


@pytest.mark.league(rush_games=5)
async def test_the_share_lapses_once_the_others_have_been_played(arena):
    ada, bo = [await arena.socket(name, ranked=True) for name in ("ada", "bo")]
    for _ in range(3):
        await lose(ada, bo)
    await arena.socket("cy", ranked=True, max_games=256)
    await ada.send("mode", ranked=True, max_games=6)
    await arena.wait(0)
    assert games_of(arena, "ada", "cy") == 3
    await lose(ada, bo)
    await bo.send("mode", ranked=True, max_games=4)
    await arena.wait(0)
    assert games_of(arena, "ada", "cy") == 5


async def test_challenges_count_toward_the_share(arena):
    await arena.socket("ada", ranked=True)
    hog = await arena.socket("hog", ranked=True, max_games=256)
    await arena.socket("bo", ranked=True, max_games=4)
    await hog.send("challenge", opponent="bo")
    await arena.wait(0)
    bo = arena.node.owned["rbc"].players.present("bo", None)
    assert (len(bo.slots), len(bo.challenges)) == (2, 1)


@pytest.mark.league(clock="100+0")
async def test_five_losses_on_time_without_a_move_pause_a_bot_whatever_its_version(arena):
    hog, ada = [await arena.socket(name, ranked=True) for name in ("hog", "ada")]
    for _ in range(5):
        game = (await hog.join())["game"]
        if (await ada.join())["side"] == "white":
            await ada.act(game, "pass")
            await ada.act(game, "pass")
        await hog.act(game, "e4")
        hog = await arena.socket(hog.caller, ranked=True, new_version=True, games=[game])
        await arena.wait(101)
        assert (await ada.next("end", game=game))["score"] == 1
    assert await hog.next("status", waiting="paused")


@pytest.mark.league(clock="100+0", faults_to_pause=1)
async def test_a_loss_on_time_after_a_move_is_no_fault(arena):
    white, black = await stock_game(arena, ranked=True)
    await white.turn("e2e4")
    await black.turn("e7e5")
    await arena.wait(101)
    assert await white.outcome() == (False, "time")
    await white.client.invitations()
    assert (await white.client.status())["waiting"] != "paused"


async def move_once_and_stall(arena, *, resigns):
    """Each running game gets going, and then waits for the account `hog` until it is lost."""
    games = list(arena.node.owned["rbc"].games.running.values())
    for game in games:
        for side in Side:
            game.take(side)
            game.declare_ready(side)
    await arena.wait(0)
    for game in games:
        while (
            len(game.referee.steps[1]) < 2
            or game.entrant(game.referee.clock.running[0]).account.name != "hog"
        ):
            game.act(game.referee.clock.running[0], "pass")
    await arena.wait(95 if resigns else 101)
    for game in games:
        for side in game.referee.clock.running:
            game.resign(side)
    await arena.wait(0)


@pytest.mark.league(clock="100+0")
@pytest.mark.parametrize("resigns", [False, True])
async def test_an_account_that_keeps_running_out_of_time_gets_one_game_at_a_time(arena, resigns):
    hog = await arena.socket("hog", ranked=True, max_games=256)
    for name in ("ada", "bo", "cy", "di", "ed"):
        await arena.socket(name, ranked=True)
    assert games_of(arena, "hog") == games_of(arena) == 5
    await move_once_and_stall(arena, resigns=resigns)
    hog = await arena.socket(hog.caller, ranked=True, max_games=256, new_version=True)
    assert games_of(arena, "hog") <= 1
    assert games_of(arena) == 3
    assert "keeps losing on time" in (await hog.next("status", waiting="one_game_at_a_time"))["message"]
    await hog.send("challenge", opponent="ada")
    assert "one game at a time" in (await hog.next("error"))["message"]

    players = arena.node.owned["rbc"].players
    arena.node.owned["rbc"].context.is_paused = True
    await arena.wait(6 * 3600 + 5)
    assert players.limited_by(players.present("hog", None).account) is None
