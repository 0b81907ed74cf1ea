"""Minorization-maximization (Hunter, "MM algorithms for generalized Bradley-Terry models", 2004)."""

import math

import numpy as np

from bayeselo.arrays import Floats
from bayeselo.finite import refuse_runaway
from bayeselo.likelihood import Estimate, Likelihood
from bayeselo.model import Model
from bayeselo.settings import Settings

_MOST_SWEEPS = 20_000
# On a long chain a sweep covers a minute share of the distance left, so only a minute sweep means arrival.
_LAST_MOVE = 1e-11


def maximise(likelihood: Likelihood, start: Estimate, settings: Settings) -> Estimate:
    """Find the maximum by sweeps with Nesterov's momentum, which is dropped when it points downhill."""
    point = ahead = np.append(start.strengths, [start.model.advantage, start.model.draw])
    limit = settings.max_iterations or _MOST_SWEEPS
    run = 0
    for iteration in range(1, limit + 1):
        previous, point = point, _sweep_all(likelihood, ahead, settings)
        move, progress = point - ahead, point - previous
        if np.abs(move).max() < _LAST_MOVE:
            return Estimate(*_unpacked(point), iteration, converged=True)
        run = run + 1 if move @ progress > 0 else 0
        ahead = point + run / (run + 3) * progress
        ahead[-1] = max(ahead[-1], point[-1] / 2)
    return Estimate(*_unpacked(point), limit)


def sweep(likelihood: Likelihood, strengths: Floats, model: Model) -> Floats:
    """Multiply every player's odds by wins over expected wins."""
    surplus = likelihood.slopes(strengths, model).gradient
    return likelihood.pairs.centred(strengths - np.log1p(-surplus / likelihood.wins))


def _unpacked(point: Floats) -> tuple[Floats, Model]:
    return point[:-2], Model(float(point[-2]), float(point[-1]))


def _sweep_all(likelihood: Likelihood, point: Floats, settings: Settings) -> Floats:
    strengths, model = _unpacked(point)
    strengths = sweep(likelihood, strengths, model)
    totals = likelihood.weights.sum(axis=1)
    if settings.fits_advantage:
        expected = _expected_by_second(likelihood, strengths, model)
        expected_by_white = totals[0] - expected[0] + expected[1] + totals[2] - expected[2] + expected[3]
        model = Model(model.advantage + math.log((totals[0] + totals[3]) / expected_by_white), model.draw)
    if settings.fits_drawelo:
        expected = _expected_by_second(likelihood, strengths, model)
        expected_failures = expected[:2].sum() + (totals - expected)[2:].sum()
        model = Model(
            model.advantage, math.asinh(likelihood.draws * math.exp(model.draw) / expected_failures)
        )
    refuse_runaway(model)
    return np.append(strengths, [model.advantage, model.draw])


def _expected_by_second(likelihood: Likelihood, strengths: Floats, model: Model) -> Floats:
    expected: Floats = (likelihood.weights * likelihood.chances(strengths, model)).sum(axis=1)
    return expected
