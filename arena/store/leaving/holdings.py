"""What each SQL table holds about a person. A test fails for a table that is not listed here."""

from collections.abc import Mapping
from typing import NamedTuple

from sqlalchemy import Table

from arena.store.schema.tables import ACCOUNTS


class Holding(NamedTuple):
    """A table's rows about the account in their column `owner`. Their download has the `shown` columns."""

    shown: str
    is_deleted: bool = False
    """Whether they go with the account. Otherwise they stay, with the values in `blanks`."""
    blanks: Mapping[str, object] = {}
    owner: str = "account_id"


HOLDINGS = {
    "accounts": Holding(
        "name email affiliation is_admin created_at",
        blanks={"email": "", "affiliation": "", "password_hash": None, "is_admin": False},
        owner="id",
    ),
    # A node finds out from its row that a token is revoked.
    "tokens": Holding("label created_at expires_at revoked_at", blanks={"label": ""}),
    "confirmed_addresses": Holding("address", is_deleted=True),
    "identities": Holding("issuer subject", is_deleted=True),
    "login_requests": Holding("", is_deleted=True),
    "mails": Holding("kind address state created_at", is_deleted=True),
    "muted_accounts": Holding("account_id", is_deleted=True),
    "students": Holding("roster_id name email section team login canvas_id", is_deleted=True),
    "links": Holding("", is_deleted=True),
    "suspensions": Holding("at"),
    "departures": Holding(""),
    "league_members": Holding("league is_removed", is_deleted=True),
    "league_admins": Holding("league", is_deleted=True),
    "teams": Holding(""),
    "team_members": Holding("team_id joined_at left_at"),
    "team_invitations": Holding("team_id sent_at", is_deleted=True),
    "bots": Holding("league version ranked max_games faults paused_until"),
    "versions": Holding("league version at"),
    "version_notes": Holding("league version note", is_deleted=True),
    "samples": Holding("league kind version at games rating"),
    "submissions": Holding(
        "league number sha256 received_at sender note state version pins pruned_at output",
        blanks={"note": "", "output": b"", "pins": "", "needs": []},
    ),
    "seats": Holding("league match_number position kind version score place points faction reason ended_at"),
    "participants": Holding("league meeting kind faction"),
    "statements": Holding("league meeting verb at claim note", blanks={"note": "", "key": ""}),
    "replays": Holding("id league match_number at name size", is_deleted=True),
    "baselines": Holding(""),
    "extensions": Holding("league until"),
}

TEXTS = {
    "acts": "organiser subject reason",
    "rulings": "organiser reason",
    "statements": "note",
    "submissions": "sender note",
    "version_notes": "note",
    "controls": "announcement",
    "tournaments": "rules",
    "imported": "replay",
}
"""The columns in which others may have written a person's name."""

HANDLED_APART = {
    *("cut_offs", "scheduled_tournaments", "seat_reports", "sign_ins"),
    *("code_lists", "code_pieces", "archive_pieces"),
}
"""The tables that `erasure.py` has code of its own for."""

IMPERSONAL = {
    *("leagues", "deleted_leagues", "league_files", "league_codes", "viewers", "nodes", "registration"),
    *("runner_tokens", "archives", "matches", "logs", "events", "clocks", "baseline_games", "meetings"),
    *("meeting_results", "season_ends", "skipped_numbers", "tournament_files", "tournament_rounds"),
    *("tournament_games", "tournament_forfeits"),
}
"""The tables that know of a person by a number at most."""

OF_THE_SERVER = {
    *("accounts", "tokens", "confirmed_addresses", "identities", "sign_ins", "login_requests", "mails"),
    *("muted_accounts", "students", "links", "suspensions", "departures", "teams", "team_members"),
    *("team_invitations", "registration", "runner_tokens", "nodes", "viewers", "archives", "deleted_leagues"),
}
"""The tables that outlive a league. Any other loses its rows by its column `league`, or in `leagues.py`."""


def tables() -> list[Table]:
    """All tables, each before those that it refers to."""
    return ACCOUNTS.metadata.sorted_tables[::-1]
