"""Over the wire, our replies are LocalGame's; and malformed calls change nothing."""

import json
import random

import chess
import pytest
from reconchess import GameHistoryEncoder, LocalGame

from tests.server.clients import StockGame, stock_game


@pytest.mark.league(turn_limit=25)
async def test_a_whole_game_and_its_history_equal_local_games(arena):
    rng = random.Random(5)
    white, black = await stock_game(arena)
    local = LocalGame(full_turn_limit=25)
    local.store_players("ada", "bo")
    local.start()
    while not local.is_over():
        game = white if local.turn else black
        assert await game.get("sense_actions") == local.sense_actions()
        assert await game.get("move_actions") == local.move_actions()
        assert await game.get("opponent_move_results") == local.opponent_move_results()
        square = rng.choice([*chess.SQUARES, None])
        assert (await game.sense(square))["sense_result"] == [list(entry) for entry in local.sense(square)]
        move = rng.choice([*local.move_actions(), None])
        assert (await game.move(move and move.uci()))["move_result"] == list(local.move(move))
        await game.post("end_turn", {})
        local.end_turn()
    local.end()
    expected = json.loads(json.dumps(local.get_game_history(), cls=GameHistoryEncoder))
    assert any(square is not None for square in expected["capture_squares"]["true"])
    stranger = await arena.register("cy")
    await arena.restart()
    history = await stranger.raw("GET", f"/api/games/{white.number}/game_history")
    assert history.json() == {"game_history": expected}


BAD_SENSES = [b"", b"{", b"[]", b"null", b"\xff", b"[" * 9000, b'{"a":' + b"[" * 9000, b'{"square": NaN}']
BAD_SENSES += [{"square": square} for square in (True, False, 5.0, -1, 64, "e4", [1], 10**30)]
BAD_MOVES = [{}, {"requested_move": "e2e4"}, {"requested_move": {"type": "Move"}}]
BAD_MOVES += [{"requested_move": {"type": "Piece", "value": "e2e4"}}]
BAD_MOVES += [
    {"requested_move": {"type": "Move", "value": value}}
    for value in (None, 5, "", "0000", "pass", "e2e5", "e7e5", "e2e4k", "e1h1", "e2e4\n", "P@e4", "\ud800")
]


async def test_malformed_and_illegal_calls_get_400_and_cost_nothing(arena):
    white, _ = await stock_game(arena)
    for body in BAD_SENSES:
        assert (await white.post("sense", body, expect=400))["message"]
    await white.post("sense", b" " * 100_000, expect=413)
    await white.sense(chess.E7)
    for body in BAD_MOVES:
        assert (await white.post("move", body, expect=400))["message"]
    assert (await white.move("e2e4"))["move_result"][1] == chess.Move.from_uci("e2e4")


async def test_malformed_settings_get_400(arena):
    ada = await arena.stock("ada")
    for value in (None, True, "4", 1.5, -1):
        await ada.post("/api/users/me/max_games", {"max_games": value}, expect=400)
    for body in ({}, {"ranked": 1}, {"ranked": "true"}):
        await ada.post("/api/users/me/ranked", body, expect=400)
    for body in ({}, {"opponent": "nobody", "color": True}, {"opponent": "ada", "color": "white"}):
        await ada.post("/api/invitations/", body, expect=400)
    assert (await ada.post("/api/users/me"))["max_games"] == 4


async def test_unknown_games_and_invitations(arena):
    ada = await arena.stock("ada")
    for number in (0, 7, 10**40, "x"):
        await StockGame(ada, number).get("color", expect=404)
    await ada.post("/api/invitations/7", expect=400)
    await ada.post("/api/invitations/7/finish", expect=400)
