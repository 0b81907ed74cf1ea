"""One folder for a command's temporary files, which is removed even if the command is killed."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Its input closes when this process dies. The second pass is for bots that were still writing.
_REMOVER = """
import sys
sys.stdin.read()
import shutil, time
for pause in 0, 2:
    time.sleep(pause)
    shutil.rmtree(sys.argv[1], ignore_errors=True)
"""


@contextmanager
def temporary_files() -> Iterator[Path]:
    """Within the block, all that `tempfile` makes is in the folder that this gives."""
    folder, usual = tempfile.TemporaryDirectory(prefix="arena-", ignore_cleanup_errors=True), tempfile.tempdir
    command = [sys.executable, "-I", "-S", "-c", _REMOVER, folder.name]
    unheard = subprocess.DEVNULL
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=unheard, stderr=unheard, start_new_session=True
    ) as remover:
        tempfile.tempdir = folder.name
        try:
            yield Path(folder.name).resolve()
        finally:
            tempfile.tempdir = usual
            folder.cleanup()
            remover.kill()
