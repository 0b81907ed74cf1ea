"""Lists the files that a Python bot opens in local play, so that `--resume` can tell if they have changed."""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from enum import IntEnum
from functools import cache
from importlib.util import source_from_cache
from typing import Any

LIST_VARIABLE = "ARENA_OPENED_FILES"
"""Names the file to which the bot's processes add."""


class FileUse(IntEnum):
    READ = 0
    WRITTEN = 1


@cache
def list_opened_files() -> None:
    """Lists what this process and its forks open from now on, if the environment asks for that."""
    if not (listing := os.environ.get(LIST_VARIABLE)):
        return
    listed: set[tuple[str, FileUse]] = set()

    def hook(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "import", "os.rename", "sqlite3.connect") or arguments[0] == listing:
            return
        with suppress(OSError, TypeError, ValueError):  # Such as a descriptor in place of a path.
            if (opened := _opened(event, arguments)) not in listed:
                listed.add(opened)
                with open(listing, "ab", buffering=0) as file:  # noqa: PTH123
                    file.write(b"%d%s\0" % (opened[1], os.fsencode(opened[0])))

    sys.addaudithook(hook)


def read_list(entries: bytes) -> Iterator[tuple[str, FileUse]]:
    for entry in entries.split(b"\0")[:-1]:
        yield os.fsdecode(entry[1:]), FileUse(int(entry[:1]))


def _opened(event: str, arguments: tuple[Any, ...]) -> tuple[str, FileUse]:
    if event == "open":
        name, use = arguments[0], _use_of(arguments[0], arguments[2])
    elif event == "sqlite3.connect":
        name, use = arguments[0], _use_of(arguments[0], os.O_RDWR)
    else:
        name, use = arguments[1], FileUse.READ if event == "import" else FileUse.WRITTEN
    path = os.path.abspath(os.fsdecode(name))  # noqa: PTH100
    if use is FileUse.READ and path.endswith(".pyc"):
        path = source_from_cache(path)
    return path, use


def _use_of(name: str, flags: int) -> FileUse:
    # A file that is opened both ways, such as a database, may be an input unless the bot makes it.
    is_made = flags & os.O_RDWR and not os.path.exists(name)  # noqa: PTH110
    return FileUse.WRITTEN if is_made or flags & (os.O_WRONLY | os.O_TRUNC | os.O_APPEND) else FileUse.READ
