"""The temporary folders of uploads. One that a killed server left is removed by the next to start."""

import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

_PREFIX = "arena-upload-"
_DAY_SECONDS = 24 * 3600


class UploadFolder:
    """An empty folder, locked so that another server on this machine leaves it alone."""

    def __init__(self) -> None:
        self._root = Path(tempfile.mkdtemp(prefix=_PREFIX))
        self._lock = FileLock(self._root / "lock", thread_local=False)
        self.path = self._root / "files"
        try:
            self._lock.acquire()
            self.path.mkdir()
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self._lock.release()
        shutil.rmtree(self._root, ignore_errors=True)


def remove_abandoned_uploads() -> None:
    for root in Path(tempfile.gettempdir()).glob(_PREFIX + "*"):
        # One that is in use is locked, and another user's cannot be opened. Earlier releases took no lock.
        with suppress(OSError):
            if root.is_symlink():
                continue
            if (root / "files").exists() or root.stat().st_mtime < time.time() - _DAY_SECONDS:
                FileLock(root / "lock", blocking=False).acquire().lock.release()
                shutil.rmtree(root)
