"""The sides' clocks in one game."""

import math
from collections.abc import Sequence

from arena.model import Side
from arena.model.time_control import TimeControl
from arena.referee.timing import Timing


class GameClock:
    """Every side's time. It stands still from each action until that action is safely stored."""

    def __init__(self, timing: Timing, sides: int, odds: Sequence[TimeControl | None] = ()) -> None:
        """`odds` gives each side a time control of its own, in place of that of `timing`."""
        self.running: tuple[Side, ...] = ()
        """The sides that are awaited, whose time runs when any does."""
        self.controls = tuple(odds) or (timing.control,) * sides
        self.timed_elsewhere: set[Side] = set()
        """The sides whose time moves only by `restore`, as a hosted bot's does."""
        # Without a time control a side still cannot sit out a lost game for ever.
        self._seconds = [control.seconds if control else timing.stall_seconds for control in self.controls]
        self._delays = [control.delay if control else 0.0 for control in self.controls]
        """What is left of the free time of each side's turn."""
        self._turns = [0] * sides
        self._running_since: float | None = None
        self._before_pause = [0.0] * sides

    @property
    def turn(self) -> int:
        """The number of the present turn, from 1: the most that any side has begun."""
        return max(1, *(turns + (side in self.running) for side, turns in enumerate(self._turns)))

    def allowance(self, side: Side) -> float:
        """The most that the side may use on the action now due."""
        return self._seconds[side] + self._delays[side]

    @property
    def next_flag(self) -> float:
        """When the first of the awaited sides runs out of time."""
        first = math.inf
        for side in self.running:
            if (falls_at := self.flag_falls_at(side)) < first:
                first = falls_at
        return first

    def flag_falls_at(self, side: Side) -> float:
        """When a side that is awaited runs out of time."""
        left = self.allowance(side) - self._before_pause[side]
        if side in self.timed_elsewhere:
            return math.inf if left > 0 else -math.inf
        return math.inf if self._running_since is None else self._running_since + left

    def seconds_left(self, side: Side, now: float) -> float:
        """The side's bank, without the turn's delay."""
        beyond_delay = self.elapsed(side, now) - self._delays[side]
        left = self._seconds[side] - beyond_delay if beyond_delay > 0 else self._seconds[side]
        return left if left > 0 else 0.0

    def delay_left(self, now: float) -> float:
        """How much longer the awaited sides' time is free."""
        return max([0.0, *(self._delays[side] - self.elapsed(side, now) for side in self.running)])

    def elapsed(self, side: Side, now: float) -> float:
        """The time that the side has used on the action now due."""
        if self._running_since is None or side not in self.running or side in self.timed_elsewhere:
            return self._before_pause[side]
        return self._before_pause[side] + (now - self._running_since if now > self._running_since else 0.0)

    def run(self, now: float) -> None:
        if self._running_since is None:
            self._running_since = now

    def pause(self, now: float) -> None:
        if self._running_since is not None:
            for side in self.running:
                self._before_pause[side] = self.elapsed(side, now)
            self._running_since = None

    def restore(self, side: Side, elapsed: float) -> None:
        """Carry on from a time that was used on the action now due, elsewhere or before a restart."""
        self._before_pause[side] = elapsed
        if side not in self.timed_elsewhere:
            self._running_since = None

    def charge(self, side: Side, elapsed: float) -> None:
        """Take the time of an action from the side, which is awaited no longer."""
        self._before_pause[side] = 0.0
        if self.running == (side,):
            self.running, self._running_since = (), None
        else:
            self.running = tuple([each for each in self.running if each is not side])
        if self.controls[side]:
            free = self._delays[side] and min(elapsed, self._delays[side])
            self._delays[side] -= free
            self._seconds[side] -= elapsed - free

    def end_turn(self, side: Side) -> None:
        """Give the side what a turn earns, and the delay for its next."""
        self._turns[side] += 1
        if control := self.controls[side]:
            self._seconds[side] += control.earned_by(self._turns[side])
            self._delays[side] = control.delay

    def empty(self, side: Side) -> None:
        """The side has no time left, and earns none."""
        self._seconds[side] = -math.inf
