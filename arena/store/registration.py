"""Who may register. These block, so call them in a thread."""

from enum import StrEnum

from msgspec import Struct
from sqlalchemy import Connection, select

from arena.store.rows import replace_row
from arena.store.schema.tables import REGISTRATION


class RegistrationMode(StrEnum):
    OPEN = "open"
    INVITE = "invite"
    CLOSED = "closed"


class Policy(Struct, frozen=True):
    mode: RegistrationMode
    code: str


def read_policy(connection: Connection) -> Policy:
    row = connection.execute(select(REGISTRATION)).first()
    return Policy(RegistrationMode.OPEN, "") if row is None else Policy(RegistrationMode(row.mode), row.code)


def save_policy(connection: Connection, policy: Policy) -> None:
    replace_row(connection, REGISTRATION, id=1, mode=str(policy.mode), code=policy.code)
