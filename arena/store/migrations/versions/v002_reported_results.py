"""Reports, replays, organisers' facts and imports."""

import sqlalchemy as sa
from alembic import op

revision = "002"
down_revision = "001"


def _league() -> sa.Column[str]:
    return sa.Column("league", sa.String, sa.ForeignKey("leagues.name"), primary_key=True)


def _account(name: str = "account_id") -> sa.Column[int]:
    return sa.Column(name, sa.Integer, sa.ForeignKey("accounts.id"), nullable=False)


def _of_a_meeting() -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(["league", "meeting"], ["meetings.league", "meetings.id"])


def _of_a_result() -> sa.ForeignKeyConstraint:
    return sa.ForeignKeyConstraint(["league", "match_number"], ["matches.league", "matches.number"])


def upgrade() -> None:
    op.create_table(
        "meetings",
        _league(),
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("party", sa.String, nullable=False),
        _account("opener_id"),
        sa.Column("opened_at", sa.Double, nullable=False),
        sa.Column("details", sa.JSON, nullable=False),
        sa.Column("status", sa.String, nullable=False),
        sa.Column("changed_at", sa.Double, nullable=False),
    )
    op.create_index("ix_meetings_party", "meetings", ["league", "party", "id"])
    op.create_index("ix_meetings_opener", "meetings", ["league", "opener_id", "opened_at"])
    op.create_index("ix_meetings_status", "meetings", ["league", "status", "id"])
    op.create_table(
        "participants",
        sa.Column("league", sa.String, primary_key=True),
        sa.Column("meeting", sa.Integer, primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        _account(),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("faction", sa.String, nullable=False),
        _of_a_meeting(),
    )
    op.create_index("ix_participants_account", "participants", ["league", "account_id", "meeting"])
    op.create_table(
        "statements",
        sa.Column("league", sa.String, primary_key=True),
        sa.Column("meeting", sa.Integer, primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        _account(),
        sa.Column("verb", sa.String, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("claim", sa.JSON),
        sa.Column("note", sa.String, nullable=False),
        sa.Column("key", sa.String, nullable=False),
        _of_a_meeting(),
    )
    op.create_index("ix_statements_key", "statements", ["league", "account_id", "key"])
    op.create_table(
        "meeting_results",
        sa.Column("league", sa.String, primary_key=True),
        sa.Column("match_number", sa.Integer, primary_key=True),
        sa.Column("meeting", sa.Integer, nullable=False),
        _of_a_meeting(),
        _of_a_result(),
    )
    op.create_index("ix_meeting_results_meeting", "meeting_results", ["league", "meeting"])
    op.create_table(
        "replays",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("league", sa.String, nullable=False),
        sa.Column("match_number", sa.Integer, nullable=False),
        _account(),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("sha256", sa.String, nullable=False),
        sa.Column("content", sa.LargeBinary, nullable=False),
        _of_a_result(),
    )
    op.create_index("ix_replays_result", "replays", ["league", "match_number"])
    op.create_index("ix_replays_account", "replays", ["account_id", "at"])
    op.create_table(
        "rulings",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("league", sa.String, nullable=False),
        sa.Column("match_number", sa.Integer, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
        sa.Column("organiser", sa.String, nullable=False),
        sa.Column("state", sa.String, nullable=False),
        sa.Column("reason", sa.String, nullable=False),
        _of_a_result(),
    )
    op.create_index("ix_rulings_result", "rulings", ["league", "match_number"])
    op.create_table(
        "tournaments",
        _league(),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("name", sa.String, nullable=False),
        sa.Column("official", sa.Boolean, nullable=False),
        sa.Column("category", sa.String, nullable=False),
        sa.Column("rules", sa.String, nullable=False),
        sa.Column("winners", sa.JSON, nullable=False),
        sa.Column("won_at", sa.Double),
    )
    op.create_table("season_ends", _league(), sa.Column("at", sa.Double, primary_key=True))
    op.create_table(
        "imported",
        sa.Column("league", sa.String, primary_key=True),
        sa.Column("match_number", sa.Integer, primary_key=True),
        sa.Column("identity", sa.String, nullable=False),
        sa.Column("replay", sa.String, nullable=False),
        _of_a_result(),
    )
    op.create_table(
        "import_parts",
        _league(),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )
