"""Only a semicolon parts sections now, so cells that a league read as lists get them. No member changes."""

import re

import sqlalchemy as sa
from alembic import op

revision = "020"
down_revision = "019"

_OLD_SEPARATORS = ",? and | ?[,;] ?"
_STUDENTS = sa.table("students", sa.column("section"))
_LEAGUES = sa.table("leagues", sa.column("config", sa.JSON))


def upgrade() -> None:
    connection = op.get_bind()
    configs = connection.scalars(sa.select(_LEAGUES.c.config))
    named = {" ".join(section.split()) for config in configs for section in config.get("sections", [])}
    for cell in set(connection.scalars(sa.select(_STUDENTS.c.section))):
        if any(_holds(cell, name, _OLD_SEPARATORS) and not _holds(cell, name, " ?; ?") for name in named):
            listed = re.sub(_OLD_SEPARATORS, "; ", cell)
            connection.execute(_STUDENTS.update().filter_by(section=cell).values(section=listed))


def _holds(cell: str, name: str, between: str) -> bool:
    return bool(re.search(f"(^|{between}){re.escape(name)}($|{between})", cell, re.IGNORECASE))
