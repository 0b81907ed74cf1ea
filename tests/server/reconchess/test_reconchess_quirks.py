"""What the stock client really does, and must get away with."""

import chess
import pytest
import reconchess
import trio
from reconchess import WinReason

from tests.server.clients import Caller, StockClient, stock_game

KNIGHT_TAKES_KING = ["b1c3", "c3b5", "b5c7", "c7e8"]


async def up_to_the_king(white, black):
    for move in KNIGHT_TAKES_KING[:-1]:
        await white.turn(move)
        await black.turn()
    await white.sense()


async def test_the_version_is_the_clients_own(arena):
    assert await (await arena.register("ada")).get("/api/version") == {"version": reconchess.__version__}


async def test_registration_answers_200_and_409(arena):
    form = {"username": "ada", "email": "", "affiliation": "", "password": "password"}
    await arena.anyone.get("/api/users")
    assert await arena.anyone.post("/api/users/", form) == {"username": "ada"}
    await arena.anyone.post("/api/users/", form, expect=409)


async def test_credentials_are_latin_1(arena):
    caller = await arena.register("Château", "pässword:with:colons")
    assert (await caller.post("/api/users/me"))["username"] == "Château"


async def test_a_401_carries_the_message_that_the_user_sees(arena):
    await arena.register("ada")
    assert "password" in (await Caller(arena, ("ada", "wrong")).get("/api/version", 401))["message"]
    arena.leagues = {"spring": {}}
    await arena.restart()
    caller = Caller(arena, ("ada", "password"))
    assert "/leagues/spring" in (await caller.get("/api/version", 401))["message"]
    await caller.get("/leagues/spring/api/version")
    await arena.anyone.post("/api/users/", {"username": "bo", "password": "password"})


async def test_every_repeat_gets_its_first_reply(arena):
    white, black = await stock_game(arena)
    await white.post("ready", {})
    assert await white.sense(chess.E7) == await white.sense(chess.E7)
    assert await white.move("e2e4") == await white.move("e2e4")
    await white.post("end_turn", {})
    await white.post("end_turn", {})
    await black.turn("e7e5")
    await white.post("end_turn", {})
    assert await white.get("is_my_turn")
    assert await white.get("seconds_left") < 905.01
    await white.post("resign")
    assert (await white.get("game_history")).num_turns() == 2


async def test_repeats_survive_a_restart(arena):
    white, black = await stock_game(arena)
    await white.sense()
    moved = await white.move("e2e4")
    await arena.restart()
    assert await white.move("e2e4") == moved
    await white.post("end_turn", {})
    assert await black.get("is_my_turn")


async def test_the_winning_move_can_be_repeated_and_followed_by_end_turn(arena):
    white, black = await stock_game(arena)
    await up_to_the_king(white, black)
    capture = await white.move("c7e8")
    assert capture["move_result"][2] == chess.E8
    assert await white.move("c7e8") == capture
    await white.post("end_turn", {})
    assert await black.get("win_reason") == WinReason.KING_CAPTURE


async def test_a_turn_goes_on_harmlessly_after_the_flag_fell(arena):
    white, _ = await stock_game(arena)
    await arena.wait(901)
    assert len(await white.get("sense_actions")) == 64
    assert chess.Move.from_uci("e2e4") in await white.get("move_actions")
    assert await white.get("opponent_move_results") is None
    assert await white.get("seconds_left") == 0
    assert await white.sense(chess.E7) == {"sense_result": []}
    assert await white.move("e2e4") == {"move_result": [chess.Move.from_uci("e2e4"), None, None]}
    await white.post("end_turn", {})
    assert await white.outcome() == (chess.BLACK, "time")
    assert (await white.get("game_history")).is_empty()


async def test_error_resign_before_ready_reads_as_a_timeout(arena):
    white, black = await stock_game(arena, ready=False)
    await black.post("error_resign")
    assert await white.outcome() == (chess.WHITE, "crash")
    assert await white.get("win_reason") == WinReason.TIMEOUT
    assert await black.get("seconds_left") == 0


async def test_a_settled_result_never_changes(arena):
    white, black = await stock_game(arena, ranked=True)
    await up_to_the_king(white, black)
    await white.move("c7e8")
    await white.post("error_resign")
    await white.post("resign")
    await arena.wait(2000)
    await arena.restart()
    assert await black.outcome() == (chess.WHITE, "king_capture")
    assert (await black.get("game_history")).get_winner_color() == chess.WHITE
    assert (await arena.table())["games"] == 1


