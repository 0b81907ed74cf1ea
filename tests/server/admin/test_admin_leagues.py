"""Pausing, freezing, and the view of who is in trouble."""

from datetime import UTC, datetime

import msgspec
import pytest

from arena.results_file.reader import parse_results
from arena.store.database import locate
from tests.server.admin_kit import ADMIN, LEAGUE, exported, make_admin
from tests.server.clients import Browser, Caller, lose, socket_game
from tests.server.harness import Arena


def from_now(arena, seconds):
    return datetime.fromtimestamp(round(arena.node.timekeeper.now() + seconds), UTC).isoformat()


def picked(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


async def test_a_pause_lets_games_finish_starts_none_and_outlasts_a_restart(arena):
    boss = await make_admin(arena)
    white, black, game = await socket_game(arena)
    await boss.post(LEAGUE + "pause", {"reason": "exam"})
    await white.send("resign", game=game)
    await black.next("end", game=game)
    assert "admin has paused" in (await black.next("status", waiting="league_paused"))["message"]
    await black.send("challenge", opponent=white.caller.name)
    await black.next("error", code="challenge_refused")
    await arena.restart()
    sockets = [await arena.socket(each.caller, ranked=True) for each in (white, black)]
    assert (await white.caller.status())["waiting"] == "league_paused"
    assert (await boss.get(LEAGUE + "overview"))["running_games"] == 0
    await boss.post(LEAGUE + "resume")
    await sockets[0].next("offer", game=game + 1)
    assert "exam" in (await Browser(arena).visit("/leagues/rbc/log")).text


@pytest.mark.both_databases
@pytest.mark.league(games_to_list=2, clock="none", stall_seconds=9999, take_seconds=9999)
async def test_frozen_standings_are_those_of_the_deadline_whatever_happens_afterwards(arena):
    boss = await make_admin(arena)
    ada, bo = [await arena.socket(name, ranked=True) for name in ("=ada", "bo")]
    for loser, winner in [(bo, ada), (ada, bo), (bo, ada)]:
        await lose(loser, winner)
    roster = b"id,name,email,username\n007,@One,one@example.org,=ada\n008,Two,,\n"
    await boss.post(ADMIN + "roster?link_existing=true", roster)
    straddling = (await ada.join())["game"]
    await bo.join()
    await boss.post(LEAGUE + "freeze", {"at": from_now(arena, 100)})
    await boss.get(LEAGUE + "frozen.csv", 409)
    await arena.restart(downtime=200)
    ada = await arena.socket(ada.caller, games=[straddling], new_version=True)
    bo = await arena.socket(bo.caller, games=[straddling])
    await bo.send("resign", game=straddling)
    await arena.table_after(4)

    rows = await exported(boss)
    assert picked(rows, "username", "version", "games", "prize_rank", "why_not", "roster_id", "name") == [
        ("'=ada", "1", "4", "1", "", "007", "'@One"),
        ("bo", "1", "4", "2", "", "", ""),
        ("", "", "0", "", "never joined", "008", "Two"),
    ]
    [live] = (await arena.table_after(4))["rows"]
    figures = [float(rows[1][column]) for column in ("rating", "elo_low", "elo_high")]
    bound = 1.4322 * live["bound"]  # For 4 games of 40.
    wanted = [live["rating"], live["elo"] - bound, live["elo"] + bound]
    assert figures == pytest.approx(wanted, abs=0.02)
    for path in ("/leagues/rbc/frozen", "/api/v1/leagues/rbc/frozen"):
        public = (await Browser(arena).visit(path)).text
        assert "=ada" in public
        assert not any(private in public for private in (">007", '"007"', "One", "example.org"))

    await boss.post("/api/v1/leagues/rbc/void", {"results": [2], "reason": "a fault"})
    await boss.post(ADMIN + "suspend", {"username": "=ada"})
    assert picked(await exported(boss), "games", "prize_rank", "eligible", "why_not")[:2] == [
        ("3", "", "no", "suspended"),
        ("3", "1", "yes", ""),
    ]
    await boss.post(ADMIN + "reinstate", {"username": "=ada"})
    await boss.post(LEAGUE + "freeze", {"at": "now"})
    assert picked(await exported(boss), "username", "versions_tried", "games", "why_not")[:2] == [
        ("bo", "1", "3", ""),
        ("'=ada", "2", "0", "0 of 2 games"),
    ]


@pytest.mark.league(games_to_list=1, clock="none", stall_seconds=9999, take_seconds=9999)
async def test_a_past_deadline_goes_by_when_games_were_scheduled_and_gives_house_bots_no_prize(arena):
    boss, node = await make_admin(arena), arena.node
    _, token = await node.tokens.issue(await node.accounts.house_account("best"), "")
    ada, house = [await arena.socket(who, ranked=True, max_games=2) for who in ("ada", Caller(arena, token))]
    slow = (await ada.join())["game"]
    await house.join()
    await lose(ada, house)
    deadline = from_now(arena, 30)
    await arena.wait(60)
    await ada.send("resign", game=slow)
    await lose(ada, house)
    await lose(house, ada)
    await arena.table_after(4)
    await boss.post(LEAGUE + "freeze", {"at": deadline})
    assert picked(await exported(boss), "username", "games", "prize_rank", "why_not") == [
        ("house-best", "3", "", "house bot"),
        ("ada", "3", "1", ""),
    ]
    for vague in ("2025-03-31", "2025-03-31+01:00", "03/04/2025 12:00", "23:59", "soon"):
        await boss.post(LEAGUE + "freeze", {"at": vague}, 400)
    await boss.post(LEAGUE + "unfreeze")
    await boss.get(LEAGUE + "frozen.csv", 404)


@pytest.mark.league(games_to_list=2)
async def test_equal_ratings_share_a_prize_place(arena):
    boss = await make_admin(arena)
    ada, bo = [await arena.socket(name, ranked=True) for name in ("ada", "bo")]
    await lose(ada, bo)
    await lose(bo, ada)
    await boss.post(LEAGUE + "freeze", {"at": "now"})
    assert picked(await exported(boss), "rank", "prize_rank") == [("1", "1"), ("2", "1")]


async def test_a_league_of_reported_results_freezes_too(database, nursery):
    arena = Arena(locate(None, database), nursery, {"club": {"rules": "nelfe"}})
    await arena.start()
    try:
        boss = await make_admin(arena)
        text = b"played_at,player1,player2,winner\n2025-03-01 12:00,ada,bo,ada\n2025-03-02 12:00,cy,bo,bo\n"
        await boss.post("/api/v1/leagues/club/import", {"rows": results_in(text), "reason": "past"})
        await boss.post("/api/v1/leagues/club/admin/freeze", {"at": "2025-03-01 13:00 +01:00"})
        rows = await exported(boss, "club")
        assert {(row["username"], row["games"]) for row in rows} == {("ada", "1"), ("bo", "1")}
        for path in ("frozen", "admin"):
            assert (await (await arena.browser("boss")).visit(f"/leagues/club/{path}")).ok
    finally:
        await arena.stop()


def results_in(text):
    return msgspec.to_builtins(parse_results(text).rows)


@pytest.mark.league(games_to_list=1)
async def test_the_overview_names_who_is_offline_crashing_or_short_of_games(arena):
    boss = await make_admin(arena)
    white, black, game = await socket_game(arena)
    await boss.post(LEAGUE + "pause")
    await white.send("resign", game=game, crashed=True)
    await arena.table_after(1)
    await arena.socket("idle")
    await arena.stock("gone", ranked=True)
    await (await arena.register("lurker")).status()
    await arena.wait(600)
    await boss.post(ADMIN + "roster?link_existing=true", b"id,name,username\n1,One,lurker\n2,Two,\n")
    assert picked((await boss.get(LEAGUE + "overview"))["players"], "username", "roster_id", "troubles") == [
        (None, "2", ["not joined", "short of games"]),
        ("lurker", "1", ["never connected", "short of games"]),
        (white.caller.name, None, ["crashing"]),
        ("gone", None, ["offline", "short of games"]),
        ("idle", None, ["not ranked", "short of games"]),
        (black.caller.name, None, []),
    ]
