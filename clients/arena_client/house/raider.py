"""A bot that only attacks."""

import random
from functools import cache

import chess

from arena_client.rbc import RbcBot

_CHANCE_OF_ADVANCING = 0.42  # A handicap, which evens out the steps between the house bots.


class Raider(RbcBot):
    """Sends a knight to where it last saw the enemy king, between random moves. It never defends."""

    def move(self, moves: list[chess.Move]) -> chess.Move | None:
        king = self.board.king(not self.color)
        jumps = [move for move in moves if self.board.knights & chess.BB_SQUARES[move.from_square]]
        if king is not None and jumps and random.random() < _CHANCE_OF_ADVANCING:
            distances = _knight_distances(king)
            return min(jumps, key=lambda move: distances[move.to_square] + random.random())
        return random.choice([*moves, None])


@cache
def _knight_distances(target: chess.Square) -> dict[chess.Square, int]:
    distances, queue = {target: 0}, [target]
    for square in queue:
        for neighbour in chess.scan_forward(chess.BB_KNIGHT_ATTACKS[square]):
            if neighbour not in distances:
                distances[neighbour] = distances[square] + 1
                queue.append(neighbour)
    return distances
