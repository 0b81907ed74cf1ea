"""What a league has imported, and what it has accepted but not yet entered. Call these in a thread."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import Connection, Engine, select

from arena.model import Account
from arena.store.report_tables import ImportedRow, ImportPartRow
from arena.store.tables import AccountRow, core

_accounts, _imported, _parts = core(AccountRow), core(ImportedRow), core(ImportPartRow)
_NAMES_PER_QUERY = 500


class Origin(NamedTuple):
    match_number: int
    identity: str
    replay: str


class Holder(NamedTuple):
    account: Account
    has_password: bool


def identities(engine: Engine, league: str) -> set[str]:
    with engine.connect() as connection:
        return set(connection.scalars(select(_imported.c.identity).filter_by(league=league)))


def replay_named(engine: Engine, league: str, number: int) -> str:
    with engine.connect() as connection:
        return (
            connection.scalar(select(_imported.c.replay).filter_by(league=league, match_number=number)) or ""
        )


def holders(engine: Engine, names: Iterable[str]) -> dict[str, Holder]:
    """The accounts that have those names, by the name in `casefold`."""
    folded = list({name.casefold() for name in names})
    has_password = _accounts.c.password_hash.is_not(None).label("has_password")
    query = select(*_accounts.c["folded_name", "id", "name"], has_password)
    with engine.connect() as connection:
        return {
            row.folded_name: Holder(Account(row.id, row.name), bool(row.has_password))
            for start in range(0, len(folded), _NAMES_PER_QUERY)
            for row in connection.execute(
                query.where(_accounts.c.folded_name.in_(folded[start : start + _NAMES_PER_QUERY]))
            )
        }


def add_parts(connection: Connection, league: str, parts: Sequence[bytes]) -> None:
    rows = [{"league": league, "position": index, "content": part} for index, part in enumerate(parts)]
    connection.execute(_parts.insert(), rows)


def next_part(engine: Engine, league: str) -> tuple[int, bytes] | None:
    query = select(*_parts.c["position", "content"]).filter_by(league=league).order_by("position").limit(1)
    with engine.connect() as connection:
        row = connection.execute(query).first()
    return None if row is None else (row.position, row.content)


def finish_part(connection: Connection, league: str, position: int, origins: Sequence[Origin]) -> None:
    connection.execute(_imported.insert(), [{"league": league, **origin._asdict()} for origin in origins])
    connection.execute(_parts.delete().filter_by(league=league, position=position))
