"""The packages that each submission's check pinned. Earlier submissions have none."""

import sqlalchemy as sa
from alembic import op

revision = "020"
down_revision = "019"


def upgrade() -> None:
    for name in ("login", "canvas_id"):  # What course systems call a student in the names of hand-ins.
        op.add_column("students", sa.Column(name, sa.String, nullable=False, server_default=""))
    op.add_column("submissions", sa.Column("pins", sa.String, nullable=False, server_default=""))
