"""A comma no longer parts a student's sections, so the stored lists that relied on one get semicolons."""

import re

import sqlalchemy as sa
from alembic import op

revision = "020"
down_revision = "019"

_STUDENTS = sa.table("students", sa.column("section"))
_LEAGUES = sa.table("leagues", sa.column("name"), sa.column("source"), sa.column("config", sa.JSON))


def upgrade() -> None:
    connection = op.get_bind()
    cells = set(connection.scalars(sa.select(_STUDENTS.c.section)))
    whole, named = {cell.casefold() for cell in cells}, set[str]()
    for name, source, config in connection.execute(sa.select(_LEAGUES)).all():
        sections = config.get("sections", [])
        typed, parts = ", ".join(sections), {each.casefold() for each in sections}
        # An admin typed one section's name, and it was cut at its commas.
        if source == "admin" and typed.casefold() in whole and not parts <= whole:
            sections = [typed]
            connection.execute(
                _LEAGUES.update().filter_by(name=name).values(config=config | {"sections": sections})
            )
        named |= {" ".join(each.casefold().split()) for each in sections}
    for cell in cells:
        if "," in cell and ", and " not in cell and _is_a_list(cell.casefold(), whole, named):
            connection.execute(
                _STUDENTS.update().filter_by(section=cell).values(section=re.sub(", ?", "; ", cell))
            )


def _is_a_list(cell: str, whole: set[str], named: set[str]) -> bool:
    """Whether each piece is someone's only section, or a league has the student by a comma in the cell."""

    def holds(name: str, between: str) -> bool:
        return bool(re.search(f"(^|{between}){re.escape(name)}($|{between})", cell))

    return set(re.split(", ?", cell)) <= whole or any(
        holds(name, " and |[,;] ?") and not holds(name, " and |; ?") for name in named
    )
