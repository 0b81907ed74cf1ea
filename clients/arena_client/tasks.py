"""Task groups and `Runner`, which Python 3.10 has only as backports."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

if sys.version_info >= (3, 11):
    from asyncio import Runner, TaskGroup
else:
    from exceptiongroup import BaseExceptionGroup
    from taskgroup import Runner, TaskGroup

__all__ = ["Runner", "TaskGroup", "ungrouped"]


@contextmanager
def ungrouped(*expected: type[Exception]) -> Iterator[None]:
    """Raise the first of a task group's errors by itself, if all of them are of the expected kinds."""
    try:
        yield
    except BaseExceptionGroup as group:
        if all(isinstance(error, expected) for error in group.exceptions):
            raise group.exceptions[0] from None
        raise
