"""Submitted code, kept in the database so that a backup has it. Call these in a thread.

A zip is cut where its files begin, and a league keeps each distinct piece once. Its writers take turns.
Earlier releases stored zips whole, for all leagues together, and those are read as they are.
"""

import hashlib
import struct
import zipfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import count, pairwise
from pathlib import Path
from typing import IO, NamedTuple

from sqlalchemy import ColumnElement, Connection, Delete, Engine, func, select
from sqlalchemy.exc import IntegrityError

from arena.hosting.disk_space import check_room
from arena.store.database import is_shared
from arena.store.rows import add_rows, fetch, fetch_value, replace_row
from arena.store.schema.tables import ARCHIVE_PIECES, ARCHIVES, CODE_LISTS, CODE_PIECES, SUBMISSIONS

_PIECE_BYTES = 1 << 20
_PIECES_AT_ONCE = 500
_SMALL_FILE_BYTES = 4096
_ZIP_HEADER = struct.Struct("<26xHH")
_LISTED_PIECE = struct.Struct(">32sI")
"""A stored format."""
_IS_KEPT = SUBMISSIONS.c.pruned_at.is_(None)


class Piece(NamedTuple):
    digest: bytes
    size: int


class MissingCode(Exception):
    """A piece is gone, as when a zip is pruned during its download."""


def size_of(pieces: Iterable[Piece]) -> int:
    return sum(piece.size for piece in pieces)


def cut(file: IO[bytes]) -> list[Piece]:
    """A zip's pieces, in order. A large file is apart from its name, so that it can be renamed or copied."""
    edges = {0, file.seek(0, 2)}
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
        for entry in archive.infolist():
            file.seek(entry.header_offset)
            start = entry.header_offset + _ZIP_HEADER.size
            start += sum(_ZIP_HEADER.unpack(file.read(_ZIP_HEADER.size)))
            edges.add(start + entry.compress_size)
            if entry.compress_size > _SMALL_FILE_BYTES:
                edges.update(range(start, start + entry.compress_size, _PIECE_BYTES))
    file.seek(0)
    sizes = (
        min(_PIECE_BYTES, b - at) for a, b in pairwise(sorted(edges)) for at in range(a, b, _PIECE_BYTES)
    )
    return [Piece(hashlib.sha256(file.read(size)).digest(), size) for size in sizes]


def add_archive(
    engine: Engine,
    league: str,
    sha256: str,
    file: IO[bytes],
    pieces: Sequence[Piece],
    own: Collection[Piece] = (),
) -> None:
    """Store a zip, in commits that are too small to keep a game waiting. After a failure, `sweep`.

    Only the sender's `own` pieces are skipped. Another's are written again, or the time taken would tell
    the sender that someone has that file.
    """
    written = set(own)
    file.seek(0)
    for batch in _batches(pieces):
        contents = {piece: file.read(piece.size) for piece in batch}
        if new := contents.keys() - written:
            rows = ({"digest": piece.digest, "content": contents[piece]} for piece in new)
            with engine.begin() as connection:
                connection.execute(CODE_PIECES.delete().where(_among(league, new)))
                add_rows(connection, CODE_PIECES, rows, league=league)
            written |= new
    with suppress(IntegrityError), engine.begin() as connection:
        connection.execute(ARCHIVES.insert(), {"sha256": sha256, "size": size_of(pieces)})
    with engine.begin() as connection:
        listed = b"".join(_LISTED_PIECE.pack(*piece) for piece in pieces)
        replace_row(connection, CODE_LISTS, league=league, sha256=sha256, pieces=listed)


def archive_size(engine: Engine, sha256: str) -> int | None:
    return fetch_value(engine, select(ARCHIVES.c.size).filter_by(sha256=sha256))


def read_archive(engine: Engine, league: str, sha256: str) -> Iterator[bytes]:
    """A zip, about a megabyte at a time, with no transaction left open in between."""
    listed = fetch_value(engine, select(CODE_LISTS.c.pieces).filter_by(league=league, sha256=sha256))
    if listed is None:
        yield from _read_whole(engine, sha256)
        return
    for batch in _batches(_pieces_in(listed)):
        query = select(*CODE_PIECES.c["digest", "content"]).where(_among(league, batch))
        contents = {row.digest: row.content for row in fetch(engine, query)}
        if any(piece.digest not in contents for piece in batch):
            raise MissingCode(sha256)
        yield b"".join(contents[piece.digest] for piece in batch)


def _read_whole(engine: Engine, sha256: str) -> Iterator[bytes]:
    left = archive_size(engine, sha256) or 0
    for number in count():
        query = select(ARCHIVE_PIECES.c.content).filter_by(sha256=sha256, number=number)
        if not (content := fetch_value(engine, query)):
            raise MissingCode(sha256)
        yield content
        if (left := left - len(content)) <= 0:
            return


def pieces_of(engine: Engine, league: str, codes: Iterable[str]) -> set[Piece]:
    pieces = set[Piece]()
    for sha256 in set(codes):
        query = select(CODE_LISTS.c.pieces).filter_by(league=league, sha256=sha256)
        pieces.update(_pieces_in(fetch_value(engine, query) or b""))
    return pieces


