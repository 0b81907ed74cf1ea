"""The accounts that have been deleted. These block, so call them in a thread."""

import hashlib
from collections.abc import Iterable

from sqlalchemy import Connection, select

from arena.model import Account
from arena.store.schema.tables import ACCOUNTS, DEPARTURES

_DEPARTED = select(*ACCOUNTS.c["id", "name"]).join(DEPARTURES)


def add_departure(connection: Connection, account: Account, erase_by: float) -> None:
    row = {"account_id": account.id, "name_digest": _digest(account.name), "erase_by": erase_by}
    connection.execute(DEPARTURES.insert(), row)


def departed_ids(connection: Connection) -> frozenset[int]:
    return frozenset(connection.scalars(select(DEPARTURES.c.account_id)))


def read_unerased(connection: Connection) -> dict[Account, float]:
    """Those that are closed but still have their names, each with the time by which it must be erased."""
    query = _DEPARTED.add_columns(DEPARTURES.c.erase_by).where(DEPARTURES.c.erase_by.is_not(None))
    return {Account(row.id, row.name): row.erase_by for row in connection.execute(query.order_by("id"))}


def former_holders(connection: Connection, names: Iterable[str]) -> dict[str, Account]:
    """The deleted account that had each of these names, where one did."""
    rows = connection.execute(_DEPARTED.add_columns(DEPARTURES.c.name_digest))
    holders = {row.name_digest: Account(row.id, row.name) for row in rows}
    return {name: holders[_digest(name)] for name in names if _digest(name) in holders}


def _digest(name: str) -> str:
    return hashlib.sha256(name.casefold().encode(errors="replace")).hexdigest()
