"""A board that knows every way in which the rules end a game."""

from collections.abc import Hashable

import chess

from arena.games.chess.legal_moves import legal_moves
from arena.model import Ending, Side


class ChessPosition:
    """A board that counts repetitions as it goes. python-chess would take back the moves to find them."""

    __slots__ = ("_occurrences", "board", "ending", "legal")

    def __init__(self, fen: str = chess.STARTING_FEN, *, chess960: bool = False) -> None:
        """Set the board up. Raises ValueError if that is not a position of the game."""
        self.board = chess.Board(fen, chess960=chess960)
        if faults := self.board.status():
            reasons = ", ".join(str(fault.name).lower().replace("_", " ") for fault in faults)
            raise ValueError(
                f"the position is not legal in {'Chess960' if chess960 else 'standard chess'} ({reasons})"
            )
        self._occurrences: dict[Hashable, int] = {}
        self.ending = self._judge()

    @property
    def to_move(self) -> Side:
        return Side.FIRST if self.board.turn == chess.WHITE else Side.SECOND

    def play(self, move: chess.Move) -> None:
        """Make a move, which must be legal."""
        self.board.push(move)
        self.board.clear_stack()
        if self.board.halfmove_clock == 0:
            self._occurrences.clear()
        self.ending = self._judge()

    def _judge(self) -> Ending | None:
        board = self.board
        identity = self._identity()
        occurrences = self._occurrences[identity] = self._occurrences.get(identity, 0) + 1
        self.legal = legal_moves(board)
        if not self.legal:
            return Ending("checkmate", self.to_move.other) if board.is_check() else Ending("stalemate")
        if not (board.pawns or board.rooks or board.queens) and board.is_insufficient_material():
            return Ending("insufficient_material")
        if occurrences >= 3:
            return Ending("threefold_repetition")
        if board.halfmove_clock >= 100:
            return Ending("fifty_moves")
        return None

    def _identity(self) -> Hashable:
        """What repeated positions share: the same pieces on the same squares, with the same moves open."""
        board = self.board
        return (
            board.occupied_co[chess.WHITE],
            board.pawns,
            board.knights,
            board.bishops,
            board.rooks,
            board.queens,
            board.kings,
            board.turn,
            board.castling_rights,
            board.ep_square is not None and board.has_legal_en_passant(),
        )
