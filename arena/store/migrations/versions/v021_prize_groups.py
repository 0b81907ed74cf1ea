"""The groups that have prize places at a deadline."""

import time

import sqlalchemy as sa
from alembic import op

revision = "021"
down_revision = "020"


def upgrade() -> None:
    op.add_column("cut_offs", sa.Column("counted_groups", sa.JSON, nullable=False, server_default="[]"))
    op.add_column(
        "cut_offs", sa.Column("has_former_rules", sa.Boolean, nullable=False, server_default=sa.false())
    )
    # A later game shows that it passed, whatever this machine's clock says.
    passed = sa.text(
        "UPDATE cut_offs SET has_former_rules = TRUE WHERE at <= :now OR EXISTS"
        " (SELECT 1 FROM matches WHERE league = cut_offs.league"
        " AND source = 'refereed' AND scheduled_at > at)"
    )
    op.get_bind().execute(passed, {"now": time.time()})
