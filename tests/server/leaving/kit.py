"""What the tests of leaving share."""

import zlib
from contextlib import suppress

from sqlalchemy import select

from arena.store.leaving.holdings import tables

DELETE = "/api/v1/account/delete"
PROOF = {"password": "password"}


def dump(arena):
    """Every row of the database, as text, by table."""

    def unpacked(value):
        with suppress(zlib.error, TypeError):
            return zlib.decompress(value)
        return value

    with arena.engine.connect() as connection:
        return {
            table.name: sorted(repr([*map(unpacked, row)]) for row in connection.execute(select(table)))
            for table in tables()
        }


def tables_with(arena, word):
    return {name for name, rows in dump(arena).items() if word.lower() in "".join(rows).lower()}
