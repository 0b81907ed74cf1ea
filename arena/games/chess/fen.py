"""The FEN of a board that changes a move at a time. python-chess would look at all 64 squares again."""

from functools import lru_cache

import chess

_GAPS = [("1" * length, str(length)) for length in range(8, 1, -1)]


class FenWriter:
    """In Chess960 it names each castling rook by its file, which no program can misread."""

    __slots__ = ("_board", "_castling", "_ranks", "_rights", "_seen", "_squares")

    def __init__(self, board: chess.Board) -> None:
        self._board = board
        self._squares = ["1"] * 64
        self._ranks = ["8"] * 8
        """From the eighth down."""
        self._seen = (0, 0, 0)
        self._rights, self._castling = 0, "-"

    def write(self) -> str:
        """Call it after every move."""
        board, squares = self._board, self._squares
        black, white = board.occupied_co
        was_black, was_white, were_kings = self._seen
        self._seen = black, white, board.kings
        # In Chess960 a king and its rook may only change places.
        changed = (black ^ was_black) | (white ^ was_white) | (board.kings ^ were_kings)
        ranks = set()
        for square in chess.scan_reversed(changed):
            kind = board.piece_type_at(square)
            squares[square] = ("1pnbrqk", "1PNBRQK")[white >> square & 1][kind or 0]
            ranks.add(square >> 3)
        for rank in ranks:
            self._ranks[7 - rank] = _closed_up("".join(squares[8 * rank : 8 * rank + 8]))
        if board.castling_rights != self._rights:
            self._rights = board.castling_rights
            self._castling = board.castling_shredder_fen() if board.chess960 else board.castling_xfen()
        passed = (
            chess.SQUARE_NAMES[board.ep_square] if board.ep_square and board.has_legal_en_passant() else "-"
        )
        return (
            f"{'/'.join(self._ranks)} {'w' if board.turn else 'b'} {self._castling} {passed} "
            f"{board.halfmove_clock} {board.fullmove_number}"
        )


@lru_cache(1 << 12)
def _closed_up(rank: str) -> str:
    for gap, digit in _GAPS:
        rank = rank.replace(gap, digit)
    return rank
