"""A runner's temporary folder. One that a killed runner left is removed by the next runner to start."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_PREFIX = "arena-runner-"


@contextmanager
def runner_folder() -> Iterator[Path]:
    for left in Path(tempfile.gettempdir()).glob(_PREFIX + "*"):
        # Another runner's is locked, and another user's cannot be opened.
        with suppress(OSError), _locked(left):
            if left.stat().st_uid == os.geteuid():
                shutil.rmtree(left)
    # It gets its name only once it is locked.
    made = Path(tempfile.mkdtemp())
    with _locked(made):
        folder = made.rename(made.with_name(_PREFIX + made.name))
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)
