"""How much each player's points vary from game to game, beyond what the model explains."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from bayeselo.arrays import Floats, Ints

_PRIOR_GAMES = 4


class Noise(NamedTuple):
    variances: Floats
    freedom: Floats
    """The degrees of freedom behind each variance."""

    def quantiles(self, confidence: float) -> Floats:
        """The standard errors in each bound: Student's t, within 1% at 95% from four degrees of freedom."""
        normal, freedom = NormalDist().inv_cdf((1 + confidence) / 2), np.maximum(self.freedom, 2)
        quantiles: Floats = np.sqrt(freedom * np.expm1(normal**2 * (freedom - 1.5) / (freedom - 1) ** 2))
        return quantiles


def estimate_noise(players: Ints, residuals: Floats, fitted: float, spread: float) -> Noise:
    """`fitted` is how many of the residuals the fit has used up, and `spread` the variance of all points.

    A few games can miss a rare large loss, or all give the same points. So a player's variance is at least
    what it would be with some more games of everyone's variance: the heavier the tails, the more games.
    """
    squares = residuals**2
    own, freedom = np.bincount(players, squares), np.bincount(players) - 1.0
    left = max(0, len(residuals) - fitted)
    freedom *= min(1, left / max(1, freedom.sum()))
    pooled = (own.sum() + spread) / (left + 1)
    kurtosis = max(3, np.mean((squares / pooled) ** 2))
    prior = _PRIOR_GAMES * (kurtosis - 1) / 2
    variances = np.maximum((own + prior * pooled) / (freedom + prior), own / np.maximum(freedom, 1))
    return Noise(variances, np.minimum(freedom + prior, left + 1))


def by_deal(players: Ints, residuals: Floats, deals: Ints) -> tuple[Ints, Floats]:
    """One residual for each player's games of one deal, in which luck may have cancelled out."""
    size = players.max() + 1
    keys, positions, games = np.unique(deals * size + players, return_inverse=True, return_counts=True)
    return keys % size, np.bincount(positions, residuals) / np.sqrt(games)
