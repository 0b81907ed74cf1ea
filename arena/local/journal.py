"""The record from which a match or a tournament is resumed, viewed and debugged.

Its first line is its header. A game counts once its line is there, which is written after its other files.
"""

import hashlib
import os
import stat
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import BinaryIO

import msgspec
from msgspec import Struct

from arena.local.saved_game import SavedGame
from arena.local.seeds import Chance
from arena.model import Json, SetupError
from arena.referee import Terms

JOURNAL = "journal.jsonl"
_LARGEST_HASHED = 4 << 20
WRITTEN = "written"
"""Stands for the fingerprint of a file that a bot writes, which is never compared."""


class JournalHeader(Struct, frozen=True, tag="header"):
    options: Json
    """All that must be the same to resume, by the words with which the user would name it."""
    files: dict[str, str]
    """The `fingerprint` of the book and of each file that the bots use, by its path."""
    chance: Chance
    game_name: str
    stored_terms: Json
    sources: dict[str, str]
    """What each bot is, by its name."""
    started_at: float = msgspec.field(default_factory=time.time)

    @property
    def terms(self) -> Terms:
        return Terms.from_json(self.game_name, self.stored_terms)

    def differences(self, options: Json) -> Iterator[str]:
        """Why it cannot be resumed with these options."""
        options = msgspec.json.decode(msgspec.json.encode(options))
        for name in self.options | options:
            before, now = self.options.get(name), options.get(name)
            if before != now:
                yield f"{name} was {_in_words(before)}, and is now {_in_words(now)}"

    def changed_files(self) -> list[Path]:
        files = {Path(name): before for name, before in self.files.items() if before != WRITTEN}
        return [path for path in files if not _is_arenas(path) and fingerprint(path) != files[path]]


class Note(Struct, frozen=True, tag="note"):
    """Something other than a game that a tournament must remember."""

    value: msgspec.Raw


class FilesNote(Struct, frozen=True, tag="files"):
    """More of the header's `files`, which have come to light in play."""

    files: dict[str, str]


Entry = JournalHeader | SavedGame | Note | FilesNote


def read_journal(folder: Path) -> tuple[JournalHeader, list[SavedGame], list[Note]]:
    path, decode = folder / JOURNAL, msgspec.json.Decoder(Entry).decode
    try:
        # What follows the last line end was cut short.
        entries = [decode(line) for line in path.read_bytes().split(b"\n")[:-1]]
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise SetupError(f"{path} is damaged: {error}") from None
    if not entries or not isinstance(header := entries[0], JournalHeader):
        raise SetupError(f"{path} is damaged: it lacks its first line.")
    for entry in entries:
        if isinstance(entry, FilesNote):
            header.files.update(entry.files)
    games = [entry for entry in entries if isinstance(entry, SavedGame)]
    return header, games, [entry for entry in entries if isinstance(entry, Note)]


def has_journal(folder: Path) -> bool:
    return (folder / JOURNAL).is_file() and (folder / JOURNAL).stat().st_size > 0


def open_journal(folder: Path, *, resumes: bool) -> BinaryIO:
    """Opens it for adding to, which no other process can do until this one has closed it or died."""
    with ExitStack() as stack:
        file = stack.enter_context((folder / JOURNAL).open("a+b"))
        try:
            _lock(file.fileno())
        except (BlockingIOError, PermissionError):
            raise SetupError(f"Another command is still playing the games in {folder}.") from None
        file.seek(0)
        if (written := file.read()) and not resumes:
            raise SetupError(f"Another command has just played in {folder}.")
        file.truncate(written.rfind(b"\n") + 1)
        stack.pop_all()
    return file


def fingerprint(path: Path) -> str:
    """Changes when the file does. Hashing an engine or a large book would take longer than a quick match."""
    try:
        if not stat.S_ISREG((status := path.stat()).st_mode):
            return "no file"
        if status.st_size > _LARGEST_HASHED:
            return f"{status.st_size} bytes, written at {status.st_mtime_ns}"
        return hashlib.sha256(path.read_bytes()).hexdigest()
    except OSError:
        return "missing"


def _is_arenas(path: Path) -> bool:
    """Whether it is the client's own code, which an upgrade changes. A house bot counts as a bot."""
    return "arena_client" in path.parts and "house" not in path.parts


def _lock(descriptor: int) -> None:
    # filelock takes longer to import than a quick match can spare.
    if sys.platform == "win32":
        import msvcrt

        os.lseek(descriptor, 1 << 30, os.SEEK_SET)  # Past the end, as a locked byte cannot be read.
        msvcrt.locking(descriptor, msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _in_words(value: object) -> str:
    if isinstance(value, Mapping):
        return " ".join(f"{key}={_in_words(each)}" for key, each in value.items()) or "not given"
    return "not given" if value is None else str(value)
