"""What each submission needs of a runner, and whether it can take up a game in the middle."""

import sqlalchemy as sa
from alembic import op

revision = "017"
down_revision = "016"


def upgrade() -> None:
    op.add_column("submissions", sa.Column("needs", sa.JSON, nullable=False, server_default="[]"))
    op.add_column(
        "submissions", sa.Column("can_resume", sa.Boolean, nullable=False, server_default=sa.true())
    )
