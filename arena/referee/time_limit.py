"""Interrupts a game's own code when one step takes too long."""

import signal
import sys
import threading
from collections.abc import Callable
from functools import cache
from typing import TypeVar

_Given = TypeVar("_Given")
_Returned = TypeVar("_Returned")


def _interrupt(*_: object) -> None:
    raise TimeoutError("one step of the game took longer than the setting step_seconds allows")


@cache
def _can_interrupt(thread: int) -> bool:
    if sys.platform == "win32" or thread != threading.main_thread().ident:
        return False
    signal.signal(signal.SIGALRM, _interrupt)
    return True


def call_within(seconds: float, function: Callable[[_Given], _Returned], argument: _Given) -> _Returned:
    """Raises TimeoutError from the function once the time is up, where the system has signals."""
    if not _can_interrupt(threading.get_ident()):
        return function(argument)
    signal.setitimer(signal.ITIMER_REAL, seconds, seconds)
    try:
        return function(argument)
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
