"""The schema of the organiser's controls. A change here needs a migration."""

from sqlalchemy import Double
from sqlmodel import Field

from arena.store.tables import Row


class RegistrationRow(Row, table=True):
    """There is one at most. With none, registration is open."""

    __tablename__ = "registration"

    id: int = Field(primary_key=True, sa_column_kwargs={"autoincrement": False})
    mode: str
    code: str


class SuspensionRow(Row, table=True):
    __tablename__ = "suspensions"

    account_id: int = Field(primary_key=True, foreign_key="accounts.id")
    at: float = Field(sa_type=Double)


class StudentRow(Row, table=True):
    __tablename__ = "students"

    roster_id: str = Field(primary_key=True)
    name: str
    email: str
    account_id: int | None = Field(foreign_key="accounts.id", unique=True)
    """None until the student has chosen a username, if the roster gave none."""


class LinkRow(Row, table=True):
    """A one-time link: to an account, or to a place on the roster that has none yet."""

    __tablename__ = "links"

    digest: str = Field(primary_key=True)
    account_id: int | None = Field(foreign_key="accounts.id")
    roster_id: str | None = Field(foreign_key="students.roster_id")
    expires_at: float = Field(sa_type=Double)


class ControlRow(Row, table=True):
    __tablename__ = "controls"

    league: str = Field(primary_key=True, foreign_key="leagues.name")
    is_paused: bool
    deadline: float | None = Field(sa_type=Double)


class VersionRow(Row, table=True):
    """When a bot moved on to a version."""

    __tablename__ = "versions"

    league: str = Field(primary_key=True, foreign_key="leagues.name")
    account_id: int = Field(primary_key=True, foreign_key="accounts.id")
    version: int = Field(primary_key=True)
    at: float = Field(sa_type=Double)
