"""The ladder, challenges and hosting in games of more sides than two, or of one."""

import pytest

from tests.games.tiny import install_tiny_games
from tests.server.admin_kit import make_admin
from tests.server.clients import join_together
from tests.server.grades.kit import add_baseline
from tests.server.runner_kit import hand_in, until
from tests.server.scheduling.test_runner_slots import hosting

BIDS = {"game": "sealed_bids", "clock": "60+0", "rush_games": 1}
pytestmark = pytest.mark.league(**BIDS)


@pytest.fixture
def league_settings(league_settings, tmp_path, monkeypatch):
    install_tiny_games(tmp_path, monkeypatch)
    return league_settings


def names_in(start):
    return {player["name"] for player in start["players"]}


async def test_the_status_counts_who_is_missing_and_a_side_that_is_out_is_free_even_after_a_restart(arena):
    ada = await arena.socket("ada", ranked=True)
    assert "needs 2 more" in (await ada.next("status", waiting="too_few"))["message"]
    bo, cy = [await arena.socket(name, ranked=True) for name in ("bo", "cy")]
    await join_together(ada, bo, cy)
    await ada.send("resign", game=1, crashed=True)
    assert (await ada.next("end", game=1))["out"]
    for _ in range(2):
        service = arena.node.owned["rbc"]
        players = sorted(service.players, key=lambda player: player.account.name)
        bots = [each for each in players if each.kind == "bot"]
        assert [(len(each.slots), each.conduct.faults) for each in bots] == [(0, 1), (1, 0), (1, 0)]
        await arena.restart()
    others = [await arena.socket(each, ranked=True) for each in (ada.caller, "di", "ed")]
    assert names_in((await join_together(*others))[0]) == {"ada", "di", "ed"}
    assert list(arena.node.owned["rbc"].games.running) == [1, 2]


async def test_a_challenge_names_some_opponents_and_bots_take_the_other_sides(arena):
    ada, bo = await arena.socket("ada", kind="human"), await arena.socket("bo", kind="human")
    for opponents, words in [(["bo"], "1 more"), (["bo", "BO"], "one side"), (["bo"] * 3, "room for 2")]:
        await ada.send("challenge", opponents=opponents)
        assert words in (await ada.next("error"))["message"]
    await arena.socket("resting", max_games=0)
    cy = await arena.socket("cy")
    for _ in range(2):
        await ada.send("challenge", opponents=[{"name": "bo", "kind": "human"}], side="bidder2")
    start, _ = await join_together(bo, cy)
    assert (names_in(start), start["players"][2]["name"]) == ({"ada", "bo", "cy"}, "ada")
    assert list(arena.node.owned["rbc"].games.running) == [1]


async def test_a_challenge_holds_nobody_for_an_opponent_who_stays_away(arena):
    ada, _, cy = [
        await arena.socket(*each[:1], max_games=each[1]) for each in [("ada", 0), ("bo", 0), ("cy", 1)]
    ]
    await ada.send("challenge", opponents=["bo", "cy"])
    await ada.next("start")
    assert await cy.unread("offer") == []
    await cy.send("mode", ranked=True, max_games=1)
    others = [await arena.socket(name, ranked=True) for name in ("di", "ed")]
    assert names_in((await join_together(cy, *others))[0]) == {"cy", "di", "ed"}


@pytest.mark.league(game="solo", rush_games=1)
async def test_a_solo_bot_plays_its_rush_and_then_hourly_and_a_solo_challenge_names_nobody(arena):
    ada = await arena.socket("ada", ranked=True)
    for game in (1, 2):
        await ada.join()
        for _ in range(3):
            await ada.act(game, "take")
        await ada.next("status", waiting="next_game_due", games=game)
        await arena.restart()
        ada = await arena.socket(ada.caller, ranked=True)
        assert await ada.unread("offer") == []
        await arena.wait(3600 if game == 1 else 0)
    await ada.send("challenge")
    await ada.send("ready", game=(await ada.next("start", ranked=False))["game"])
    await ada.next("turn", game=3)


async def loaded(runner, count):
    await until(lambda: len(runner.running) == count)
    for job in runner.running:
        await job.load()
    return runner.running


async def bid(job, action, seconds=0):
    turn = await job.next("turn")
    await job.say("thought", number=turn["number"], seconds=seconds, action=action)
    return turn


@pytest.mark.league(**BIDS, bots="both")
async def test_a_hosted_side_is_asked_again_on_the_same_clock_and_frees_its_core_when_it_is_out(arena):
    _, runner = await hosting(arena, *"abc", cores=3)
    stubborn, *others = await loaded(runner, 3)
    for job in others:
        await bid(job, "1")
    turns = [await bid(stubborn, action, 10) for action in ("a\0", "many", "lots")]
    assert [(turn["number"], turn["seconds_left"]) for turn in turns] == [(0, 60), (0, 50), (0, 40)]
    assert (await stubborn.next("end"))["reason"] == "illegal_action"
    await stubborn.say("failed", cause="It was lost after it had gone out.")
    await hand_in(arena, "a")
    await arena.wait(11)
    check = await until(lambda: next((job for job in runner.running if job.is_check), None))
    assert check.order["cores"] == stubborn.order["cores"]
    assert [(await job.next("turn"))["number"] for job in others] == [1, 1]
    assert list(arena.node.owned["rbc"].games.running) == [1]


@pytest.mark.league(**BIDS, bots="both", players=4)
async def test_hosted_bots_fill_a_game_for_a_person_and_a_remote_bot_on_one_core(arena):
    _, runner = await hosting(arena, *"ab", cores=1)
    sockets = [await arena.socket("x", ranked=True), await arena.socket("y", ranked=True, kind="human")]
    assert [job.order["sharers"] for job in await loaded(runner, 2)] == [2, 2]
    assert names_in((await join_together(*sockets))[1]) == set("abxy")


@pytest.mark.league(**BIDS, bots="hosted", players=8)
@pytest.mark.parametrize(("action", "games"), [("1", 2), ("many", 1)])
async def test_a_check_plays_two_of_eight_sides_and_fails_on_a_refused_action(arena, action, games):
    async def policy(job, message):
        if message["type"] == "start":
            await job.load()
        elif message["type"] == "turn":
            await job.say("thought", number=message["number"], seconds=0, action=action)
        elif message["type"] in ("end", "cancel"):
            await job.say("done")

    _, runner = await hosting(arena, policy=policy)
    ada = await arena.register("ada")
    await hand_in(arena, "ada")
    await until(lambda: not arena.node.owned["rbc"].submissions.waiting())
    assert [job.last("start")["side"] for job in runner.jobs] == ["bidder0", "bidder7"][:games]
    reply = str(await ada.get("/api/v1/leagues/rbc/submissions/1"))
    assert ("refused: Bid a number from 0 to 9." in reply) == (action == "many")


@pytest.mark.league(game="solo", bots="hosted")
async def test_a_solo_game_has_no_baselines(arena):
    assert "one side" in (await add_baseline(await make_admin(arena), expect=400))["message"]
