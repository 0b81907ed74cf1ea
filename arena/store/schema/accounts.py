"""The SQL tables of accounts, their tokens, and the leagues and teams that they belong to."""

from sqlalchemy import Double
from sqlmodel import Field

from arena.store.schema.base import OfLeague, OfLeagueAccount, SchemaRow


class AccountRow(SchemaRow, table=True):
    id: int | None = Field(default=None, primary_key=True)
    name: str
    folded_name: str = Field(unique=True)
    email: str
    affiliation: str
    password_hash: str | None
    """None for an account that signs in only by token or through the provider."""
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


class ConfirmedAddressRow(SchemaRow, table=True):
    __tablename__ = "confirmed_addresses"

    account_id: int = Field(primary_key=True, foreign_key="accounts.id")
    address: str = Field(index=True)
    """In lower case."""


class IdentityRow(SchemaRow, table=True):
    """Who an account's owner is to an OpenID Connect provider."""

    __tablename__ = "identities"

    issuer: str = Field(primary_key=True)
    subject: str = Field(primary_key=True)
    account_id: int = Field(foreign_key="accounts.id", index=True)
    may_claim: bool
    """False once an admin has taken a place on the roster back from the account."""


class SignInRow(SchemaRow, table=True):
    """An answer of the provider, which counts once. The identity is a newcomer's, who has no account yet."""

    state: str = Field(primary_key=True)
    expires_at: float = Field(sa_type=Double)
    digest: str | None
    issuer: str | None
    subject: str | None
    address: str | None


class LoginRequestRow(SchemaRow, table=True):
    """A program's request for a token, and the session that has approved it."""

    digest: str = Field(primary_key=True)
    username: str
    address: str
    expires_at: float = Field(sa_type=Double)
    account_id: int | None
    session_id: int | None


class LeagueMemberRow(OfLeagueAccount, table=True):
    """Someone who joined a league with its code, or whom an admin added."""

    is_removed: bool
    """The row stays, so that the code does not let them back in."""


class LeagueCodeRow(OfLeague, table=True):
    code: str = Field(unique=True)


class LeagueAdminRow(OfLeagueAccount, table=True):
    """An admin of one league."""


class TeamRow(SchemaRow, table=True):
    account_id: int = Field(primary_key=True, foreign_key="accounts.id")
    roster_key: str | None = Field(unique=True)
    """The section and group that it stands for. None if people formed it themselves."""


class TeamMemberRow(SchemaRow, table=True):
    """One stay in a team. It is kept after it ends, since pairing and prizes depend on former members."""

    id: int | None = Field(default=None, primary_key=True)
    team_id: int = Field(foreign_key="teams.account_id")
    account_id: int = Field(foreign_key="accounts.id")
    joined_at: float = Field(sa_type=Double)
    left_at: float | None = Field(sa_type=Double)


class TeamInvitationRow(SchemaRow, table=True):
    team_id: int = Field(primary_key=True, foreign_key="teams.account_id")
    account_id: int = Field(primary_key=True, foreign_key="accounts.id")
    sender_id: int
    sent_at: float = Field(sa_type=Double, sa_column_kwargs={"server_default": "0"})


class DepartureRow(SchemaRow, table=True):
    """A deleted account. Its own row stays, for its games."""

    account_id: int = Field(primary_key=True, foreign_key="accounts.id")
    name_digest: str
    """Of the name that it had, which nobody else may take."""
    erase_by: float | None = Field(sa_type=Double)
    """None once it has been erased."""
