"""The ways in which a naive RBC server gives a position away or lets a player cheat."""

import chess
import trio
from structlog.testing import capture_logs

from tests.server.clients import StockClient, StockGame, stock_game

PRIVATE = [
    "color",
    "starting_board",
    "opponent_name",
    "move_actions",
    "seconds_left",
    "opponent_move_results",
]


async def test_moves_are_listed_only_to_the_side_that_has_yet_to_move(arena):
    white, black = await stock_game(arena)
    await black.get("move_actions", expect=400)
    await white.sense()
    await white.move("e2e4")
    await white.get("move_actions", expect=400)
    await black.get("move_actions", expect=400)


async def what_white_can_learn(arena, ada, bo, blacks_moves):
    white = await ada.invite("bo")
    black = await bo.accept(white.number)
    for game in (black, white):
        await game.post("ready", {})
    for mine, theirs in zip(["e2e4", "e4e5"], blacks_moves, strict=True):
        await white.turn(mine)
        await black.turn(theirs)
    await white.sense()
    errors = [await white.move(move, expect=400) for move in ("e5e7", "d7d5", "d5d4", "a1a8", "e1g1")]
    return await white.get("move_actions"), errors


async def test_move_lists_and_errors_do_not_depend_on_hidden_pieces(arena):
    ada, bo = [await arena.stock(name) for name in ("ada", "bo")]
    en_passant_possible = await what_white_can_learn(arena, ada, bo, ["e7e6", "d7d5"])
    assert en_passant_possible == await what_white_can_learn(arena, ada, bo, [None, None])


async def test_a_blocked_move_uses_up_the_turn(arena):
    white, _ = await stock_game(arena)
    await white.sense()
    assert (await white.move("e2d3"))["move_result"][1] is None
    await white.move("e2e4", expect=400)


async def test_one_sense_a_turn(arena):
    white, black = await stock_game(arena)
    await black.sense(chess.E2, expect=400)
    await white.sense(chess.E7)
    await white.sense(chess.B7, expect=400)
    await white.move()
    await white.sense(chess.E7, expect=400)
    await white.post("end_turn", {})
    await white.sense(chess.E7, expect=400)


async def test_only_one_of_many_concurrent_senses_is_answered(arena):
    white, _ = await stock_game(arena)
    statuses = []

    async def sense(square):
        response = await white.client.raw(
            "POST", f"/api/games/{white.number}/sense", f'{{"square": {square}}}'
        )
        statuses.append(response.status_code)

    async with trio.open_nursery() as nursery:
        for square in range(48, 60):
            nursery.start_soon(sense, square)
    assert sorted(statuses) == [200] + [400] * 11


async def test_one_move_a_turn_and_no_minted_increments(arena):
    white, black = await stock_game(arena)
    await white.move("e2e4", expect=400)
    await white.post("end_turn", {}, expect=400)
    await white.sense()
    await white.post("end_turn", {}, expect=400)
    await black.move("e7e5", expect=400)
    await white.move("e2e4")
    await white.move("e7e5", expect=400)
    await black.post("end_turn", {}, expect=400)
    await black.sense(expect=400)
    for _ in range(5):
        await white.post("end_turn", {})
    assert 890 < await white.get("seconds_left") <= 905
    assert await black.get("is_my_turn")


async def test_nothing_of_the_opponents_turn_shows_before_it_ends(arena):
    white, black = await stock_game(arena)
    await white.turn("e2e4")
    await black.turn("d7d5")
    clock = await black.get("seconds_left")
    await white.sense()
    await white.move("e4d5")
    await arena.wait(100)
    assert await black.get("seconds_left") == clock
    await black.get("opponent_move_results", expect=400)
    assert not await black.get("is_my_turn")
    assert await black.get("starting_board") == {"board": chess.Board()}
    await white.post("end_turn", {})
    assert await black.get("opponent_move_results") == chess.D5
    assert await white.get("seconds_left") < 811


async def test_a_running_game_is_on_no_page_export_or_log(arena):
    with capture_logs() as logs:
        white, black = await stock_game(arena, ranked=True)
        await white.turn("g2g4")
        spectator = StockGame(StockClient(arena, (await arena.register("cy")).auth), white.number)
        for name in PRIVATE:
            await spectator.get(name, expect=401)
        for viewer in (spectator, white, black):
            for name in ("game_history", "winner_color", "win_reason"):
                await viewer.get(name, expect=400)
        pages = [await arena.anyone.raw("GET", path) for path in ("/", "/api/v1/leagues/rbc/standings")]
    assert "g2g4" not in str([logs, *(page.text for page in pages)])


