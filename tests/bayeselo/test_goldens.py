"""Agreement with outputs of BayesElo 0057."""

import csv
import json
from statistics import fmean

import pytest

import bayeselo
from tests import needs

UNBOUNDED = ["one-game", "only-draws", "two-sweep-10-0"]
SMALL = ["drawish", "no-draws", "real-marks-chess", "real-tcec-s29-4k", "two-5-5", "two-50-50"]
LARGE = [
    "beyond-grid",
    "chain-40",
    "rbc-30",
    "real-gomocup-2019",
    "real-tcec-s5-stage1",
    "undefeated-in-pool",
]
CONNECTED = UNBOUNDED + SMALL + LARGE
# The original estimates the normal quantile on a grid.
ORIGINAL_QUANTILE_RATIO = 1.960127 / 1.959964


def golden(case):
    folder = needs.reference_data("bayeselo")
    with (folder / f"{case}.csv").open() as file:
        games = [
            (row["white"], row["black"], row["result"], int(row["count"])) for row in csv.DictReader(file)
        ]
    return games, json.loads((folder / f"{case}.expected.json").read_text())


def column(ratings, field):
    return {player.name: getattr(player, field) for player in ratings}


def expected_column(expected, field, tolerance):
    return pytest.approx({name: row[field] for name, row in expected["players"].items()}, abs=tolerance)


def test_every_golden_is_covered():
    found = {path.stem for path in needs.reference_data("bayeselo").glob("*.csv")}
    assert found == {*CONNECTED, "disconnected"}


@pytest.mark.parametrize("method", ["newton", "mm"])
@pytest.mark.parametrize("case", CONNECTED)
def test_ratings(case, method):
    games, expected = golden(case)
    ratings = bayeselo.rate(games, method=method)
    loose = 2 if case == "chain-40" else 0.3
    assert ratings.converged
    assert column(ratings, "elo") == expected_column(expected, "elo_tight", 0.01)
    assert column(ratings, "elo") == expected_column(expected, "elo", loose)
    assert column(ratings, "mean_opponent") == expected_column(expected, "oppo", loose)
    assert column(ratings, "games") == expected_column(expected, "games", 0)
    assert ratings.fit.estimate.model.scale == pytest.approx(expected["settings"]["scale"], abs=1e-6)


@pytest.mark.parametrize("case", CONNECTED)
def test_exact_intervals(case):
    games, expected = golden(case)
    edge = 1500 * expected["settings"]["scale"]
    compared = 0
    for player in bayeselo.rate(games):
        room = min((edge - player.elo) / player.plus, (edge + player.elo) / player.minus)
        if case == "beyond-grid" and room < 3:
            assert min(player.plus, player.minus) > 30
            continue
        row = expected["players"][player.name]
        tolerance = 0.15 if room > 4 else 1.5
        assert (player.plus, player.minus) == pytest.approx((row["plus"], row["minus"]), abs=tolerance)
        compared += 1
    assert compared >= 2


@pytest.mark.parametrize("intervals", ["variance", "covariance"])
@pytest.mark.parametrize("case", CONNECTED)
def test_normal_intervals(case, intervals):
    games, expected = golden(case)
    ratings = bayeselo.rate(games, intervals=intervals)
    widths = {player.name: player.plus * ORIGINAL_QUANTILE_RATIO for player in ratings}
    assert widths == expected_column(expected, f"{intervals}_pm", 0.05)


@pytest.mark.parametrize("method", ["newton", "mm"])
@pytest.mark.parametrize("case", SMALL + LARGE)
def test_fitted_constants(case, method):
    games, expected = golden(case)
    fit = bayeselo.fit(games, advantage="fit", drawelo="fit", method=method)
    loose, tight = expected["mm_1_1"], expected["mm_1_1"]["tight"]
    assert fit.converged
    assert fit.elo == pytest.approx(tight["elo"], abs=0.01)
    assert fit.elo == pytest.approx(loose["elo"], abs=2 if case == "chain-40" else 0.3)
    assert (fit.advantage, fit.drawelo) == pytest.approx((tight["advantage"], tight["drawelo"]), abs=0.01)
    assert (fit.advantage, fit.drawelo) == pytest.approx((loose["advantage"], loose["drawelo"]), abs=0.05)
    assert fit.estimate.model.scale == pytest.approx(loose["scale"], abs=1e-4)


@pytest.mark.parametrize("case", UNBOUNDED)
def test_constants_that_the_original_chases_for_ever(case):
    with pytest.raises(bayeselo.NoFiniteMaximum):
        bayeselo.fit(golden(case)[0], advantage="fit", drawelo="fit")


@pytest.mark.parametrize("case", [*UNBOUNDED, *SMALL, "beyond-grid", "undefeated-in-pool"])
def test_superiority(case):
    games, expected = golden(case)
    ratings = bayeselo.rate(games)
    for name, row in expected["los"].items():
        assert {other: ratings.superiority(name, other) for other in row} == pytest.approx(row, abs=1e-4)


def test_groups_that_never_met():
    games, expected = golden("disconnected")
    ratings = bayeselo.rate(games, intervals="variance")
    assert ratings.groups == expected["groups"]
    assert column(ratings, "plus") == expected_column(expected, "variance_pm", 0.05)
    assert column(ratings, "games") == expected_column(expected, "games", 0)
    for player in ratings:
        mean = fmean(expected["players"][mate.name]["elo"] for mate in ratings if mate.group == player.group)
        assert player.elo == pytest.approx(expected["players"][player.name]["elo"] - mean, abs=0.05)


@pytest.mark.parametrize("case", ["real-gomocup-2019", "real-marks-chess"])
def test_published_tables(case):
    games, expected = golden(case)
    published = expected["published"]
    settings = {key: published[key] for key in ("advantage", "drawelo", "offset") if key in published}
    ratings = bayeselo.rate(games, **settings)
    for field in ("elo", "plus", "minus"):
        assert column(ratings, field) == expected_column(published, field, 0.6)
