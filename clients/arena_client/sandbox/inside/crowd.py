"""Keeps the cost of watching a bot with many processes away from its neighbours."""

import os
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from arena_client.sandbox.inside.pausing import Pause, bot_processes

_FEW_PROCESSES = 8
_LONGEST_UNMEASURED_SECONDS = 5  # The kernel may gather a sleeping process's pages into larger ones.


class Crowd:
    def __init__(self, cores: Collection[int], pause: Pause) -> None:
        self._cores = cores
        self._pause = pause
        self._times: dict[int, int] = {}
        self._due_at = 0.0

    def needs_measuring(self) -> bool:
        """What the bot uses has not changed if none of its processes has run."""
        before, self._times = self._times, _cpu_times()
        if self._times == before and time.monotonic() < self._due_at:
            return False
        self._due_at = time.monotonic() + _LONGEST_UNMEASURED_SECONDS
        return True

    @contextmanager
    def at_its_own_cost(self) -> Iterator[None]:
        """Work on the bot's cores. It is stopped meanwhile, or its processes could crowd this one out."""
        if len(self._times) <= _FEW_PROCESSES or self._pause.is_paused:
            yield
            return
        anywhere = os.sched_getaffinity(0)
        with self._pause.briefly():
            os.sched_setaffinity(0, self._cores)
            yield
            os.sched_setaffinity(0, anywhere)


def _cpu_times() -> dict[int, int]:
    """In nanoseconds, for each of the bot's processes with all its threads."""
    times = {}
    for pid in bot_processes():
        with suppress(OSError):
            times[pid] = time.clock_gettime_ns(~pid << 3 | 2)  # As `clock_getcpuclockid` numbers it.
    return times
