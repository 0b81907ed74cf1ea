"""Cut-offs and their snapshots, and when each invitation to a team was sent."""

import sqlalchemy as sa
from alembic import op

revision = "018"
down_revision = "017"


def upgrade() -> None:
    cut_offs = op.create_table(
        "cut_offs",
        sa.Column("league", sa.String, sa.ForeignKey("leagues.name"), primary_key=True),
        sa.Column("at", sa.Double, primary_key=True),
        sa.Column("snapshot", sa.String),
        sa.Column("late_games", sa.JSON, nullable=False, server_default="[]"),
    )
    op.add_column("team_invitations", sa.Column("sent_at", sa.Double, nullable=False, server_default="0"))
    connection = op.get_bind()
    deadlines = sa.text("SELECT league, deadline FROM controls WHERE deadline IS NOT NULL")
    moments = {(league, at) for league, at in connection.execute(deadlines)}
    tournaments = sa.text("SELECT league, record FROM scheduled_tournaments").columns(record=sa.JSON)
    for league, record in connection.execute(tournaments):
        moments |= {(league, record[key]) for key in ("starts_at", "started_at") if record.get(key)}
    op.bulk_insert(cut_offs, [{"league": league, "at": at} for league, at in sorted(moments)])
