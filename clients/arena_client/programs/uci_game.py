"""One game as a UCI engine is told it. It does no I/O."""

import copy
import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from arena_client.driver import BotFailure, Clock, IllegalAction, Json
from arena_client.programs.uci_clock import EngineClock

STOP_AGAIN_SECONDS = 0.05  # Ethereal forgets a `stop` that comes before its search has begun.
_NO_CLOCK_LIMITS = {"movetime": 1000}
_STANDARD_START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"


class SearchRequest(NamedTuple):
    commands: tuple[str, str]
    stop_after: float | None
    """Seconds after which to send `stop`."""
    asked_seconds: float
    """The time that the user has told it to think for."""
    is_patient: bool
    """With no clock, a search to the user's limit takes as long as it takes. Only silence is a failure."""


def checked_move(move: str, actions: Sequence[str]) -> str:
    if move not in actions:
        raise IllegalAction(f"its best move was '{move[:20]}', which is not legal")
    return move


class UciGame:
    def __init__(self, start: Json, limits: Mapping[str, int]) -> None:
        self._limits = limits
        self._clock: EngineClock | None = None
        if clock := start["clock"]:
            opponents = start.get("opponent_clock") or clock
            self._clock = EngineClock(
                clock["seconds"],
                clock["increment"],
                is_white=start["side"] == "white",
                moves=clock.get("moves", 0),
                opponents_increment=opponents["increment"],
                free_seconds=clock.get("delay", 0.0),
                opponents_free_seconds=opponents.get("delay", 0.0),
            )
        self._origin = "startpos"
        self._moves = ""
        self._own_moves = 0

    def observe(self, observation: Json) -> None:
        if observation.get("start", _STANDARD_START) != _STANDARD_START:
            self._origin = f"fen {observation['start']}"
        for move in observation["moves"]:
            self._moves += f" {move}"

    def learn(self, action: str) -> None:
        self._moves += f" {action}"
        self._own_moves += 1

    def seconds_to_answer(self, seconds_left: Clock) -> Clock:
        """The time until its flag falls."""
        if self._clock is None or seconds_left is None:
            return seconds_left
        return seconds_left + self._clock.free_seconds

    def request(self, seconds_left: float | None, opponent_seconds_left: float | None) -> SearchRequest:
        position = f"position {self._origin}{self._moves and ' moves'}{self._moves}"
        if "\n" in position or "\r" in position:
            raise BotFailure("was sent a position that holds a line break")  # It would start a new command.
        go, affordable = "go", None
        if self._clock and seconds_left is not None:
            opponents = seconds_left if opponent_seconds_left is None else opponent_seconds_left
            go += f" {self._clock.go_arguments(seconds_left, opponents, self._own_moves)}"
            affordable = self._clock.affordable_seconds(seconds_left, self._own_moves)
        limits, stop_after = _limits_and_stop(self._limits, affordable)
        go += "".join(f" {name} {value}" for name, value in limits.items())
        is_patient = affordable is None and bool(self._limits)
        asked_seconds = self._limits.get("movetime", 0) / 1000
        return SearchRequest((position, go), stop_after, asked_seconds, is_patient)

    def request_after(self, reply: str, opponent_seconds_left: float | None) -> SearchRequest | None:
        """The next request, should the opponent play that. None with no clock, where no time is gained."""
        if self._clock is None:
            return None
        supposed = copy.deepcopy(self)
        supposed.observe({"moves": [reply]})
        return supposed.request(self._clock.expected, opponent_seconds_left)

    def record_search(self, request: SearchRequest, seconds_left: float | None, seconds: float) -> None:
        if self._clock and seconds_left is not None:
            # The time that it takes to stop is a delay like the network's, and needs the same reserve.
            thought = min(seconds, request.stop_after or math.inf)
            self._clock.record_move(seconds_left, thought, self._own_moves)


def _limits_and_stop(limits: Mapping[str, int], affordable: Clock) -> tuple[Mapping[str, int], float | None]:
    """The limits to put in `go`, and the seconds after which to send `stop`, given the user's limits.

    Engines disagree on a `go` that has both limits and a clock. Stockfish stops at the first that it reaches.
    Ethereal ignores the clock once it has any limit, and `movetime` once it has `nodes`. All heed `stop`.
    """
    if not limits:
        return _NO_CLOCK_LIMITS if affordable is None else {}, None
    cap = limits["movetime"] / 1000 if "movetime" in limits else None
    others = {name: value for name, value in limits.items() if name != "movetime"}
    if affordable is None or (cap is not None and cap <= affordable):
        return limits, cap if others else None
    # Told of no limit, every engine manages its own clock, and does so better than a fixed share would.
    return others, affordable if others else cap
