"""Finds the files on which a bot's play depends, which must not change before it is resumed."""

import itertools
import os
import shutil
import sysconfig
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from arena_client.processes.opened_files import FileUse, read_list

UsedFiles = dict[Path, FileUse]

_MOST_FILES_BESIDE = 1000
_NO_DATA = {"__pycache__", "node_modules", "site-packages", "arena-matches", "arena-tournaments"}


class OpenedFiles:
    """The list to which a Python bot's processes add each file that they open."""

    def __init__(self, source: str) -> None:
        descriptor, self.path = tempfile.mkstemp(prefix="arena-opened-")
        os.close(descriptor)
        self._read = 0
        libraries = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
        self._others = (*libraries, str(Path(self.path).parent), "/proc/", "/sys/", "/dev/")
        # A bot that is named as a module may be installed among the libraries.
        self._own = tuple(str(Path(library, source.partition(".")[0] or "-")) for library in libraries)

    def take_new(self) -> UsedFiles:
        with Path(self.path).open("rb") as file:
            file.seek(self._read)
            entries = file.read()
        self._read += entries.rfind(b"\0") + 1
        return {
            Path(name): use
            for name, use in sorted(read_list(entries))  # So that a write outweighs a read.
            if (name.startswith(self._own) or not name.startswith(self._others)) and "__pycache__" not in name
        }


def files_named(words: Sequence[str], folder: Path | None) -> UsedFiles:
    """A command's program, and the files that its other words name, alone or as NAME=FILE."""
    program = Path(folder or "", shutil.which(words[0]) or words[0])
    paths = (Path(folder or "", word.rpartition("=")[2]) for word in words[1:])
    files = {path: FileUse.UNKNOWN for path in paths if os.path.isfile(path)}  # noqa: PTH113
    # The second word may be a script, and a later one a log.
    code = [program, *(Path(folder or "", word) for word in words[1:2])]
    return files | {path: FileUse.READ for path in code if os.path.isfile(path)}  # noqa: PTH113


def files_of_program(words: Sequence[str]) -> UsedFiles:
    """The files that a command names, and those in the folder of its script or program, which it may open."""
    named = files_named(words, None)
    script = next((Path(word) for word in (*words[1:], words[0]) if Path(word) in named), None)
    if script is None:
        return named
    beside = itertools.islice(_files_under(script.absolute().parent), _MOST_FILES_BESIDE)
    files = {path: FileUse.READ if path.suffix == ".py" else FileUse.UNKNOWN for path in beside}
    return files | {path.absolute(): use for path, use in named.items()}


def _files_under(folder: Path) -> Iterator[Path]:
    from arena.local.journal import JOURNAL  # Not before the bots have been started.

    for place, folders, names in os.walk(folder):
        # Earlier matches would use up the limit.
        skipped = _NO_DATA | {name for name in folders if os.path.exists(Path(place, name, JOURNAL))}  # noqa: PTH110
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in skipped)
        paths = (Path(place, name) for name in sorted(names) if name[0] != ".")
        yield from itertools.filterfalse(_is_our_output, paths)


def _is_our_output(path: Path) -> bool:
    with suppress(OSError):
        return any(os.path.samestat(path.stat(), os.fstat(descriptor)) for descriptor in (1, 2))
    return False
