"""The audit log: what admins did, and why. These block, so call them in a thread."""

import re
from collections.abc import Collection
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType, convert, field, to_builtins
from msgspec.structs import replace
from sqlalchemy import Connection, Engine, select

from arena.model import Account
from arena.model.times import Time, as_datetime
from arena.store.members import read_code
from arena.store.rows import fetch
from arena.store.schema.tables import ACCOUNTS, AUDIT_ENTRIES

# Rules look these actions up, so their words must stay as they are.
APPOINTED = "appointed the league's admin"
DOWNLOADED = "downloaded"
MADE_RUNNER_TOKEN = "made a runner token"


class AuditEntry(Struct, frozen=True):
    """What an admin did. An entry with no `league` is about the whole server, and only admins see it."""

    league: str | None
    at: Time
    admin: str = field(name="organiser")
    action: str = field(name="act")
    subject: str
    reason: str
    id: Annotated[int, Meta(description="Given in a log, for `before`")] | UnsetType = UNSET


def record(connection: Connection, entry: AuditEntry) -> None:
    """Store the entry in its operation's own transaction, so that there is never one without the other."""
    if entry.league and (code := read_code(connection, entry.league)):
        # The log is public, and an admin may quote the code in a reason.
        quoted = re.compile(code.replace("-", r"\W?"), re.IGNORECASE)
        entry = replace(
            entry,
            subject=quoted.sub("[the code]", entry.subject),
            reason=quoted.sub("[the code]", entry.reason),
        )
    connection.execute(AUDIT_ENTRIES.insert(), {**to_builtins(entry), "at": entry.at.timestamp()})


def last_done_by(connection: Connection, league: str | None, action: str, subject: str) -> Account | None:
    """The admin of the latest such entry."""
    query = select(*ACCOUNTS.c["id", "name"]).select_from(AUDIT_ENTRIES)
    query = query.filter_by(league=league, act=action, subject=subject)
    query = query.join(ACCOUNTS, ACCOUNTS.c.name == AUDIT_ENTRIES.c.organiser)
    row = connection.execute(query.order_by(AUDIT_ENTRIES.c.id.desc()).limit(1)).first()
    return Account(*row) if row else None


def has_done(connection: Connection, league: str, admin: Account, actions: Collection[str]) -> bool:
    query = select(AUDIT_ENTRIES.c.id).filter_by(league=league, organiser=admin.name)
    return connection.scalar(query.where(AUDIT_ENTRIES.c.act.in_(actions)).limit(1)) is not None


def read_entries(engine: Engine, league: str | None, before: int | None, limit: int) -> list[AuditEntry]:
    """A league's entries, or the server's, the latest first. `before` is an entry's id."""
    query = select(AUDIT_ENTRIES).where(AUDIT_ENTRIES.c.league == league)
    if before is not None:
        query = query.where(AUDIT_ENTRIES.c.id < before)
    rows = fetch(engine, query.order_by(AUDIT_ENTRIES.c.id.desc()).limit(limit))
    return [convert({**row._asdict(), "at": as_datetime(row.at)}, AuditEntry) for row in rows]
