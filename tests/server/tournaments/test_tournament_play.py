"""A tournament's games: their slots, absence, locked versions, voids and restarts."""

import base64

import pytest

from arena.service.verification.tournaments import check_tournaments
from tests.server.clients import lose
from tests.server.harness import eventually
from tests.server.tournament_kit import CUP, LEAGUE, Bots, cast, schedule, seen, shown, table, until


@pytest.mark.parametrize(
    ("terms", "games"),
    [
        ({"system": "round-robin", "games": 4}, 24),
        ({"system": "gauntlet"}, 6),
        ({"system": "swiss"}, 12),
        ({"system": "knockout"}, 8),
        ({"system": "adaptive", "budget": 24}, 24),
    ],
    ids=lambda each: each["system"] if isinstance(each, dict) else "",
)
async def test_each_system_is_played_to_its_end_outside_the_ladder(arena, terms, games):
    boss, *players = await cast(arena, "ada", "bo", "cy", "di")
    async with Bots(arena) as bots:
        sockets = await bots.connect(*players, max_games=2)
        await schedule(boss, "ada", "bo", "cy", "di", **terms)
        status = await until(arena, state="finished")

        async def is_told():
            return "You took place 1 of 4" in (seen(sockets[0], "notices")[-1]["tournament"] or "")

        await eventually(is_told)
    assert (status["games"], status["standings"][0]["name"]) == (games, "ada")
    assert all(
        offer.keys() == {"type", "game", "ranked", "tournament"} for offer in seen(sockets[0], "offer")
    )
    assert (await arena.table())["games"] == 0
    assert len((await arena.anyone.get(LEAGUE + "/results.json?tournament=cup"))["games"]) == games


@pytest.mark.league(rush_games=2)
async def test_entrants_that_are_never_free_together_leave_the_ladder_and_keep_their_rush(arena):
    boss, *players = await cast(arena, "ada", "bo", "cy", "di")
    ada, cy = [await arena.socket(each, ranked=True) for each in players[::2]]
    bo, di = [await arena.socket(each, ranked=True) for each in players[1::2]]
    await schedule(boss, "ada", "bo")
    await lose(cy, ada)
    assert await ada.unread("offer") == []
    await ada.send("challenge", opponent="cy")
    assert "tournament" in (await ada.next("error"))["message"]
    await lose(di, bo)
    await cy.send("mode", ranked=False, max_games=0)
    for _ in range(2):
        await lose(bo, ada)
    assert table(await until(arena, state="finished")) == [("ada", 2, 2, 0), ("bo", 0, 2, 0)]
    assert (await ada.next("offer"))["ranked"]


async def test_a_stock_client_plays_unranked_and_is_told_why_its_version_is_locked(arena):
    boss, bo = await cast(arena, "bo")
    ada, bo = await arena.stock("ada", max_games=1), await arena.socket(bo)
    await schedule(boss, "ada", "bo")
    for _ in range(2):
        game = await ada.accept(*await ada.invitations())
        refusal = await ada.post("/api/users/me/version", expect=401)
        assert "locked until its last game in the tournament cup" in refusal["message"]
        await bo.send("resign", game=(await bo.join())["game"])
        await bo.next("end")
        await game.finish()
    assert table(await until(arena, state="finished"))[0] == ("ada", 2, 2, 0)
    assert (await ada.post("/api/users/me/version"))["version"] == 2


@pytest.mark.both_databases
async def test_a_restart_keeps_the_games_the_lock_and_the_book(arena):
    boss, ada, bo = await cast(arena, "ada", "bo")
    arena.leagues["chess"] = {"game": "chess"}
    await arena.restart()
    book = {"name": "own.pgn", "content": base64.b64encode(b"1. a3 h6 *").decode()}
    request = {"name": "cup", "system": "swiss", "start": "now", "games": 4, "entrants": ["ada", "bo"]}
    request |= {"settings": {"clock": "77+1"}, "files": {"book": book}}
    await boss.post("/api/v1/leagues/chess/admin/tournaments", request)
    for _ in range(4):
        sockets = [await arena.socket(each, "chess") for each in (bo, ada)]
        end = await lose(*sockets)
        assert seen(sockets[0], "start")[0]["clock"]["seconds"] == 77
        assert (
            "1. a3 { book }"
            in (await boss.raw("GET", f"/api/v1/leagues/chess/games.pgn?after={end['game'] - 1}")).text
        )
        await arena.restart()
        if end["game"] == 1:
            newer = await arena.bare_socket(ada, "chess")
            await newer.send("hello", new_version=True)
            assert (await newer.next("error"))["code"] == "version_locked"
    status = await arena.anyone.get("/api/v1/leagues/chess/tournaments/cup")
    assert (status["state"], table(status)) == ("finished", [("ada", 4, 4, 0), ("bo", 0, 4, 0)])


