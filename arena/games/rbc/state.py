"""One game of RBC: the two actions of a turn, what each reveals, and the endings."""

import re

import chess
from chess import SQUARE_NAMES, Square

from arena.games.protocol import IllegalAction, Prompt
from arena.games.rbc.position import SQUARE_BY_NAME, RbcPosition
from arena.model import Ending, Json

PASS = "pass"
_SENSE_ACTIONS = (*SQUARE_NAMES, PASS)
_UCI_MOVE = re.compile("[a-h][1-8][a-h][1-8][qrbn]?")
_START = chess.Board()


def _window(centre: Square) -> tuple[tuple[str, Square], ...]:
    squares = chess.SquareSet(chess.BB_KING_ATTACKS[centre] | chess.BB_SQUARES[centre])
    top_rank_first = sorted(squares, key=chess.square_mirror)
    return tuple((SQUARE_NAMES[square], square) for square in top_rank_first)


_WINDOWS = {name: _window(square) for name, square in SQUARE_BY_NAME.items()} | {PASS: ()}


class RbcState(RbcPosition):
    def __init__(
        self, *, move_limit: int | None, turn_limit: int | None, start: chess.Board = _START
    ) -> None:
        super().__init__(start)
        self._move_limit = move_limit
        self._turn_limit = turn_limit
        self._moves = self.offered_moves(self.to_act)
        self._has_sensed = False
        self._captured: str | None = None
        self.ending: Ending | None = None

    def prompt(self) -> Prompt:
        if self.ending is not None:
            return Prompt({"phase": "over"}, ())
        if self._has_sensed:
            return Prompt({"phase": "move"}, [*self._moves, PASS])
        return Prompt({"phase": "sense", "captured": self._captured, "moves": [*self._moves]}, _SENSE_ACTIONS)

    def apply(self, action: str) -> Json:
        if self.ending is not None:
            raise IllegalAction("the game is over")
        return self._move(action) if self._has_sensed else self._sense(action)

    def render(self) -> str:
        return str(chess.Board(self.fen()))

    def _sense(self, action: str) -> Json:
        window = _WINDOWS.get(action)
        if window is None:
            raise IllegalAction(f"{action[:20]!r} is not a square: sense one from a1 to h8, or pass")
        self._has_sensed = True
        return {"seen": {name: self.squares[square] for name, square in window}}

    def _move(self, action: str) -> Json:
        if action != PASS and action not in self._moves and action + "q" not in self._moves:
            if _UCI_MOVE.fullmatch(action):
                raise IllegalAction(f"{action[:20]!r} is not among the moves on offer")
            raise IllegalAction(f"{action[:20]!r} is not a move: write one like e2e4 or a7a8q, or pass")
        mover = self.to_act
        taken, captured = self.play(None if action == PASS else action)
        self._captured = None if captured is None else SQUARE_NAMES[captured]
        self._has_sensed = False
        self._moves = self.offered_moves(self.to_act)
        if self.king_taken:
            self.ending = Ending("king_capture", mover)
        elif self._turn_limit is not None and self.turn_number > self._turn_limit:
            self.ending = Ending("turn_limit")
        elif self._move_limit is not None and self.quiet_plies >= self._move_limit:
            self.ending = Ending("move_limit")
        return {"taken": taken, "captured": self._captured}
