"""The turn of a bot that plays from a set of guesses."""

from collections import Counter
from typing import ClassVar

import chess

from arena_client.house.beliefs import Beliefs, Outlook
from arena_client.house.judge import best_move
from arena_client.house.sensing import best_sense
from arena_client.rbc import RbcBot

_GUESSES_A_SENSE = 100
_GUESSES_A_MOVE = 20


class Believer(RbcBot):
    outlook: ClassVar[Outlook]

    def start(self) -> None:
        self.beliefs = Beliefs(self.board, self.color, self.outlook)

    def opponent_moved(self, captured: chess.Square | None) -> None:
        self.beliefs.opponent_moved(captured)

    def sense(self, moves: list[chess.Move]) -> chess.Square | None:
        return best_sense(self.board, self.color, self.beliefs.sample(_GUESSES_A_SENSE))

    def sensed(self, seen: dict[chess.Square, chess.Piece | None]) -> None:
        self.beliefs.sensed(seen)

    def move(self, moves: list[chess.Move]) -> chess.Move | None:
        drawn = Counter(self.beliefs.sample(_GUESSES_A_MOVE))
        guesses = {army: count / _GUESSES_A_MOVE for army, count in drawn.items()}
        return best_move(self.board, self.color, moves, guesses)

    def moved(
        self, requested: chess.Move | None, taken: chess.Move | None, captured: chess.Square | None
    ) -> None:
        self.beliefs.moved(requested, taken, captured)
