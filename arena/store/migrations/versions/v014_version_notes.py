"""What authors call the versions of their bots."""

import sqlalchemy as sa
from alembic import op

revision = "014"
down_revision = "013"


def upgrade() -> None:
    op.create_table(
        "version_notes",
        sa.Column("league", sa.String, sa.ForeignKey("leagues.name"), primary_key=True),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("note", sa.String, nullable=False),
    )
