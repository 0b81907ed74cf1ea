"""Plays an `RbcBot`."""

import math
from collections.abc import Callable, Sequence

import chess

from arena_client.driver import Clock, Json
from arena_client.rbc import known_board, notation
from arena_client.rbc.bot import RbcBot


class RbcDriver:
    def __init__(self, bot: RbcBot) -> None:
        self._bot = bot
        self._sensing = True
        self._opponent_has_moved = False
        self._moves: list[chess.Move] = []

    def start(self, message: Json) -> None:
        bot = self._bot
        bot.color = message["side"] == "white"
        bot.opponent = message["opponent"]["name"]
        bot.seconds_left = message["clock"]["seconds"] if message["clock"] else math.inf
        bot.board = chess.Board()
        bot.board.turn = bot.color
        self._opponent_has_moved = bot.color == chess.BLACK
        bot.start()

    def observe(self, observation: Json) -> None:
        self._sensing = observation["phase"] == "sense"
        if not self._sensing:
            return
        self._moves = notation.parse_moves(observation["moves"])
        captured = notation.parse_square(observation["captured"])
        if captured is not None:
            known_board.record_capture(self._bot.board, captured)
        if self._opponent_has_moved:
            self._bot.opponent_moved(captured)
        self._opponent_has_moved = True

    def choose(self, actions: Sequence[str], seconds_left: Clock, opponent_seconds: Clock = None) -> str:
        self._bot.seconds_left = math.inf if seconds_left is None else seconds_left
        if self._sensing:
            return notation.sense_action(self._bot.sense(self._moves.copy()))
        return notation.move_action(self._bot.move(self._moves), actions)

    def learn(self, action: str, result: Json) -> None:
        board = self._bot.board
        if self._sensing:
            seen = notation.parse_window(result["seen"])
            known_board.record_window(board, seen)
            self._bot.sensed(seen)
            return
        taken = notation.parse_move(result["taken"])
        captured = notation.parse_square(result["captured"])
        if captured is not None:
            known_board.record_capture(board, captured)
        if taken is not None:
            known_board.record_move(board, taken)
        self._bot.moved(notation.parse_move(action), taken, captured)

    @property
    def while_we_wait(self) -> Callable[[], object] | None:
        return None if self._sensing else getattr(self._bot, "while_we_wait", None)

    def end(self, message: Json) -> None:
        self._bot.end(message["score"], message["reason"])
