"""The entry point of the `bayeselo` command."""

import errno
import gc
import io
import os
import sys
from collections.abc import Sequence

from bayeselo.command import options, terminal
from bayeselo.errors import UnreadableInput

_CLOSED_PIPE = (errno.EPIPE, errno.EINVAL) if sys.platform == "win32" else (errno.EPIPE,)


def start() -> int:
    """Runs the command as a whole process, which makes many objects and next to no cycles."""
    gc.set_threshold(200_000)
    status = main()
    gc.freeze()  # Spares the exit a scan of every imported module.
    return status


def main(arguments: Sequence[str] | None = None) -> int:
    # The matrices are too small to share out: a thread for each core would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Once glibc has freed a block this large, it reuses smaller ones instead of mapping fresh pages for each.
    bytes(30 << 20)
    chosen = options.parse(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        if chosen.script:
            from bayeselo.command import script

            status = script.run(chosen)
        else:
            from bayeselo.command import report

            status = report.run(chosen)
        sys.stdout.flush()
    except (OSError, ValueError) as error:
        if isinstance(error, OSError) and error.errno in _CLOSED_PIPE and not error.filename:
            # Python flushes once more on exit, and would complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 0
        for fault in error.args if isinstance(error, UnreadableInput) else [terminal.explained(error)]:
            terminal.tell(fault)
        return 1
    except KeyboardInterrupt:
        return 130
    return status
