"""The time, and callbacks that are due at a time."""

import math
import time
from collections.abc import Callable

import structlog
import trio

log = structlog.get_logger()

# Converting to trio's clock and back loses digits, and an alarm must never ring early.
_SLACK_SECONDS = 1e-5
_FREEZE_SECONDS = 1


class Timekeeper:
    """Seconds since the epoch, advanced by trio's clock so that setting the system's cannot drop a flag."""

    def __init__(self, nursery: trio.Nursery, epoch_seconds: float | None = None) -> None:
        self.nursery = nursery
        self.is_stopped = False
        self._offset = (time.time() if epoch_seconds is None else epoch_seconds) - trio.current_time()
        self._on_thaw: Callable[[float], None] | None = None
        self._awake_at = 0.0

    def now(self) -> float:
        now = trio.current_time() + self._offset
        if self._on_thaw:
            awake_at, self._awake_at = self._awake_at, time.monotonic()
            if (frozen := self._awake_at - awake_at) > _FREEZE_SECONDS:
                self._on_thaw(now - frozen)
        return now

    async def watch_for_freezes(self, on_thaw: Callable[[float], None]) -> None:
        """If the process stands still, `on_thaw` is told since when, before anyone is told the time."""
        self._on_thaw, self._awake_at = on_thaw, time.monotonic()
        while True:
            await trio.sleep(_FREEZE_SECONDS / 4)
            self.now()

    def stop(self) -> None:
        """No alarm rings from now on."""
        self.is_stopped = True

    def deadline(self, when: float) -> float:
        return when - self._offset + _SLACK_SECONDS


class Alarm:
    """Calls `ring` at a time that can be moved. It holds a task only while it is set."""

    def __init__(self, timekeeper: Timekeeper, ring: Callable[[], None]) -> None:
        self._timekeeper = timekeeper
        self._ring = ring
        self._scope: trio.CancelScope | None = None

    def set(self, when: float) -> None:
        if self._scope is not None and not self._scope.cancel_called:
            self._scope.deadline = self._timekeeper.deadline(when)
        elif when < math.inf and not self._timekeeper.is_stopped:
            self._scope = trio.CancelScope(deadline=self._timekeeper.deadline(when))
            self._timekeeper.nursery.start_soon(self._wait, self._scope)
        else:
            self._scope = None

    def set_by(self, when: float) -> None:
        """Ring then at the latest. This is free when it is set for sooner, as a game's alarm mostly is."""
        if self._scope is None or self._timekeeper.deadline(when) < self._scope.deadline:
            self.set(when)

    def cancel(self) -> None:
        if self._scope is not None:
            self._scope.cancel()
            self._scope = None

    async def _wait(self, scope: trio.CancelScope) -> None:
        with scope:
            await trio.sleep_forever()
        if scope is self._scope and not self._timekeeper.is_stopped:
            self._scope = None
            try:
                self._ring()
            except Exception:
                log.exception("an alarm failed")


class Flag:
    """Raised by anyone and awaited by one task. Raising it twice wakes the task once."""

    def __init__(self) -> None:
        self._event = trio.Event()

    def set(self) -> None:
        self._event.set()

    async def wait(self) -> None:
        await self._event.wait()
        self._event = trio.Event()
