"""A backup's file. This is a stored format: a change needs a new number, and the old one must still be read.

Format 1 is the line `arena-backup 1`, then one gzip stream of records, each a 4-byte big-endian length and
that much MessagePack: a Header, any number of Rows, and an End.
"""

import gzip
import os
import re
import secrets
import sys
import zlib
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import chain
from pathlib import Path
from typing import IO

import msgspec
from msgspec import Struct

from arena.model import SetupError

_FORMAT = 1
_FIRST_LINE = re.compile(rb"arena-backup ([0-9]{1,9})\n")
_PIECE_BYTES = 1 << 20


class Header(Struct, tag="header"):
    revision: str
    """Of the schema."""
    made_at: float


class Rows(Struct, tag="rows"):
    """Some of a table's rows. A table comes after those that it refers to, and JSON is kept as its text."""

    table: str
    columns: list[str]
    values: list[list[object]]


class End(Struct, tag="end"):
    pass


_decoder = msgspec.msgpack.Decoder(Header | Rows | End)


def write_backup(path: Path, header: Header, contents: Iterable[Rows], *, replace: bool) -> None:
    try:
        if os.path.lexists(path) and not (path.is_file() and _is_backup(path)):
            raise SetupError(f"{path} exists and is not a backup. Choose another name.")
        if path.exists() and not replace:
            raise SetupError(f"{path} exists. Choose another name, or pass --replace.")
        with appearing_whole(path, replace=replace) as file:
            file.write(b"arena-backup %d\n" % _FORMAT)
            with gzip.GzipFile("", "wb", compresslevel=3, fileobj=file, mtime=0) as stream:
                for record in chain([header], contents, [End()]):
                    encoded = msgspec.msgpack.encode(record)
                    stream.write(len(encoded).to_bytes(4, "big") + encoded)
    except OSError as error:
        raise SetupError(f"Cannot write {path}: {error.strerror}.") from error


def check_backup(path: Path) -> Header:
    """Check a backup and return its header. This reads the whole file, since the checksum comes last."""
    records = _records(path)
    header, last = next(records, None), deque(records, maxlen=1)
    if not (isinstance(header, Header) and list(last) == [End()]):
        raise _damaged(path)
    return header


def read_rows(path: Path) -> Iterator[Rows]:
    return (record for record in _records(path) if isinstance(record, Rows))


def _records(path: Path) -> Iterator[Header | Rows | End]:
    try:
        with path.open("rb") as file:
            if (number := _format_of(file)) is None:
                raise SetupError(f"{path} is not a file that `arena backup` wrote.")
            if number > _FORMAT:
                raise SetupError(f"A newer Arena wrote {path}. Upgrade this one to restore it.")
            with gzip.GzipFile(fileobj=file) as stream:
                while length := stream.read(4):
                    yield _decoder.decode(_read(stream, int.from_bytes(length, "big")))
    except (gzip.BadGzipFile, zlib.error, EOFError, ValueError, RecursionError) as error:
        raise _damaged(path) from error
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from error


def _read(stream: gzip.GzipFile, length: int) -> bytearray:
    """Read that many bytes in pieces, so that a damaged length claims no memory."""
    data = bytearray()
    while piece := stream.read(min(length - len(data), _PIECE_BYTES)):
        data += piece
    return data


def _format_of(file: IO[bytes]) -> int | None:
    line = _FIRST_LINE.fullmatch(file.readline(32))
    return int(line[1]) if line else None


def _damaged(path: Path) -> SetupError:
    return SetupError(f"{path} is damaged or cut short. Nothing was restored.")


def _is_backup(path: Path) -> bool:
    with path.open("rb") as file:
        return _format_of(file) is not None


@contextmanager
def appearing_whole(path: Path, *, replace: bool) -> Iterator[IO[bytes]]:
    """Open a file that has its name only once all of it is on disk, and that only its owner can read."""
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
