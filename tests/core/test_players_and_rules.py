"""The setting `players`, and which rule set a league's game gets."""

import pytest

from arena.leagues.config import parse_leagues
from arena.model import SetupError
from tests.games.tiny import install_tiny_games


@pytest.fixture(autouse=True)
def _games(tmp_path, monkeypatch):
    install_tiny_games(tmp_path, monkeypatch)


def league_of(**settings):
    return parse_leagues({"leagues": {"x": settings}})[0]


@pytest.mark.parametrize(
    ("settings", "sides", "rules"),
    [
        ({"game": "chess", "players": 2}, 2, "bayeselo"),
        ({"rules": "average"}, 2, "average"),
        ({"game": "sealed_bids", "players": 16}, 16, "bayeselo"),
        ({"game": "sealed_bids", "players": 1}, 1, "average"),
        ({"game": "high_card", "games_to_list": 3}, 3, "average"),
        ({"game": "high_card", "rules": "bayeselo"}, 3, "bayeselo"),
        ({"game": "high_card", "mean_rating": 1000}, 3, "bayeselo"),
    ],
    ids=str,
)
def test_the_game_chooses_the_rules_unless_the_settings_do(settings, sides, rules):
    league = league_of(**settings)
    assert (league.sides, league.rules, league.terms.by_points) == (sides, rules, rules == "average")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"game": "chess", "players": 3}, "players cannot be 3; allowed: 2, since Chess has no other number"),
        ({"game": "solo", "players": True}, "players cannot be true; allowed: 1"),
        ({"game": "sealed_bids", "players": 17}, "1 to 16 players"),
        ({"game": "sealed_bids", "players": 0}, "1 to 16 players"),
        ({"game": "sealed_bids", "players": 10**12}, "1 to 16"),
        ({"game": "solo", "rules": "bayeselo"}, 'has one player. Use rules = "average"'),
        ({"game": "high_card", "rules": "heroes"}, "heroes cannot rate .* more than 2 players"),
        ({"game": "none", "rules": "average"}, "a reported game has none"),
        ({"game": "high_card", "rules": "average", "anchors": []}, "anchors is not a setting"),
    ],
    ids=str,
)
def test_what_cannot_be_played_or_rated_is_refused_in_words(settings, words):
    with pytest.raises(SetupError, match=words):
        league_of(**settings)
