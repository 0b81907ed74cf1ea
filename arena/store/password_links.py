"""One-time links, by the digests of their secrets. These block, so call them in a thread."""

from typing import NamedTuple

from sqlalchemy import Connection, func, select

from arena.model import Account
from arena.store.schema.tables import ACCOUNTS, CONFIRMED_ADDRESSES, LINKS, STUDENTS

# A mailed link lasts while its address is the account's, or the student's who has yet to set a password.
_IS_IN_THE_RIGHT_HANDS = (
    LINKS.c.mailed_to.is_(None)
    | select(CONFIRMED_ADDRESSES).filter_by(account_id=LINKS.c.account_id, address=LINKS.c.mailed_to).exists()
    | ACCOUNTS.c.password_hash.is_(None)
    & select(STUDENTS)
    .where((STUDENTS.c.roster_id == LINKS.c.roster_id) | (STUDENTS.c.account_id == LINKS.c.account_id))
    .where(func.lower(STUDENTS.c.email) == LINKS.c.mailed_to)
    .exists()
)


class Target(NamedTuple):
    """What a link is for: an account, or else a place on the roster."""

    account: Account | None = None
    roster_id: str | None = None


def add_link(connection: Connection, target: Target, digest: str, expires_at: float) -> None:
    """Store a link in place of any earlier one, which may have gone astray."""
    drop_links(connection, target)
    connection.execute(LINKS.insert(), {**_key(target), "digest": digest, "expires_at": expires_at})


def add_mailed_link(
    connection: Connection, target: Target, digest: str, expires_at: float, address: str
) -> None:
    """Store a link beside any earlier one, which a stranger could otherwise end by asking for a reset."""
    row = {"digest": digest, "expires_at": expires_at, "mailed_to": address}
    connection.execute(LINKS.insert(), _key(target) | row)


def mailed_to(connection: Connection, digest: str) -> str | None:
    address: str | None = connection.scalar(select(LINKS.c.mailed_to).filter_by(digest=digest))
    return address


def drop_links(connection: Connection, target: Target) -> None:
    connection.execute(LINKS.delete().filter_by(**_key(target)))


def spend_link(connection: Connection, digest: str) -> bool:
    """Delete a link. Of two who try at once, only one gets True."""
    return connection.execute(LINKS.delete().filter_by(digest=digest)).rowcount > 0


def live_links(connection: Connection, now: float, **where: str) -> list[Target]:
    query = select(LINKS).filter_by(**where).where(LINKS.c.expires_at > now, _IS_IN_THE_RIGHT_HANDS)
    rows = connection.execute(query.add_columns(ACCOUNTS.c.name).outerjoin(ACCOUNTS))
    return [Target(row.account_id and Account(row.account_id, row.name), row.roster_id) for row in rows]


def _key(target: Target) -> dict[str, object]:
    return {"account_id": target.account.id} if target.account else {"roster_id": target.roster_id}