@pytest.mark.both_databases
async def test_the_absent_forfeit_only_after_their_time_without_pauses_and_downtime(arena):
    boss, ada, bo, _ = await cast(arena, "ada", "bo", "cy")
    await schedule(boss, "ada", "bo", "cy")
    async with Bots(arena) as bots:
        await bots.connect(ada, bo)
        await until(arena, games=2)
    await arena.wait(500)
    await boss.post(CUP + "/pause", {})
    await arena.wait(5000)
    await boss.post(CUP + "/resume", {})
    await arena.wait(50)
    [left] = [each["forfeits_in"] for each in (await shown(arena))["entrants"] if each["name"] == "cy"]
    assert 30 < left < 50
    await arena.restart(downtime=5000)
    for each in ada, bo:
        await arena.socket(each)
    await arena.wait(590)
    assert (await shown(arena))["state"] == "running"
    await arena.wait(71)
    assert table(await until(arena, state="finished")) == [("ada", 2, 2, 0), ("bo", 0, 2, 0), ("cy", 0, 0, 4)]
    await arena.restart()
    assert table(await shown(arena))[-1] == ("cy", 0, 0, 4)


@pytest.mark.parametrize("declines", [True, False], ids=["declines", "ignores"])
async def test_not_taking_offers_up_neither_stalls_nor_spins(arena, declines):
    boss, ada, bo = await cast(arena, "ada", "bo")
    await schedule(boss, "ada", "bo", settings={"absence_seconds": 200})
    async with Bots(arena) as bots:
        [honest] = await bots.connect(ada)
        await (bots.connect(bo, declines=True) if declines else arena.socket(bo))
        for _ in range(15):
            await arena.wait(20)
        status = await shown(arena)
    assert (status["state"], table(status)) == ("finished", [("ada", 0, 0, 0), ("bo", 0, 0, 2)])
    assert 2 < len(seen(honest, "offer")) < 15


@pytest.mark.league(clock="none")
async def test_filling_ones_slots_with_challenges_is_absence(arena):
    boss, *players = await cast(arena, "ada", "bo", "friend")
    await schedule(boss, "ada", "bo")
    bo, friend = [await arena.socket(each) for each in players[1:]]
    await bo.send("challenge", opponent="friend")
    await bo.send("ready", game=(await friend.join())["game"])
    await bo.unread("turn")
    await arena.socket(players[0])
    await arena.wait(601)
    assert table(await until(arena, state="finished"))[-1] == ("bo", 0, 0, 2)


async def test_the_absent_have_their_full_time_in_each_round_and_both_score_nothing(arena):
    boss, *_ = await cast(arena, "ada", "bo", "cy", "di")
    await schedule(boss, "ada", "bo", "cy", "di", system="swiss", rounds=2, games=300)
    await arena.wait(601)
    await until(arena, round=2)
    await arena.wait(590)
    assert {row[1:] for row in table(await shown(arena))} == {(0, 0, 300)}
    await arena.wait(11)
    assert {row[1:] for row in table(await until(arena, state="finished"))} == {(0, 0, 600)}


async def test_a_person_has_one_game_at_a_time(arena):
    boss, *players = await cast(arena, "ada", "bo")
    bo = await arena.socket(players[1], max_games=2)
    ada = await arena.socket(players[0], kind="human", max_games=2)
    await schedule(boss, "ada", "bo", settings={"humans": "true"})
    await until(arena, running_games=1)
    assert len(await ada.unread("offer")) == 1
    for _ in range(2):
        await lose(bo, ada)
    winner = (await until(arena, state="finished"))["standings"][0]
    assert (winner["name"], winner["kind"], winner["version"]) == ("ada", "human", 0)


async def test_an_entrant_that_declined_is_offered_again_and_loses_nothing(arena):
    boss, *players = await cast(arena, "ada", "bo")
    await schedule(boss, "ada", "bo")
    ada, bo = [await arena.socket(each) for each in players]
    await bo.next("offer")
    await ada.send("resign", game=(await ada.next("offer"))["game"])
    await bo.next("end")
    await arena.wait(6)
    for _ in range(2):
        await lose(bo, ada)
    assert table(await until(arena, state="finished")) == [("ada", 2, 2, 0), ("bo", 0, 2, 0)]


async def test_a_voided_or_failed_game_is_played_again(arena):
    boss, *players = await cast(arena, "ada", "bo")
    await schedule(boss, "ada", "bo")
    ada, bo = [await arena.socket(each) for each in players]
    for socket in ada, bo:
        number = (await socket.join())["game"]
        await socket.unread("turn")
    await arena.wait(0)
    [service] = arena.node.owned.values()
    service.games.running[number].abandon()
    assert (await ada.next("end"))["reason"] == "server_error"
    await arena.wait(6)
    ends = [await lose(bo, ada) for _ in range(2)]
    await until(arena, state="finished")
    void = {"results": [ends[0]["game"]], "reason": "A fault"}
    assert "paused until an admin resumes it" in (await boss.post(LEAGUE + "/void", void))["subject"]
    await boss.post(LEAGUE + "/void", void, 409)
    assert (await shown(arena))["is_paused"]
    await boss.post(CUP + "/resume", {})
    await lose(ada, bo)
    await until(arena, state="finished")
    await arena.restart()
    assert sorted(table(await shown(arena))) == [("ada", 1, 2, 0), ("bo", 1, 2, 0)]
    assert check_tournaments(arena.engine, "rbc", None) == (1, [])
    assert (await arena.table())["games"] == 0
