"""Bends a guess at the enemy army to fit what was observed, for when no guess fits as it is."""

import random

import chess
from chess import BB_SQUARES, Bitboard, PieceType, Square

from arena_client.house.army import Army, any_piece_on, pieces_of, placed, squares_of

_RINGS = [
    [
        sum(BB_SQUARES[other] for other in chess.SQUARES if chess.square_distance(square, other) <= radius)
        for radius in (1, 2, 4, 7)
    ]
    for square in chess.SQUARES
]
_PAWNS: Army = chess.BB_ALL
_KINGS: Army = chess.BB_ALL * placed(chess.KING, chess.A1)


def with_contents(army: Army, known: Bitboard, contents: Army, ours: Bitboard) -> Army:
    """The army with exactly `contents` on the `known` squares. Pieces are moved, rather than made or lost."""
    inside = army & any_piece_on(known)
    outside, misplaced = army ^ inside, inside & ~contents
    for piece_type, square in pieces_of(contents & ~inside):
        same_type = chess.BB_ALL * placed(piece_type, chess.A1)
        if misplaced & same_type:
            misplaced ^= _nearest(misplaced & same_type, square)
        else:
            # With no such piece left, it is a promoted pawn.
            outside ^= _nearest(outside & same_type or outside & _PAWNS, square)
    for piece_type, square in pieces_of(misplaced):
        outside |= _placed_near(piece_type, square, known | ours | squares_of(outside))
    return outside | contents


def with_piece_on(army: Army, square: Square) -> Army:
    """The army with some piece other than its king on that square, if it has one."""
    if squares_of(army) & BB_SQUARES[square]:
        return army
    movable = army & ~_KINGS & ~(_PAWNS if BB_SQUARES[square] & chess.BB_BACKRANKS else 0)
    for piece_type, origin in pieces_of(_nearest(movable, square)):
        army ^= placed(piece_type, origin) | placed(piece_type, square)
    return army


def _nearest(pieces: Army, square: Square) -> Army:
    """One of the pieces close to the square, or 0 if there are none."""
    for ring in _RINGS[square]:
        if near := pieces & any_piece_on(ring):
            return placed(*random.choice(list(pieces_of(near))))
    return 0


def _placed_near(piece_type: PieceType, square: Square, taken: Bitboard) -> Army:
    if piece_type == chess.PAWN:
        taken |= chess.BB_BACKRANKS
    for ring in _RINGS[square]:
        if free := ring & ~taken:
            return placed(piece_type, random.choice(list(chess.scan_forward(free))))
    return 0
