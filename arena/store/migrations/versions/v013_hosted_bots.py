"""Submitted code, the hash that played each seat, and each hosted seat's report."""

import sqlalchemy as sa
from alembic import op

revision = "013"
down_revision = "012"


def upgrade() -> None:
    op.add_column("seats", sa.Column("code", sa.String))
    op.create_table(
        "archives",
        sa.Column("sha256", sa.String, primary_key=True),
        sa.Column("size", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "archive_pieces",
        sa.Column("sha256", sa.String, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "submissions",
        sa.Column("league", sa.String, sa.ForeignKey("leagues.name"), primary_key=True),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("sha256", sa.String, sa.ForeignKey("archives.sha256"), nullable=False),
        sa.Column("received_at", sa.Double, nullable=False),
        *(sa.Column(name, sa.String, nullable=False) for name in ("sender", "note", "state")),
        sa.Column("version", sa.Integer),
        sa.Column("output", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "seat_reports",
        sa.Column("league", sa.String, primary_key=True),
        sa.Column("match_number", sa.Integer, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("packed", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(["league", "match_number"], ["matches.league", "matches.number"]),
    )
    op.create_index("ix_seat_reports_at", "seat_reports", ["league", "at"])