async def test_an_invitation_can_be_accepted_again_and_is_listed_until_ready(arena):
    ada, _ = [await arena.stock(name, ranked=True, max_games=1) for name in ("ada", "bo")]
    [invitation] = await ada.invitations()
    game = await ada.accept(invitation)
    assert (await ada.accept(invitation)).number == game.number
    assert await ada.invitations() == [invitation]
    await game.post("ready", {})
    assert await ada.invitations() == []


async def test_a_game_that_never_starts_expires_in_words_the_client_knows(arena):
    ada, bo = [await arena.stock(name, ranked=True, max_games=1) for name in ("ada", "bo")]
    game = await ada.accept(*await ada.invitations())
    await game.post("ready", {})
    await arena.wait(61)
    assert await game.get("game_status") == {"is_over": True, "is_my_turn": False}
    assert await game.outcome() == (None, "aborted")
    assert await game.get("win_reason") is None
    assert (await game.get("game_history")).is_empty()
    await bo.post(f"/api/invitations/{game.number}", expect=400)


async def test_clocks_start_when_both_are_ready(arena):
    white, black = await stock_game(arena, ready=False)
    await white.post("ready", {})
    await arena.wait(100)
    assert not await white.get("is_my_turn")
    await white.sense(expect=400)
    await black.post("ready", {})
    assert await white.get("seconds_left") > 890


async def test_only_the_first_poll_of_a_wait_is_held(arena):
    white, black = await stock_game(arena)
    waiting = {"is_over": False, "is_my_turn": False}
    table = arena.node.owned["rbc"].games.running[white.number]
    arena.clock.rate = 0
    replies = []

    async def poll():
        replies.append(await black.get("game_status"))

    async def hold_a_poll(nursery):
        watchers = len(table.watchers)
        nursery.start_soon(poll)
        while len(table.watchers) == watchers:
            await white.get("is_over")

    async with trio.open_nursery() as nursery:
        await hold_a_poll(nursery)
        arena.clock.jump(0.51)
    assert replies == [waiting]
    assert await black.get("game_status") == waiting

    await white.turn()
    await black.turn()
    async with trio.open_nursery() as nursery:
        await hold_a_poll(nursery)
        await white.turn()
    assert replies[1] == {"is_over": False, "is_my_turn": True}


async def test_the_last_clients_slots_are_not_used_for_the_next(arena):
    ada = await arena.stock("ada", ranked=True, max_games=8)
    await ada.connect(ranked=True, max_games=None)
    await arena.stock("bo", ranked=True, max_games=8)
    assert len(await ada.invitations()) == 1
    await ada.post("/api/users/me/max_games", {"max_games": 3})
    assert len(await ada.invitations()) == 3


async def test_slots_may_be_declared_just_before_ranked(arena):
    await arena.stock("bo", ranked=True, max_games=8)
    ada = await arena.stock("ada", max_games=3)
    await ada.post("/api/users/me/ranked", {"ranked": True})
    assert len(await ada.invitations()) == 3


async def test_no_slots_and_version_0_are_allowed(arena):
    ada = await arena.stock("ada", max_games=0)
    await arena.stock("bo", ranked=True)
    assert await ada.get("/api/users/me/version") == {"version": 0}
    await ada.post("/api/users/me/ranked", {"ranked": True})
    assert await ada.invitations() == []
    assert await ada.get("/api/users/me/version") == {"version": 1}
    assert (await ada.post("/api/users/me/version"))["version"] == 2


async def test_a_slot_is_free_at_finish_or_30_seconds_after_the_end(arena):
    white, black = await stock_game(arena, ranked=True)
    await white.post("resign")
    await white.finish()
    for _ in range(2):
        await arena.wait(10)
        assert await white.client.invitations() == await black.client.invitations() == []
    await arena.wait(10.5)
    [second] = await white.client.invitations()
    games = [await game.client.accept(second) for game in (white, black)]
    await games[0].post("error_resign")
    for game in games:
        await game.finish()
    assert await white.client.invitations() == [second + 1]


