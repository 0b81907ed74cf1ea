"""Registration, suspensions, the roster, one-time links, pauses, deadlines and the times of versions."""

import sqlalchemy as sa
from alembic import op

revision = "003"
down_revision = "002"


def upgrade() -> None:
    op.create_table(
        "registration",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("mode", sa.String, nullable=False),
        sa.Column("code", sa.String, nullable=False),
    )
    op.create_table(
        "suspensions",
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), primary_key=True),
        sa.Column("at", sa.Double, nullable=False),
    )
    op.create_table(
        "students",
        sa.Column("roster_id", sa.String, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("email", sa.String, nullable=False),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), unique=True),
    )
    op.create_table(
        "links",
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id")),
        sa.Column("roster_id", sa.String, sa.ForeignKey("students.roster_id")),
        sa.Column("expires_at", sa.Double, nullable=False),
    )
    op.create_table(
        "controls",
        sa.Column("league", sa.String, sa.ForeignKey("leagues.name"), primary_key=True),
        sa.Column("is_paused", sa.Boolean, nullable=False),
        sa.Column("deadline", sa.Double),
    )
    op.create_table(
        "versions",
        sa.Column("league", sa.String, sa.ForeignKey("leagues.name"), primary_key=True),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("at", sa.Double, nullable=False),
    )
