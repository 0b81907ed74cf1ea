"""What a league has imported. Call these in a thread."""

import time
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Engine, bindparam, select
from sqlalchemy.dialects import postgresql, sqlite

from arena.model import Account
from arena.ratings import State
from arena.store.database import fetch, fetch_value, is_shared
from arena.store.schema.tables import ACCOUNTS, GAMES, IMPORTED

_NAMES_PER_QUERY = 500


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


class Holder(NamedTuple):
    account: Account
    has_password: bool


def known_rows(engine: Engine, league: str) -> list[KnownRow]:
    """The league's imported rows in order, less those that were replaced."""
    columns = IMPORTED.c["match_number", "identity", "import_number", "file_is_known"]
    query = select(*columns, GAMES.c.state == State.VOIDED).select_from(IMPORTED.join(GAMES))
    query = query.where(IMPORTED.c.league == league, IMPORTED.c.import_number.is_not(None))
    return [KnownRow._make(row) for row in fetch(engine, query.order_by(IMPORTED.c.match_number))]


def replay_named(engine: Engine, league: str, number: int) -> str:
    return fetch_value(engine, select(IMPORTED.c.replay).filter_by(league=league, match_number=number)) or ""


def holders(connection: Connection, names: Iterable[str]) -> dict[str, Holder]:
    """The accounts that have those names, by the name in `casefold`."""
    folded = list({name.casefold() for name in names})
    has_password = ACCOUNTS.c.password_hash.is_not(None).label("has_password")
    query = select(*ACCOUNTS.c["folded_name", "id", "name"], has_password)
    return {
        row.folded_name: Holder(Account(row.id, row.name), bool(row.has_password))
        for start in range(0, len(folded), _NAMES_PER_QUERY)
        for row in connection.execute(
            query.where(ACCOUNTS.c.folded_name.in_(folded[start : start + _NAMES_PER_QUERY]))
        )
    }


def accounts_for(connection: Connection, names: Collection[str]) -> dict[str, Account]:
    """The account of each name. Those that are lacking are made, with no password."""
    found = holders(connection, names)
    if unknown := [name for name in names if name.casefold() not in found]:
        # Someone may be registering one of the names at this moment.
        insert = (postgresql if is_shared(connection) else sqlite).insert(ACCOUNTS).on_conflict_do_nothing()
        blank = {"email": "", "affiliation": "", "is_admin": False, "created_at": time.time()}
        connection.execute(
            insert, [{**blank, "name": name, "folded_name": name.casefold()} for name in unknown]
        )
        found |= holders(connection, unknown)
    return {name: found[name.casefold()].account for name in names}


def add_origins(
    connection: Connection, league: str, import_number: int, origins: Sequence[ImportedLine]
) -> None:
    common = {"league": league, "import_number": import_number, "file_is_known": True}
    connection.execute(IMPORTED.insert(), [{**common, **origin._asdict()} for origin in origins])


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
