"""One game of chess: what each side is told, and what the server deals before the first move."""

from collections.abc import Mapping

import chess

from arena.games.chess.fen import FenWriter
from arena.games.chess.legal_moves import move_of
from arena.games.chess.position import ChessPosition
from arena.games.protocol import IllegalAction, Prompt
from arena.model import Ending, Json, Side


class ChessState:
    __slots__ = ("_chess960", "_fen", "_fen_writer", "_has_moved", "_legal", "_position", "_start", "_untold")

    def __init__(self, fen: str = chess.STARTING_FEN, *, chess960: bool = False) -> None:
        self._chess960 = chess960
        self._set_up(fen)

    @property
    def to_act(self) -> Side:
        return self._position.to_move

    @property
    def ending(self) -> Ending | None:
        return self._position.ending

    def prompt(self) -> Prompt:
        side = self.to_act
        observation: Json = {"fen": self._fen, "moves": [*self._untold[side]]}
        if not self._has_moved[side]:
            observation["start"] = self._start
        return Prompt(observation, self._legal)

    def apply(self, action: str) -> Json:
        side = self.to_act
        self._play(action)
        self._has_moved[side] = True
        self._untold[side].clear()
        return {"fen": self._fen}

    def chance(self) -> Mapping[str, float]:
        return {}

    def deal(self, action: str) -> None:
        """Play a move of the opening, or set up the FEN that it starts from."""
        if is_fen(action):
            self._set_up(action)
        else:
            self._play(action)

    def can_win(self, side: Side) -> bool:
        return not self._position.board.has_insufficient_material(side is Side.FIRST)

    def move_counts(self) -> tuple[int, int]:
        return self._position.board.fullmove_number - 1, self._position.board.halfmove_clock

    def render(self) -> str:
        return str(self._position.board)

    def fen(self) -> str:
        return self._fen

    def _set_up(self, fen: str) -> None:
        self._position = ChessPosition(fen, chess960=self._chess960)
        self._fen_writer = FenWriter(self._position.board)
        self._has_moved = [False, False]
        self._untold: tuple[list[str], list[str]] = ([], [])
        self._survey()
        self._start = self._fen

    def _play(self, action: str) -> None:
        if action not in self._legal:
            raise IllegalAction(
                "the game is over"
                if self.ending
                else f"{action[:20]!r} is not a legal move here: write one like e2e4, e1g1 or a7a8q"
            )
        self._position.play(move_of(action))
        for moves in self._untold:
            moves.append(action)
        self._survey()

    def _survey(self) -> None:
        self._legal = () if self.ending else self._position.legal
        self._fen = self._fen_writer.write()


def is_fen(action: str) -> bool:
    return "/" in action
