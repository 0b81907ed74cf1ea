"""Stops a bot's processes, while another bot has their core or while many of them are measured."""

import os
import signal
import time
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

from arena_client.sandbox.inside.kernel import read_short
from arena_client.sandbox.pause_switch import RunningClock

_TICKS_A_SECOND = os.sysconf("SC_CLK_TCK")
# A process takes a moment to stop, and its time is counted in ticks.
_FREE_SECONDS = 0.03
_MOST_SECONDS = 0.5
_FEW_PROCESSES = 8
_LONGEST_UNMEASURED_SECONDS = 5  # The kernel may gather a sleeping process's pages into larger ones.


class BotProcesses(RunningClock):
    """A bot's processes. They are timed even while stopped, since the kernel wakes orphaned groups."""

    def __init__(self, cores: Collection[int]) -> None:
        super().__init__()
        self._cores = cores
        self._used_before = self._taken = self._due_at = 0.0
        self._times: dict[int, int] = {}

    def needs_measuring(self) -> bool:
        """What the bot uses has not changed if none of its processes has run."""
        before, self._times = self._times, {}
        for pid in bot_processes():
            with suppress(OSError):
                self._times[pid] = time.clock_gettime_ns(~pid << 3 | 2)  # As `clock_getcpuclockid` does.
        if self._times == before and time.monotonic() < self._due_at:
            return False
        self._due_at = time.monotonic() + _LONGEST_UNMEASURED_SECONDS
        return True

    @contextmanager
    def at_its_own_cost(self) -> Iterator[None]:
        """Work on the cores of a bot with many processes. They are stopped, or could crowd this one out."""
        if len(self._times) <= _FEW_PROCESSES or self.is_paused:
            yield
            return
        anywhere = os.sched_getaffinity(0)
        with self.briefly():
            os.sched_setaffinity(0, self._cores)
            yield
            os.sched_setaffinity(0, anywhere)

    @contextmanager
    def briefly(self) -> Iterator[None]:
        """Stop a bot that is not paused, in its own time."""
        _signal_all(signal.SIGSTOP)
        yield
        # The kernel runs the last to wake first, so waking in one order each time would starve the first.
        for pid in sorted(bot_processes(), key=lambda _: os.urandom(2)):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)
        _signal_all(signal.SIGCONT)

    def pause(self) -> None:
        super().pause()
        _signal_all(signal.SIGSTOP)
        self._used_before = _cpu_seconds()

    def resume(self) -> None:
        self._taken += self._taken_now()
        super().resume()
        _signal_all(signal.SIGCONT)

    def is_defied(self) -> bool:
        if self.is_paused:
            _signal_all(signal.SIGSTOP)
        return self._taken + self._taken_now() > _MOST_SECONDS

    def _taken_now(self) -> float:
        return max(0.0, _cpu_seconds() - self._used_before - _FREE_SECONDS) if self.is_paused else 0.0


def bot_processes() -> list[int]:
    # A glob would look into each folder, and can raise if that process has just gone.
    return [int(name) for name in os.listdir("/proc") if name.isdigit() and name != "1"]  # noqa: PTH208


def _signal_all(number: int) -> None:
    with suppress(ProcessLookupError):
        os.kill(-1, number)


def _cpu_seconds() -> float:
    """Of the bot's processes, with those that have exited and been waited for."""
    ticks = 0
    for pid in (1, *bot_processes()):
        with suppress(OSError):
            times = read_short(f"/proc/{pid}/stat").rpartition(b")")[2].split()[11:15]
            ticks += sum(map(int, times[2:] if pid == 1 else times))
    return ticks / _TICKS_A_SECOND
