"""The bounds of one fit. Where most entrants are earlier versions, each is worked out on demand."""

from collections.abc import Sequence
from functools import cached_property
from statistics import NormalDist

import numpy as np

from arena.ratings.bayes_versions import long_ones, variance_shifts
from bayeselo import Fit
from bayeselo.arrays import Floats, Ints
from bayeselo.covariance import LARGEST_EXACT
from bayeselo.intervals import margins

# Versions meet only those of their own time, so the Hessian's factors grow with the square of this.
_MOST_LINEAGES = 200
_AT_ONCE = 32
# The error in a variance is about the square of this.
_RESIDUAL = 1e-3


class Bounds:
    def __init__(
        self, fit: Fit[int], lineages: Sequence[list[int]], confidence: float, earlier: Fit[int] | None
    ) -> None:
        """`earlier` is the last fit, if games have only been added since."""
        self._fit = fit
        self._long = long_ones(lineages)
        self._unit = NormalDist().inv_cdf((1 + confidence) / 2) * fit.estimate.model.elo_per_strength
        self._variances = np.full(len(fit.results.names), np.nan)
        if len(fit.results.names) > LARGEST_EXACT and len(lineages) <= _MOST_LINEAGES:
            fit.expect_many_questions(earlier)
        elif lineages:
            self._variances = (margins(fit, "covariance", confidence)[0] / self._unit) ** 2

    def of(self, players: Ints) -> Floats:
        missing = players[np.isnan(self._variances[players])]
        for start in range(0, len(missing), _AT_ONCE):
            chosen = missing[start : start + _AT_ONCE]
            self._variances[chosen] = self._fit.covariance(chosen, _RESIDUAL).diagonal()
        variances = self._variances[players]
        if self._long:
            shifts, least = self._shifts
            variances = np.maximum(variances + shifts[players], least[players])
        bounds: Floats = self._unit * np.sqrt(variances)
        return bounds

    @cached_property
    def _shifts(self) -> Floats:
        shifts = np.array(variance_shifts(self._long, self._fit))
        if self._fit.held:
            # These are measured from the anchors, and not from any mean.
            shifts[:, self._fit.held.linked] = 0
        return shifts
