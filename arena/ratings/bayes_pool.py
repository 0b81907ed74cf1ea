"""A league's games as totals for each pair, and the BayesElo fit that follows them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from statistics import NormalDist

import numpy as np

import bayeselo
from arena.model import Entrant
from arena.ratings.bayes_bounds import Bounds
from arena.ratings.bayes_versions import lineages, long_ones, with_virtual_games
from arena.ratings.results import Constants, Counted
from arena.ratings.standings import Estimate
from bayeselo.arrays import Floats, Ints
from bayeselo.finite import require_maximum
from bayeselo.fitting import search
from bayeselo.ratings import shown_elo
from bayeselo.settings import Constant, Drawelo, Settings

_Wanted = tuple[Constant, Drawelo]
_Games = Counter[tuple[int, int, float]]


class Pool:
    """A league's pair totals and their fit. Only NumPy goes through all the pairs, never a Python loop."""

    def __init__(self) -> None:
        self.fitted = False
        """Whether the constants in force were fitted."""
        self.groups: dict[Entrant, int] = {}
        """The group of everyone who was last rated."""
        self._numbers: dict[Entrant, int] = {}
        self._results: bayeselo.Results[int] = bayeselo.Results.from_games([])
        self._added: _Games = Counter()
        self._removed: _Games = Counter()
        self._entrants: list[Entrant] = []
        """Those in the last fit, in its order."""
        self._lineages: list[list[int]] = []
        self._fit = bayeselo.fit(self._results)
        self._is_warm = False
        """Whether the next fit may start from the last."""
        self._rated = self._fit
        """The last fit, with any anchors at their given ratings."""
        self._earlier: bayeselo.Fit[int] | None = None
        """The one that was rated before, unless a game has been removed since."""
        self._elo: Floats
        self._bounds: Bounds

    @property
    def games(self) -> int:
        return self._results.games

    @property
    def constants(self) -> Constants:
        return Constants(self._fit.advantage, self._fit.drawelo)

    @property
    def lineages(self) -> list[tuple[int, list[Entrant]]]:
        """Each bot's or human's versions within one group of the last fit, oldest first, with that group."""
        groups = self._results.pairs.groups.tolist()
        return [(groups[places[0]], [self._entrants[each] for each in places]) for places in self._lineages]

    def add(self, counts: Iterable[Counted]) -> None:
        for first, second, score, games in counts:
            self._added[self._number(first), self._number(second), score] += games

    def remove(self, counted: Counted) -> None:
        first, second, score, games = counted
        self._removed[self._number(first), self._number(second), score] += games

    def refit(self, wanted: _Wanted, fallback: tuple[float, float], fit_from_games: int) -> None:
        """Fits again, with the `wanted` advantage and drawelo if there are games enough for a finite fit."""
        is_warm = self._is_warm and not self._removed
        self._is_warm, self._earlier = False, self._rated if is_warm else None
        self._results += _as_results(self._added)
        if self._removed:
            self._results = _without(self._results, self._removed)
        self._added, self._removed = Counter(), Counter()
        known = list(self._numbers)
        self._entrants = [known[number] for number in self._results.names]
        self._lineages = lineages(self._entrants, self._results)
        long = long_ones(self._lineages)

        def fit(advantage: Constant, drawelo: Drawelo) -> bayeselo.Fit[int]:
            last, settings = self._fit, Settings(advantage, drawelo)
            is_alike = (last.settings.advantage, last.settings.drawelo) == (advantage, drawelo)
            start = last.estimate if is_warm and is_alike else None
            if not long:
                return search(self._results, settings, start)
            require_maximum(self._results, settings)
            with_prior = with_virtual_games(self._results, long)
            similar = self._earlier.hessian if self._earlier else None
            return search(with_prior, Settings(advantage, drawelo, prior=0), start, similar)

        found = None
        if self.games >= max(1, fit_from_games) and {"fit", "auto"} & set(wanted):
            with suppress(bayeselo.NoFiniteMaximum):
                found = fit(*wanted)
        self._fit = found if found is not None and found.converged else fit(*fallback)
        self.fitted = self._fit is found
        self._is_warm = bool(self._entrants)

    def rate(
        self, mean: float, confidence: float, held: Iterable[Entrant], given: Mapping[Entrant, float]
    ) -> None:
        """Rates the fit around the `given` ratings. In a group with none, those of `held` have that mean."""
        self._rated = self._fit.holding({self._numbers[entrant]: elo for entrant, elo in given.items()})
        self._elo = shown_elo(self._rated, mean, {self._numbers[entrant] for entrant in held})
        self._bounds = Bounds(self._rated, self._lineages, confidence, self._earlier)
        self.groups = dict(zip(self._entrants, self._rated.groups.tolist(), strict=True))

    def estimates(self, entrants: Sequence[Entrant], bound_weight: float) -> dict[Entrant, Estimate]:
        places = self._places(entrants)
        columns = self._elo[places], self._bounds.of(places), self._results.games_by_player[places]
        return {
            entrant: Estimate(elo - bound_weight * bound, elo, bound, int(games), self.groups[entrant])
            for entrant, elo, bound, games in zip(entrants, *(each.tolist() for each in columns), strict=True)
        }

    def bounds_among(self, entrants: Sequence[Entrant], confidence: float) -> list[float]:
        """Each one's bound, measured from a mean of theirs in which each weighs as much as its games.

        In the plain mean, the doubt about one that has few games would be part of every other's bound.
        """
        places = self._places(entrants)
        covariance, games = self._rated.covariance(places), self._results.games_by_player[places]
        weights = games / games.sum()
        variances = covariance.diagonal() - 2 * covariance @ weights + weights @ covariance @ weights
        unit = NormalDist().inv_cdf((1 + confidence) / 2) * self._rated.estimate.model.elo_per_strength
        bounds: list[float] = (unit * np.sqrt(variances.clip(0))).tolist()
        return bounds

    def superiority(self, entrant: Entrant, other: Entrant) -> float:
        return float(self._rated.superiorities(self._places([entrant, other]))[0, 1])

    def _places(self, entrants: Iterable[Entrant]) -> Ints:
        """Their positions in the last fit."""
        return np.array([self._results.numbers[self._numbers[entrant]] for entrant in entrants], np.int64)

    def _number(self, entrant: Entrant) -> int:
        return self._numbers.setdefault(entrant, len(self._numbers))


def _as_results(games: _Games) -> bayeselo.Results[int]:
    return bayeselo.Results.from_games((*game, count) for game, count in games.items())


def _without(results: bayeselo.Results[int], removed: _Games) -> bayeselo.Results[int]:
    """Recounts the totals without some games, so that a pair or a player left with none drops out."""
    merged = results + _as_results(removed)
    if len(merged.pairs) != len(results.pairs):
        raise ValueError("a game was removed that had never been added")
    counts = 2 * results.counts - merged.counts
    cell, pair = counts.nonzero()
    names = np.array(results.names)
    one, other = names[results.pairs.first[pair]], names[results.pairs.second[pair]]
    # The six cells are the wins, draws and losses of `one` in the first seat, and then in the second.
    leads = cell < 3
    scores = np.array([1, 0.5, 0, 0, 0.5, 1])[cell]
    return bayeselo.Results.from_arrays(
        np.where(leads, one, other), np.where(leads, other, one), scores, counts[cell, pair]
    )
