"""One game of chess: what each side is told, what the server deals first, and how the rules end it."""

from collections import Counter
from collections.abc import Mapping

import chess

from arena.games.chessboard.fen import fen_of, is_fen
from arena.games.protocol import IllegalAction, Prompt
from arena.model import Ending, Json, Side


class ChessState:
    def __init__(self, fen: str = chess.STARTING_FEN, *, chess960: bool = False) -> None:
        """Set the board up. Raises ValueError if that is not a position of the game."""
        self.board = chess.Board(None, chess960=chess960)
        self._set_up(fen)

    @property
    def to_act(self) -> Side:
        return Side.FIRST if self.board.turn == chess.WHITE else Side.SECOND

    def prompt(self) -> Prompt:
        side = self.to_act
        observation: Json = {"fen": self._fen, "moves": [*self._untold[side]]}
        if not self._has_moved[side]:
            observation["start"] = self._start
        return Prompt(observation, () if self.ending else tuple(self._legal))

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
        return not self.board.has_insufficient_material(side is Side.FIRST)

    def move_counts(self) -> tuple[int, int]:
        return self.board.fullmove_number - 1, self.board.halfmove_clock

    def render(self) -> str:
        return str(self.board)

    def fen(self) -> str:
        return self._fen

    def _set_up(self, fen: str) -> None:
        self.board.set_fen(fen)
        if faults := self.board.status():
            reasons = ", ".join(str(fault.name).lower().replace("_", " ") for fault in faults)
            game = "Chess960" if self.board.chess960 else "standard chess"
            raise ValueError(f"the position is not legal in {game} ({reasons})")
        self._occurrences = Counter[str]()
        self._has_moved = [False, False]
        self._untold: tuple[list[str], list[str]] = ([], [])
        self._survey()
        self._start = self._fen

    def _play(self, action: str) -> None:
        if self.ending:
            raise IllegalAction("the game is over")
        if action not in self._legal:
            raise IllegalAction(
                f"{action[:20]!r} is not a legal move here: write one like e2e4, e1g1 or a7a8q"
            )
        self.board.push(self._legal[action])
        self.board.clear_stack()
        if self.board.halfmove_clock == 0:
            self._occurrences.clear()
        for moves in self._untold:
            moves.append(action)
        self._survey()

    def _survey(self) -> None:
        self._fen = fen_of(self.board)
        self._legal = {move.uci(): move for move in self.board.generate_legal_moves()}
        # Repetitions are counted as they come. python-chess would take back the moves to find them.
        without_counters = self._fen.rsplit(" ", 2)[0]
        self._occurrences[without_counters] += 1
        self.ending = self._judge(self._occurrences[without_counters])

    def _judge(self, occurrences: int) -> Ending | None:
        board = self.board
        if not self._legal:
            return Ending("checkmate", self.to_act.other) if board.is_check() else Ending("stalemate")
        if not (board.pawns or board.rooks or board.queens) and board.is_insufficient_material():
            return Ending("insufficient_material")
        if occurrences >= 3:
            return Ending("threefold_repetition")
        return Ending("fifty_moves") if board.halfmove_clock >= 100 else None
