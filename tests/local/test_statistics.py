import math
import random
import re

import numpy as np
import pytest
from msgspec.structs import replace
from scipy.optimize import minimize
from scipy.special import betainc, betaincinv

from arena.games import Played
from arena.local.beta import beta_cdf, beta_quantile
from arena.local.elo import elo_of, estimate
from arena.local.saved_game import SavedGame
from arena.local.sprt import Sprt, SprtVerdict, misfit
from arena.local.summary import progress_line, summary_lines
from arena.local.tally import MatchTally, side_of_a
from arena.model import Ending, SetupError, Side
from tests.local.simulation import KINDS, coverage, run_tests

SCORES = (0, 0.25, 0.5, 0.75, 1)
SPRT = Sprt(0, 100, 0.05, 0.05)


def pairs(*counts):
    return {score: count for score, count in zip(SCORES, counts, strict=True) if count}


def outcome(number, score, reason="rules", play=None, opening=()):
    side = side_of_a(number)
    ending = Ending(reason, {1: side, 0: side.other}.get(score))
    actions = [Played(None, action, 0) for action in opening]
    actions += [Played(Side.FIRST, action, 0) for action in (play or str(number)).split()]
    return SavedGame(number, ("a", "b"), ("1", "1"), actions, ending, opening_length=len(opening))


def tally_of(games, sprt=None):
    tally = MatchTally(sprt)
    for game in games:
        tally.add(game)
    return tally


def test_a_large_sample_agrees_with_the_normal_approximation():
    counts = (300, 2000, 5000, 2100, 320)
    sample = np.repeat(SCORES, counts)
    mean, error = sample.mean(), sample.std() / math.sqrt(len(sample))
    found = estimate(pairs(*counts))
    expected = [elo_of(mean + deviations * error) for deviations in (-1.96, 0, 1.96)]
    assert [found.low, found.elo, found.high] == pytest.approx(expected, abs=0.01)
    assert found.superiority == pytest.approx((1 + math.erf((mean - 0.5) / error / 2**0.5)) / 2, abs=0.001)


def test_three_points_in_four_are_191_elo():
    assert estimate(pairs(0, 0, 1, 0, 1)).elo == pytest.approx(190.85, abs=0.01)


@pytest.mark.parametrize("count", [1, 2, 10, 100_000])
def test_samples_without_variance_are_finite_and_unsure(count):
    won, lost, drawn = (estimate({score: count}) for score in (1, 0, 0.5))
    assert (won.high, lost.low) == (math.inf, -math.inf)
    assert won.low < won.elo < math.inf
    assert (lost.elo, lost.high) == pytest.approx((-won.elo, -won.low))
    assert won.superiority == pytest.approx(1 - 0.5 ** (count + 1))
    assert drawn.low < drawn.elo == 0 < drawn.high
    assert drawn.superiority == pytest.approx(0.5, abs=1e-4)


@pytest.mark.parametrize("count", [1, 2, 50])
def test_winning_every_game_shows_no_less_elo_than_drawing_one(count):
    assert estimate({1: count}).elo == pytest.approx(estimate({1: count - 1, 0.75: 1}).elo)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("elo", "count"), [(400, 1), (0, 2), (100, 10), (400, 10), (400, 50), (30, 200)])
def test_the_interval_covers_the_truth(kind, elo, count):
    covered = coverage(elo, kind, count, runs=600)
    assert covered >= 0.925
    assert count < 200 or covered <= 0.975


@pytest.mark.parametrize("counts", [(3, 9, 20, 12, 5), (0, 0, 9, 0, 0), (0, 0, 0, 0, 7), (0, 0, 1, 30, 2)])
@pytest.mark.parametrize("expected", [0.5, 0.6])
def test_misfit_agrees_with_a_general_optimiser(counts, expected):
    counts = np.array(counts)
    fit = minimize(
        lambda chances: -counts @ np.log(chances),
        [0.2] * 5,
        bounds=[(1e-9, 1)] * 5,
        constraints={"type": "eq", "fun": lambda chances: [sum(chances) - 1, chances @ SCORES - expected]},
        tol=1e-10,
    )
    free = sum(count * math.log(count / counts.sum()) for count in counts if count)
    assert misfit(pairs(*counts), expected) == pytest.approx(free + fit.fun, abs=1e-4)


@pytest.mark.parametrize("kind", KINDS)
def test_the_error_rates_hold(kind):
    sprt = Sprt(0, 100, alpha=0.05, beta=0.15)
    false_yes, _ = run_tests(sprt, 0, kind, runs=400)
    true_yes, _ = run_tests(sprt, 100, kind, runs=400)
    assert 0.005 <= false_yes <= 0.07
    assert 0.05 <= 1 - true_yes <= 0.18


@pytest.mark.parametrize(
    "bounds", [(5, 5, 0.05, 0.05), (math.nan, 5, 0.05, 0.05), (0, 5, 0, 0.05), (0, 5, 0.1, 5)]
)
def test_senseless_bounds_are_refused(bounds):
    with pytest.raises(SetupError, match="must be"):
        Sprt(*bounds)


