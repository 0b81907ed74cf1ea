"""Scores our moves one ply deep, in pawns, against a guess at the enemy army."""

import random
from collections.abc import Mapping, Sequence

import chess
from chess import BB_SQUARES, Bitboard, Square

from arena_client.house.army import Army, king_of, pieces_of, posts_against, reach, squares_of

_VALUES = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9, chess.KING: 60}

_KING_EXPOSED = -40.0
# A capture tells the enemy where to look, so a check that captures nothing is worth more.
_QUIET_CHECK = 3.0
_LOUD_CHECK = 1.0
_CHECK_NEXT_MOVE = 0.4
_CHANCE_ENEMY_TAKES = 0.5
_STEP_TOWARDS_KING = 0.05
_PAWN_STEP = 0.08
_KING_STEP = -0.1
_FAILED_MOVE = -0.2
_NOISE = 0.2

_DISTANCES = [
    [chess.square_manhattan_distance(one, other) for other in chess.SQUARES] for one in chess.SQUARES
]


def best_move(
    board: chess.Board, color: chess.Color, moves: Sequence[chess.Move], guesses: Mapping[Army, float]
) -> chess.Move | None:
    """The best move on average over guesses whose weights sum to 1. `board` gives our own pieces."""
    king = board.king(color)
    moves = [move for move in moves if move.promotion in (None, chess.QUEEN)]
    if king is None or not moves:
        return None
    candidates = [_Candidate(board, move) for move in moves]
    # The noise breaks the loops that two careful bots fall into.
    totals = [random.random() * _NOISE for _ in moves]
    for enemy, weight in guesses.items():
        guess = _Guess(board, color, king, enemy)
        for index, candidate in enumerate(candidates):
            totals[index] += weight * guess.score(candidate)
    return moves[totals.index(max(totals))]


class _Candidate:
    """What can be said of a move without knowing where the enemy is."""

    __slots__ = ("bonus", "must_be_empty", "must_capture", "origin", "path", "piece_type", "target")

    def __init__(self, board: chess.Board, move: chess.Move) -> None:
        origin, target = self.origin, self.target = move.from_square, move.to_square
        self.piece_type = board.piece_type_at(origin) or chess.PAWN
        self.path = chess.between(origin, target)
        self.must_be_empty: Bitboard = 0
        self.must_capture = False
        self.bonus = 0.0
        if self.piece_type == chess.KING:
            self.bonus = _KING_STEP
            if self.path:
                self.must_be_empty = chess.between(origin, origin + 3 if target > origin else origin - 4)
        elif self.piece_type == chess.PAWN:
            self.bonus = _PAWN_STEP
            self.must_capture = (target - origin) % 8 != 0
            if not self.must_capture:
                self.must_be_empty = self.path | BB_SQUARES[target]
            if BB_SQUARES[target] & chess.BB_BACKRANKS:
                self.piece_type = chess.QUEEN
                self.bonus = _VALUES[chess.QUEEN] - _VALUES[chess.PAWN]


class _Guess:
    """One guess, with all that its moves' scores have in common worked out once."""

    def __init__(self, board: chess.Board, color: chess.Color, king: Square, enemy: Army) -> None:
        self._color, self._king, self._enemy = color, king, enemy
        self._theirs = squares_of(enemy)
        self._occupied = occupied = self._theirs | board.occupied_co[color]
        self._victims: dict[Square, int] = {}
        self._attacked: Bitboard = 0
        for piece_type, square in pieces_of(enemy):
            self._victims[square] = _VALUES[piece_type]
            self._attacked |= reach(piece_type, square, occupied, not color)
        self._in_check = bool(self._attacked & BB_SQUARES[king])
        self._king_and_shield = reach(chess.QUEEN, king, occupied, color) | BB_SQUARES[king]
        self._enemy_king = king_of(enemy)
        checks = 0 if self._enemy_king is None else posts_against(self._enemy_king, occupied, color)
        by_type = [0, *(checks >> shift & chess.BB_ALL for shift in range(0, 320, 64)), 0]
        self._checks = [squares & ~self._theirs for squares in by_type]
        self._loud_checks = [squares & self._theirs for squares in by_type]

    def score(self, move: _Candidate) -> float:
        origin, target, piece_type, theirs = move.origin, move.target, move.piece_type, self._theirs
        if move.must_be_empty & theirs or (move.must_capture and target not in self._victims):
            return _FAILED_MOVE + _KING_EXPOSED * self._in_check
        if blockers := move.path & theirs:
            target = chess.lsb(blockers) if target > origin else chess.msb(blockers)
        if target == self._enemy_king:
            return _VALUES[chess.KING]

        score = move.bonus + self._victims.get(target, 0)
        leaving, arriving = BB_SQUARES[origin], BB_SQUARES[target]
        if (self._in_check or leaving & self._king_and_shield) and self._exposes_king(origin, target):
            score += _KING_EXPOSED
        if piece_type == chess.KING:
            return score

        at_stake = _CHANCE_ENEMY_TAKES * _VALUES[piece_type]
        if self._attacked & leaving:
            score += at_stake
        if self._attacked & arriving:
            score -= at_stake
        if self._checks[piece_type] & arriving:
            score += _QUIET_CHECK
        elif self._loud_checks[piece_type] & arriving:
            score += _LOUD_CHECK
        elif reach(piece_type, target, self._occupied, self._color) & self._checks[piece_type]:
            score += _CHECK_NEXT_MOVE
        if self._enemy_king is not None:
            distance = _DISTANCES[self._enemy_king]
            score += _STEP_TOWARDS_KING * (distance[origin] - distance[target])
        return score

    def _exposes_king(self, origin: Square, target: Square) -> bool:
        king = target if origin == self._king else self._king
        occupied = self._occupied ^ BB_SQUARES[origin] | BB_SQUARES[target]
        attackers = self._enemy & posts_against(king, occupied, not self._color)
        return bool(attackers and squares_of(attackers) & ~BB_SQUARES[target])
