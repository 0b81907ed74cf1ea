"""The entrants' Elo, from the BayesElo fit of their places in the games."""

import math
from contextlib import suppress

import numpy as np
import scipy  # It loads `optimize` at first use, which spares every start of the server.
from scipy import linalg

import bayeselo
from arena.tournaments.certainty import Estimates
from arena.tournaments.crosstable import Crosstable
from arena.tournaments.terms import Seed
from arena.tournaments.true_strengths import draw_strengths
from bayeselo.arrays import Floats, Ints
from bayeselo.model import ELO_PER_UNIT

_FIT_CONSTANTS_FROM_GAMES = 200
_UNKNOWN_DEVIATION = 350.0
_Z_95 = 1.96


class EloEstimates(Estimates):
    figure, decimals = "elo", 2

    def __init__(self, crosstable: Crosstable) -> None:
        self._fit = _fit(crosstable)
        elo = self._fit.estimate.strengths * self._fit.estimate.model.elo_per_strength
        super().__init__(crosstable, np.array(self._fit.results.names, np.int64), elo)

    def after_forfeits(self) -> Floats:
        crosstable, scores = self.crosstable, self.ratings.copy()

        def surplus(elo: float, games: Ints, score: float) -> float:
            return float(games @ expected_score(elo - self.ratings)) - score

        for seed in np.flatnonzero(crosstable.forfeits.any(axis=1) & self.rated):
            played, own = crosstable.games[seed], self.ratings[seed]
            record = played + crosstable.forfeits[seed], surplus(own, played, 0)
            scores[seed] = scipy.optimize.brentq(surplus, own - 20_000, own + 1, args=record)
        return scores

    def _sample(self, draws: int) -> tuple[Floats, Floats]:
        estimate = self._fit.estimate
        strengths = draw_strengths(self.crosstable, self._seeds, estimate.model, draws)
        # Sorting is quicker here than `np.quantile`.
        error = np.sort(abs(strengths - estimate.strengths), axis=0)[int(0.95 * draws)]
        return strengths, np.maximum(
            error * estimate.model.elo_per_strength, _Z_95 * self.deviations[self._seeds]
        )

    def _find_factor(self) -> Floats:
        hessian, pairs = self._fit.hessian, self._fit.results.pairs
        within = hessian.centred(linalg.lapack.dtrtri(linalg.cholesky(hessian.lifted()))[0])
        # No game says how groups that never met compare, so each one's mean is as unsure as a sample's.
        sizes = np.asarray(pairs.group_sizes)
        between = (pairs.groups[:, None] == np.arange(len(sizes))) * _UNKNOWN_DEVIATION / np.sqrt(sizes)
        return np.hstack([within * self._fit.estimate.model.elo_per_strength, between - between.mean(axis=0)])


def expected_score(lead: Floats) -> Floats:
    score: Floats = (1 + np.tanh(lead / ELO_PER_UNIT / 2)) / 2
    return score


def _results(crosstable: Crosstable) -> bayeselo.Results[Seed]:
    if crosstable.terms.sides > 2:
        rankings = []
        for key, outcome in sorted(crosstable.outcomes.items()):
            sides = [side for side in range(len(outcome.points)) if side not in outcome.absent]
            if len(sides) > 1:
                rankings.append(
                    bayeselo.Ranking([key.lineup[at] for at in sides], [-outcome.scores[at] for at in sides])
                )
        return bayeselo.Results.from_games(rankings)
    columns = []
    for score, counts in crosstable.as_first.items():
        firsts, seconds = counts.nonzero()
        columns.append((firsts, seconds, np.full(len(firsts), float(score)), counts[firsts, seconds]))
    return bayeselo.Results.from_arrays(*map(np.concatenate, zip(*columns, strict=True)))


def _fit(crosstable: Crosstable) -> bayeselo.Fit[Seed]:
    results = _results(crosstable)
    if results.games >= _FIT_CONSTANTS_FROM_GAMES:
        with suppress(bayeselo.NoFiniteMaximum):
            fitted = bayeselo.fit(
                results, advantage="fit" if crosstable.terms.sides == 2 else 0, drawelo="auto"
            )
            if fitted.converged:
                return fitted
    # Equal players draw tanh(drawelo / 2) of their games, in natural units.
    draw_share = (results.draws + 1) / (results.games + 4)
    return bayeselo.fit(results, advantage=0, drawelo=2 * ELO_PER_UNIT * math.atanh(min(draw_share, 0.95)))
