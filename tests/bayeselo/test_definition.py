"""The fast code against the model written out game by game."""

from collections import Counter

import numpy as np
import pytest
from scipy.optimize import minimize

import bayeselo
from tests.bayeselo.simulation import league

GAMES = league(5, 40, seed=3)
NAMES = [f"p{number}" for number in range(5)]


def log_likelihood(elo, advantage, drawelo, prior=2):
    """`elo` holds an internal rating, or an array of them, for each player."""
    played = Counter(name for game in GAMES for name in game[:2])
    rating = dict(zip(NAMES, elo, strict=True))

    def log_chance(white, black, result):
        lead = rating[white] - rating[black] + advantage
        win, loss = (1 / (1 + 10 ** ((drawelo - gap) / 400)) for gap in (lead, -lead))
        return np.log({"1-0": win, "0-1": loss, "1/2-1/2": 1 - win - loss}[result])

    total = 0
    for white, black, result in GAMES:
        virtual = prior / 4 * (1 / played[white] + 1 / played[black])
        total += log_chance(white, black, result)
        total += virtual * (log_chance(white, black, "1/2-1/2") + log_chance(black, white, "1/2-1/2"))
    return total


def scale(drawelo):
    odds = 10 ** (-drawelo / 400)
    return 4 * odds / (1 + odds) ** 2


@pytest.mark.parametrize("method", ["newton", "mm"])
@pytest.mark.parametrize("prior", [0, 2, 7])
def test_the_fit_is_the_maximum(method, prior):
    def loss(point):
        return -log_likelihood(400 * point[:5], *400 * point[5:], prior) + point[:5].sum() ** 2

    best = 400 * minimize(loss, [0] * 6 + [0.3], bounds=[(-2, 2)] * 6 + [(0.01, 2)], tol=1e-14).x
    fit = bayeselo.fit(GAMES, advantage="fit", drawelo="fit", prior=prior, method=method)
    found = [fit.elo[name] / scale(fit.drawelo) for name in NAMES]
    assert [*found, fit.advantage, fit.drawelo] == pytest.approx(best, abs=0.01)


@pytest.mark.parametrize("confidence", [0.5, 0.95, 0.9999])
def test_exact_intervals_are_quantiles_of_the_likelihood(confidence):
    ratings = bayeselo.rate(GAMES, confidence=confidence)
    best = np.array([ratings[name].elo for name in NAMES]) / scale(97.3)
    moves = np.linspace(-1500, 1500, 30_001)
    for number, name in enumerate(NAMES):
        direction = np.where(np.arange(5) == number, 1, -1 / 4)
        mass = np.exp(log_likelihood(best[:, None] + np.outer(direction, moves), 32.8, 97.3))
        cumulative = (mass.cumsum() - mass / 2) / mass.sum()
        bounds = scale(97.3) * np.interp([(1 - confidence) / 2, (1 + confidence) / 2], cumulative, moves)
        assert (-ratings[name].minus, ratings[name].plus) == pytest.approx(bounds, abs=0.2)


def test_normal_intervals_come_from_the_curvature():
    covariance, variance = (bayeselo.rate(GAMES, intervals=method) for method in ("covariance", "variance"))
    best = np.array([covariance[name].elo for name in NAMES]) / scale(97.3)

    def curvature(one, other):
        corners = [(a * b, best + a * one + b * other) for a in (1, -1) for b in (1, -1)]
        return -sum(sign * log_likelihood(point, 32.8, 97.3) for sign, point in corners) / 4

    hessian = np.array([[curvature(one, other) for one in np.eye(5)] for other in np.eye(5)])
    width = 1.959964 * scale(97.3)
    expected = width * np.sqrt(np.linalg.pinv(hessian, rtol=1e-4).diagonal())
    assert [covariance[name].plus for name in NAMES] == pytest.approx(expected, abs=0.01)
    assert [variance[name].plus for name in NAMES] == pytest.approx(
        width / hessian.diagonal() ** 0.5, abs=0.01
    )
