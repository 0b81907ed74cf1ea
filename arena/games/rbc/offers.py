"""The moves offered to a side. Nothing here is given an enemy piece, so no list can betray one.

The order is that of the reconchess package, because a seeded bot must choose the same move on either server.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import chess
from chess import BB_SQUARES, SQUARE_NAMES, Bitboard, Square

from arena.model import Side


class Castle(NamedTuple):
    rook_origin: Square
    rook_target: Square
    gap: Bitboard
    """The squares between king and rook."""


CASTLES = {
    "e1g1": Castle(chess.H1, chess.F1, chess.between(chess.E1, chess.H1)),
    "e1c1": Castle(chess.A1, chess.D1, chess.between(chess.E1, chess.A1)),
    "e8g8": Castle(chess.H8, chess.F8, chess.between(chess.E8, chess.H8)),
    "e8c8": Castle(chess.A8, chess.D8, chess.between(chess.E8, chess.A8)),
}
# One shared string a move, so that the caches below hold only pointers.
UCI = [[origin + target for target in SQUARE_NAMES] for origin in SQUARE_NAMES]


def offered_moves(
    side: Side, squares: Sequence[str | None], own: Bitboard, pawns: Bitboard, castling_rooks: Bitboard
) -> list[str]:
    """The moves on offer. The bitboards hold this side's pieces alone; `squares` is read only at `own`."""
    moves: list[str] = []
    free = own ^ chess.BB_ALL
    pieces = own ^ pawns
    while pieces:
        origin = pieces.bit_length() - 1
        pieces ^= BB_SQUARES[origin]
        piece = squares[origin]
        assert piece is not None
        reach = 0
        if piece in "Nn":
            reach = chess.BB_KNIGHT_ATTACKS[origin]
        elif piece in "Kk":
            reach = chess.BB_KING_ATTACKS[origin]
        if piece in "BbQq":
            reach = chess.BB_DIAG_ATTACKS[origin][chess.BB_DIAG_MASKS[origin] & own]
        if piece in "RrQq":
            reach |= chess.BB_RANK_ATTACKS[origin][chess.BB_RANK_MASKS[origin] & own]
            reach |= chess.BB_FILE_ATTACKS[origin][chess.BB_FILE_MASKS[origin] & own]
        moves += _moves_to(origin, reach & free)

    if castling_rooks:
        for move, castle in CASTLES.items():
            if castling_rooks & BB_SQUARES[castle.rook_origin] and not own & castle.gap:
                moves.append(move)

    if pawns:
        white = side is Side.FIRST
        ahead = pawns << 8 if white else pawns >> 8
        singles = ahead & free
        doubles = (singles & chess.BB_RANK_3) << 8 if white else (singles & chess.BB_RANK_6) >> 8
        moves += _pushes(singles, 8 if white else -8)
        moves += _pushes(doubles & free, 16 if white else -16)
        moves += _diagonals(
            (ahead & ~chess.BB_FILE_A) >> 1 & free, (ahead & ~chess.BB_FILE_H) << 1 & free, 8 if white else -8
        )
    return moves


@lru_cache(maxsize=1 << 15)
def _moves_to(origin: Square, targets: Bitboard) -> tuple[str, ...]:
    from_origin = UCI[origin]
    return tuple([from_origin[target] for target in chess.scan_reversed(targets)])


@lru_cache(maxsize=1 << 13)
def _pushes(targets: Bitboard, step: int) -> tuple[str, ...]:
    moves: list[str] = []
    for target in chess.scan_reversed(targets):
        move = UCI[target - step][target]
        if 8 <= target < 56:
            moves.append(move)
        else:
            moves += [move + promotion for promotion in "qrbn"]
    return tuple(moves)


@lru_cache(maxsize=1 << 13)
def _diagonals(leftward: Bitboard, rightward: Bitboard, step: int) -> tuple[str, ...]:
    """The pawns' captures, from bitboards of their targets towards the a-file and towards the h-file."""
    moves: list[str] = []
    for ahead in chess.scan_forward(leftward << 1 | rightward >> 1):
        from_origin = UCI[ahead - step]
        for target, targets in (ahead - 1, leftward << 1), (ahead + 1, rightward >> 1):
            if targets & BB_SQUARES[ahead]:
                move = from_origin[target]
                moves.append(move)
                if not 8 <= target < 56:
                    moves += [move + promotion for promotion in "nbrq"]
    return tuple(moves)
