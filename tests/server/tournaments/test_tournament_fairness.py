"""Nobody wins a tournament by staying away, by cheating, or by being its admin."""

import csv

import pytest

from arena.service.verification.tournaments import check_tournaments
from tests.server.admin_kit import make_admin
from tests.server.clients import lose
from tests.server.tournament_kit import CUP, LATER, LEAGUE, Bots, cast, schedule, shown, table, until

SUSPEND = "/api/v1/admin/suspend"


def places(status):
    return [(row["name"], row["rank"]) for row in status["standings"]]


async def test_the_draw_names_the_dropped(arena):
    boss, *_ = await cast(arena, "ada", "bo", "cy", "di")
    await schedule(boss, "bo", "cy", "di", start=LATER)
    await boss.post(SUSPEND, {"username": "di"})
    await arena.wait(3600)
    assert (await until(arena, state="running"))["note"] == "Left out at the draw: di is suspended."


async def test_an_admin_cannot_suspend_a_rival_between_a_qualifier_and_its_final(arena):
    boss, ada = await cast(arena, "ada")
    await schedule(boss, "ada", "boss")
    await schedule(await make_admin(arena, "chair"), name="final", top=2, qualifier="CUP", start=LATER)
    async with Bots(arena) as bots:
        await bots.connect(ada, boss)
        await until(arena, state="finished")
    await boss.post(SUSPEND, {"username": "ada", "reason": "A rival"}, 403)


async def test_a_knockout_that_is_cut_short_goes_to_the_leader(arena):
    boss, *players = await cast(arena, "ada", "bo")
    await schedule(boss, "ada", "bo", system="knockout", games=10)
    ada, bo = [await arena.socket(each) for each in players]
    await boss.post(CUP + "/finish-by", {"at": "now"})
    await lose(ada, bo)
    assert places(await until(arena, state="finished")) == [("bo", 1), ("ada", 2)]
    assert check_tournaments(arena.engine, "rbc", None) == (1, [])


@pytest.mark.parametrize("by_deadline", [False, True])
async def test_absences_add_up_and_the_time_to_finish_by_excuses_none(arena, by_deadline):
    boss, *players = await cast(arena, "ada", "bo")
    await schedule(boss, "ada", "bo", system="gauntlet", games=4)
    ada = await arena.socket(players[0])
    await arena.wait(500)
    bo = await arena.socket(players[1])
    await boss.post(CUP + "/pause", {})
    await lose(ada, bo)
    await bo.send("mode", ranked=False, max_games=0)
    await bo.unread("offer")
    await boss.post(CUP + "/resume", {})
    await (boss.post(CUP + "/finish-by", {"at": "now"}) if by_deadline else arena.wait(110))
    assert table(await until(arena, state="finished")) == [("ada", 3, 1, 0), ("bo", 1, 1, 3)]
    assert check_tournaments(arena.engine, "rbc", None) == (1, [])


async def test_a_champion_is_withdrawn_after_the_finish_and_the_games_can_be_rated(arena):
    boss, *players = await cast(arena, "ada", "bo")
    await schedule(boss, "ada", "bo", system="knockout")
    async with Bots(arena) as bots:
        await bots.connect(*players)
        await until(arena, state="finished")
    for _ in range(2):
        await boss.post(CUP + "/withdraw", {"username": "ada"})
    await arena.restart()
    status = await shown(arena)
    assert (status["state"], places(status)) == ("finished", [("bo", 1), ("ada", 2)])
    assert check_tournaments(arena.engine, "rbc", None) == (1, [])
    for query, practice in ("", "yes"), ("?tournament=CUP", "no"):
        rows = csv.DictReader((await boss.raw("GET", f"{LEAGUE}/results.csv{query}")).text.splitlines())
        assert [(row["tournament"], row["practice"]) for row in rows] == [("cup", practice)] * 2
