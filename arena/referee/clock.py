"""The clock of one game."""

import math
from collections.abc import Sequence

from arena.model import Side
from arena.model.time_control import TimeControl
from arena.referee.timing import Timing


class GameClock:
    """Both sides' time. It stands still from each action until that action is safely stored."""

    def __init__(self, timing: Timing, odds: Sequence[TimeControl | None] = ()) -> None:
        """`odds` gives each side a time control of its own, in place of that of `timing`."""
        self.side = Side.FIRST
        """Whose time runs, when any does."""
        self.controls = tuple(odds) or (timing.control, timing.control)
        # Without a time control a side still cannot sit out a lost game for ever.
        self._seconds = [control.seconds if control else timing.stall_seconds for control in self.controls]
        self._turns = [0, 0]
        self._running_since: float | None = None
        self._before_pause = 0.0

    @property
    def control(self) -> TimeControl | None:
        """The time control of the side whose turn it is."""
        return self.controls[self.side]

    @property
    def flag_falls_at(self) -> float:
        return math.inf if self._running_since is None else self._running_since + self._seconds[self.side]

    def seconds_left(self, side: Side, now: float) -> float:
        return max(0.0, self._seconds[side] - (self.elapsed(now) if side is self.side else 0.0))

    def elapsed(self, now: float) -> float:
        return self._before_pause if self._running_since is None else now - self._running_since

    def run(self, now: float) -> None:
        if self._running_since is None:
            self._running_since = now - self._before_pause

    def pause(self, now: float) -> None:
        self._running_since, self._before_pause = None, max(0.0, self.elapsed(now))

    def restore(self, elapsed: float) -> None:
        """Carry on from a time that was used, before a restart, on the action now due."""
        self._running_since, self._before_pause = None, elapsed

    def stop(self, elapsed: float) -> None:
        self._running_since, self._before_pause = None, 0.0
        if self.control:
            self._seconds[self.side] -= elapsed

    def pass_over(self, *, earns_increment: bool) -> None:
        if earns_increment and (control := self.control):
            self._turns[self.side] += 1
            self._seconds[self.side] += control.earned_by(self._turns[self.side])
        self.side = self.side.other

    def empty(self, side: Side) -> None:
        self._seconds[side] = 0.0
