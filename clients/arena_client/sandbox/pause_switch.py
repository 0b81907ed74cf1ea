"""Pauses and resumes a build or a bot, whether or not its processes have started."""

import asyncio
import time
from collections.abc import Callable

from arena_client.sandbox.orders import PAUSE, RESUME


class RunningClock:
    """A clock that stands still during pauses."""

    def __init__(self) -> None:
        self._paused_at: float | None = None
        self._paused_seconds = 0.0

    @property
    def is_paused(self) -> bool:
        return self._paused_at is not None

    def now(self) -> float:
        return (self._paused_at or time.monotonic()) - self._paused_seconds

    def pause(self) -> None:
        self._paused_at = self._paused_at or time.monotonic()

    def resume(self) -> None:
        if self._paused_at is not None:
            self._paused_seconds += time.monotonic() - self._paused_at
            self._paused_at = None


class PauseSwitch(RunningClock):
    """The switch that pauses a job's build, and then its bot. Running on when paused is passing a limit."""

    def __init__(self) -> None:
        super().__init__()
        self._command: Callable[[bytes], None] = lambda _: None
        self._resumed = asyncio.Event()

    def connect(self, command: Callable[[bytes], None]) -> None:
        """Control a supervisor that has just been started."""
        self._command = command
        if self.is_paused:
            command(PAUSE)

    def pause(self) -> None:
        if not self.is_paused:
            super().pause()
            self._resumed.clear()
            self._command(PAUSE)

    def resume(self) -> None:
        if self.is_paused:
            super().resume()
            self._resumed.set()
            self._command(RESUME)

    async def until_running(self) -> None:
        while self.is_paused:
            await self._resumed.wait()
