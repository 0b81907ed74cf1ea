"""The ratings and bounds that follow from one BayesElo fit, on the scale of the league's anchors."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from statistics import NormalDist

import numpy as np

from arena.model import Entrant
from arena.ratings.bayes import BayesElo
from arena.ratings.bayes_anchors import find_anchors, given_ratings
from arena.ratings.bayes_versions import long_ones, variance_shifts
from arena.ratings.fitted import best_first
from arena.ratings.standings import Estimate
from bayeselo import Fit, Results
from bayeselo.arrays import Floats, Ints
from bayeselo.covariance import LARGEST_EXACT
from bayeselo.intervals import margins
from bayeselo.ratings import shown_elo

# Versions meet only those of their own time, so the Hessian's factors grow with the square of this.
_MOST_LINEAGES = 200
_AT_ONCE = 32
# The error in a variance is about the square of this.
_RESIDUAL = 1e-3


class Ratings:
    """One fit's ratings. Where most entrants are earlier versions, each bound is worked out on demand."""

    def __init__(
        self,
        rules: BayesElo,
        results: Results[Entrant],
        lineages: list[list[int]],
        fit: Fit[Entrant],
        has_fitted_constants: bool,
        earlier: "Ratings | None",
    ) -> None:
        """`earlier` are the last ratings, if games have only been added since."""
        self.fit, self.lineages, self.has_fitted_constants = fit, lineages, has_fitted_constants
        self._rules, self._results = rules, results
        names, groups = results.names, results.pairs.groups.tolist()
        versions = [[names[player] for player in players] for players in lineages]
        given = given_ratings(rules.anchors, versions)
        anchors = find_anchors(rules.anchors, versions)
        self.anchor_notes = _anchor_notes(anchors, rules.mean_rating, given)
        self.anchored = anchored = fit.holding(given)
        """The fit with any anchors at their given ratings."""
        self.groups = dict(zip(names, anchored.groups.tolist(), strict=True))
        # A group with no anchor rests on first versions, which a new version does not change.
        with_anchor = {groups[results.numbers[anchor]] for anchor in anchors}
        firsts = [names[players[0]] for players in lineages if groups[players[0]] not in with_anchor]
        self._elo = shown_elo(anchored, rules.mean_rating, {*anchors, *firsts})
        self._unit = NormalDist().inv_cdf((1 + rules.confidence) / 2) * fit.estimate.model.elo_per_strength
        self._variances = np.full(len(names), np.nan)
        if len(names) > LARGEST_EXACT and len(lineages) <= _MOST_LINEAGES:
            anchored.expect_many_questions(earlier.anchored if earlier else None)
        elif lineages:
            self._variances = (margins(anchored, "covariance", rules.confidence)[0] / self._unit) ** 2

    def estimates(self, entrants: Iterable[Entrant]) -> dict[Entrant, Estimate]:
        """The estimates of those that have played, best first."""
        played = [each for each in entrants if each in self.groups]
        players, weight = self._players(played), self._rules.bound_weight
        columns = self._elo[players], self._bounds(players), self._results.games_by_player[players]
        found = {
            entrant: Estimate(elo - weight * bound, elo, bound, int(games), self.groups[entrant])
            for entrant, elo, bound, games in zip(played, *(each.tolist() for each in columns), strict=True)
        }
        return best_first(found)

    def bounds_among(self, entrants: Sequence[Entrant]) -> list[float]:
        """The bounds of entrants of one group, from a mean of theirs in which each weighs as its games.

        In the plain mean, the doubt about one that has few games would be part of every other's bound.
        """
        players = self._players(entrants)
        covariance, games = self.anchored.covariance(players), self._results.games_by_player[players]
        weights = games / games.sum()
        variances = covariance.diagonal() - 2 * covariance @ weights + weights @ covariance @ weights
        bounds: list[float] = (self._unit * np.sqrt(variances.clip(0))).tolist()
        return bounds

    def superiority(self, entrant: Entrant, other: Entrant) -> float | None:
        if entrant in self.groups and self.groups[entrant] == self.groups.get(other):
            return float(self.anchored.superiorities(self._players([entrant, other]))[0, 1])
        return None

    def _players(self, entrants: Iterable[Entrant]) -> Ints:
        """Their positions in the fit."""
        return np.array([self._results.numbers[entrant] for entrant in entrants], np.int64)

    def _bounds(self, players: Ints) -> Floats:
        missing = players[np.isnan(self._variances[players])]
        for start in range(0, len(missing), _AT_ONCE):
            chosen = missing[start : start + _AT_ONCE]
            self._variances[chosen] = self.anchored.covariance(chosen, _RESIDUAL).diagonal()
        shifts, least = self._shifts[:, players]
        bounds: Floats = self._unit * np.sqrt(np.maximum(self._variances[players] + shifts, least))
        return bounds

    @cached_property
    def _shifts(self) -> Floats:
        if not (long := long_ones(self.lineages)):
            return np.zeros((2, len(self.groups)))
        shifts = np.array(variance_shifts(long, self.anchored))
        if self.anchored.held:
            # These are measured from the anchors, and not from any mean.
            shifts[:, self.anchored.held.linked] = 0
        return shifts


def _anchor_notes(anchors: list[Entrant], mean: float, given: dict[Entrant, float]) -> list[str]:
    def named(anchor: Entrant) -> str:
        return anchor.account.name + (f" v{anchor.version}" if anchor.version else "")

    if anchors:
        return [f"The mean Elo of {', '.join(map(named, anchors))} is held at {mean:,g}."]
    return [f"The Elo of {named(anchor)} is held at {elo:,g}." for anchor, elo in given.items()]
