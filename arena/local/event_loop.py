"""The loop in which local games are played."""

import asyncio
import signal
import sys
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop  # Much of a quick match is waking up to pass a move on.

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def run_until_stopped(play: Callable[[], Awaitable[None]], parallel: int) -> bool:
    """Returns False if Ctrl-C or SIGTERM cancelled it."""

    async def run() -> None:
        loop, task = asyncio.get_running_loop(), asyncio.current_task()
        assert task is not None

        def stop(*_: object) -> None:
            ignore_stop_signals()
            loop.call_soon_threadsafe(task.cancel)

        for number in _STOP_SIGNALS:
            signal.signal(number, stop)  # loop.add_signal_handler is not available on Windows.
        # Every engine may be getting ready at once, and none may wait for a thread that a hung one holds.
        loop.set_default_executor(ThreadPoolExecutor(4 * (parallel + 1)))
        await play()

    try:
        with asyncio.Runner(loop_factory=new_event_loop) as runner:
            runner.run(run())
    except asyncio.CancelledError:
        return False
    return True


def ignore_stop_signals() -> None:
    """For when all that is left is a bounded clean-up."""
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
