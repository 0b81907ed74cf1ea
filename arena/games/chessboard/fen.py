"""Positions in FEN. One is written after every move, and python-chess would look at all 64 squares."""

from functools import lru_cache

import chess

_CORNERS = {"K": chess.BB_H1, "Q": chess.BB_A1, "k": chess.BB_H8, "q": chess.BB_A8}


def is_fen(action: str) -> bool:
    return "/" in action


def fen_of(board: chess.Board) -> str:
    """In Chess960 it names each castling rook by its file, which no program can misread."""
    kinds = board.pawns, board.knights, board.bishops, board.rooks, board.queens, board.kings
    ranks = map(_rank, *[squares.to_bytes(8) for squares in (board.occupied_co[chess.WHITE], *kinds)])
    castling = board.castling_shredder_fen() if board.chess960 else castling_letters(board.castling_rights)
    passed = chess.SQUARE_NAMES[board.ep_square] if board.ep_square and board.has_legal_en_passant() else "-"
    counters = f"{board.halfmove_clock} {board.fullmove_number}"
    return f"{'/'.join(ranks)} {'w' if board.turn else 'b'} {castling} {passed} {counters}"


@lru_cache
def castling_letters(rooks: chess.Bitboard) -> str:
    return "".join(letter for letter, corner in _CORNERS.items() if rooks & corner) or "-"


@lru_cache(1 << 14)
def _rank(white: int, *kinds: int) -> str:
    """One rank, from a bit for each file of White's pieces, and of each kind of piece."""
    cells = ["1"] * 8
    for letter, files in zip("pnbrqk", kinds, strict=True):
        for file in chess.scan_reversed(files):
            cells[file] = letter.upper() if white >> file & 1 else letter
    return closed_up("".join(cells))


def closed_up(cells: str) -> str:
    """A FEN's ranks, from those that have a 1 for each empty square."""
    for run in range(8, 1, -1):
        cells = cells.replace("1" * run, str(run))
    return cells
