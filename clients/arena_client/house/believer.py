"""A bot that plays from a bounded, weighted set of guesses at the enemy army."""

import heapq
import random
from collections import Counter, defaultdict
from collections.abc import Callable
from typing import ClassVar

import chess
from chess import BB_SQUARES, Bitboard, Square

from arena_client.house import repair
from arena_client.house.army import Army, any_piece_on, army_of, king_of, placed, posts_against, squares_of
from arena_client.house.judge import best_move
from arena_client.house.sensing import best_sense
from arena_client.house.successors import capturing_changes, quiet_changes
from arena_client.rbc import RbcBot

# A pass or a failed move, against 1 for an ordinary move.
_NO_MOVE = 3.0
# An enemy that could have taken our king has most likely done so.
_SPARED_OUR_KING = 0.05
_REPAIRED_GUESSES = 40
_GUESSES_A_SENSE = 100
_GUESSES_A_MOVE = 20

_OUR_HALF = {chess.WHITE: any_piece_on(0xFFFF_FFFF), chess.BLACK: any_piece_on(0xFFFF_FFFF << 32)}


class Believer(RbcBot):
    """Follows what the enemy army may be, and senses and moves by samples of that."""

    capacity: ClassVar[int]
    """How many guesses are kept from one turn to the next."""
    threat_odds: ClassVar[float] = 1
    """For a check, or a knight's move to within one of a check, against 1 for an ordinary move."""
    invasion_odds: ClassVar[float] = 1
    """Likewise for any other move into our half."""

    def start(self) -> None:
        self._double_pushed: Square | None = None
        self.weights: dict[Army, float] = {army_of(self.board, not self.color): 1.0}

    def sense(self, moves: list[chess.Move]) -> Square | None:
        return best_sense(self.board, self.color, self._sample(_GUESSES_A_SENSE))

    def move(self, moves: list[chess.Move]) -> chess.Move | None:
        drawn = Counter(self._sample(_GUESSES_A_MOVE))
        guesses = {army: count / _GUESSES_A_MOVE for army, count in drawn.items()}
        return best_move(self.board, self.color, moves, guesses)

    def opponent_moved(self, captured: Square | None) -> None:
        """Multiplies the guesses by the enemy's moves. `sensed` brings them back within the capacity."""
        enemy, ours, our_king = not self.color, self._ours, self.board.king(self.color)
        if our_king is None:
            return
        threat_odds, invasion_odds = self.threat_odds, self.invasion_odds
        knight_approaches = _knight_approaches(our_king)
        children: defaultdict[Army, float] = defaultdict(float)
        for army, weight in self.weights.items():
            occupied = ours | squares_of(army)
            checks = posts_against(our_king, occupied, enemy)
            if army & checks:
                weight *= _SPARED_OUR_KING
            if captured is None:
                changes = quiet_changes(army, enemy, occupied)
                weight /= len(changes) + _NO_MOVE
                children[army] += weight * _NO_MOVE
            else:
                changes = capturing_changes(army, enemy, occupied, captured, captured == self._double_pushed)
            threats = (checks | knight_approaches) & ~army
            invasions = _OUR_HALF[self.color] & ~army
            for change in changes:
                odds = threat_odds if change & threats else invasion_odds if change & invasions else 1.0
                children[army ^ change] += weight * odds
        if children:
            self.weights = children
        elif captured is not None:
            self._repair(lambda army: repair.with_piece_on(army, captured))

    def sensed(self, seen: dict[Square, chess.Piece | None]) -> None:
        contents = sum(
            placed(piece.piece_type, square)
            for square, piece in seen.items()
            if piece is not None and piece.color != self.color
        )
        self._require_contents(sum(BB_SQUARES[square] for square in seen), contents)
        self._thin_out()

    def moved(self, requested: chess.Move | None, taken: chess.Move | None, captured: Square | None) -> None:
        self._double_pushed = None
        if requested is None:
            return
        if taken is None:
            self._explain_failure(requested)
            return
        if captured is not None:
            self._remove_captured(captured)
        elif taken.to_square != requested.to_square:
            self._require_piece_on(requested.to_square)
        # Our own squares cover the target, and the rook's after castling.
        self._require_contents(chess.between(taken.from_square, taken.to_square) | self._ours, 0)
        if self.board.pawns & BB_SQUARES[taken.to_square] and abs(taken.to_square - taken.from_square) == 16:
            self._double_pushed = taken.to_square

    @property
    def _ours(self) -> Bitboard:
        return self.board.occupied_co[self.color]

    def _sample(self, count: int) -> list[Army]:
        return random.choices(list(self.weights), list(self.weights.values()), k=count)

    def _explain_failure(self, move: chess.Move) -> None:
        origin, target = move.from_square, move.to_square
        if self.board.kings & BB_SQUARES[origin]:
            gap = chess.between(origin, origin + 3 if target > origin else origin - 4)
            if not self._keep(lambda army: squares_of(army) & gap):
                self._repair(lambda army: repair.with_piece_on(army, target))
        elif (target - origin) % 8:
            self._require_contents(BB_SQUARES[target], 0)
        else:
            self._require_piece_on(origin + (8 if target > origin else -8))

    def _remove_captured(self, square: Square) -> None:
        there = any_piece_on(BB_SQUARES[square])
        # Had it been the king, the game would be over.
        if not self._keep(lambda army: army & there and king_of(army) != square):
            self._require_contents(BB_SQUARES[square], 0)
            self._repair(lambda army: repair.with_piece_on(army, square))
        survivors: defaultdict[Army, float] = defaultdict(float)
        for army, weight in self.weights.items():
            survivors[army & ~there] += weight
        self.weights = survivors

    def _require_piece_on(self, square: Square) -> None:
        if not self._keep(lambda army: squares_of(army) & BB_SQUARES[square]):
            self._repair(lambda army: repair.with_piece_on(army, square))

    def _require_contents(self, known: Bitboard, contents: Army) -> None:
        mask = any_piece_on(known)
        if fitting := {army: weight for army, weight in self.weights.items() if army & mask == contents}:
            self.weights = fitting
        else:
            self._repair(lambda army: repair.with_contents(army, known, contents, self._ours))

    def _keep(self, fits: Callable[[Army], int]) -> bool:
        """Drops the guesses that do not fit, unless that would be all of them."""
        fitting = {army: weight for army, weight in self.weights.items() if fits(army)}
        self.weights = fitting or self.weights
        return bool(fitting)

    def _repair(self, bend: Callable[[Army], Army]) -> None:
        self.weights = dict.fromkeys(map(bend, self._sample(_REPAIRED_GUESSES)), 1.0)

    def _thin_out(self) -> None:
        """Cut the guesses by priority sampling: heavy ones all stay, and light ones stand in for the rest."""
        weights, capacity = self.weights, self.capacity
        if len(weights) > capacity:
            priorities = [(weight / (1 - random.random()), army) for army, weight in weights.items()]
            *kept, (threshold, _) = heapq.nlargest(capacity + 1, priorities)
            weights = {army: max(weights[army], threshold) for _, army in kept}
        # The floor keeps a long run of unlikely moves from rounding a weight to zero.
        total = sum(weights.values())
        self.weights = {army: max(weight / total, 1e-12) for army, weight in weights.items()}


def _knight_approaches(king: Square) -> Army:
    squares = 0
    for check in chess.scan_forward(chess.BB_KNIGHT_ATTACKS[king]):
        squares |= chess.BB_KNIGHT_ATTACKS[check]
    return squares * placed(chess.KNIGHT, chess.A1)
