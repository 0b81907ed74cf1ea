"""A process that kills the engines if Arena dies, since a hung engine would not notice."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from arena_client.processes.starting import module_command


class EngineGuard:
    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe

    def add(self, pid: int) -> None:
        self._tell(pid)

    def remove(self, pid: int) -> None:
        self._tell(-pid)

    def _tell(self, number: int) -> None:
        with suppress(OSError, ValueError):  # The match can go on without it.
            self._pipe.write(b"%d\n" % number)


@contextmanager
def guarding_engines() -> Iterator[EngineGuard]:
    """Leaving the block ends every process that this one has started, and all that those have left."""
    from arena_client.processes import leftovers

    leftovers.adopt_orphans()
    command = module_command(__name__)
    try:
        with subprocess.Popen(command, bufsize=0, stdin=subprocess.PIPE, start_new_session=True) as process:
            assert process.stdin is not None
            yield EngineGuard(process.stdin)
    finally:
        leftovers.end_children()


def main() -> None:
    """Reads the ids of engines, negated once they are gone, and kills the rest when its input closes."""
    engines: set[int] = set()
    for number in map(int, sys.stdin):
        engines = engines | {number} if number > 0 else engines - {-number}
    if not engines or sys.platform == "win32":
        return
    # Every match starts this process, and few get this far.
    import psutil

    from arena_client.processes import leftovers

    strays = []
    for pid in engines:
        with suppress(psutil.Error):
            strays += leftovers.family(psutil.Process(pid))
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)
    leftovers.end_processes(strays)


if __name__ == "__main__":
    main()
