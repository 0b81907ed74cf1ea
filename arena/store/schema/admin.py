"""The SQL tables of what admins control, and of the audit log."""

from sqlalchemy import JSON, Double, Index, false
from sqlmodel import Field

from arena.store.schema.base import OfLeague, OfLeagueAccount, SchemaRow


class RegistrationRow(SchemaRow, table=True):
    """Who may register. There is one row at most. With none, registration is open."""

    __tablename__ = "registration"

    id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    mode: str
    code: str


class SuspensionRow(SchemaRow, table=True):
    account_id: int = Field(primary_key=True, foreign_key="accounts.id")
    at: float = Field(sa_type=Double)


class StudentRow(SchemaRow, table=True):
    roster_id: str = Field(primary_key=True)
    name: str
    email: str
    account_id: int | None = Field(foreign_key="accounts.id", unique=True)
    """None until the student has chosen a username, if the roster gave none."""
    section: str = Field(sa_column_kwargs={"server_default": ""})
    team: str = Field(sa_column_kwargs={"server_default": ""})
    login: str = Field(sa_column_kwargs={"server_default": ""})
    canvas_id: str = Field(sa_column_kwargs={"server_default": ""})


class LinkRow(SchemaRow, table=True):
    """A one-time link: to an account, or to a place on the roster that has none yet."""

    digest: str = Field(primary_key=True)
    account_id: int | None = Field(foreign_key="accounts.id")
    roster_id: str | None = Field(foreign_key="students.roster_id")
    expires_at: float = Field(sa_type=Double)
    mailed_to: str | None = None


class ControlRow(OfLeague, table=True):
    is_paused: bool
    deadline: float | None = Field(sa_type=Double)
    announcement: str | None


class CutOffRow(OfLeague, table=True):
    """A moment of which a league keeps a snapshot: a deadline, or the start of a tournament."""

    at: float = Field(primary_key=True, sa_type=Double)
    snapshot: str | None
    """JSON. None until something that it holds could have changed."""
    late_games: list[int] = Field(sa_type=JSON, sa_column_kwargs={"server_default": "[]"})
    """Later results that count: corrections of its imports, and games that an earlier release counted."""
    counted_groups: list[str] = Field(sa_type=JSON, sa_column_kwargs={"server_default": "[]"})
    """An entrant, as "NAME:KIND", of each group that an admin gave the prize places to."""
    has_former_rules: bool = Field(sa_column_kwargs={"server_default": false()})
    """Whether it passed under an earlier release, whose groups and intervals it keeps."""


class VersionRow(OfLeagueAccount, table=True):
    """When a bot moved on to a version."""

    version: int = Field(primary_key=True)
    at: float = Field(sa_type=Double)


class VersionNoteRow(OfLeagueAccount, table=True):
    version: int = Field(primary_key=True)
    note: str


class AuditEntryRow(SchemaRow, table=True):
    __tablename__ = "acts"
    __table_args__ = (Index("ix_acts_league", "league", "id"),)

    id: int | None = Field(default=None, primary_key=True)
    league: str | None = Field(foreign_key="leagues.name")
    at: float = Field(sa_type=Double)
    organiser: str
    act: str
    subject: str
    reason: str
