"""Times a bot's loading or one of its actions, leaving out the time for which the machine held it up."""

import asyncio

from arena_client.sandbox.game import SandboxedGame

_TICK_SECONDS = 0.1
_SHORTEST_MEASURED_SECONDS = 0.002
_UNCOUNTED_WAIT_SECONDS = 1
"""The kernel counts a wait only when it is over, so this much is left out until the bot has answered."""


class Stopwatch:
    """A timer of one bot's work, from when it is made until `stop`. It stands still during pauses."""

    def __init__(self, process: SandboxedGame) -> None:
        self._process = process
        self._loop = asyncio.get_running_loop()
        self._now = process.switch.now
        self._began_at = self._now()
        self._stopped_at: float | None = None
        self._has_ticked = asyncio.Event()
        self._stalled = 0.0
        self._due_at = self._began_at + _TICK_SECONDS
        self._timer = self._loop.call_later(_TICK_SECONDS, self._tick)
        process.restart_core_time()

    @property
    def is_stopped(self) -> bool:
        return self._stopped_at is not None

    def stop(self) -> None:
        if not self.is_stopped:
            self._timer.cancel()
            self._stopped_at = self._note_stall()
            self._has_ticked.set()

    async def run_for(self, seconds: float) -> float:
        """Wait until it has been stopped, or shows at least that much. Returns what it shows."""
        while True:
            if not self.is_stopped:
                self._has_ticked.clear()
                await self._has_ticked.wait()
            is_final = self.is_stopped
            if self._process.switch.is_paused and not is_final:
                continue
            shown = await self._read()
            if is_final or (shown >= seconds and not self.is_stopped):
                return shown

    async def _read(self) -> float:
        end = self._now() - _UNCOUNTED_WAIT_SECONDS if self._stopped_at is None else self._stopped_at
        elapsed = end - self._began_at
        if self.is_stopped and elapsed < _SHORTEST_MEASURED_SECONDS:
            return elapsed
        ran, waited = await self._process.core_time()
        # The time for which a bot ran is always its own, so it gains nothing by holding the runner up.
        return max(0.0, min(ran, elapsed), elapsed - waited - self._stalled)

    def _tick(self) -> None:
        self._has_ticked.set()
        self._due_at = self._note_stall() + _TICK_SECONDS
        self._timer = self._loop.call_later(_TICK_SECONDS, self._tick)

    def _note_stall(self) -> float:
        """While the runner stood still, the bot's answer may have lain unread. Returns the time."""
        now = self._now()
        if now - self._due_at > _TICK_SECONDS:
            self._stalled += now - self._due_at
        return now
