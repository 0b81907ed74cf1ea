"""Students' names in course systems, pinned packages, and code in pieces. Stored zips stay as they are."""

import sqlalchemy as sa
from alembic import op

revision = "020"
down_revision = "019"


def upgrade() -> None:
    _code_in_pieces()
    for name in ("login", "canvas_id"):  # What course systems call a student in the names of hand-ins.
        op.add_column("students", sa.Column(name, sa.String, nullable=False, server_default=""))
    op.add_column("submissions", sa.Column("pins", sa.String, nullable=False, server_default=""))


def _code_in_pieces() -> None:
    op.add_column("submissions", sa.Column("pruned_at", sa.Double))
    for table, key, value in (
        ("code_pieces", sa.Column("digest", sa.LargeBinary, nullable=False), "content"),
        ("code_lists", sa.Column("sha256", sa.String, nullable=False), "pieces"),
    ):
        op.create_table(
            table,
            sa.Column("league", sa.String, nullable=False),
            key,
            sa.Column(value, sa.LargeBinary, nullable=False),
            sa.PrimaryKeyConstraint("league", key.name, name=f"pk_{table}"),
            sa.ForeignKeyConstraint(["league"], ["leagues.name"], name=f"fk_{table}_leagues"),
        )
