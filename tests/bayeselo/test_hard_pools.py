"""Pools on which a simple solver goes wrong."""

import math

import numpy as np
import pytest

import bayeselo
from bayeselo import covariance
from tests.bayeselo.simulation import anyone, league, neighbours, play, table

BOTH = {"advantage": "fit", "drawelo": "fit"}


def chain(players):
    return [game for p in range(players - 1) for game in [(p, p + 1, 1, 10), (p + 1, p, 0, 10)]]


@pytest.mark.parametrize(("players", "method"), [(200, "newton"), (200, "mm"), (3000, "newton")])
def test_a_long_chain_converges(players, method):
    ratings = bayeselo.rate(chain(players), advantage=0, drawelo=0, method=method)
    # Inside the chain, each link has 20 wins and one virtual draw.
    gaps = [ratings[p].elo - ratings[p + 1].elo for p in range(1, players - 2)]
    assert ratings.converged
    assert gaps == pytest.approx([400 * math.log10(21)] * len(gaps), abs=0.01)


def test_intervals_do_not_depend_on_the_distance_from_zero():
    inner = bayeselo.rate(chain(40)).players[2:-2]
    assert inner[0].elo > 5000
    widths = [width for player in inner for width in (player.plus, player.minus)]
    assert widths == pytest.approx([widths[0]] * len(widths), abs=0.1)


def test_intervals_narrower_than_the_original_grid():
    games = [("a", "b", 1, 6_000_000), ("a", "b", 0, 4_000_000)]
    exact, normal = (bayeselo.rate(games, intervals=method)["a"] for method in ("exact", "covariance"))
    assert normal.plus < 0.2
    assert (exact.plus, exact.minus) == pytest.approx((normal.plus, normal.minus), rel=0.05)


@pytest.mark.parametrize("intervals", ["exact", "covariance", "variance"])
@pytest.mark.parametrize("wins", [1, 1000, 10**9])
def test_an_unbeaten_player_stays_finite(wins, intervals):
    ratings = bayeselo.rate([("a", "b", 1, wins)], intervals=intervals)
    assert ratings.converged
    assert 0 < ratings["a"].elo < 2000
    assert 50 < ratings["a"].minus <= ratings["a"].plus < 600


def barely_linked_crowds(rng, players):
    white, black = anyone(rng, players // 2, players * 20)
    shift = np.arange(len(white)) % 2 * (players // 2)
    return np.append(white + shift, 0), np.append(black + shift, players - 1)


def simulated(schedule, players):
    rng = np.random.default_rng(1)
    white, black = schedule(rng, players)
    return bayeselo.Results.from_arrays(white, black, play(rng, rng.normal(0, 100, players), white, black))


SCHEDULES = {
    "anyone": lambda rng, players: anyone(rng, players, players * 10),
    "neighbours": lambda rng, players: neighbours(rng, players, players * 30, 60),
    "chain": lambda rng, players: neighbours(rng, players, players * 5, 1),
    "gauntlet": lambda rng, players: (
        np.arange(5, players).repeat(4),
        rng.integers(5, size=4 * players - 20),
    ),
    "crowds": barely_linked_crowds,
}


@pytest.mark.parametrize("constants", [{}, BOTH], ids=["fixed", "fitted"])
@pytest.mark.parametrize("schedule", SCHEDULES)
def test_the_sparse_solver_agrees_with_the_dense_one(schedule, constants, monkeypatch):
    results = simulated(SCHEDULES[schedule], 400) + bayeselo.Results.from_games([("x", "y", 1)])
    settings = {"intervals": "covariance", **constants}
    sparse = bayeselo.rate(results, **settings)
    superiority = sparse.superiority(0, 399)
    monkeypatch.setattr("bayeselo.laplacian.LARGEST_DENSE", 1000)
    dense = bayeselo.rate(results, **settings)
    assert sparse.converged
    assert sparse.fit.elo == pytest.approx(dense.fit.elo, abs=0.01)
    assert [sparse[p.name].plus for p in dense] == pytest.approx([p.plus for p in dense], abs=0.01)
    assert superiority == pytest.approx(dense.superiority(0, 399), abs=1e-4)


def test_one_game_between_two_crowds_moves_them_both():
    fit = bayeselo.fit(simulated(barely_linked_crowds, 2000))
    updated = fit.updated([(1, 1998, 1)])
    assert abs(updated.elo[500] - fit.elo[500]) > 10
    assert updated.elo == pytest.approx(bayeselo.fit(updated.results).elo, abs=0.01)


@pytest.mark.parametrize("schedule", SCHEDULES)
def test_approximate_covariance_is_within_five_percent(schedule, monkeypatch):
    results = simulated(SCHEDULES[schedule], 1000)
    exact = {player.name: player.plus for player in bayeselo.rate(results, intervals="covariance")}
    monkeypatch.setattr(covariance, "LARGEST_EXACT", 999)
    approximate = {player.name: player.plus for player in bayeselo.rate(results, intervals="covariance")}
    assert approximate != exact
    assert approximate == pytest.approx(exact, rel=0.05)


@pytest.mark.parametrize(
    ("games", "settings", "cause"),
    [
        ([("a", "b", 0.5, 300)], {"drawelo": "fit"}, "every game was drawn"),
        ([("a", "b", 1, 150), ("b", "a", 1, 150)], BOTH, "Black never won"),
        ([("a", "b", 0), ("b", "a", 0), ("a", "b", 0.5)], BOTH, "White never won"),
        ([("a", "b", 1, 99), ("b", "a", 0, 99), ("a", "b", 0.5)], BOTH, "no game was an upset"),
        ([("a", "b", 1), ("b", "c", 1)], {"drawelo": "fit"}, "no game was an upset"),
        ([("a", "b", 1), ("b", "c", 0.5)], {"prior": 0}, "'a' is infinitely ahead"),
        ([("a", "b", 1), ("b", "a", 1)], {"prior": 0, "drawelo": "fit"}, "no draws"),
        ([("a", "b", 1), ("a", "b", 0)], {"prior": 0, "advantage": "fit"}, "swapped colours"),
        ([("a", "b", 1), ("b", "a", 1)], {"prior": 0, "advantage": "fit"}, "grows past"),
        ([(0, 1, 0, 5), (1, 0, 0.5, 300), (1, 0, 1)], {"prior": 0, "advantage": "fit"}, "cannot be fitted"),
        ([("a", "b", 1), ("b", "a", 0.5)], {"prior": 0, "drawelo": "fit"}, "do not settle it"),
    ],
)
def test_no_finite_maximum(games, settings, cause):
    with pytest.raises(bayeselo.NoFiniteMaximum, match=cause):
        bayeselo.rate(games, **settings)


def test_a_strict_order_has_a_maximum_once_it_skips_a_tier():
    fit = bayeselo.fit([("a", "b", 1), ("b", "c", 1), ("a", "c", 1)], drawelo="fit")
    assert fit.converged
    assert fit.drawelo < 500


def test_the_prior_bounds_the_advantage_when_drawelo_is_fixed():
    fit = bayeselo.fit([("a", "b", 1, 10), ("b", "a", 1, 10)], advantage="fit", drawelo=0)
    assert fit.advantage == pytest.approx(400 * math.log10(22 / 2), abs=0.01)


def test_a_game_without_draws_fits_a_drawelo_near_zero():
    games = league(6, 5000, advantage=0, drawelo=0)
    ratings = bayeselo.rate(games, **BOTH)
    assert ratings.converged
    assert 0 < ratings.drawelo < 1
    assert ratings.fit.elo == pytest.approx(table(games, advantage=0, drawelo=0), abs=1)
