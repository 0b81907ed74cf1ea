"""A bot with no memory and no plan."""

import random

import chess

from arena_client.rbc import RbcBot

_CHANCE_OF_GRABBING = 0.85  # A handicap, which evens out the steps between the house bots.


class Grabber(RbcBot):
    """Senses at random, and mostly goes for any piece that it has just seen. Else it moves at random."""

    def start(self) -> None:
        self._in_sight: set[chess.Square] = set()

    def sense(self, moves: list[chess.Move]) -> chess.Square | None:
        return random.choice(chess.SQUARES)

    def sensed(self, seen: dict[chess.Square, chess.Piece | None]) -> None:
        self._in_sight = {square for square, piece in seen.items() if piece and piece.color != self.color}

    def move(self, moves: list[chess.Move]) -> chess.Move | None:
        grabs = [move for move in moves if move.to_square in self._in_sight]
        if grabs and random.random() < _CHANCE_OF_GRABBING:
            return random.choice(grabs)
        return random.choice([*moves, None])
