"""A new table must say what becomes of it when a person or a league goes."""

import pytest

from arena.model import Account
from arena.store.leaving.holdings import HANDLED_APART, HOLDINGS, IMPERSONAL, OF_THE_SERVER, TEXTS, tables
from arena.store.leaving.mentions import Mentions

TABLES = {table.name: table for table in tables()}
# The columns of an account's rows that are neither downloaded nor blanked, since they are secrets or keys.
KEPT_BACK = {
    "accounts": "id folded_name",
    "tokens": "id digest maker_id",
    "departures": "name_digest erase_by",
    "teams": "roster_key",
    "team_members": "id",
    "bots": "lifted_at",
    "samples": "id elo bound by_points",
    "submissions": "can_resume",
    "seats": "code out",
    "participants": "position",
    "statements": "number",
    "baselines": "league name pass_mark points",
}


def test_every_table_says_what_it_holds_of_a_person():
    assert TABLES.keys() == {*HOLDINGS, *TEXTS, *HANDLED_APART, *IMPERSONAL}
    assert {name for name, table in TABLES.items() if "account_id" in table.c} == HOLDINGS.keys() - {
        "accounts"
    }


def test_every_column_that_outlives_an_account_is_accounted_for():
    for name, holding in HOLDINGS.items():
        if not holding.is_deleted:
            known = {*holding.shown.split(), *holding.blanks, *KEPT_BACK.get(name, "").split(), holding.owner}
            assert set(TABLES[name].c.keys()) == known, name


def test_every_table_goes_with_a_league_or_is_the_servers():
    with_league = {name for name, table in TABLES.items() if "league" in table.c}
    assert TABLES.keys() - with_league == {*OF_THE_SERVER, "leagues", "archive_pieces"}


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("ADA threw it; ask ada@example.edu.", "deleted-7 threw it; ask deleted-7."),
        ("ada_vs_bob.rep", "deleted-7_vs_bob.rep"),
        ("Canada, adam, ada-2 and ada byron", "Canada, adam, ada-2 and ada byron"),
        ("result 42", "result 42"),
        ("42", "deleted-7"),
    ],
)
def test_only_the_persons_own_names_are_replaced(text, left):
    mentions = Mentions(
        Account(7, "ada"), "deleted-7", ["ada@example.edu", "42"], ["ada", "ada-2", "Ada Byron"]
    )
    assert mentions.without(text) == left
