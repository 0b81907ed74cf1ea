"""The typed API for a chess bot."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial

import chess

from arena_client.driver import Clock, IllegalAction, Json


class ChessBot(ABC):
    """The base class of a chess bot, one instance to a game, with its attributes set before `start`.

    Add a method `while_we_wait(board)` to think on the opponent's time.
    """

    color: chess.Color
    opponent: str
    seconds_left: float
    """Your clock when you were last asked to move; infinite with no clock."""
    opponent_seconds_left: float
    increment: float

    def start(self) -> None:  # noqa: B027
        """Prepare for the game, which is about to begin. Your clock is not running yet."""

    @abstractmethod
    def move(self, board: chess.Board) -> chess.Move:
        """Choose a legal move. `board` holds the whole game so far, and is yours to change."""

    def end(self, score: float | None, reason: str) -> None:  # noqa: B027
        """Learn your score: 1 for a win, 0.5 for a draw, 0 for a loss, or None if there is no result."""


class ChessDriver:
    def __init__(self, bot: ChessBot) -> None:
        self._bot = bot
        self._board = chess.Board()
        self.while_we_wait: Callable[[], object] | None = None

    def start(self, message: Json) -> None:
        bot = self._bot
        clock = message["clock"] or {"seconds": math.inf, "increment": 0.0}
        self._board.chess960 = bool(message.get("settings", {}).get("chess960"))
        bot.color = message["side"] == "white"
        bot.opponent = message["opponent"]["name"]
        bot.seconds_left = bot.opponent_seconds_left = clock["seconds"]
        bot.increment = clock["increment"]
        bot.start()

    def observe(self, observation: Json) -> None:
        if "start" in observation:
            self._board.set_fen(observation["start"])
        for uci in observation["moves"]:
            self._board.push(chess.Move.from_uci(uci))

    def choose(self, actions: Sequence[str], seconds_left: Clock, opponent_seconds: Clock = None) -> str:
        if seconds_left is not None:
            self._bot.seconds_left = seconds_left
        if opponent_seconds is not None:
            self._bot.opponent_seconds_left = opponent_seconds
        move: object = self._bot.move(self._board.copy())
        if not isinstance(move, chess.Move):
            raise IllegalAction(f"it moved {move!r}, which is not a chess.Move")
        if move.uci() not in actions:
            raise IllegalAction(f"it moved {move.uci()}, which is not legal in {self._board.fen()}")
        return move.uci()

    def learn(self, action: str, result: Json) -> None:
        self._board.push(chess.Move.from_uci(action))
        if think := getattr(self._bot, "while_we_wait", None):
            self.while_we_wait = partial(think, self._board.copy())

    def end(self, message: Json) -> None:
        self._bot.end(message["score"], message["reason"])
