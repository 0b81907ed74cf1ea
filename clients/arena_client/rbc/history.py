"""Builds reconchess's `GameHistory` from a finished game's actions."""

from reconchess import GameHistory, LocalGame, WinReason

from arena_client.driver import Json
from arena_client.rbc import notation

_WINNERS = {"white": True, "black": False}
_WIN_REASONS = {
    "king_capture": WinReason.KING_CAPTURE,
    "move_limit": WinReason.MOVE_LIMIT,
    "turn_limit": WinReason.TURN_LIMIT,
    "resignation": WinReason.RESIGN,
    "time": WinReason.TIMEOUT,
    # reconchess has no name for these. A bot that fails there has its clock emptied.
    "crash": WinReason.TIMEOUT,
    "no_show": WinReason.TIMEOUT,
}


def game_history(end: Json, white_name: str, black_name: str) -> GameHistory:
    game = LocalGame(seconds_per_player=None, reversible_moves_limit=None, full_turn_limit=None)
    game.store_players(white_name, black_name)
    game.start()
    for index, (_side, action) in enumerate(end["actions"]):
        if index % 2 == 0:
            game.sense(notation.parse_square(action))
        else:
            game.move(notation.parse_move(action))
            game.end_turn()
    game.end()
    history = game.get_game_history()
    history.store_results(_WINNERS.get(end["winner"]), _WIN_REASONS.get(end["reason"]))
    return history
