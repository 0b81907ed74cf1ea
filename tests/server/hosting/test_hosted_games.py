"""What a hosted game leaves behind: the hash that played it, and a report for each bot's owners."""

import json

import pytest
from reconchess import GameHistoryDecoder
from sqlalchemy import select

from arena.store.rows import fetch
from arena.store.schema.tables import SEAT_REPORTS
from tests.server.admin_kit import make_admin
from tests.server.members_kit import browser_of
from tests.server.reporters import enrol
from tests.server.runner_kit import ScriptedRunner, hand_in, plays
from tests.server.submission_kit import API, host, submit
from tests.server.team_kit import form_team
from tests.server.tournament_kit import schedule, until


async def runner_for(boss, policy=None):
    token = (await boss.post("/api/v1/admin/runner-tokens", {"name": "lab"}, 201))["token"]
    return await ScriptedRunner(boss.arena, token, policy).connect()


@pytest.mark.both_databases
@pytest.mark.league(bots="hosted", game="chess", rush_games=1, rematch_seconds=10**7)
async def test_the_hash_is_public_and_the_report_is_the_owners_from_the_end_for_30_days(arena):
    boss, ada, bo, eve = await enrol(arena, "boss", "ada", "bo", "eve")
    codes = {"ada": await host(ada, "# ada"), "owls": await host(await form_team("owls", bo), "# owls")}
    runner = await runner_for(boss)
    jobs = {job.bot: job for job in await runner.game()}

    async def page(viewer, path="games/1"):
        browser = browser_of(arena)
        browser.session.cookies["arena_session"] = viewer.auth
        return (await browser.visit(f"/leagues/rbc/{path}")).text

    for job in jobs.values():
        await job.load()
        await job.say("printed", text=f"<i>thought of {job.bot}")
    await arena.wait(0)
    assert "/games/1" in await page(eve, "bots/ada")
    assert "thought of" not in await page(ada)
    await ada.get(API + "/games/1/reports", 404)
    await jobs["ada"].say("done", failure="KeyError: 7", cpu_seconds=1.25, peak_memory_bytes=48 << 20)
    await jobs["owls"].next("end")
    await jobs["owls"].say("done")
    await arena.table_after(1)

    for words in ("&lt;i&gt;thought of ada", "KeyError: 7", "1.25 s", "48 MB"):
        assert words in await page(ada)
    for viewer, readable in ((ada, ["ada"]), (bo, ["owls"]), (eve, []), (boss, ["ada", "owls"])):
        text = await page(viewer)
        assert [name for name in codes if f"thought of {name}" in text] == readable
        assert (
            sorted(each["name"] for each in (await viewer.get(API + "/games/1/reports"))["seats"]) == readable
        )
    rival = await make_admin(arena, "rival")
    await submit(rival, "# an admin's own")
    assert (await rival.get(API + "/games/1/reports"))["seats"] == []

    [game] = (await eve.get(API + "/games"))["games"]
    assert {seat["name"]: seat["code"] for seat in game["seats"]} == codes
    exports = [(await eve.raw("GET", f"{API}/{name}")).text for name in ("results.csv", "games.pgn")]
    for text in (*exports, await page(eve)):
        assert all(code in text for code in codes.values())

    await runner.die()
    await arena.wait(29 * 86400)
    assert "thought of ada" in await page(ada)
    await arena.wait(86400 + 3600)
    assert "There is no report" in await page(ada)
    assert not fetch(arena.engine, select(SEAT_REPORTS))


@pytest.mark.league(bots="hosted", rush_games=0, rematch_seconds=10**7)
async def test_no_runner_forfeits_nobody_and_a_game_played_again_has_the_locked_code(arena):
    boss, ada, bo = await enrol(arena, "boss", "ada", "bo")
    locked = {await host(ada, "# ada"), await host(bo, "# bo")}
    await schedule(boss, "ada", "bo")
    assert (await until(arena, state="running"))["seconds_left"] == 2 * 2200  # One game at a time.
    await arena.wait(86400)
    await runner_for(boss, plays)
    status = await until(arena, state="finished")
    assert (status["games"], {row["forfeits"] for row in status["standings"]}) == (2, {0})
    export = (await boss.raw("GET", API + "/tournaments/cup/standings.csv")).text
    assert all(code in export for code in locked)

    await host(ada, "# better")
    await boss.post(API + "/void", {"results": [1], "reason": "A fault"})
    await boss.post(API + "/tournaments/cup/resume", {})
    await until(arena, state="finished", games=2)
    games = (await boss.get(API + "/results.json?tournament=cup"))["games"]
    assert [{seat["code"] for seat in game["seats"]} for game in games] == [locked, locked]
    file = (await boss.raw("GET", API + "/games/2/file")).text
    assert {json.loads(file)[key] for key in ("white_code", "black_code")} == locked
    assert json.loads(file, cls=GameHistoryDecoder).get_white_player_name() in ("ada", "bo")


@pytest.mark.league(bots="hosted", rush_games=1, faults_to_pause=1)
async def test_each_accepted_submission_lifts_the_pause_and_old_code_earns_it_none(arena):
    boss, ada, bo = await enrol(arena, "boss", "ada", "bo")
    await host(ada, "# ada")
    await host(bo, "# bo")
    runner = await runner_for(boss)
    player = next(each for each in arena.node.owned["rbc"].players if each.account.name == "ada")
    for number in (1, 2, 3):
        jobs = {job.bot: job for job in await runner.game()}
        if number == 3:
            await hand_in(arena, "ada", accepted=True)
        await jobs["ada"].say("done", failure="The bot crashed.")
        await jobs["bo"].next("end")
        await jobs["bo"].say("done")
        await arena.wait(1)
        assert player.conduct.is_paused(arena.date()) == (number < 3)
        if number < 3:
            await hand_in(arena, "ada", accepted=True)
            await arena.wait(1)
