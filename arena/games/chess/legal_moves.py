"""A position's legal moves in UCI, as python-chess lists them but without an object for each.

Listing them is most of what it costs to referee a move. Most pieces have the same moves from one turn to the
next, so their lists are cached. Checks, castling and en passant are left to python-chess.
"""

from collections.abc import Iterable
from functools import cache, lru_cache

import chess
from chess import BB_SQUARES, Bitboard, Square, scan_reversed

_CACHED_LISTS = 1 << 14
_PROMOTIONS = (chess.QUEEN, chess.ROOK, chess.BISHOP, chess.KNIGHT)


def legal_moves(board: chess.Board) -> tuple[str, ...]:
    turn, occupied, pawns = board.turn, board.occupied, board.pawns
    ours, theirs = board.occupied_co[turn], board.occupied_co[not turn]
    king = (board.kings & ours).bit_length() - 1
    pinned = _pinned(board, king)
    if pinned is None:
        return _named(board.generate_legal_moves())
    moves: tuple[str, ...] = ()
    for origin in _squares(ours & ~pawns):
        targets = board.attacks_mask(origin) & ~ours
        if origin == king:
            for target in _squares(targets):
                if board.attackers_mask(not turn, target):
                    targets ^= BB_SQUARES[target]
        elif pinned & BB_SQUARES[origin]:
            targets &= chess.ray(king, origin)
        moves += _piece_moves(origin, targets)
    if board.castling_rights & ours:
        moves += _named(board.generate_castling_moves())
    pawns &= ours
    if pinned & pawns:
        return moves + _named(board.generate_legal_moves(pawns))
    attacks = chess.BB_PAWN_ATTACKS[turn]
    for origin in _squares(pawns):
        if targets := attacks[origin] & theirs:
            moves += _pawn_captures(origin, targets)
    once = (pawns << 8 if turn else pawns >> 8) & ~occupied
    twice = (once << 8 & chess.BB_RANK_4 if turn else once >> 8 & chess.BB_RANK_5) & ~occupied
    moves += _pawn_pushes(once, twice, 8 if turn else -8)
    return moves + _named(board.generate_legal_ep()) if board.ep_square else moves


def _pinned(board: chess.Board, king: Square) -> Bitboard | None:
    """The pieces that stand alone between the king and an enemy that aims at it, or None in check."""
    if board.attackers_mask(not board.turn, king):
        return None
    straight = (chess.BB_RANK_ATTACKS[king][0] | chess.BB_FILE_ATTACKS[king][0]) & (
        board.rooks | board.queens
    )
    diagonal = chess.BB_DIAG_ATTACKS[king][0] & (board.bishops | board.queens)
    pinned = 0
    for enemy in _squares((straight | diagonal) & board.occupied_co[not board.turn]):
        if (between := chess.between(king, enemy) & board.occupied).bit_count() == 1:
            pinned |= between
    return pinned


@lru_cache(_CACHED_LISTS)
def _squares(squares: Bitboard) -> tuple[Square, ...]:
    return tuple(scan_reversed(squares))


@lru_cache(_CACHED_LISTS)
def _piece_moves(origin: Square, targets: Bitboard) -> tuple[str, ...]:
    return tuple([_uci(origin, target, None) for target in scan_reversed(targets)])


@cache
def _pawn_captures(origin: Square, targets: Bitboard) -> tuple[str, ...]:
    return tuple([move for target in scan_reversed(targets) for move in _pawn_move(origin, target)])


@lru_cache(_CACHED_LISTS)
def _pawn_pushes(once: Bitboard, twice: Bitboard, step: int) -> tuple[str, ...]:
    pushes = [move for target in scan_reversed(once) for move in _pawn_move(target - step, target)]
    return (*pushes, *[_uci(target - 2 * step, target, None) for target in scan_reversed(twice)])


@cache
def _pawn_move(origin: Square, target: Square) -> tuple[str, ...]:
    promotions = _PROMOTIONS if BB_SQUARES[target] & chess.BB_BACKRANKS else (None,)
    return tuple([_uci(origin, target, promotion) for promotion in promotions])


def _named(moves: Iterable[chess.Move]) -> tuple[str, ...]:
    return tuple([_uci(move.from_square, move.to_square, move.promotion) for move in moves])


@cache
def _uci(origin: Square, target: Square, promotion: chess.PieceType | None) -> str:
    return chess.Move(origin, target, promotion).uci()


@cache
def move_of(uci: str) -> chess.Move:
    """The move that `legal_moves` has given that name. It is shared, and must not be changed."""
    return chess.Move.from_uci(uci)
