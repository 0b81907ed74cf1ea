"""Writes a file that has its name only once all of it is on disk, and that only its owner can read."""

import os
import secrets
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO


@contextmanager
def appearing_whole(path: Path, *, replace: bool) -> Iterator[IO[bytes]]:
    # Not hidden, as a kill leaves it behind where the system has no files without names.
    draft = path.with_name(f"{path.name}.{secrets.token_hex(4)}.partial")
    with ExitStack() as stack:
        # Windows can neither open a folder nor sync one.
        folder = None if sys.platform == "win32" else os.open(path.parent, os.O_RDONLY)
        if folder is not None:
            stack.callback(os.close, folder)
        stack.callback(draft.unlink, missing_ok=True)
        unnamed = _open_unnamed(path.parent)
        with open(draft if unnamed is None else unnamed, "xb", opener=_open_private) as file:
            yield file
            file.flush()
            _sync(file.fileno())
            if unnamed is not None:
                # With no descriptor of a folder, Python would link the entry in /proc and not its file.
                os.link(f"/proc/self/fd/{unnamed}", draft.name, dst_dir_fd=folder)
        if not replace:
            # The name may have been taken meanwhile.
            path.touch(mode=0o600, exist_ok=False)
        draft.replace(path)
        if folder is not None:
            _sync(folder)


def _open_unnamed(folder: Path) -> int | None:
    """A file that goes with this process unless it is linked. Only Linux has them, and not over NFS."""
    if sys.platform == "linux":
        with suppress(OSError):
            return os.open(folder, os.O_TMPFILE | os.O_WRONLY, 0o600)
    return None


def _open_private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _sync(descriptor: int) -> None:
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        # Its fsync leaves the data in the drive's cache. Some network volumes can do no more than that.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
