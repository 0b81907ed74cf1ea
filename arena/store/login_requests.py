"""The logins that programs have asked for, by the digests of their secrets. These block."""

from typing import NamedTuple

from sqlalchemy import Connection, select

from arena.store.schema.tables import LOGIN_REQUESTS


class LoginRequest(NamedTuple):
    digest: str
    username: str
    """The account that it asks for, or nothing if any will do."""
    address: str
    """The network address that asked."""
    expires_at: float
    account_id: int | None = None
    session_id: int | None = None
    """The session that approved it."""


def add_request(connection: Connection, request: LoginRequest, now: float) -> None:
    connection.execute(LOGIN_REQUESTS.delete().where(LOGIN_REQUESTS.c.expires_at <= now))
    connection.execute(LOGIN_REQUESTS.insert(), request._asdict())


def find_request(connection: Connection, digest: str, now: float) -> LoginRequest | None:
    query = select(*LOGIN_REQUESTS.c[LoginRequest._fields]).filter_by(digest=digest)
    row = connection.execute(query.where(LOGIN_REQUESTS.c.expires_at > now)).first()
    return LoginRequest(*row) if row else None


def approve_request(connection: Connection, digest: str, account_id: int, session_id: int) -> bool:
    waiting = LOGIN_REQUESTS.update().filter_by(digest=digest, account_id=None)
    return connection.execute(waiting.values(account_id=account_id, session_id=session_id)).rowcount > 0


def drop_request(connection: Connection, digest: str) -> bool:
    """Of two who try at once, only one gets True."""
    return connection.execute(LOGIN_REQUESTS.delete().filter_by(digest=digest)).rowcount > 0
