"""The SQL tables of who belongs to a league or to a team."""

from sqlalchemy import Double
from sqlmodel import Field

from arena.store.schema.base import OfLeague, OfLeagueAccount, SchemaRow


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