async def test_the_login_decides_the_side(arena):
    white, black = await stock_game(arena, ranked=True)
    stranger = StockGame(await arena.stock("cy"), white.number)
    for name in ("ready", "sense", "move", "end_turn", "resign", "error_resign"):
        await stranger.post(name, {"square": 1, "requested_move": None}, expect=401)
    await stranger.client.post(f"/api/invitations/{white.number}", expect=400)
    await stranger.finish(expect=400)
    await black.post("sense", {"square": 1, "color": True}, expect=400)
    await black.post("resign", expect=400)
    await black.post("error_resign")
    assert await white.outcome() == (chess.WHITE, "crash")


async def test_no_way_out_of_a_loss(arena):
    white, black = await stock_game(arena, ranked=True)
    await white.finish()
    await white.client.post("/api/users/me/ranked", {"ranked": False})
    await white.client.post("/api/users/me/version")
    await arena.wait(901)
    assert (await arena.table_after(1))["games"] == 1
    [game] = (await arena.anyone.get("/api/v1/leagues/rbc/games"))["games"]
    assert (game["ranked"], game["seats"][0]["version"], game["seats"][0]["score"]) == (True, 1, 0)
    assert await black.outcome() == (chess.BLACK, "time")


async def test_invitations_earn_no_rating_and_nobody_plays_themselves(arena):
    white, _ = await stock_game(arena)
    await white.post("resign")
    await white.client.post("/api/invitations/", {"opponent": "ADA", "color": True}, expect=400)
    await arena.restart()
    assert (await arena.table())["games"] == 0


async def test_opponent_and_colour_are_hidden_until_the_game_is_taken_up(arena):
    ada, bo = [await arena.stock(name, ranked=True, max_games=1) for name in ("ada", "bo")]
    await (await bo.accept(*await bo.invitations())).post("ready", {})
    untaken = StockGame(ada, *await ada.invitations())
    for name in PRIVATE:
        await untaken.get(name, expect=400)
    await untaken.post("ready", {}, expect=400)
    assert not await untaken.get("is_my_turn")
    await arena.wait(61)
    await untaken.get("opponent_name", expect=400)
    await untaken.get("game_history", expect=400)


async def test_looking_at_the_opponent_and_walking_away_loses(arena):
    _, black = await stock_game(arena, ranked=True, ready=False)
    await black.post("ready", {})
    await arena.wait(110)
    assert not await black.get("is_over")
    await arena.wait(11)
    assert await black.outcome() == (chess.BLACK, "no_show")
    assert (await arena.table_after(1))["games"] == 1


async def test_challenges_cannot_fill_a_rivals_slots(arena):
    ada = await arena.stock("ada", ranked=True, max_games=4)
    pest = await arena.stock("pest")
    challenges = [(await pest.invite("ada")).number for _ in range(8)]
    await pest.post("/api/invitations/", {"opponent": "ada", "color": True}, expect=400)
    await arena.stock("bo", ranked=True)
    offered = await ada.invitations()
    assert len(offered) == 4
    assert len(set(offered) & set(challenges)) == 2


async def test_challenges_and_ranked_games_take_turns_at_a_single_slot(arena):
    ada, bo = [await arena.socket(name, ranked=True) for name in ("ada", "bo")]
    pest = await arena.stock("pest")
    for _ in range(3):
        await pest.invite("ada")
    ranked = []
    for _ in range(5):
        start = await ada.join()
        ranked.append(start["ranked"])
        await ada.send("resign", game=start["game"])
    assert ranked == [True, False, True, False, True]
    assert len(await bo.unread("offer")) >= 3


async def test_ignored_challenges_do_not_pause_a_bot(arena):
    ada = await arena.socket("ada", max_games=8)
    pest = await arena.stock("pest")
    for _ in range(8):
        await pest.invite("ada")
    await arena.wait(61)
    assert len(await ada.unread("end")) == 8
    await ada.send("mode", ranked=True, max_games=1)
    assert await ada.next("status", waiting="nobody_else")
