"""Each seat's place and points, and whether its side went out. Earlier games have only their scores.

A tournament's games and forfeits name the entrants after the second too. Programs' viewers get a table.
"""

import sqlalchemy as sa
from alembic import op

revision = "019"
down_revision = "018"


def upgrade() -> None:
    op.add_column("seats", sa.Column("place", sa.Integer))
    op.add_column("seats", sa.Column("points", sa.Double))
    op.add_column("seats", sa.Column("out", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("samples", sa.Column("by_points", sa.Boolean, nullable=False, server_default=sa.false()))
    op.execute(
        'UPDATE seats SET "out" = TRUE WHERE score = 0'
        " AND reason IN ('resignation', 'time', 'crash', 'no_show')"
    )
    op.add_column("tournament_games", sa.Column("others", sa.String, nullable=False, server_default=""))
    op.add_column("tournament_games", sa.Column("absent", sa.String, nullable=False, server_default=""))
    _widen_forfeits_key()
    op.create_table(
        "viewers",
        sa.Column("sha256", sa.String, primary_key=True),
        sa.Column("content", sa.LargeBinary, nullable=False),
    )


def _widen_forfeits_key() -> None:
    """SQLite cannot alter a primary key, so the table is made anew."""
    op.execute("CREATE TABLE earlier_forfeits AS SELECT * FROM tournament_forfeits")
    op.drop_table("tournament_forfeits")
    op.create_table(
        "tournament_forfeits",
        *(sa.Column(name, sa.String, primary_key=True) for name in ("league", "tournament")),
        *(sa.Column(name, sa.Integer, primary_key=True) for name in ("round", "first", "second", "number")),
        sa.Column("outcome", sa.String, nullable=False),
        sa.Column("others", sa.String, primary_key=True, server_default=""),
        sa.ForeignKeyConstraint(
            ["league", "tournament"], ["scheduled_tournaments.league", "scheduled_tournaments.name"]
        ),
    )
    op.execute("INSERT INTO tournament_forfeits SELECT *, '' FROM earlier_forfeits")
    op.drop_table("earlier_forfeits")
