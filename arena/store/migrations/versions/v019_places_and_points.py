"""Each seat's place and points, and whether its side went out. Earlier games have only their scores."""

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
