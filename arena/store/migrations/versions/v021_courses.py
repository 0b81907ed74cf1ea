"""What a course needs, from signing in to its grades."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "021"
down_revision = "020"


def _add_leaving() -> None:
    op.create_table(
        "departures",
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), primary_key=True),
        sa.Column("name_digest", sa.String, nullable=False),
        sa.Column("erase_by", sa.Double),
    )
    op.create_table(
        "deleted_leagues",
        sa.Column("name", sa.String, primary_key=True),
        sa.Column("epoch", sa.BigInteger, nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
    )


def upgrade() -> None:
    _add_leaving()
    _add_grades()
    _add_sign_in()
    _add_mail()


def _add_mail() -> None:
    op.add_column("links", sa.Column("mailed_to", sa.String))
    op.create_table(
        "mails",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("key", sa.String, nullable=False, unique=True),
        sa.Column("kind", sa.String, nullable=False),
        sa.Column("address", sa.String, nullable=False, index=True),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), index=True),
        sa.Column("roster_id", sa.String),
        sa.Column("maker_id", sa.Integer),
        sa.Column("network", sa.String),
        sa.Column("state", sa.String, nullable=False, index=True),
        sa.Column("created_at", sa.Double, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False),
        sa.Column("next_try_at", sa.Double, nullable=False),
        sa.Column("tries", sa.Integer, nullable=False),
        sa.Column("problem", sa.String, nullable=False),
        sa.Column("digest", sa.String, index=True),
    )
    op.create_table(
        "muted_accounts", sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), primary_key=True)
    )


def _add_sign_in() -> None:
    op.create_table(
        "confirmed_addresses",
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), primary_key=True),
        sa.Column("address", sa.String, nullable=False, index=True),
    )
    op.create_table(
        "identities",
        sa.Column("issuer", sa.String, primary_key=True),
        sa.Column("subject", sa.String, primary_key=True),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), nullable=False, index=True),
        sa.Column("may_claim", sa.Boolean, nullable=False),
    )
    op.create_table(
        "sign_ins",
        sa.Column("state", sa.String, primary_key=True),
        sa.Column("expires_at", sa.Double, nullable=False),
        *(sa.Column(name, sa.String) for name in ("digest", "issuer", "subject", "address")),
    )
    op.create_table(
        "login_requests",
        sa.Column("digest", sa.String, primary_key=True),
        sa.Column("username", sa.String, nullable=False),
        sa.Column("address", sa.String, nullable=False),
        sa.Column("expires_at", sa.Double, nullable=False),
        sa.Column("account_id", sa.Integer),
        sa.Column("session_id", sa.Integer),
    )


def _add_grades() -> None:
    def of_account() -> list[sa.Column[Any]]:
        return [
            sa.Column("league", sa.String, sa.ForeignKey("leagues.name"), primary_key=True),
            sa.Column("account_id", sa.Integer, sa.ForeignKey("accounts.id"), primary_key=True),
        ]

    op.create_table(
        "baselines",
        *of_account(),
        sa.Column("name", sa.String, nullable=False),
        *(sa.Column(name, sa.Double, nullable=False) for name in ("pass_mark", "points")),
    )
    op.create_table(
        "baseline_games",
        sa.Column("league", sa.String, primary_key=True),
        sa.Column("match_number", sa.Integer, primary_key=True),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("ordinal", "position")),
        sa.Column("deadline", sa.Double),
        sa.ForeignKeyConstraint(["league", "match_number"], ["matches.league", "matches.number"]),
    )
    op.create_table("extensions", *of_account(), sa.Column("until", sa.Double, nullable=False))
