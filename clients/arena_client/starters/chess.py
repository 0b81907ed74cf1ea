"""A chess bot. One instance plays one game."""

import random

import chess

from arena_client import ChessBot


class MyBot(ChessBot):
    def move(self, board: chess.Board) -> chess.Move:
        """Returns a legal move. Your clock is in self.seconds_left."""
        moves = list(board.legal_moves)
        captures = [move for move in moves if board.is_capture(move)]
        return random.choice(captures or moves)
