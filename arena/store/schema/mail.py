"""The SQL tables of mail."""

from sqlalchemy import Double
from sqlmodel import Field

from arena.store.schema.base import SchemaRow


class MailRow(SchemaRow, table=True):
    """A mail that waits, or what became of it. It has no text: that is written when it is sent."""

    id: int | None = Field(default=None, primary_key=True)
    key: str = Field(unique=True)
    """Random, but for a notice, where it names the event and the reader so that it is sent once."""
    kind: str
    address: str = Field(index=True)
    account_id: int | None = Field(foreign_key="accounts.id", index=True)
    """Whom it is for, if that is known before it is sent."""
    roster_id: str | None
    maker_id: int | None
    """The admin who had a student's link sent."""
    network: str | None
    """Where it was asked for. It is kept for a day, for the limits."""
    state: str = Field(index=True)
    created_at: float = Field(sa_type=Double)
    expires_at: float = Field(sa_type=Double)
    next_try_at: float = Field(sa_type=Double)
    tries: int
    problem: str
    digest: str | None = Field(index=True)
    """That of the secret in its link, if the link confirms an address or turns notices off."""


class MutedAccountRow(SchemaRow, table=True):
    """An account that has turned notices off."""

    account_id: int = Field(primary_key=True, foreign_key="accounts.id")
