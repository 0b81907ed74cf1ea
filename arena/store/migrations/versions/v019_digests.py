"""The digest of what a running game's rules have shown, by which its replay is checked."""

import sqlalchemy as sa
from alembic import op

revision = "019"
down_revision = "018"


def upgrade() -> None:
    op.add_column("events", sa.Column("digest", sa.BigInteger))
