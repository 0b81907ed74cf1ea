from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import bayeselo
from tests.bayeselo.simulation import table

seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)
PLAYERS = range(7)
pairings = st.lists(st.sampled_from(PLAYERS), min_size=2, max_size=2, unique=True)
game = st.builds(
    lambda pair, *rest: (*pair, *rest),
    pairings,
    st.sampled_from([1, 0.5, 0]),
    st.sampled_from([1, 1, 3, 500]),
)
pools = st.lists(game, min_size=1, max_size=20)


def figures(games, intervals, rename=lambda name: name):
    return {
        (rename(player.name), field): getattr(player, field)
        for player in bayeselo.rate(games, intervals=intervals)
        for field in ("elo", "plus", "minus", "games", "mean_opponent")
    }


@seeded
@given(pools, st.sampled_from(["exact", "covariance", "variance"]), st.data())
def test_the_order_of_games_does_not_matter(games, intervals, data):
    shuffled = data.draw(st.permutations(games))
    assert figures(shuffled, intervals) == pytest.approx(figures(games, intervals), abs=1e-3)


@seeded
@given(pools, st.permutations(PLAYERS))
def test_the_names_of_players_do_not_matter(games, names):
    white, black, result, count = zip(*games, strict=True)
    # As arrays, the names are also the players' numbers inside the fit.
    renamed = bayeselo.Results.from_arrays(
        [names[p] for p in white], [names[p] for p in black], result, count
    )
    assert figures(renamed, "exact") == pytest.approx(figures(games, "exact", names.__getitem__), abs=1e-3)


@seeded
@given(pools, pairings, st.booleans())
def test_turning_a_loss_into_a_win_never_lowers_a_player_against_that_opponent(games, pair, as_white):
    player, opponent = pair
    seats = pair if as_white else pair[::-1]
    lost, won = (table([*games, (*seats, int(wins == as_white))]) for wins in (False, True))
    assert won[player] - won[opponent] > lost[player] - lost[opponent]


@seeded
@given(pools, st.sampled_from([0.0, "fit"]), st.sampled_from([0.0, 200.0, "fit"]))
def test_mm_and_newton_agree_wherever_there_is_a_maximum(games, advantage, drawelo):
    games = [game[:3] for game in games]
    with suppress(bayeselo.NoFiniteMaximum):
        newton, mm = (
            bayeselo.fit(games, advantage=advantage, drawelo=drawelo, method=m) for m in ("newton", "mm")
        )
        assert newton.converged
        assert mm.converged
        assert mm.elo == pytest.approx(newton.elo, abs=0.01)
        assert (mm.advantage, mm.drawelo) == pytest.approx((newton.advantage, newton.drawelo), abs=0.01)
