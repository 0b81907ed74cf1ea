"""The four castling moves."""

from typing import NamedTuple

import chess
from chess import Bitboard, Square


class Castle(NamedTuple):
    rook_origin: Square
    rook_target: Square
    gap: Bitboard
    """The squares between king and rook."""
    fen_letter: str


CASTLES = {
    "e1g1": Castle(chess.H1, chess.F1, chess.between(chess.E1, chess.H1), "K"),
    "e1c1": Castle(chess.A1, chess.D1, chess.between(chess.E1, chess.A1), "Q"),
    "e8g8": Castle(chess.H8, chess.F8, chess.between(chess.E8, chess.H8), "k"),
    "e8c8": Castle(chess.A8, chess.D8, chess.between(chess.E8, chess.A8), "q"),
}
