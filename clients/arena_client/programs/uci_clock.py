"""What an engine is told of the clocks. The server also charges for the network, which it cannot see."""

import statistics
from collections import deque
from dataclasses import dataclass, field

_SPARE_SECONDS = 0.3
_SPARE_SHARE = 0.1  # Of the starting time, where that is less.
_DELAYS_IN_RESERVE = 20
_LEAST_SHARE = 0.05
"""Of its real time, what an engine is still told that it has once it is into the reserve."""
_MOVES_TO_PLAN_FOR = 20


@dataclass
class EngineClock:
    seconds: float
    increment: float
    is_white: bool
    moves: int = 0
    """The number after which `seconds` are given again, or 0."""
    opponents_increment: float | None = None
    free_seconds: float = 0.0
    """The clock's delay. UCI has none, so an engine is told of an increment, with the first paid ahead."""
    opponents_free_seconds: float = 0.0
    expected: float | None = None
    """What its clock will read at its next turn, but for the network's delay."""
    _delays: deque[float] = field(default_factory=lambda: deque([0.0], maxlen=9))

    def go_arguments(self, own: float, opponents: float, played: int = 0) -> str:
        if self.expected is not None:
            self._delays.append(max(0.0, self.expected - own))
        theirs = self.increment if self.opponents_increment is None else self.opponents_increment
        sides = [
            (self._usable(own), self.increment + self.free_seconds),
            (opponents + self.opponents_free_seconds, theirs + self.opponents_free_seconds),
        ]
        (wtime, winc), (btime, binc) = sides if self.is_white else sides[::-1]
        times = f"wtime {_milliseconds(wtime)} btime {_milliseconds(btime)}"
        moves = f" movestogo {self._moves_to_go(played)}" if self.moves else ""
        return f"{times} winc {round(1000 * winc)} binc {round(1000 * binc)}{moves}"

    def affordable_seconds(self, own: float, played: int = 0) -> float:
        """What an engine could spend on this move, and by the same rule on all the rest, without losing."""
        usable = self._usable(own)
        share = usable / (self._moves_to_go(played) or _MOVES_TO_PLAN_FOR)
        return min(share + self.increment + self.free_seconds, usable / 2)

    def record_move(self, had: float, thought: float, played: int = 0) -> None:
        renewal = self.seconds if self._moves_to_go(played) == 1 else 0.0
        self.expected = had - max(0.0, thought - self.free_seconds) + self.increment + renewal

    def _moves_to_go(self, played: int) -> int:
        return self.moves and self.moves - played % self.moves

    def _usable(self, own: float) -> float:
        own += self.free_seconds
        spare = min(_SPARE_SECONDS, _SPARE_SHARE * (self.seconds + self.free_seconds))
        # The median, so that one reconnection does not rush the next moves.
        reserve = spare + _DELAYS_IN_RESERVE * statistics.median_high(self._delays)
        return max(own - reserve, _LEAST_SHARE * own)


def _milliseconds(seconds: float) -> int:
    return max(1, round(1000 * seconds))  # To some engines 0 means no limit.
