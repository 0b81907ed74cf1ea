"""The SQL tables of accounts and their tokens."""

from sqlalchemy import Double
from sqlmodel import Field

from arena.store.schema.base import SchemaRow


class AccountRow(SchemaRow, table=True):
    id: int | None = Field(default=None, primary_key=True)
    name: str
    folded_name: str = Field(unique=True)
    email: str
    affiliation: str
    password_hash: str | None
    """None for a house bot, which signs in by token alone."""
    is_admin: bool = False
    created_at: float = Field(sa_type=Double)


class TokenRow(SchemaRow, table=True):
    id: int | None = Field(default=None, primary_key=True)
    account_id: int = Field(foreign_key="accounts.id", index=True)
    digest: str = Field(unique=True)
    label: str
    created_at: float = Field(sa_type=Double)
    expires_at: float | None = Field(default=None, sa_type=Double)
    """Only a browser's session has one."""
    revoked_at: float | None = Field(default=None, sa_type=Double)
    maker_id: int | None = None
    """The member who made it, if it is a team's."""
