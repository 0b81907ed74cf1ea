"""The mail that waits, and what became of the rest. These block, so call them in a thread."""

import secrets
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import Connection, String, func, select
from sqlalchemy.dialects import postgresql, sqlite

from arena.model import Account
from arena.store.database import is_shared
from arena.store.schema.tables import ACCOUNTS, CONFIRMED_ADDRESSES, MAILS, MUTED_ACCOUNTS, SUSPENSIONS

HOUR = 3600
DAY = 24 * HOUR
_KEPT_SECONDS = 60 * DAY


class MailKind(StrEnum):
    STUDENT_LINK = "student link"
    RESET = "password reset"
    CONFIRMATION = "confirmation"
    REJECTION = "rejection"
    PAUSE = "pause"
    DEADLINE = "deadline"
    TOURNAMENT = "tournament"

    @property
    def is_notice(self) -> bool:
        return self not in (MailKind.STUDENT_LINK, MailKind.RESET, MailKind.CONFIRMATION)

    @property
    def waits_seconds(self) -> int:
        """How long it is worth trying to send."""
        return {MailKind.RESET: HOUR, MailKind.CONFIRMATION: DAY}.get(self, 3 * DAY)


class MailState(StrEnum):
    WAITING = "waiting"
    SENT = "sent"
    REFUSED = "refused"
    EXPIRED = "expired"
    DROPPED = "dropped"
    """It was no longer needed, or was a reset for an address that no account has."""


class Mail(NamedTuple):
    id: int
    key: str
    kind: MailKind
    address: str
    account_id: int | None
    roster_id: str | None
    maker_id: int | None
    state: MailState
    created_at: float
    expires_at: float
    next_try_at: float
    tries: int
    problem: str


def add_mail(connection: Connection, kind: MailKind, address: str, now: float, **more: object) -> None:
    """Queue a mail, unless one with its `key` is there."""
    times = {"created_at": now, "next_try_at": now, "expires_at": now + kind.waits_seconds}
    row = {"key": secrets.token_hex(16), "kind": str(kind), "address": address, "tries": 0, "problem": ""}
    insert = (postgresql if is_shared(connection) else sqlite).insert(MAILS).on_conflict_do_nothing()
    connection.execute(insert, row | times | {"state": str(MailState.WAITING)} | more)


def read_mails(connection: Connection, since: float = 0, **where: object) -> list[Mail]:
    """Oldest first."""
    query = select(*MAILS.c[Mail._fields]).filter_by(**where).where(MAILS.c.created_at > since)
    return [
        Mail(*row)._replace(kind=MailKind(row.kind), state=MailState(row.state))
        for row in connection.execute(query.order_by(MAILS.c.id))
    ]


def update_mails(connection: Connection, where: dict[str, object], **values: object) -> int:
    """Returns how many rows were changed."""
    return connection.execute(MAILS.update().filter_by(**where).values(values)).rowcount


def claim(connection: Connection, mail: Mail, **values: object) -> bool:
    """Count a try at a mail. Of the nodes that read it as it is, only one gets True."""
    as_read: dict[str, object] = {"id": mail.id, "tries": mail.tries, "state": MailState.WAITING}
    return update_mails(connection, as_read, tries=mail.tries + 1, **values) > 0


def forget_mail(connection: Connection, mail: Mail) -> None:
    """Delete a mail unless a node has tried it since it was read. Its key can then be used again."""
    connection.execute(MAILS.delete().filter_by(id=mail.id, tries=mail.tries, state=MailState.WAITING))


def forget_old_mails(connection: Connection, now: float) -> None:
    day_old = MAILS.c.created_at < now - DAY
    is_dropped = MAILS.c.state == MailState.DROPPED
    connection.execute(
        MAILS.delete().where((MAILS.c.created_at < now - _KEPT_SECONDS) | day_old & is_dropped)
    )
    connection.execute(MAILS.update().where(day_old, MAILS.c.network.is_not(None)).values(network=None))


def count_mails(connection: Connection, since: float = 0, address: str = "", **where: object) -> int:
    """Addresses that differ only by dots or a `+tag` count as one, since they often share a mailbox."""
    query = select(func.count()).select_from(MAILS).filter_by(**where).where(MAILS.c.created_at > since)
    if address:
        name, _, domain = address.replace(".", "").partition("@")
        name, stored = name.partition("+")[0], func.replace(MAILS.c.address, ".", "", type_=String)
        is_tagged = stored.startswith(f"{name}+", autoescape=True) & stored.endswith(f"@{domain}")
        query = query.where((stored == f"{name}@{domain}") | is_tagged)
    return connection.execute(query).scalar_one()


def set_muted(connection: Connection, account_id: int, *, is_muted: bool) -> None:
    connection.execute(MUTED_ACCOUNTS.delete().filter_by(account_id=account_id))
    if is_muted:
        connection.execute(MUTED_ACCOUNTS.insert(), {"account_id": account_id})


def is_muted(connection: Connection, account_id: int) -> bool:
    return connection.scalar(select(MUTED_ACCOUNTS.c.account_id).filter_by(account_id=account_id)) is not None


def notice_addresses(connection: Connection) -> dict[Account, str]:
    """The confirmed address of each account that takes notices, and is not suspended."""
    query = select(*ACCOUNTS.c["id", "name"], CONFIRMED_ADDRESSES.c.address).join(CONFIRMED_ADDRESSES)
    for table in (MUTED_ACCOUNTS, SUSPENSIONS):
        query = query.where(ACCOUNTS.c.id.not_in(select(table.c.account_id)))
    return {Account(row.id, row.name): row.address for row in connection.execute(query)}
