"""How much of a disk may be filled with code."""

import shutil
from pathlib import Path

from arena.model import Refusal

_MOST_RESERVED = 1 << 30


class DiskFull(Refusal):
    def __init__(self) -> None:
        super().__init__(
            "unavailable",
            "The server has no room for this upload, so nothing was submitted, and your bot is as it was."
            " Tell an admin now, who can make room with `arena admin prune`. Then send it again.",
        )


def spare_bytes(path: Path, reusable: int = 0) -> int:
    """What is free beyond the reserve, which is 1 GB or a tenth of a small disk. It may be negative.

    `reusable` is free within a file. It cannot stand in for the whole reserve, which other files need too.
    """
    total, _, free = shutil.disk_usage(path)
    reserve = min(_MOST_RESERVED, total // 10)
    return free - reserve + (reusable if free > reserve // 4 else 0)


def check_room(path: Path, size: int, reusable: int = 0) -> None:
    if size > spare_bytes(path, reusable):
        raise DiskFull
