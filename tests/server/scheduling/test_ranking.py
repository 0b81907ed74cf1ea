"""The ranking rules, as clients meet them."""

from datetime import datetime

import pytest

from arena.store.leagues import open_league
from tests.server.clients import lose
from tests.server.harness import EPOCH, eventually


async def two_bots(arena, **hello):
    return [await arena.socket(name, ranked=True, **hello) for name in ("ada", "bo")]


async def test_both_sides_must_be_ranked(arena):
    ada, bo = await arena.socket("ada", ranked=True), await arena.socket("bo")
    assert (await ada.next("status"))["waiting"] == "nobody_else"
    assert (await bo.next("status"))["waiting"] == "not_ranked"
    assert bo.welcome["version"] == 0
    await bo.send("mode", ranked=True, max_games=1)
    assert (await ada.next("offer"))["ranked"]
    assert await bo.next("status", waiting="slots_full", version=1)
    assert (await (await arena.socket("cy", ranked=True)).next("status"))["waiting"] == "opponents_busy"


async def test_an_entrant_is_listed_from_its_tenth_game(arena):
    ada, bo = await two_bots(arena)
    for _ in range(9):
        await lose(bo, ada)
    assert (await arena.table_after(9))["rows"] == []
    assert (await ada.next("status", games=9))["games_to_list"] == 1
    await lose(ada, bo)
    rows = (await arena.table_after(10))["rows"]
    assert [
        (row["rank"], row["name"], row["kind"], row["version"], row["games"], row["online"]) for row in rows
    ] == [
        (1, "ada", "bot", 1, 10, True),
        (2, "bo", "bot", 1, 10, True),
    ]
    assert rows[0]["rating"] == pytest.approx(rows[0]["elo"] - 0.2 * rows[0]["bound"])
    assert rows[0]["elo"] + rows[1]["elo"] == pytest.approx(3000)
    await bo.close()

    async def shown_offline():
        return not (await arena.table())["rows"][1]["online"]

    await eventually(shown_offline)


@pytest.mark.league(rush_games=3)
@pytest.mark.both_databases
async def test_the_count_the_hour_and_the_colours_outlast_a_restart(arena):
    ada, bo = await two_bots(arena)
    winners = [(await lose(bo, ada))["winner"] for _ in range(3)]
    due = (await ada.next("status", waiting="next_game_due"))["until"]
    assert datetime.fromisoformat(due).timestamp() == pytest.approx(
        EPOCH + arena.clock.current_time() + 3600, abs=20
    )
    await arena.restart(downtime=3000)
    ada, bo = [await arena.socket(socket.caller, ranked=True) for socket in (ada, bo)]
    assert (await bo.next("status"))["until"] == due
    await arena.wait(570)
    assert await ada.unread("offer") == []
    await arena.wait(31)
    winners.append((await lose(bo, ada))["winner"])
    assert winners in (["white", "black"] * 2, ["black", "white"] * 2)


@pytest.mark.league(rush_games=2, games_to_list=2)
@pytest.mark.both_databases
async def test_a_new_version_starts_from_nothing_and_its_old_games_still_count_for_others(arena):
    ada, bo = await two_bots(arena)
    for _ in range(2):
        await lose(bo, ada)
    before = {row["name"]: row for row in (await arena.table_after(2))["rows"]}
    await bo.close()
    assert (await arena.socket(bo.caller, ranked=True)).welcome["version"] == 1
    bo = await arena.socket(bo.caller, ranked=True, new_version=True)
    assert (await bo.next("status"))["games"] == 0

    async def only_ada():
        return (await arena.table())["rows"] == [before["ada"]]

    await eventually(only_ada)
    for _ in range(2):
        await lose(ada, bo)
    rows = (await arena.table_after(4))["rows"]
    assert [(row["name"], row["version"], row["games"]) for row in rows] == [("bo", 2, 2), ("ada", 1, 4)]


@pytest.mark.league(games_to_list=1)
async def test_a_human_and_a_bot_on_one_account_play_at_once_and_are_rated_apart(arena):
    bot = await arena.socket("ada", ranked=True)
    human = await arena.socket(bot.caller, kind="human", ranked=True)
    assert (await human.next("status"))["waiting"] == "nobody_else"
    rival = await arena.socket("bo", ranked=True, max_games=2)
    games = [await socket.take_up() for socket in (human, bot)]
    for _ in games:
        await rival.join()
    await bot.send("resign", game=games[1])
    await rival.send("resign", game=games[0])
    rows = (await arena.table_after(2))["rows"]
    assert [(row["name"], row["kind"], row["version"], row["games"]) for row in rows] == [
        ("ada", "human", None, 1),
        ("bo", "bot", 1, 2),
        ("ada", "bot", 1, 1),
    ]
    assert await human.unread("offer") == []


