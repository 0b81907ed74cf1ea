"""A bot for Reconnaissance Blind Chess. One instance plays one game."""

import random

import chess

from arena_client import RbcBot


class MyBot(RbcBot):
    def start(self) -> None:
        self.lost_piece_at: chess.Square | None = None

    def opponent_moved(self, captured: chess.Square | None) -> None:
        self.lost_piece_at = captured

    def sense(self, moves: list[chess.Move]) -> chess.Square | None:
        """Returns the centre of the 3x3 window to look at."""
        return super().sense(moves) if self.lost_piece_at is None else self.lost_piece_at

    def move(self, moves: list[chess.Move]) -> chess.Move | None:
        """self.board has your own pieces exactly, and the enemy's as last seen. None passes."""
        targets = (self.board.king(not self.color), self.lost_piece_at)
        attacks = [move for move in moves if move.to_square in targets]
        return random.choice(attacks or moves) if moves else None
