"""The tokens of runners. These block, so call them in a thread."""

from msgspec import Struct
from sqlalchemy import Connection, select

from arena.model.times import Time, as_datetime
from arena.store.accounts import CREDENTIALS
from arena.store.coordination import notify
from arena.store.schema.tables import RUNNER_TOKENS


class RunnerToken(Struct, frozen=True):
    name: str
    created_at: Time
    is_local: bool
    """Made by a server for the runner that it starts itself."""


def read_runner_tokens(connection: Connection) -> dict[str, RunnerToken]:
    """The tokens by digest, in order of name."""
    rows = connection.execute(select(RUNNER_TOKENS).order_by(RUNNER_TOKENS.c.name))
    return {row.digest: RunnerToken(row.name, as_datetime(row.created_at), row.is_local) for row in rows}


def add_runner_token(connection: Connection, name: str, digest: str, at: float, *, is_local: bool) -> None:
    values = {"name": name, "digest": digest, "created_at": at, "is_local": is_local}
    connection.execute(RUNNER_TOKENS.insert(), values)


def delete_runner_tokens(connection: Connection, **match: object) -> bool:
    """Delete the tokens that match, and return whether there was any."""
    notify(connection, CREDENTIALS)
    return connection.execute(RUNNER_TOKENS.delete().filter_by(**match)).rowcount > 0