async def test_a_human_gets_the_next_free_slot_and_is_served_again_if_let_down(arena):
    ada, bo = await two_bots(arena)
    await arena.socket("cy", ranked=True)
    human = await arena.socket("dee", kind="human", ranked=True, max_games=4)
    first = await human.take_up()
    await lose(ada, bo)
    assert await human.unread("offer") == []
    await arena.wait(61)
    assert (await human.next("end", game=first))["reason"] == "aborted"
    assert await human.next("offer")


@pytest.mark.league(rush_games=1)
async def test_an_untaken_game_is_aborted_and_leaves_no_trace(arena):
    ada, bo = await two_bots(arena)
    first = await ada.join()
    await arena.wait(55)
    assert await ada.unread("end") == []
    await arena.wait(6)
    end = await bo.next("end")
    assert (end["reason"], end["score"]) == ("aborted", None)
    assert "ada" not in str(bo.seen)
    assert (await ada.join())["side"] == first["side"]
    assert (await arena.table())["games"] == 0


async def crash(socket, times):
    for _ in range(times):
        game = (await socket.join())["game"]
        await socket.send("resign", game=game, crashed=True)
        await socket.next("end", game=game)


async def test_five_faults_in_a_row_pause_a_bot_for_ten_minutes(arena):
    ada, _ = await two_bots(arena)
    await crash(ada, 4)
    await ada.send("resign", game=(await ada.join())["game"])
    await crash(ada, 4)
    await ada.send("resign", game=(await ada.next("offer"))["game"])
    assert "5 crashes" in (await ada.next("status", waiting="paused"))["message"]
    await arena.wait(580)
    assert await ada.unread("offer") == []
    await arena.wait(21)
    assert await ada.next("offer")


@pytest.mark.both_databases
async def test_connecting_anew_lifts_one_pause_an_hour(arena):
    ada, bo = await two_bots(arena)
    await crash(ada, 5)
    ada = await arena.socket(ada.caller, ranked=True, since=ada.welcome["since"])
    assert (await ada.next("status"))["waiting"] == "paused"
    ada = await arena.socket(ada.caller, ranked=True)
    await crash(ada, 5)
    await arena.restart()
    ada, bo = [await arena.socket(socket.caller, ranked=True) for socket in (ada, bo)]
    assert (await ada.next("status"))["waiting"] == "paused"
    assert (await bo.next("status"))["waiting"] == "nobody_else"


async def test_a_stock_client_and_a_socket_share_the_pool(arena):
    stock, socket = await arena.stock("ada", ranked=True), await arena.socket("bo", ranked=True)
    game = await stock.accept(*await stock.invitations())
    assert (await socket.join())["game"] == game.number
    assert (await stock.status())["waiting"] == "opponents_busy"
    assert (await stock.status("human"))["waiting"] == "offline"


async def test_leagues_are_separate(arena):
    arena.leagues = {"rbc": {}, "blitz": {"clock": "10+0.1"}}
    await arena.restart()
    ada, bo = [await arena.socket(name, "blitz", ranked=True) for name in ("ada", "bo")]
    assert (await ada.join())["clock"] == {"seconds": 10, "increment": 0.1}
    assert (await bo.caller.status())["version"] == 0
    assert 'href="/leagues/blitz"' in (await arena.anyone.raw("GET", "/")).text
    assert "rbc, blitz" in (await arena.anyone.get("/api/v1/leagues/nope/standings", 404))["message"]


async def test_a_pause_is_stored_as_it_begins(arena):
    ada, _ = await two_bots(arena)
    await crash(ada, 5)
    await arena.wait(0)
    bots = open_league(arena.engine, "rbc").bots
    assert [bot.account.name for bot in bots if bot.conduct.paused_until] == ["ada"]


async def test_two_broken_bots_do_not_clear_each_others_record(arena):
    ada, bo = await two_bots(arena)
    for culprit in [ada, bo] * 4 + [ada]:
        game = (await ada.join())["game"]
        await bo.join()
        await culprit.send("resign", game=game, crashed=True)
    assert await ada.next("status", waiting="paused")


async def test_a_side_that_is_not_ready_cannot_win_by_a_no_show(arena):
    ada, bo = await two_bots(arena)
    for socket in (ada, bo):
        await socket.send("take", game=1)
        await socket.next("start")
        await arena.wait(30)
    await arena.wait(70)
    assert await bo.unread("end") == []
    await arena.wait(30)
    assert (await bo.next("end"))["reason"] == "aborted"


async def test_a_client_that_still_polls_does_not_play_as_the_new_version(arena):
    old = await arena.stock("ada", ranked=True)
    await (await arena.socket(old, ranked=True, new_version=True)).close()
    await arena.socket("bo", ranked=True)
    assert await old.invitations() == []