def test_quick_wins_do_not_overtake_slow_losses():
    losses = [outcome(number, 0) for number in range(1, 41)]
    wins = [outcome(number, 1) for number in range(41, 141)]
    tally = tally_of(wins, SPRT)
    assert tally.verdict is None
    for game in reversed(losses):
        tally.add(game)
    assert tally.verdict is SprtVerdict.H0
    assert summary_lines(tally) == summary_lines(tally_of(losses + wins, SPRT))
    assert tally.scores == {0: 18}


def test_a_game_without_a_result_does_not_hold_up_the_test():
    tally = tally_of([outcome(1, None, "aborted"), *(outcome(number, 1) for number in range(2, 99))], SPRT)
    assert tally.verdict is SprtVerdict.H1
    text = "\n".join(summary_lines(tally))
    assert "leaves out 1 unpaired game" in text
    assert "No result:   aborted 1" in text


def test_the_first_side_always_winning_is_no_spread_between_the_bots():
    tally = tally_of(outcome(number, number % 2) for number in range(1, 101))
    assert tally.sample.pairs == {0.5: 50}
    assert estimate(tally.sample.pairs).high < 25  # As 100 separate games it would be 68.


def test_bots_that_never_vary_count_once_for_each_opening():
    games = [outcome(n, 1, play="a\nb\n", opening=(str((n - 1) // 2 % 3),)) for n in range(1, 99)]
    games.append(outcome(99, 1, "time", play="a\n", opening=("1",)))
    tally = tally_of(games, SPRT)
    assert (tally.sample.pairs, tally.verdict) == ({1: 3}, None)
    assert tally.log_likelihood_ratio == SPRT.log_likelihood_ratio({1: 3})
    text = "\n".join(summary_lines(tally))
    assert "92 repeated games" in text
    assert "1 unpaired game" in text
    assert "--book" not in text
    assert "--book" in summary_lines(tally, takes_book=True)[-1]


@pytest.mark.parametrize("seed", range(10))
def test_repeats_by_chance_count_like_any_games(seed):
    scores = list(enumerate(random.Random(seed).choices([1, 0], [9, 1], k=200), 1))
    for sprt in (None, SPRT):
        repeating = tally_of((outcome(n, score, play=f"{score}\n") for n, score in scores), sprt)
        distinct = tally_of((outcome(n, score) for n, score in scores), sprt)
        assert summary_lines(repeating) == summary_lines(distinct)


@pytest.mark.parametrize(("opening", "counted"), [((), 5), (("king",), 1)])
def test_a_card_dealt_again_is_evidence_but_an_opening_is_not(opening, counted):
    games = (outcome(number, 1, play="bet", opening=("king",)) for number in range(1, 11))
    tally = tally_of(replace(game, opening_length=len(opening)) for game in games)
    assert tally.sample.pairs == {1: counted}


@pytest.mark.parametrize("a", [0.2, 0.7, 3, 250, 1e6])
@pytest.mark.parametrize("b", [0.4, 1, 40, 9e5])
def test_the_beta_distribution_agrees_with_scipy(a, b):
    for share in (0.025, 0.5, 0.9):
        x = betaincinv(a, b, share)
        assert beta_cdf(a, b, x) == pytest.approx(betainc(a, b, x), abs=1e-6)
        assert beta_quantile(a, b, share) == pytest.approx(x, rel=1e-6)


@pytest.mark.parametrize(
    ("counts", "elo0", "elo1", "ratio"),
    [
        ((365, 16618, 36229, 16974, 390), 0, 2, 2.25),
        ((127, 4883, 10712, 5150, 104), -1.75, 0.25, 3.01),
        ((0, 0, 0, 0, 5550), 0, 5, 111.82),
    ],
)
def test_normalised_elo_gives_the_ratios_that_fastchess_does(counts, elo0, elo1, ratio):
    sprt = Sprt(elo0, elo1, 0.05, 0.05, is_normalised=True)
    assert sprt.log_likelihood_ratio(pairs(*counts)) == pytest.approx(ratio, rel=0.003)


def test_a_match_too_short_for_its_interval_to_cover_prints_none():
    tally = tally_of([outcome(number, 1 if number % 5 else 0) for number in range(1, 15)])
    assert not re.search("interval|LOS", "\n".join(summary_lines(tally)))
    assert re.search(r"Elo \+\d+$", progress_line(tally, 14))


def test_a_match_that_its_results_may_stop_prints_no_interval():
    games = [outcome(number, 1 if number % 5 else 0) for number in range(1, 201)]
    for played in (games[:16], games):
        fixed, tested = tally_of(played), tally_of(played, SPRT)
        assert "95% interval" in "\n".join(summary_lines(fixed))
        assert not re.search("interval|LOS", "\n".join(summary_lines(tested)))
        assert re.search(r"Elo \+\d+  LLR", progress_line(tested, 200))
