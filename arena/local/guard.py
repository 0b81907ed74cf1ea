"""A process that cleans up if Arena is killed: it ends the engines, and removes the temporary files."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO


class Guard:
    """Tells that process which engines are running, since a hung one would not notice Arena's death."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self._pipe = pipe

    def add(self, pid: int) -> None:
        with suppress(OSError, ValueError):  # The match can go on without it.
            self._pipe.write(b"%d\n" % pid)

    def remove(self, pid: int) -> None:
        self.add(-pid)


@contextmanager
def guarding(*, has_engines: bool) -> Iterator[Guard]:
    """Within the block, all that `tempfile` makes is in one folder, which is removed afterwards.

    With engines, leaving it also ends every process that this one has started, and all that those have left.
    """
    from arena_client.processes.starting import module_command

    with ExitStack() as stack:
        if has_engines and sys.platform != "win32":
            from arena_client.processes import leftovers

            leftovers.adopt_orphans()
            stack.callback(leftovers.end_children)
        folder = tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True)
        command, unheard = [*module_command(__name__), folder.name], subprocess.DEVNULL
        process = subprocess.Popen(
            command, bufsize=0, stdin=subprocess.PIPE, stdout=unheard, stderr=unheard, start_new_session=True
        )
        stack.enter_context(process)
        stack.callback(setattr, tempfile, "tempdir", tempfile.tempdir)
        tempfile.tempdir = os.path.realpath(stack.enter_context(folder))
        assert process.stdin is not None
        yield Guard(process.stdin)


def main() -> None:
    """Reads the ids of engines, negated once they are gone, and cleans up when its input closes."""
    engines: set[int] = set()
    for number in map(int, sys.stdin):
        engines = engines | {number} if number > 0 else engines - {-number}
    if engines and sys.platform != "win32":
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
    if os.path.exists(folder := sys.argv[1]):  # noqa: PTH110
        for pause in 0, 2:  # The second pass is for bots that were still writing.
            time.sleep(pause)
            shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    main()
