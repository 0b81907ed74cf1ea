"""The strongest house bot."""

import math
from collections import Counter

import chess

from arena_client.house.army import Army, any_piece_on, posts_against, squares_of
from arena_client.house.beliefs import Beliefs
from arena_client.house.judge import best_move
from arena_client.house.windows import WINDOWS
from arena_client.rbc import RbcBot

GUESSES_KEPT = 100
_GUESSES_A_SENSE = 100
_GUESSES_A_MOVE = 20
_BITS_FOR_SEEING_A_CHECK = 15.0
# One ply of search cannot see a mate coming. This gives the king air and shuts the diagonal to f2 or f7.
_OPENING = {chess.WHITE: chess.Move(chess.E2, chess.E3), chess.BLACK: chess.Move(chess.E7, chess.E6)}
_WINDOW_MASKS = {centre: any_piece_on(window) for centre, window in WINDOWS.items()}


class Tracker(RbcBot):
    """Follows many possible positions, senses to tell them apart, and plays the best move on average."""

    def start(self) -> None:
        self.beliefs = Beliefs(self.board, self.color, GUESSES_KEPT)
        self._is_first_move = True

    def opponent_moved(self, captured: chess.Square | None) -> None:
        self.beliefs.opponent_moved(captured)

    def sense(self, moves: list[chess.Move]) -> chess.Square | None:
        guesses = self.beliefs.sample(_GUESSES_A_SENSE)
        checkers = [attackers for attackers in map(self._attackers_of_king, guesses) if attackers]

        def worth(centre: chess.Square) -> float:
            mask = _WINDOW_MASKS[centre]
            sights = Counter([army & mask for army in guesses])
            doubt_left = sum(count * math.log2(count) for count in sights.values())
            checks_seen = sum(1 for attackers in checkers if attackers & mask)
            return _BITS_FOR_SEEING_A_CHECK * checks_seen - doubt_left

        return max(WINDOWS, key=worth)

    def sensed(self, seen: dict[chess.Square, chess.Piece | None]) -> None:
        self.beliefs.sensed(seen)

    def move(self, moves: list[chess.Move]) -> chess.Move | None:
        if self._is_first_move:
            return _OPENING[self.color]
        drawn = Counter(self.beliefs.sample(_GUESSES_A_MOVE))
        guesses = {army: count / _GUESSES_A_MOVE for army, count in drawn.items()}
        return best_move(self.board, self.color, moves, guesses)

    def moved(
        self, requested: chess.Move | None, taken: chess.Move | None, captured: chess.Square | None
    ) -> None:
        self._is_first_move = False
        self.beliefs.moved(requested, taken, captured)

    def _attackers_of_king(self, army: Army) -> Army:
        king = self.board.king(self.color)
        occupied = self.board.occupied_co[self.color] | squares_of(army)
        return 0 if king is None else army & posts_against(king, occupied, not self.color)
