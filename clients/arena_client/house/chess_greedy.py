"""A chess bot that looks one move ahead."""

import random

import chess

from arena_client import ChessBot

_PAWNS = dict(zip([None, *chess.PIECE_TYPES], [0, 1, 3, 3, 5, 9, 0], strict=True))
_MATE = 100.0


class ChessGreedy(ChessBot):
    """Mates if it can, and else takes the most material that it does not lose straight back."""

    def move(self, board: chess.Board) -> chess.Move:
        return max(list(board.legal_moves), key=lambda move: _worth(board, move) + 0.2 * random.random())


def _worth(board: chess.Board, move: chess.Move) -> float:
    taken = None if board.is_castling(move) else board.piece_type_at(move.to_square)
    gain = _PAWNS[taken] + _PAWNS[move.promotion]
    mover = board.piece_type_at(move.from_square)
    board.push(move)
    try:
        if not any(board.legal_moves):
            return _MATE if board.is_check() else -_MATE / 2
        if board.is_attacked_by(board.turn, move.to_square):
            gain -= _PAWNS[move.promotion or mover]
        # Pushing pawns and giving checks is what gets a won game finished.
        return gain + 0.1 * (mover == chess.PAWN) + 0.1 * board.is_check()
    finally:
        board.pop()
