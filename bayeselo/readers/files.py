"""Opens each source and hands it to the reader for what it holds."""

import codecs
import os
import re
import sys
import warnings
import zlib
from collections.abc import Callable, Collection, Mapping
from contextlib import nullcontext
from io import BufferedIOBase
from pathlib import Path
from typing import BinaryIO, TypeAlias

from bayeselo.errors import UnreadableInput
from bayeselo.readers.byes import is_bye
from bayeselo.readers.collector import Collector
from bayeselo.readers.pgn import read_pgn
from bayeselo.readers.text import QUOTE, quoted, tidied
from bayeselo.results import Results

Progress: TypeAlias = Callable[[str, int, int], None]
"""Takes a source's name, the bytes read so far, and its size, which is 0 for a pipe."""

_HEAD_SIZE = 1 << 16
_SIGNATURE_SIZE = 1024
_GZIP_MAGIC = b"\x1f\x8b"
_SCRIPT = rb"(?im)^[ \t]*(?:readpgn[ \t]+\S|addplayer[ \t]+\S|elo\s*\n\s*mm\b)"
_PGN_TAG = re.compile(rb"(?:^|[\r\n])(?:\xef\xbb\xbf)?[ \t]*\[[ \t]*\w+[ \t]*" + QUOTE)


def read(
    *paths: str | os.PathLike[str],
    encoding: str | None = None,
    warn: Callable[[str], None] = warnings.warn,
    progress: Progress | None = None,
    not_byes: Collection[str] = (),
    columns: Mapping[str, str] | None = None,
    explain: Callable[[str], None] = lambda _: None,
) -> Results[str]:
    """The games in PGN or CSV files, which may be gzipped. "-" is standard input.

    With no `encoding`, names may be UTF-8 or Latin-1. `warn` hears of whatever is left out that may
    have been meant to count. Raises `UnreadableInput` for a file that cannot be understood, and `OSError`
    as `open` does. Games against a placeholder such as "BYE" are left out, unless it is in `not_byes`.
    `columns` gives a CSV file's headings by field, and `explain` hears how an unusual layout was read.
    """
    collector = Collector()
    for path in (os.fspath(path) for path in paths):
        name = "standard input" if path == "-" else path
        rows_before = collector.tally.rows
        with nullcontext(sys.stdin.buffer) if path == "-" else Path(path).open("rb") as file:
            try:
                source = _as_text(_Source(_reporting(file, name, progress)), encoding)
                if _is_pgn(name, source.head):
                    read_pgn(source, collector, _naming(name, warn))
                else:
                    from bayeselo.readers.table import read_csv

                    read_csv(source, collector, columns or {}, _naming(name, warn), _naming(name, explain))
            except UnreadableInput as error:
                raise UnreadableInput(*(f"{name}: {fault}" for fault in error.args)) from error
            except UnicodeError as error:
                raise UnreadableInput(f"{name}: {error}") from error
        # Alone, such a file gives empty results. Among others it would go unnoticed.
        if len(paths) > 1 and collector.tally.rows == rows_before:
            warn(f"{name}: found no games in it")
    results = _without_byes(collector.results(), {tidied(name) for name in not_byes}, warn)
    if collector.mirroring:
        from bayeselo.readers.mirrored import Mirroring, refuse_if_listed_twice

        refuse_if_listed_twice(results, Mirroring(collector.mirroring))
    return results + collector.rankings if collector.rankings.names else results


def _without_byes(results: Results[str], not_byes: set[str], warn: Callable[[str], None]) -> Results[str]:
    byes = [name for name in results.names if is_bye(name) and name not in not_byes]
    if not byes:
        return results
    played = results.without(byes)
    count = results.games - played.games
    warn(
        f"{'1 bye is' if count == 1 else f'{count:,} byes are'} left out, "
        f"against {', '.join(map(quoted, byes))}: if that is a player, name it with --not-a-bye"
    )
    return played


def _naming(name: str, tell: Callable[[str], None]) -> Callable[[str], None]:
    return lambda message: tell(f"{name}: {message}")


def _as_text(source: "_Source", encoding: str | None) -> "_Source":
    """The source, unzipped, and in UTF-8 if its encoding is given."""
    if source.head.startswith(_GZIP_MAGIC):
        source = _Source(_unzipping(source))
    if encoding is not None:
        characters = codecs.getreader(encoding)(source)
        source = _Source(lambda size: characters.read(size).encode())
    if b"\0" in source.head[:_SIGNATURE_SIZE]:
        raise UnreadableInput(
            "this is not UTF-8 or Latin-1 text: unpack an archive, save a workbook as CSV, "
            "or name the encoding (--encoding utf-16)"
        )
    return source


def _is_pgn(name: str, head: bytes) -> bool:
    """Raises `UnreadableInput` for a script."""
    is_pgn = bool(_PGN_TAG.search(head)) or name.lower().endswith((".pgn", ".pgn.gz"))
    if not is_pgn and re.search(_SCRIPT, head[:_SIGNATURE_SIZE]):
        raise UnreadableInput(
            "this looks like a script for the original program: run it as bayeselo --script < SCRIPT"
        )
    return is_pgn


class _Source(BufferedIOBase):
    """A stream whose start can be looked at before it is read, even on a pipe."""

    def __init__(self, read_more: Callable[[int], bytes]) -> None:
        self._read_more = read_more
        self.head = self._unread = read_more(_HEAD_SIZE)

    def readable(self) -> bool:
        return True

    def read(self, size: int | None = -1, /) -> bytes:
        size = _HEAD_SIZE if size is None or size < 0 else size
        unread = self._unread + self._read_more(max(0, size - len(self._unread)))
        self._unread = unread[size:]
        return unread[:size]

    read1 = read


def _reporting(file: BinaryIO, name: str, progress: Progress | None) -> Callable[[int], bytes]:
    size = os.fstat(file.fileno()).st_size if progress else 0
    done = 0

    def read_more(wanted: int) -> bytes:
        nonlocal done
        data = file.read(wanted)
        done += len(data)
        if progress:
            progress(name, done, size)
        return data

    return read_more


def _unzipping(source: _Source) -> Callable[[int], bytes]:
    import gzip

    archive = gzip.GzipFile(fileobj=source)

    def read_more(wanted: int) -> bytes:
        try:
            return archive.read(wanted)
        except (EOFError, gzip.BadGzipFile, zlib.error) as error:
            raise UnreadableInput("the gzip file is damaged or cut short") from error

    return read_more
