"""What `arena-bot` says of a rating, under each kind of rule set."""

import pytest

from arena_client import status


@pytest.mark.parametrize(
    ("fields", "line"),
    [
        ({"elo": 1050.2, "bound": 34}, "Rating 1016 (Elo 1050 ± 34) after 6 games, rank 2."),
        ({}, "Rating 1016 after 6 games, rank 2."),
        ({"rank": None, "games_to_list": 4}, "Rating 1016 after 6 games; listed after 4 more."),
        ({"rating": None, "games_to_list": 4}, "No rating yet after 6 games; listed after 4 more."),
        ({"rating": None, "games": 0, "games_to_list": 10}, "No rating yet; listed after 10 games."),
    ],
)
def test_a_rating_may_have_no_elo_or_be_hidden(fields, line):
    reply = {"rating": 1016, "elo": None, "bound": None, "rank": 2, "games": 6, "games_to_list": 0}
    reply |= {"version": 1, "message": "Offline.", **fields}
    assert f"  {line}" in status._describe("rbc", "ada", reply, [])
