"""Accounts, leagues and games."""

import sqlalchemy as sa
from alembic import op

revision = "001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "accounts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("folded_name", sa.String, nullable=False, unique=True),
        sa.Column("email", sa.String, nullable=False),
        sa.Column("affiliation", sa.String, nullable=False),
        sa.Column("password_hash", sa.String),
        sa.Column("is_admin", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
    )
    op.create_table(
        "tokens",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), nullable=False, index=True),
        sa.Column("digest", sa.String, nullable=False, unique=True),
        sa.Column("label", sa.String, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("expires_at", sa.Double),
        sa.Column("revoked_at", sa.Double),
    )
    op.create_table(
        "leagues",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("game", sa.String, nullable=False),
        sa.Column("config", sa.JSON, nullable=False),
        sa.Column("owner", sa.Integer),
        sa.Column("epoch", sa.BigInteger, nullable=False),
        sa.Column("commits", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "nodes",
        sa.Column("id", sa.Integer, primary_key=True, autoincrement=False),
        sa.Column("address", sa.String, nullable=False),
        sa.Column("leagues", sa.JSON, nullable=False),
        sa.Column("secret", sa.String, nullable=False),
    )
    op.create_table(
        "acts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("league", sa.String, sa.ForeignKey("leagues.name")),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("organiser", sa.String, nullable=False),
        sa.Column("act", sa.String, nullable=False),
        sa.Column("subject", sa.String, nullable=False),
        sa.Column("reason", sa.String, nullable=False),
    )
    op.create_index("ix_acts_league", "acts", ["league", "id"])
    op.create_table(
        "bots",
        sa.Column("league", sa.String, sa.ForeignKey("leagues.name"), primary_key=True),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), primary_key=True),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("ranked", sa.Boolean, nullable=False),
        sa.Column("max_games", sa.Integer, nullable=False),
        sa.Column("faults", sa.Integer, nullable=False),
        sa.Column("paused_until", sa.Double),
        sa.Column("lifted_at", sa.Double),
    )
    op.create_table(
        "matches",
        sa.Column("league", sa.String, sa.ForeignKey("leagues.name"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("game", sa.String, nullable=False),
        sa.Column("terms", sa.JSON, nullable=False),
        sa.Column("ranked", sa.Boolean, nullable=False),
        sa.Column("scheduled_at", sa.Double, nullable=False),
        sa.Column("ended_at", sa.Double),
        sa.Column("reason", sa.String),
        sa.Column("source", sa.String, nullable=False),
        sa.Column("state", sa.String, nullable=False),
        sa.Column("details", sa.JSON),
    )
    running = sa.text("ended_at IS NULL")
    op.create_index(
        "ix_matches_running", "matches", ["league"], sqlite_where=running, postgresql_where=running
    )
    op.create_table(
        "seats",
        sa.Column("league", sa.String, primary_key=True),
        sa.Column("match_number", sa.Integer, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("score", sa.Double),
        sa.Column("faction", sa.String),
        sa.ForeignKeyConstraint(["league", "match_number"], ["matches.league", "matches.number"]),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_seats_account", "seats", ["league", "account_id", "kind", "match_number", "score"])
    op.create_index(
        "ix_seats_version", "seats", ["league", "account_id", "kind", "version", "match_number", "score"]
    )
    op.create_table(
        "logs",
        sa.Column("league", sa.String, primary_key=True),
        sa.Column("match_number", sa.Integer, primary_key=True),
        sa.Column("packed", sa.LargeBinary, nullable=False),
        sa.ForeignKeyConstraint(["league", "match_number"], ["matches.league", "matches.number"]),
    )
    op.create_table(
        "events",
        sa.Column("league", sa.String, primary_key=True),
        sa.Column("match_number", sa.Integer, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("verb", sa.String, nullable=False),
        sa.Column("position", sa.Integer),
        sa.Column("action", sa.String),
        sa.Column("seconds", sa.Double, nullable=False),
        sa.ForeignKeyConstraint(["league", "match_number"], ["matches.league", "matches.number"]),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "samples",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("league", sa.String, sa.ForeignKey("leagues.name"), nullable=False),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), nullable=False),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("games", sa.Integer, nullable=False),
        sa.Column("rating", sa.Double, nullable=False),
        sa.Column("elo", sa.Double, nullable=False),
        sa.Column("bound", sa.Double, nullable=False),
    )
    op.create_index("ix_samples_entrant", "samples", ["league", "account_id", "kind", "version", "at"])
