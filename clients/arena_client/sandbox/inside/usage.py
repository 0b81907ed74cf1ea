"""Measures what the processes of this sandbox are using."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from arena_client.sandbox import layout
from arena_client.sandbox.inside import kernel
from arena_client.sandbox.inside.pausing import bot_processes
from arena_client.sandbox.limits import LimitName, Limits

_THREADS = re.compile(rb"^Threads:\s+(\d+)", re.MULTILINE)
_STOPPED = re.compile(rb"^State:\s+T", re.MULTILINE)
_RESIDENT = re.compile(rb"^(?:RssAnon|VmSwap):\s+(\d+)", re.MULTILINE)
_PROPORTIONAL = re.compile(rb"^(?:Pss_Anon|SwapPss):\s+(\d+)", re.MULTILINE)
_PAGE_TABLES = re.compile(rb"^VmPTE:\s+(\d+)", re.MULTILINE)
_SOCKETS = re.compile(rb"^sockets: used (\d+)")
_FREE_SOCKETS = 32
_SOCKET_BYTES = 1 << 19  # About the most that a socket with the usual buffer can have unread.


class Meter:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.memory_bytes = 0
        self.peak_memory_bytes = 0
        self._last_shares: tuple[dict[str, bytes], int] = {}, 0

    def limit_passed(self) -> LimitName | None:
        scratch = os.statvfs(layout.SCRATCH)
        scratch_bytes = (scratch.f_blocks - scratch.f_bfree) * scratch.f_frsize
        statuses = dict(_status(str(pid)) for pid in bot_processes())
        sockets = max(0, _count_sockets(statuses) - _FREE_SOCKETS)
        tables = 1024 * sum(_total(_PAGE_TABLES, status) for status in statuses.values())
        besides = scratch_bytes + tables + sockets * _SOCKET_BYTES
        self.memory_bytes = besides + 1024 * sum(_total(_RESIDENT, status) for status in statuses.values())
        if len(statuses) > 1 and self.memory_bytes > min(self._limits.memory_bytes, self.peak_memory_bytes):
            # That counted a page once for each fork that shares it. This is exact, and slower.
            self.memory_bytes = besides + 1024 * self._shares(statuses)
        self.peak_memory_bytes = max(self.peak_memory_bytes, self.memory_bytes)

        files = scratch.f_files - scratch.f_ffree
        if scratch_bytes > self._limits.scratch_bytes or files > self._limits.scratch_files:
            return "scratch"
        if sum(_total(_THREADS, status) for status in statuses.values()) > self._limits.processes:
            return "processes"
        return "memory" if self.memory_bytes > self._limits.memory_bytes else None

    def _shares(self, statuses: dict[str, bytes]) -> int:
        """A stopped bot is measured once, as its opponent has the core. A status counts context switches."""
        if statuses != self._last_shares[0] or not all(map(_STOPPED.search, statuses.values())):
            self._last_shares = statuses, sum(_share(folder) for folder in statuses)
        return self._last_shares[1]


def _status(pid: str) -> tuple[str, bytes]:
    """A folder in /proc that shows the process's memory, and its status."""
    folder = f"/proc/{pid}"
    status = _read(f"{folder}/status")
    if not _RESIDENT.search(status):  # Its first thread has exited, and others may go on.
        with suppress(OSError):
            for thread in Path(folder, "task").iterdir():
                if _RESIDENT.search(other := _read(f"{thread}/status")):
                    return str(thread), other
    return folder, status


def _count_sockets(folders: Iterable[str]) -> int:
    """The kernel counts them for each network namespace. Without one, only those in open files are seen."""
    if not kernel.SHARES_NETWORK:
        return _total(_SOCKETS, _read("/proc/net/sockstat"))
    opened = set()
    for folder in folders:
        with suppress(OSError):
            for link in Path(folder, "fd").iterdir():
                with suppress(OSError):
                    opened.add(str(link.readlink()))
    return sum(name.startswith("socket:") for name in opened)


def _share(folder: str) -> int:
    """The process's share of its pages in kB, or all of them if it will not show which are shared."""
    if rollup := _read(f"{folder}/smaps_rollup"):
        return _total(_PROPORTIONAL, rollup)
    # It may have exited since, and then its pages are in its relatives' shares.
    return _total(_RESIDENT, _status(folder.split("/")[2])[1])


def _total(pattern: re.Pattern[bytes], text: bytes) -> int:
    return sum(map(int, pattern.findall(text)))


def _read(path: str) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123
            return file.read()
    except OSError:
        return b""
