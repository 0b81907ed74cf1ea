"""The entrants' mean points, allowing for whom each met and the sides that it had."""

import numpy as np

from arena.mean_points.fit import fit_means
from arena.tournaments.certainty import Estimates
from arena.tournaments.crosstable import Crosstable
from bayeselo.arrays import Floats

_REFEREE = -1
"""It plays the absent sides, and is fitted as one more entrant, so that meeting it gains nothing."""
_Z_95 = 1.96


class MeanEstimates(Estimates):
    figure, decimals = "mean", 9

    def __init__(self, crosstable: Crosstable) -> None:
        played = sorted((key, outcome) for key, outcome in crosstable.outcomes.items() if outcome.played)
        games = [
            (
                [_REFEREE if side in outcome.absent else seed for side, seed in enumerate(key.lineup)],
                outcome.points,
            )
            for key, outcome in played
        ]
        self._worst = min((min(points) for _, points in games), default=0.0)
        if not games:
            super().__init__(crosstable, np.zeros(0, np.int64), np.zeros(0))
            return
        deals = [key.lap for key, _ in played] if crosstable.terms.shares_chance else None
        self._fit = fit_means(games, deals=deals)
        names = np.array(self._fit.names)
        self._own = names != _REFEREE
        super().__init__(crosstable, names[self._own], self._fit.means[self._own])

    def after_forfeits(self) -> Floats:
        """A forfeit counts as the fewest points that any side has had in a game of the tournament."""
        games, forfeits = self.crosstable.total_games, self.crosstable.total_forfeits
        lost: Floats = np.maximum(0, self.ratings - self._worst) * forfeits / np.maximum(1, games + forfeits)
        return self.ratings - lost

    def _find_factor(self) -> Floats:
        return self._fit.factor.compress(self._own, axis=0)

    def _sample(self, draws: int) -> tuple[Floats, Floats]:
        bounds, deviations = self._fit.bounds[self._own], self.deviations[self._seeds]
        # The bounds allow for the doubt about the variances too, so the draws are widened to match them.
        factor = self._factor * (bounds / np.maximum(_Z_95 * deviations, np.finfo(float).tiny))[:, None]
        # A fixed seed, so that the same games always show the same figures.
        noise = np.random.default_rng(0).standard_normal((draws, factor.shape[1])) @ factor.T
        return self.ratings[self._seeds] + noise, bounds
