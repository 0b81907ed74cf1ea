"""A deadline that is cheap to move, as a game's is at every action."""

import asyncio
import math
import time
from collections.abc import Callable


class MovableDeadline:
    """Calls back when `time.monotonic` reaches it. Only bringing it forward takes a new timer."""

    def __init__(self, callback: Callable[[], None]) -> None:
        self._callback = callback
        self._deadline = self._rings_at = math.inf
        self._timer: asyncio.TimerHandle | None = None

    def set(self, deadline: float) -> None:
        self._deadline = deadline
        if deadline < self._rings_at:
            if self._timer:
                self._timer.cancel()
            self._rings_at = deadline
            self._timer = asyncio.get_running_loop().call_later(deadline - time.monotonic(), self._ring)

    def cancel(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._deadline = self._rings_at = math.inf

    def _ring(self) -> None:
        self._rings_at = math.inf
        if time.monotonic() < self._deadline:
            self.set(self._deadline)
        else:
            self._callback()
