"""Draws of the entrants' true strengths, given their games.

BayesElo's prior is virtual draws between opponents, so where entrants meet only their neighbours it can
stretch or squeeze the whole scale by more than its own intervals allow. Here the strengths come from one
normal distribution, whose spread the games decide. That holds however the pairs were chosen.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from arena.tournaments.crosstable import Crosstable
from arena.tournaments.rounds import Outcome
from bayeselo.arrays import Floats, Ints
from bayeselo.model import ELO_PER_UNIT, Model

_USUAL_SPREAD = 300 / ELO_PER_UNIT
"""It counts for as much as one entrant whose strength is known."""
_WIDEST_SPREAD = 1000 / ELO_PER_UNIT
"""Where the stronger always wins, the games set no limit."""
_MOST_STEPS = 30
_TOLERANCE = 0.01


class _Posterior(NamedTuple):
    mean: Floats
    covariance: Floats
    spread_doubt: float
    """The standard deviation of the logarithm of the spread."""
    outward: Floats
    """How fast the mean moves with that logarithm."""


def draw_strengths(crosstable: Crosstable, seeds: Ints, model: Model, draws: int) -> Floats:
    """A row for each draw, in natural units and with a mean of 0."""
    posterior = _posterior(crosstable, seeds, model)
    # A fixed seed, so that the same games always show the same figures.
    noise = np.random.default_rng(0).standard_normal((draws // 2, len(seeds) + 1))
    noise = np.concatenate([noise, -noise])
    strengths = posterior.mean + noise[:, 1:] @ np.linalg.cholesky(posterior.covariance).T
    strengths += np.expm1(noise[:, :1] * posterior.spread_doubt) * posterior.outward
    centred: Floats = strengths - strengths.mean(axis=1, keepdims=True)
    return centred


def _posterior(crosstable: Crosstable, seeds: Ints, model: Model) -> _Posterior:
    """The strengths' mean and covariance, by variational Bayes with MacKay's update of the spread."""
    # In Coulom's model a draw is as likely as a win for each side, times a constant.
    games = {outcome: counts[np.ix_(seeds, seeds)] for outcome, counts in crosstable.as_first.items()}
    wins = np.array([games[Outcome.FIRST_WINS], games[Outcome.SECOND_WINS].T]) + np.array(
        [games[Outcome.DRAW], games[Outcome.DRAW].T]
    )
    side, winner, loser = wins.nonzero()
    counts, head_start = wins[side, winner, loser], (1 - 2 * side) * model.advantage - model.draw
    size, variance = len(seeds), _USUAL_SPREAD**2
    mean, doubts = np.zeros(size), np.zeros(len(counts))
    for _ in range(_MOST_STEPS):
        # The chance of each result, averaged over the doubt about the winner's lead.
        softening = 1 / np.sqrt(1 + np.pi * doubts / 8)
        chances = expit(softening * (mean[winner] - mean[loser] + head_start))
        information, surprises = counts * softening * chances * (1 - chances), counts * (1 - chances)
        links = np.bincount(winner * size + loser, information, size**2).reshape(size, size)
        covariance = np.linalg.inv(np.diag((links + links.T).sum(axis=1) + 1 / variance) - links - links.T)
        slope = np.bincount(winner, surprises, size) - np.bincount(loser, surprises, size) - mean / variance
        step = covariance @ slope
        mean = mean + step / max(1, abs(step).max())
        doubts = covariance[winner, winner] + covariance[loser, loser] - 2 * covariance[winner, loser]
        known = np.eye(size) - covariance / variance
        variance = (mean @ mean + _USUAL_SPREAD**2) / (known.trace() + 1)
        variance = min(variance, _WIDEST_SPREAD**2)
        if abs(step).max() < _TOLERANCE:
            break
    return _Posterior(mean, covariance, (2 * (known**2).sum() + 2) ** -0.5, 2 * covariance @ mean / variance)
