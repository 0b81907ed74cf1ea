"""The SQL tables of teams."""

from sqlalchemy import Double
from sqlmodel import Field

from arena.store.schema.base import SchemaRow


class TeamRow(SchemaRow, table=True):
    __tablename__ = "teams"

    account_id: int = Field(primary_key=True, foreign_key="accounts.id")
    roster_key: str | None = Field(unique=True)
    """The section and group that it stands for. None if people formed it themselves."""


class TeamMemberRow(SchemaRow, table=True):
    """One stay in a team. It is kept after it ends, since pairing and prizes depend on former members."""

    __tablename__ = "team_members"

    id: int | None = Field(default=None, primary_key=True)
    team_id: int = Field(foreign_key="teams.account_id")
    account_id: int = Field(foreign_key="accounts.id")
    joined_at: float = Field(sa_type=Double)
    left_at: float | None = Field(sa_type=Double)


class TeamInvitationRow(SchemaRow, table=True):
    __tablename__ = "team_invitations"

    team_id: int = Field(primary_key=True, foreign_key="teams.account_id")
    account_id: int = Field(primary_key=True, foreign_key="accounts.id")
    sender_id: int
    sent_at: float = Field(sa_type=Double, sa_column_kwargs={"server_default": "0"})
