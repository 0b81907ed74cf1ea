"""Chess as a league sees it: its settings and its constants."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from random import Random
from typing import ClassVar

import chess
from msgspec import Struct

from arena.games.chess.book import Opening, read_book
from arena.games.chess.book_stream import stream_book
from arena.games.chess.pgn import write_pgn
from arena.games.chess.state import ChessState
from arena.games.chessboard import board_files
from arena.games.chessboard.fen import is_fen
from arena.games.protocol import BoardFiles, Frame, State
from arena.games.record import Played, ReadGame, Record
from arena.model import Json, Side
from arena.setting_types import FileName, Switch

_STRIDE = 593
"""Takes Chess960's numbered positions once each, with no two alike in a row."""


class Chess(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, dict=True):
    side_names: ClassVar[tuple[str, str]] = ("white", "black")
    perfect_information: ClassVar[bool] = True
    moves_per_draw_offer: ClassVar[int] = 10
    file_suffix: ClassVar[str] = ".pgn"
    files_join: ClassVar[bool] = True
    board_files: ClassVar[BoardFiles] = board_files("chess.js")
    advantage: ClassVar[float] = 32.8
    drawelo: ClassVar[float] = 97.3
    house_bots: ClassVar[Mapping[str, str]] = {
        "random": "arena_client.house.any_game",
        "greedy": "arena_client.house.chess_greedy",
    }

    book: FileName = ""
    """Openings in PGN, EPD or FEN, which each pair goes through in order, from a place of its own."""
    chess960: Switch = False
    """Whether to play Chess960. With no book, the openings are its 960 starting positions."""

    @property
    def summary(self) -> str:
        game = "Chess960 is chess with the back rank shuffled" if self.chess960 else "This is standard chess"
        return f"{game}: two players take turns, and you win by checkmating the other's king."

    @property
    def title(self) -> str:
        return "Chess960" if self.chess960 else "Chess"

    def new_state(self) -> ChessState:
        return ChessState(chess960=self.chess960)

    def opening(self, number: int) -> Sequence[str]:
        if self.chess960 and not self.book:
            return [chess.Board.from_chess960_pos(number * _STRIDE % 960).shredder_fen()]
        return self._openings[number % len(self._openings)]

    def read_book(
        self, path: str, shuffler: Random | None, pass_over: Callable[[str], None]
    ) -> Iterator[Opening]:
        return stream_book(Path(path), shuffler, pass_over, chess960=self.chess960)

    def write_file(self, record: Record) -> str:
        return write_pgn(record, chess960=self.chess960)

    @staticmethod
    def read_file(text: str) -> ReadGame | None:
        from arena.games.chess.pgn_reader import read_pgn  # chess.pgn is slow to import.

        return read_pgn(text)

    def first_frame(self, state: State) -> Frame:
        assert isinstance(state, ChessState)
        return Frame({"fen": state.fen()})

    def next_frame(self, before: Frame, played: Played, result: Json, state: State) -> Frame:
        assert isinstance(state, ChessState)
        if is_fen(played.action):
            return Frame({"fen": state.fen()}, None, "set-up", "The opening starts from this position.")
        board = chess.Board(before.picture["fen"], chess960=self.chess960)
        side, name = (Side.FIRST, "White") if board.turn == chess.WHITE else (Side.SECOND, "Black")
        san = board.san(chess.Move.from_uci(played.action))
        caption = f"{name} plays {san}{', from the opening book' if played.side is None else ''}."
        return Frame({"fen": state.fen(), "move": played.action}, side, san, caption, board.fullmove_number)

    @cached_property
    def _openings(self) -> Sequence[Opening]:
        return read_book(Path(self.book), chess960=self.chess960) if self.book else [()]