def stored_bytes(engine: Engine, league: str) -> int:
    query = select(func.sum(func.length(CODE_PIECES.c.content))).where(CODE_PIECES.c.league == league)
    return int(fetch_value(engine, query) or 0)


def freed_bytes(engine: Engine, league: str, dropped: set[str], kept: set[str]) -> int:
    """What `sweep` would remove if the league needed only the `kept` zips."""
    size = size_of(pieces_of(engine, league, dropped) - pieces_of(engine, league, kept))
    elsewhere = select(SUBMISSIONS.c.sha256).where(_IS_KEPT, SUBMISSIONS.c.league != league)
    whole = select(ARCHIVE_PIECES.c.sha256, func.sum(func.length(ARCHIVE_PIECES.c.content)))
    whole = whole.where(ARCHIVE_PIECES.c.sha256.not_in(elsewhere)).group_by(ARCHIVE_PIECES.c.sha256)
    gone = dropped - kept
    return size + sum(int(length) for sha256, length in fetch(engine, whole) if sha256 in gone)


def check_database_room(engine: Engine, size: int) -> None:
    """Refuse what SQLite's disk has no room for. PostgreSQL does not tell its clients what is free."""
    if not is_shared(engine) and engine.url.database:
        with engine.connect() as connection:
            pages = connection.exec_driver_sql("PRAGMA freelist_count").scalar_one()
            page_bytes = connection.exec_driver_sql("PRAGMA page_size").scalar_one()
        check_room(Path(engine.url.database), size, pages * page_bytes)


def kept_codes(engine: Engine, league: str) -> set[str]:
    query = select(SUBMISSIONS.c.sha256).filter_by(league=league).where(_IS_KEPT)
    return {row.sha256 for row in fetch(engine, query)}


def sweep(engine: Engine, league: str, known: set[str]) -> None:
    """Remove the code that was pruned or never became a submission. The `known` may not be on disk yet."""
    in_use = select(SUBMISSIONS.c.sha256).where(_IS_KEPT)
    kept = known | kept_codes(engine, league)
    for (sha256,) in fetch(engine, select(CODE_LISTS.c.sha256).filter_by(league=league)):
        if sha256 not in kept:
            _delete(engine, CODE_LISTS.delete().filter_by(league=league, sha256=sha256))
    needed = pieces_of(engine, league, kept)
    stored = select(CODE_PIECES.c.digest, func.length(CODE_PIECES.c.content))
    digests = {piece.digest for piece in needed}
    rows = fetch(engine, stored.where(CODE_PIECES.c.league == league))
    for batch in _batches(Piece(*row) for row in rows if row.digest not in digests):
        _delete(engine, CODE_PIECES.delete().where(_among(league, batch)))
    whole = select(*ARCHIVE_PIECES.c["sha256", "number"]).where(ARCHIVE_PIECES.c.sha256.not_in(in_use))
    for sha256, number in fetch(engine, whole):
        if sha256 not in kept:
            _delete(engine, ARCHIVE_PIECES.delete().filter_by(sha256=sha256, number=number))


def drop_unused(connection: Connection, league: str, codes: set[str]) -> None:
    """Remove those of these zips that no submission has any more, while the league has no writer."""
    in_use = select(SUBMISSIONS.c.sha256).where(_IS_KEPT)
    is_unused = CODE_LISTS.c.sha256.in_(codes) & CODE_LISTS.c.sha256.not_in(in_use.filter_by(league=league))
    lists = CODE_LISTS.delete().filter_by(league=league).where(is_unused).returning(CODE_LISTS.c.pieces)
    pieces = {piece for listed in connection.scalars(lists) for piece in _pieces_in(listed)}
    for listed in connection.scalars(select(CODE_LISTS.c.pieces).filter_by(league=league)):
        pieces.difference_update(_pieces_in(listed))
    for batch in _batches(pieces):
        connection.execute(CODE_PIECES.delete().where(_among(league, batch)))
    whole = ARCHIVE_PIECES.c.sha256
    connection.execute(ARCHIVE_PIECES.delete().where(whole.in_(codes), whole.not_in(in_use)))


def _delete(engine: Engine, statement: Delete) -> None:
    with engine.begin() as connection:
        connection.execute(statement)


def _among(league: str, pieces: Iterable[Piece]) -> ColumnElement[bool]:
    return (CODE_PIECES.c.league == league) & CODE_PIECES.c.digest.in_([each.digest for each in pieces])


def _pieces_in(listed: bytes) -> Iterator[Piece]:
    return map(Piece._make, _LISTED_PIECE.iter_unpack(listed))


def _batches(pieces: Iterable[Piece]) -> Iterator[list[Piece]]:
    batch, size = list[Piece](), 0
    for piece in pieces:
        batch.append(piece)
        if (size := size + piece.size) >= _PIECE_BYTES or len(batch) == _PIECES_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
