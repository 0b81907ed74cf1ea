"""What a league has imported. Call these in a thread."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Engine, bindparam, select

from arena.ratings import State
from arena.store.rows import add_rows, fetch, fetch_value
from arena.store.schema.tables import GAMES, IMPORTED


class ImportedLine(NamedTuple):
    match_number: int
    identity: str
    replay: str


class KnownRow(NamedTuple):
    number: int
    identity: str
    import_number: int
    """A later import has a higher number."""
    file_is_known: bool
    is_voided: bool


def known_rows(engine: Engine, league: str) -> list[KnownRow]:
    """The league's imported rows in order, less those that were replaced."""
    columns = IMPORTED.c["match_number", "identity", "import_number", "file_is_known"]
    query = select(*columns, GAMES.c.state == State.VOIDED).select_from(IMPORTED.join(GAMES))
    query = query.where(IMPORTED.c.league == league, IMPORTED.c.import_number.is_not(None))
    return [KnownRow._make(row) for row in fetch(engine, query.order_by(IMPORTED.c.match_number))]


def replay_named(engine: Engine, league: str, number: int) -> str:
    return fetch_value(engine, select(IMPORTED.c.replay).filter_by(league=league, match_number=number)) or ""


def add_origins(
    connection: Connection, league: str, import_number: int, origins: Sequence[ImportedLine]
) -> None:
    rows = (origin._asdict() for origin in origins)
    add_rows(connection, IMPORTED, rows, league=league, import_number=import_number, file_is_known=True)


def join_imports(connection: Connection, league: str, import_numbers: Collection[int]) -> None:
    """Make several imports one, under the lowest of their numbers."""
    joined = (IMPORTED.c.league == league) & IMPORTED.c.import_number.in_(import_numbers)
    first = min(import_numbers)
    changing = joined & ((IMPORTED.c.import_number != first) | ~IMPORTED.c.file_is_known)
    connection.execute(IMPORTED.update().where(changing).values(import_number=first, file_is_known=True))


def mark_replaced(connection: Connection, league: str, numbers: Collection[int]) -> None:
    """Forget these rows, so that each is new again if a later file brings it back."""
    row = (IMPORTED.c.league == league) & (IMPORTED.c.match_number == bindparam("number"))
    connection.execute(
        IMPORTED.update().where(row).values(import_number=None), [{"number": number} for number in numbers]
    )
