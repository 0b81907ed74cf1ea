"""A careful bot with a single picture of the board."""

import random

import chess

from arena_client.house.army import army_of, posts_against, squares_of
from arena_client.house.judge import best_move
from arena_client.house.windows import WINDOWS, centres_covering
from arena_client.rbc import RbcBot

_DANGER = 3.0
_CHANCE_OF_DOZING = 0.35  # A handicap, which evens out the steps between the house bots.


class Sentry(RbcBot):
    """Looks where it has not looked for longest, most of all around its king, and trusts what it last saw."""

    def start(self) -> None:
        self._turns_unseen = [0] * 64
        self._lost_piece_on: chess.Square | None = None

    def opponent_moved(self, captured: chess.Square | None) -> None:
        self._turns_unseen = [turns + 1 for turns in self._turns_unseen]
        self._lost_piece_on = captured

    def sense(self, moves: list[chess.Move]) -> chess.Square | None:
        if random.random() < _CHANCE_OF_DOZING:
            return None
        board, interest = self.board, [0.0] * 64
        king = board.king(self.color)
        danger = 0 if king is None else squares_of(posts_against(king, board.occupied, not self.color))
        for square in chess.scan_forward(chess.BB_ALL ^ board.occupied_co[self.color]):
            urgency = _DANGER if danger & chess.BB_SQUARES[square] else 1
            interest[square] = urgency * self._turns_unseen[square] + random.random()
        centres = WINDOWS if self._lost_piece_on is None else centres_covering(self._lost_piece_on)
        return max(
            centres,
            key=lambda centre: sum(interest[square] for square in chess.scan_forward(WINDOWS[centre])),
        )

    def sensed(self, seen: dict[chess.Square, chess.Piece | None]) -> None:
        for square in seen:
            self._turns_unseen[square] = 0

    def move(self, moves: list[chess.Move]) -> chess.Move | None:
        return best_move(self.board, self.color, moves, {army_of(self.board, not self.color): 1.0})
