import os
import signal
import stat
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from arena.store import backup_file
from arena.store.backup_file import appearing_whole

KILLED_HALFWAY = """
import os, pathlib, signal, sys
from arena.store.backup_file import appearing_whole
with appearing_whole(pathlib.Path(sys.argv[1]), replace=True) as file:
    file.write(bytes(1 << 20))
    os.kill(os.getpid(), signal.SIGKILL)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has files without names")
def test_a_killed_writer_leaves_the_folder_as_it_was(tmp_path):
    (tmp_path / "backup").write_text("earlier")
    assert subprocess.call([sys.executable, "-c", KILLED_HALFWAY, tmp_path / "backup"]) == -signal.SIGKILL
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("backup", "earlier")]


def test_windows_needs_no_open_folder_and_hides_no_draft(tmp_path, monkeypatch):
    def open_no_folder(path, *arguments, real=os.open):
        if Path(path).is_dir():
            raise PermissionError
        return real(path, *arguments)

    monkeypatch.setattr(backup_file, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(os, "open", open_no_folder)
    with appearing_whole(tmp_path / "backup", replace=False) as file:
        file.write(b"whole")
        [draft] = tmp_path.iterdir()
        assert draft.match("backup.*.partial")
    [backup] = tmp_path.iterdir()
    assert (backup.read_bytes(), stat.S_IMODE(backup.stat().st_mode)) == (b"whole", 0o600)


def test_macos_is_told_to_empty_the_drives_cache(tmp_path, monkeypatch):
    commands = []
    fcntl = SimpleNamespace(F_FULLFSYNC=51, fcntl=lambda _, command: commands.append(command))
    monkeypatch.setattr(backup_file, "sys", SimpleNamespace(platform="darwin"))
    monkeypatch.setitem(sys.modules, "fcntl", fcntl)
    with appearing_whole(tmp_path / "backup", replace=False) as file:
        file.write(b"whole")
    assert commands == [51, 51]
