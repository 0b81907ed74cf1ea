"""A plain Bradley-Terry fit of points, for predicting scores whatever the league's rule set.

Strengths are in logits: a player who is `d` ahead expects `expit(d)` of the points.
"""

import math
from typing import NamedTuple

import numpy as np
import scipy  # It loads `optimize` at first use, which spares every start of the server.
from numpy.typing import NDArray
from scipy.special import expit, log_expit

Floats = NDArray[np.float64]
Places = NDArray[np.intp]

LOGITS_PER_ELO = math.log(10) / 400
# A wide normal prior keeps the strength of someone who has lost every game finite.
_PRIOR_PRECISION = (500 * LOGITS_PER_ELO) ** -2


class Scores(NamedTuple):
    """Columns of totals, between players who are numbered from 0."""

    one: Places
    other: Places
    games: Floats
    points: Floats
    """Those of `one`."""

    def only(self, rows: NDArray[np.bool_]) -> "Scores":
        return Scores(self.one[rows], self.other[rows], self.games[rows], self.points[rows])

    def expected(self, strengths: Floats) -> Floats:
        """The share of each row's points that `one` is expected to take."""
        shares: Floats = expit(strengths[self.one] - strengths[self.other])
        return shares

    def precisions(self, strengths: Floats) -> Floats:
        """One over the variance of each strength, taking the opponents' as known."""
        shares, size = self.expected(strengths), len(strengths)
        weights = self.games * shares * (1 - shares)
        both = np.bincount(self.one, weights, size) + np.bincount(self.other, weights, size)
        return np.asarray(both + _PRIOR_PRECISION, float)


def fit_strengths(scores: Scores, start: Floats, free: Places) -> Floats:
    """The likeliest strengths of the `free` players. The others stay as in `start`."""
    # Steps in units of each player's own uncertainty make the search short.
    scales, size = scores.precisions(start)[free] ** -0.5, len(start)

    def moved(steps: Floats) -> Floats:
        strengths = start.copy()
        strengths[free] += steps * scales
        return strengths

    def cost(steps: Floats) -> tuple[float, Floats]:
        strengths = moved(steps)
        leads = strengths[scores.one] - strengths[scores.other]
        logs = log_expit(leads)
        excess = scores.games * np.exp(logs) - scores.points
        slopes = np.bincount(scores.one, excess, size) - np.bincount(scores.other, excess, size)
        value = ((scores.games - scores.points) * leads - scores.games * logs).sum()
        value += _PRIOR_PRECISION * (strengths[free] ** 2).sum() / 2
        return float(value), (slopes + _PRIOR_PRECISION * strengths)[free] * scales

    found = scipy.optimize.minimize(
        cost, np.zeros(len(free)), jac=True, method="L-BFGS-B", options={"gtol": 0.01, "ftol": 0}
    )
    return moved(found.x)