async def test_a_bot_that_wins_before_it_has_looked_still_gets_to_finish(arena):
    ada, bo = [await arena.stock(name, ranked=True, max_games=1) for name in ("ada", "bo")]
    crashed = await ada.accept(*await ada.invitations())
    await crashed.post("error_resign")
    await crashed.finish()
    won = await bo.accept(*await bo.invitations())
    await won.post("ready", {})
    assert await won.outcome() == (await won.get("color"), "crash")
    await won.finish()
    assert await bo.invitations() == [won.number + 1]


async def test_presence_lasts_15_seconds_after_a_poll(arena):
    ada = await arena.stock("ada", ranked=True)
    await arena.wait(10)
    assert await ada.get("/api/users/") == {"usernames": ["ada"]}
    await arena.wait(6)
    assert await ada.get("/api/users/") == {"usernames": []}
    assert await (await arena.stock("bo", ranked=True)).invitations() == []


async def test_a_draining_bot_plays_its_games_out(arena):
    white, black = await stock_game(arena, ranked=True)
    await white.client.post("/api/users/me/ranked", {"ranked": False})
    await arena.wait(300)
    await white.turn("e2e4")
    await black.post("resign")
    assert (await arena.table_after(1))["games"] == 1


async def test_ranked_mode_and_slots_outlast_a_restart_that_the_client_never_notices(arena):
    ada = await arena.stock("ada", ranked=True, max_games=3)
    await arena.restart()
    await arena.stock("bo", ranked=True)
    assert len(await ada.invitations()) == 3


async def test_the_sender_of_an_invitation_plays_without_accepting(arena):
    bo = await arena.stock("bo")
    ada = StockClient(arena, (await arena.register("ada")).auth)
    game = await ada.invite("bo", chess.BLACK)
    assert await game.get("color") == chess.BLACK
    assert await game.get("opponent_name") == "bo"
    await game.post("ready", {})
    assert await ada.invitations() == []
    assert await bo.invitations() == [game.number]


@pytest.mark.league(clock="none")
async def test_no_clock_is_still_json(arena):
    white, _ = await stock_game(arena)
    await arena.wait(3000)
    await white.sense()
    response = await white.client.raw("GET", f"/api/games/{white.number}/seconds_left")
    assert 3590 < response.json(parse_constant=pytest.fail)["seconds_left"] <= 3600


@pytest.mark.league(turn_limit=1)
async def test_a_draw_has_a_reason(arena):
    white, black = await stock_game(arena)
    await white.turn()
    await black.turn()
    assert await white.get("winner_color") is None
    assert await white.get("win_reason") == WinReason.TURN_LIMIT


@pytest.mark.league(rush_games=4)
async def test_a_new_version_is_not_scheduled_on_the_old_ones_slots(arena):
    ada = await arena.stock("ada", ranked=True, max_games=8)
    await arena.stock("bo", ranked=True, max_games=8)
    for invitation in await ada.invitations():
        await (await ada.accept(invitation)).finish()
    await ada.post("/api/users/me/version")
    assert len(await ada.invitations()) == 1


async def test_the_server_url_may_end_in_a_slash(arena):
    ada = await arena.register("ada")
    assert await ada.get("//api/version") == await ada.get("/leagues/rbc//api/version")


@pytest.mark.parametrize("was_ready", [False, True])
async def test_a_person_who_quits_while_waiting_loses_nothing(arena, was_ready):
    ada, bo = await arena.stock("ada"), await arena.stock("bo")
    game = await ada.invite("bo")
    if was_ready:
        await game.post("ready", {})
        await game.get("is_over")
    other = await bo.accept(*await bo.invitations())
    await other.post("ready", {})
    await arena.wait(1000)
    assert await other.outcome() == (None, "aborted")


@pytest.mark.parametrize("poll", ["game_status", "is_my_turn"])
async def test_a_game_begins_at_a_persons_first_poll_after_the_opponent_is_ready(arena, poll):
    ada, bo = await arena.stock("ada"), await arena.stock("bo")
    game = await ada.invite("bo")
    await game.post("ready", {})
    other = await bo.accept(*await bo.invitations())
    for _ in range(2):
        await arena.wait(50)
        await game.get("is_over")
    await other.post("ready", {})
    await game.sense(expect=400)
    await game.get(poll)
    await game.sense()
