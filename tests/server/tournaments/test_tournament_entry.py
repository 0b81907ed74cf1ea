"""Scheduling a tournament, entering it, and an admin's controls."""

import csv
import io

import pytest

from tests.server.admin_kit import ADMIN
from tests.server.clients import lose
from tests.server.team_kit import form_team
from tests.server.tournament_kit import CUP, LATER, LEAGUE, Bots, cast, schedule, shown, table, until


async def logged(arena):
    return [act["act"] for act in reversed((await arena.anyone.get(LEAGUE + "/log"))["acts"])]


async def test_what_cannot_work_is_refused_with_what_would(arena):
    boss, ada, bo, _ = await cast(arena, "ada", "bo", "cy")
    await form_team("owls", ada, bo)
    for entrants, fields, words in [
        (["ada"], {}, "from 2"),
        (["ada", "bo"], {"games": 3}, "Try 2 or 4"),
        (["ada", "bo"], {"system": "swiss", "rounds": 2}, "from 1 to 1 rounds"),
        (["ada", "bo", "cy"], {"system": "adaptive", "budget": 2}, "at least 6"),
        (["ada", "ADA"], {}, "only once"),
        (["ada", "owls"], {}, "shares a person with ada"),
        (["ada", "bo:human"], {}, "bots only"),
        (["ada", "nobody"], {}, "No player is called"),
        (["ada", "bo"], {"start": "2020-01-01 10:00"}, "in the past"),
        (["ada", "bo"], {"settings": {"clok": 5}}, "did you mean clock"),
        (["ada", "bo"], {"settings": {"clock": "soon"}}, "900+5"),
        (["ada", "bo"], {"name": "a/b"}, "letters and digits"),
        ([], {}, "Nobody could sign up"),
        ([], {"top": 4}, "The ladder has 0"),
    ]:
        assert words in (await schedule(boss, *entrants, expect=400, **fields))["message"]
    assert await logged(arena) == []


async def test_a_preview_counts_the_games_and_times_them_by_the_leagues_own(arena):
    boss, *players = await cast(arena, "ada", "bo", "cy", "di")
    ada, bo = [await arena.socket(each, ranked=True) for each in players[:2]]
    await arena.wait(30)
    await lose(bo, ada)
    request = {"name": "cup", "system": "round-robin", "start": LATER, "games": 10}
    request["entrants"] = ["ada", "bo", "cy", "di"]
    preview = await boss.post(LEAGUE + "/admin/preview-tournament", request)
    # Two of the 60 games run at once.
    assert (preview["games"], preview["seconds"]) == (60, pytest.approx(30 * 30, rel=0.2))
    await arena.anyone.get(CUP, 404)


async def test_players_sign_up_and_leave_until_the_start(arena):
    boss, ada, bo, cy, di = await cast(arena, "ada", "bo", "cy", "di")
    owls = await form_team("owls", ada)
    await schedule(boss, start=LATER, system="swiss", rounds=3)
    await schedule(boss, start=LATER, name="empty")
    for caller in ada, ada, bo, cy, di:
        await caller.post(CUP + "/sign-up", {})
    assert "shares a person" in (await owls.post(CUP + "/sign-up", {}, 400))["message"]
    await boss.post(CUP + "/sign-up", {"kind": "human"}, 400)
    for _ in range(2):
        await cy.post(CUP + "/leave")
        await boss.post(CUP + "/withdraw", {"username": "di"})
    await di.post(CUP + "/sign-up", {}, 403)
    await arena.restart()
    socket = await arena.socket(ada)
    status = await shown(arena)
    assert [(each["name"], each["is_connected"]) for each in status["entrants"]] == [
        ("ada", True),
        ("bo", False),
    ]
    assert (
        "cup begins at 2027-01-15 09:00 UTC. You are entered" in (await socket.next("notices"))["tournament"]
    )
    await arena.wait(3600)
    assert (await until(arena, state="running"))["rounds"] == 1
    await cy.post(CUP + "/sign-up", {}, 409)
    await bo.post(CUP + "/leave", expect=409)
    assert "not 0" in (await until(arena, "empty", state="cancelled"))["note"]


async def test_a_final_follows_its_qualifier_by_itself(arena):
    boss, *players = await cast(arena, "ada", "bo", "cy")
    await schedule(boss, "cy", "bo", "ada")
    await schedule(boss, name="final", system="knockout", top=2, qualifier="CUP")
    assert (await shown(arena, "final"))["state"] == "upcoming"
    async with Bots(arena) as bots:
        await bots.connect(*players)
        status = await until(arena, "final", state="finished")
    assert [(row["name"], row["seed"]) for row in status["standings"]] == [("ada", 0), ("bo", 1)]


@pytest.mark.league(games_to_list=1, rush_games=2)
async def test_the_top_of_the_ladder_enter_in_its_order(arena):
    boss, *players = await cast(arena, "cy", "bo", "ada")
    async with Bots(arena) as bots:
        await bots.connect(*players, ranked=True)
        await arena.table_after(6)
    await schedule(boss, top=2)
    assert [each["name"] for each in (await shown(arena))["entrants"]] == ["ada", "bo"]


async def test_each_control_is_logged_once_however_often_it_comes(arena):
    boss, *players = await cast(arena, "ada", "bo", "cy")
    for _ in range(2):
        await schedule(boss, "ada", "bo", "cy", games=4)
    await schedule(boss, "ada", "bo", expect=409)
    await schedule(boss, "ada", "bo", name="other", start=LATER)
    for path, request in [
        (CUP + "/pause", {}),
        (CUP + "/withdraw", {"username": "cy"}),
        (CUP + "/finish-by", {"at": LATER}),
        (CUP + "/resume", {}),
        (LEAGUE + "/tournaments/other/cancel", {}),
    ]:
        for _ in range(2):
            await boss.post(path, request)
    assert await logged(arena) == [
        "scheduled",
        "scheduled",
        "paused",
        "withdrew",
        "set",
        "resumed",
        "cancelled",
    ]
    ada, bo = [await arena.socket(each) for each in players[:2]]
    for _ in range(2):
        await boss.post(CUP + "/finish-by", {"at": "now"})
    await lose(bo, ada)
    status = await until(arena, state="finished")
    assert table(status) == [("ada", 1, 1, 0), ("bo", 0, 1, 0), ("cy", 0, 0, 8)]
    await boss.post(CUP + "/cancel", {}, 409)


async def test_the_export_has_a_row_for_each_member_of_a_team_and_each_student(arena):
    boss, ada, bo, cy, _ = await cast(arena, "ada", "bo", "cy", "di")
    roster = b"id,name,username\n1,Ada,ada\n2,=Bo,bo\n3,Cy,cy\n4,Di,di\n"
    await boss.post(ADMIN + "roster?link_existing=true", roster)
    owls = await form_team("owls", ada, bo)
    await schedule(boss, "owls", "cy")
    async with Bots(arena) as bots:
        await bots.connect(owls, cy)
        await until(arena, state="finished")
    rows = csv.DictReader(io.StringIO((await boss.raw("GET", CUP + "/standings.csv")).text))
    assert [(row["rank"], row["username"], row["member"], row["roster_id"], row["name"]) for row in rows] == [
        ("1", "cy", "", "3", "Cy"),
        ("2", "owls", "ada", "1", "Ada"),
        ("2", "owls", "bo", "2", "'=Bo"),
        ("", "di", "", "4", "Di"),
    ]
