"""A bot that only attacks."""

import random

import chess

from arena_client.house.army import reach
from arena_client.house.judge import VALUES
from arena_client.rbc import RbcBot

_TAKING_AIM = 0.5
_CHANCE_OF_WANDERING = 0.42  # A handicap, which evens out the steps between the house bots.


class Raider(RbcBot):
    """Takes the best piece that it remembers, or leans towards giving check. It never defends."""

    def move(self, moves: list[chess.Move]) -> chess.Move | None:
        if random.random() < _CHANCE_OF_WANDERING:
            return random.choice([*moves, None])
        return max(moves, key=self._appeal, default=None)

    def _appeal(self, move: chess.Move) -> float:
        board, appeal = self.board, random.random()
        piece_type = board.piece_type_at(move.from_square) or chess.PAWN
        victim = board.piece_type_at(move.to_square)
        if victim and self._attacks(piece_type, move.from_square, chess.BB_SQUARES[move.to_square]):
            return appeal + VALUES[victim]
        if self._attacks(piece_type, move.to_square, board.pieces_mask(chess.KING, not self.color)):
            return appeal + _TAKING_AIM
        return appeal

    def _attacks(self, piece_type: chess.PieceType, square: chess.Square, targets: chess.Bitboard) -> bool:
        return bool(reach(piece_type, square, self.board.occupied, self.color) & targets)
