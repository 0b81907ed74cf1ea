"""What an engine is told of the clocks. The server also charges for the network, which it cannot see."""

import statistics
from collections import deque

_SPARE_SECONDS = 0.3
_SPARE_SHARE = 0.1  # Of the starting time, where that is less.
_DELAYS_IN_RESERVE = 20
_LEAST_SHARE = 0.05
"""Of its real time, what an engine is still told that it has once it is into the reserve."""
_MOVES_TO_PLAN_FOR = 20


class EngineClock:
    def __init__(
        self,
        seconds: float,
        increment: float,
        *,
        is_white: bool,
        moves: int = 0,
        opponents_increment: float | None = None,
    ) -> None:
        """`moves` is the number after which `seconds` are given again, or 0."""
        self._spare = min(_SPARE_SECONDS, _SPARE_SHARE * seconds)
        self._seconds = seconds
        self._increment = increment
        self._opponents_increment = increment if opponents_increment is None else opponents_increment
        self._moves = moves
        self._is_white = is_white
        self.expected: float | None = None
        """What its clock will read at its next turn, but for the network's delay."""
        self._delays: deque[float] = deque([0.0], maxlen=9)

    def go_arguments(self, own: float, opponents: float, played: int = 0) -> str:
        if self.expected is not None:
            self._delays.append(max(0.0, self.expected - own))
        sides = [(self._usable(own), self._increment), (opponents, self._opponents_increment)]
        (wtime, winc), (btime, binc) = sides if self._is_white else sides[::-1]
        times = f"wtime {_milliseconds(wtime)} btime {_milliseconds(btime)}"
        moves = f" movestogo {self._moves_to_go(played)}" if self._moves else ""
        return f"{times} winc {round(1000 * winc)} binc {round(1000 * binc)}{moves}"

    def affordable_seconds(self, own: float, played: int = 0) -> float:
        """What an engine could spend on this move, and by the same rule on all the rest, without losing."""
        usable = self._usable(own)
        return min(usable / (self._moves_to_go(played) or _MOVES_TO_PLAN_FOR) + self._increment, usable / 2)

    def record_move(self, had: float, thought: float, played: int = 0) -> None:
        renewal = self._seconds if self._moves_to_go(played) == 1 else 0.0
        self.expected = had - thought + self._increment + renewal

    def _moves_to_go(self, played: int) -> int:
        return self._moves and self._moves - played % self._moves

    def _usable(self, own: float) -> float:
        # The median, so that one reconnection does not rush the next moves.
        reserve = self._spare + _DELAYS_IN_RESERVE * statistics.median_high(self._delays)
        return max(own - reserve, _LEAST_SHARE * own)


def _milliseconds(seconds: float) -> int:
    return max(1, round(1000 * seconds))  # To some engines 0 means no limit.
