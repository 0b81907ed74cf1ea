"""Indexes that list games by when they ended. A player's list needs the ending beside each seat."""

import sqlalchemy as sa
from alembic import op

revision = "016"
down_revision = "015"

_ENDED = sa.text("ended_at IS NOT NULL")
_PLAYER = ["league", "account_id", "kind"]
_ENDING = ["ended_at", "match_number", "score", "reason"]


def upgrade() -> None:
    op.add_column("seats", sa.Column("ended_at", sa.Double))
    op.add_column("seats", sa.Column("reason", sa.String))
    op.execute(
        "UPDATE seats SET (ended_at, reason) = (SELECT ended_at, reason FROM matches"
        " WHERE matches.league = seats.league AND matches.number = seats.match_number)"
    )
    for name, table, columns in (
        ("ix_matches_ended", "matches", ["league", "ended_at", "number"]),
        ("ix_seats_account_ended", "seats", [*_PLAYER, *_ENDING]),
        ("ix_seats_version_ended", "seats", [*_PLAYER, "version", *_ENDING]),
    ):
        op.create_index(name, table, columns, sqlite_where=_ENDED, postgresql_where=_ENDED)
