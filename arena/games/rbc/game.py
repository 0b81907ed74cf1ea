"""RBC as a league sees it: its settings and its constants."""

from collections.abc import Mapping
from typing import Annotated, ClassVar, Literal

import msgspec
from msgspec import Meta, Struct

from arena.games.chessboard import board_files
from arena.games.protocol import BoardFiles, Frame, State
from arena.games.rbc.encoding import game_history
from arena.games.rbc.frames import frame_after
from arena.games.rbc.history_reader import read_history
from arena.games.rbc.introduction import INTRODUCTION
from arena.games.rbc.state import RbcState
from arena.games.record import Played, Record
from arena.model import Json

_Limit = Annotated[int, Meta(ge=1)] | Literal["none"]


class ReconBlindChess(Struct, frozen=True, forbid_unknown_fields=True):
    title: ClassVar[str] = "Reconnaissance Blind Chess"
    side_names: ClassVar[tuple[str, str]] = ("white", "black")
    perfect_information: ClassVar[bool] = False
    file_suffix: ClassVar[str] = ".json"
    board_files: ClassVar[BoardFiles] = board_files("rbc.js", INTRODUCTION)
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
        return frame_after(played, result, state.fen())
