"""The equal system gives everyone the same games, whatever the size of the field."""

from collections import Counter

import pytest

from arena.tournaments import Tournament, TournamentTerms


def planned(entrants, games, **terms):
    tournament = Tournament(TournamentTerms("equal", entrants, games, **terms))
    return [key for each in tournament.snapshot().next_round().pairings() for key in each.game_keys()]


@pytest.mark.parametrize(
    ("entrants", "games", "each"),
    [(2, 100, 100), (5, 100, 96), (5, 2, 4), (51, 100, 100), (52, 100, 100), (53, 100, 100), (200, 100, 100)],
)
def test_everyone_has_the_same_number_of_games_on_each_side(entrants, games, each):
    keys = planned(entrants, games, lot=entrants)
    level = dict.fromkeys(range(entrants), each // 2)
    assert Counter(key.lineup[0] for key in keys) == Counter(key.lineup[1] for key in keys) == level


def test_the_lot_chooses_the_opponents_and_those_kept_apart_never_meet():
    assert set(planned(30, 20, lot=1)) != set(planned(30, 20, lot=2))
    assert {key.lineup for key in planned(3, 8, apart=((0, 2),))} == {
        (0, 1),
        (1, 0),
        (1, 2),
        (2, 1),
    }
