"""How strong each entrant is, and how sure that is, from the BayesElo fit of the games that were played."""

import math
from contextlib import suppress
from functools import cached_property

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray
from scipy import linalg

import bayeselo
from arena.model import Json
from arena.tournaments.crosstable import Crosstable
from arena.tournaments.terms import Seed
from arena.tournaments.true_strengths import draw_strengths
from bayeselo.arrays import Floats, Ints
from bayeselo.model import ELO_PER_UNIT

_FIT_CONSTANTS_FROM_GAMES = 200
_UNKNOWN_DEVIATION = 350.0
_Z_95 = 1.96


class Certainty(Struct, kw_only=True):
    """What the games say of one entrant, among those that have played. All is None until it has."""

    elo: float | None = None
    """The mean is 0."""
    margin: float | None = None
    """Half the width of the 95% interval."""
    strongest: float | None = None
    """The probability that it is the strongest."""
    best_place: int | None = None
    worst_place: int | None = None
    """Its place by true strength is in this range with a probability of at least 95%."""


class Estimates:
    """The fit, and the normal approximation around it. Arrays are by seed, and hold 0 for the unrated."""

    def __init__(self, crosstable: Crosstable) -> None:
        self._entrants = len(crosstable.points)
        self.crosstable, self._fit = crosstable, _fit(crosstable)
        self._seeds = np.array(self._fit.results.names, np.int64)
        self.rated: NDArray[np.bool] = np.count_nonzero(crosstable.games, axis=1) > 0
        self.elo = self._by_seed(self._fit.estimate.strengths * self._fit.estimate.model.elo_per_strength)

    @cached_property
    def deviations(self) -> Floats:
        return self._by_seed(np.linalg.norm(self._factor, axis=1))

    def covariance(self, among: Ints) -> Floats:
        """Of the ratings of these rated entrants."""
        rows = np.zeros(self._entrants, np.int64)
        rows[self._seeds] = np.arange(len(self._seeds))
        factor = self._factor[rows[among]]
        return factor @ factor.T

    def certainties(self) -> dict[Seed, Json]:
        """The fields of each rated entrant's `Certainty`."""
        if not len(self._seeds):
            return {}
        estimate, draws = self._fit.estimate, min(10_000, max(2000, 240_000 // len(self._seeds)))
        strengths = draw_strengths(self.crosstable, self._seeds, estimate.model, draws)
        places = np.empty(strengths.shape, np.int32)
        np.put_along_axis(places, np.argsort(-strengths), np.arange(1, len(self._seeds) + 1), axis=1)
        # Sorting is quicker here than `np.quantile`.
        error = np.sort(abs(strengths - estimate.strengths), axis=0)[int(0.95 * draws)]
        margins = np.maximum(error * estimate.model.elo_per_strength, _Z_95 * self.deviations[self._seeds])
        strongest = (places == 1).mean(axis=0)
        # Tails of 2% leave room for the approximation, which is a little too sure where all are near equal.
        best, worst = np.sort(places, axis=0)[[int(0.02 * draws), int(0.98 * draws)]]
        columns = self.elo[self._seeds], margins, strongest, best, worst
        rows = zip(*(column.tolist() for column in columns), strict=True)
        figures = (dict(zip(Certainty.__struct_fields__, row, strict=True)) for row in rows)
        return dict(zip(self._seeds.tolist(), figures, strict=True))

    @cached_property
    def _factor(self) -> Floats:
        """Times its own transpose, this is the covariance of the ratings."""
        if not len(self._seeds):
            return np.zeros((0, 0))
        hessian, pairs = self._fit.hessian, self._fit.results.pairs
        within = hessian.centred(linalg.lapack.dtrtri(linalg.cholesky(hessian.lifted()))[0])
        # No game says how groups that never met compare, so each one's mean is as unsure as a sample's.
        sizes = np.asarray(pairs.group_sizes)
        between = (pairs.groups[:, None] == np.arange(len(sizes))) * _UNKNOWN_DEVIATION / np.sqrt(sizes)
        return np.hstack([within * self._fit.estimate.model.elo_per_strength, between - between.mean(axis=0)])

    def _by_seed(self, values: Floats) -> Floats:
        spread = np.zeros(self._entrants)
        spread[self._seeds] = values
        return spread


def expected_score(lead: Floats) -> Floats:
    score: Floats = (1 + np.tanh(lead / ELO_PER_UNIT / 2)) / 2
    return score


def _fit(crosstable: Crosstable) -> bayeselo.Fit[Seed]:
    columns = []
    for outcome, counts in crosstable.as_first.items():
        firsts, seconds = counts.nonzero()
        columns.append((firsts, seconds, np.full(len(firsts), outcome.points[0]), counts[firsts, seconds]))
    results = bayeselo.Results.from_arrays(*map(np.concatenate, zip(*columns, strict=True)))
    if results.games >= _FIT_CONSTANTS_FROM_GAMES:
        with suppress(bayeselo.NoFiniteMaximum):
            fitted = bayeselo.fit(results, advantage="fit", drawelo="auto")
            if fitted.converged:
                return fitted
    # Equal players draw tanh(drawelo / 2) of their games, in natural units.
    draw_share = (results.draws + 1) / (results.games + 4)
    return bayeselo.fit(results, advantage=0, drawelo=2 * ELO_PER_UNIT * math.atanh(min(draw_share, 0.95)))
