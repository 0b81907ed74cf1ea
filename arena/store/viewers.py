"""Programs' own viewers, each stored once, by its hash. These block, so call them in a thread."""

from contextlib import suppress

from sqlalchemy import Engine, select
from sqlalchemy.exc import IntegrityError

from arena.store.rows import fetch_value
from arena.store.schema.tables import VIEWERS


def save_viewer(engine: Engine, sha256: str, content: bytes) -> None:
    if not has_viewer(engine, sha256):
        with suppress(IntegrityError), engine.begin() as connection:
            connection.execute(VIEWERS.insert(), {"sha256": sha256, "content": content})


def has_viewer(engine: Engine, sha256: str) -> bool:
    return fetch_value(engine, select(VIEWERS.c.sha256).filter_by(sha256=sha256)) is not None


def read_viewer(engine: Engine, sha256: str) -> bytes | None:
    return fetch_value(engine, select(VIEWERS.c.content).filter_by(sha256=sha256))
