"""Submitted code by its SHA-256, kept in the database so that a backup has it. Call these in a thread."""

from contextlib import suppress
from functools import partial
from typing import IO

from sqlalchemy import Engine, select
from sqlalchemy.exc import IntegrityError

from arena.store.rows import fetch_value
from arena.store.schema.tables import ARCHIVE_PIECES, ARCHIVES

# A stored format: an upload that was cut short is finished by the next, which must cut it alike.
_PIECE_BYTES = 1 << 20


def add_archive(engine: Engine, sha256: str, file: IO[bytes]) -> None:
    """Store a file with that hash, unless it is there. Each piece is a commit of its own."""
    if archive_size(engine, sha256) is not None:
        return
    for number, content in enumerate(iter(partial(file.read, _PIECE_BYTES), b"")):
        with suppress(IntegrityError), engine.begin() as connection:
            connection.execute(
                ARCHIVE_PIECES.insert(), {"sha256": sha256, "number": number, "content": content}
            )
    with suppress(IntegrityError), engine.begin() as connection:
        connection.execute(ARCHIVES.insert(), {"sha256": sha256, "size": file.tell()})


def archive_size(engine: Engine, sha256: str) -> int | None:
    return fetch_value(engine, select(ARCHIVES.c.size).filter_by(sha256=sha256))


def read_piece(engine: Engine, sha256: str, number: int) -> bytes:
    """One piece of an archive. It is empty after the last."""
    query = select(ARCHIVE_PIECES.c.content).filter_by(sha256=sha256, number=number)
    return fetch_value(engine, query) or b""
