"""Measures how long other programs keep a bot waiting for its cores.

The kernel counts, for each thread, the time that it ran and the time that it was ready but had no core.
Take the thread that was running or ready for longest. Whatever part of that time all the bot's threads
together did not use went to something else. A sleeping thread is not ready, and threads that crowd each
other out use the time themselves, so neither adds to the wait.
"""

import os
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress

from arena_client.sandbox.inside.kernel import read_short
from arena_client.sandbox.inside.pausing import bot_processes
from arena_client.sandbox.orders import CoreTime


class CoreWait:
    """The time for which a bot has waited for its cores since this was made."""

    def __init__(self, cores: int, now: Callable[[], float]) -> None:
        self._now = now
        self._cores = cores
        self._at, self._threads, self._last_id = now(), _threads(), _last_id()
        self._active: defaultdict[int, float] = defaultdict(float)
        self._seconds = self._ran = self._ran_unseen = self._waited_by_interval = 0.0

    def read(self) -> CoreTime:
        """Add the interval since the last reading, and return the totals."""
        at, before, last_id = self._at, self._threads, self._last_id
        self._at, self._threads, self._last_id = self._now(), _threads(), _last_id()
        seconds, started = self._at - at, range(last_id + 1, self._last_id + 1)
        if self._last_id < last_id or self._threads.keys() != {*before, *started}:
            # A thread that has ended took its counts with it, and may have had the cores all the time.
            self._ran_unseen += seconds
            return self._total()
        runs, longest = [0.0], 0.0
        for number, thread in self._threads.items():
            earlier = before.get(number, CoreTime())
            runs.append(thread.ran - earlier.ran)
            active = runs[-1] + thread.waited - earlier.waited
            self._active[number] += active
            longest = max(longest, active)
        ran = max(*runs, sum(runs) / self._cores)
        self._seconds += seconds
        self._ran += ran
        self._waited_by_interval += max(0.0, min(longest, seconds) - ran)
        return self._total()

    def _total(self) -> CoreTime:
        # Both are lower bounds. The first follows work that passes from thread to thread, and the second
        # a wait that spans intervals, which the kernel counts only when it is over.
        waited = min(max(self._active.values(), default=0.0), self._seconds) - self._ran
        return CoreTime(self._ran + self._ran_unseen, max(self._waited_by_interval, waited))


def _threads() -> dict[int, CoreTime]:
    threads = {}
    for pid in bot_processes():
        with suppress(OSError, ValueError):
            for name in os.listdir(f"/proc/{pid}/task"):  # noqa: PTH208
                ran, waited, _ = read_short(f"/proc/{pid}/task/{name}/schedstat").split()
                threads[int(name)] = CoreTime(int(ran) / 1e9, int(waited) / 1e9)
    return threads


def _last_id() -> int:
    """That of the newest process or thread in the sandbox, whether or not it still exists."""
    return int(read_short("/proc/loadavg").split()[-1])
