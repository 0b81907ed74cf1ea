"""The typed API for an RBC bot."""

import random
from abc import ABC, abstractmethod

import chess

_FULL_WINDOW_SQUARES = [chess.square(file, rank) for rank in range(1, 7) for file in range(1, 7)]


class RbcBot(ABC):
    """The base class of an RBC bot. One instance plays one game. Only `move` is required.

    A turn calls `opponent_moved`, `sense`, `sensed`, `move` and `moved`, in that order.
    The attributes are set before `start`, and are up to date in every call.
    Add a method `while_we_wait()` to think on the opponent's time.
    """

    board: chess.Board
    """Your own pieces exactly, and the enemy's as last seen. Copy it before you try moves on it."""
    color: chess.Color
    opponent: str
    seconds_left: float
    """Your clock when you were last asked to sense or move; infinite with no clock."""

    def start(self) -> None:  # noqa: B027
        """Prepare for the game, which is about to begin. Your clock is not running yet."""

    def opponent_moved(self, captured: chess.Square | None) -> None:  # noqa: B027
        """Learn where you have just lost a piece, if anywhere. This opens each turn but White's first."""

    def sense(self, moves: list[chess.Move]) -> chess.Square | None:
        """Choose the centre of the 3×3 window to look at, or None not to look. By default it is random."""
        return random.choice(_FULL_WINDOW_SQUARES)

    def sensed(self, seen: dict[chess.Square, chess.Piece | None]) -> None:  # noqa: B027
        """Learn what the window holds."""

    @abstractmethod
    def move(self, moves: list[chess.Move]) -> chess.Move | None:
        """Choose one of `moves`, or None to pass."""

    def moved(  # noqa: B027
        self, requested: chess.Move | None, taken: chess.Move | None, captured: chess.Square | None
    ) -> None:
        """Learn the move really made: `taken` is shorter than `requested`, or None, if that was blocked."""

    def end(self, score: float | None, reason: str) -> None:  # noqa: B027
        """Learn your score: 1 for a win, 0.5 for a draw, 0 for a loss, or None if there is no result."""
