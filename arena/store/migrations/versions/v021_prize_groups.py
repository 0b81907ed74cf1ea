"""The groups that have prize places at a deadline."""

import time

import sqlalchemy as sa
from alembic import op

revision = "021"
down_revision = "020"


def upgrade() -> None:
    op.add_column("cut_offs", sa.Column("counted_groups", sa.JSON, nullable=False, server_default="[]"))
    op.add_column(
        "cut_offs", sa.Column("uses_rating_groups", sa.Boolean, nullable=False, server_default=sa.false())
    )
    passed = sa.text("UPDATE cut_offs SET uses_rating_groups = TRUE WHERE at <= :now")
    op.get_bind().execute(passed, {"now": time.time()})
