"""RBC as a league sees it: its settings, its constants and what its pages say."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

import msgspec
from msgspec import Meta, Struct

from arena.games.chessboard import board_files
from arena.games.protocol import BoardFiles, Frame, State
from arena.games.rbc.encoding import game_history
from arena.games.rbc.history_reader import read_history
from arena.games.rbc.state import PASS, RbcState
from arena.games.record import Played, Record
from arena.model import Json, Side

_INTRODUCTION = """
<p>This is chess in which <strong>you cannot see the enemy's pieces</strong>.
Capture the king to win. There is no check, so nobody warns you.</p>
<ol>
  <li><strong>Sense.</strong> Each turn, first choose a square.
  You see what stands in the 3×3 window around it. Your opponent does not learn where you looked.</li>
  <li><strong>Move</strong>, or pass. A queen, rook or bishop captures the first enemy in its way and stops.
  A blocked pawn, or a pawn's diagonal with nothing to take, wastes the turn.</li>
  <li><strong>Listen.</strong> You are told the square of every capture, yours or theirs,
  but not which enemy piece it involved.</li>
</ol>
<p>Pieces that you have sensed stay on the board, faded, though they may have moved since.
Put markers where you guess that others are.</p>
"""
_Limit = Annotated[int, Meta(ge=1)] | Literal["none"]


class ReconBlindChess(Struct, frozen=True, forbid_unknown_fields=True):
    title: ClassVar[str] = "Reconnaissance Blind Chess"
    summary: ClassVar[str] = (
        "Reconnaissance Blind Chess is chess in which you cannot see the enemy's pieces. "
        "Each turn you look at one 3×3 window of the board and then move, and you win by capturing the king."
    )
    side_names: ClassVar[tuple[str, str]] = ("white", "black")
    perfect_information: ClassVar[bool] = False
    file_suffix: ClassVar[str] = ".json"
    board_files: ClassVar[BoardFiles] = board_files("rbc.js", _INTRODUCTION)
    advantage: ClassVar[float] = 0.0
    drawelo: ClassVar[float] = 0.01
    house_bots: ClassVar[Mapping[str, str]] = {
        name: f"arena_client.house.{name}" for name in ("random", "grabber", "raider", "sentry", "tracker")
    }

    move_limit: Annotated[_Limit, Meta(description='a number of plies from 1, or "none"')] = 100
    """Drawn after this many plies in a row with no capture and no pawn move."""
    turn_limit: Annotated[_Limit, Meta(description='a number of turns from 1, or "none"')] = "none"
    """Drawn once Black has had this many turns."""

    def new_state(self) -> RbcState:
        return RbcState(
            move_limit=None if self.move_limit == "none" else self.move_limit,
            turn_limit=None if self.turn_limit == "none" else self.turn_limit,
        )

    def write_file(self, record: Record) -> str:
        """The game as JSON that reconchess's `GameHistory.from_file` reads."""
        return msgspec.json.encode(game_history(record)).decode()

    read_file = staticmethod(read_history)

    def first_frame(self, state: State) -> Frame:
        assert isinstance(state, RbcState)
        return Frame({"fen": state.fen()})

    def next_frame(self, before: Frame, played: Played, result: Json, state: State) -> Frame:
        assert isinstance(state, RbcState)
        label, deed = (
            _describe_sense(played.action) if "seen" in result else _describe_move(played.action, result)
        )
        name = "White" if played.side is Side.FIRST else "Black"
        picture = {"fen": state.fen(), "action": played.action, "result": result}
        return Frame(picture, played.side, label, f"{name} {deed}.")


def _describe_sense(square: str) -> tuple[str, str]:
    return ("◎ –", "does not sense") if square == PASS else (f"◎ {square}", f"senses around {square}")


def _describe_move(requested: str, result: Json) -> tuple[str, str]:
    taken, captured = result["taken"], result["captured"]
    if requested == PASS:
        return PASS, "passes"
    if taken is None:
        return f"{requested} → none", f"asks for {requested}, and nothing moves"
    mark, capture = ("×", f", capturing on {captured}") if captured else ("", "")
    if taken.startswith(requested):
        return taken + mark, f"plays {taken}{capture}"
    return f"{requested} → {taken}{mark}", f"asks for {requested} and gets {taken}{capture}"
