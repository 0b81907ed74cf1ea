"""A move of chess, as a spectator is shown it."""

import chess

from arena.games.chess.state import is_fen
from arena.games.protocol import Frame
from arena.games.record import Played
from arena.model import Side


def frame_after(fen_before: str, played: Played, fen: str) -> Frame:
    if is_fen(played.action):
        return Frame({"fen": fen}, None, "set-up", "The opening starts from this position.")
    board = chess.Board(fen_before)
    side, name = (Side.FIRST, "White") if board.turn == chess.WHITE else (Side.SECOND, "Black")
    san = board.san(chess.Move.from_uci(played.action))
    caption = f"{name} plays {san}{', from the opening book' if played.side is None else ''}."
    return Frame({"fen": fen, "move": played.action}, side, san, caption)
