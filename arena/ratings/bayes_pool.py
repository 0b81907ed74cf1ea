"""A league's games as totals for each pair, and the BayesElo fit that follows them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress

import numpy as np

import bayeselo
from arena.model import Entrant
from arena.ratings.bayes_versions import bounds_without, lineages, long_ones, with_virtual_games
from arena.ratings.results import Constants, Counted
from arena.ratings.standings import Estimate
from bayeselo.finite import require_maximum
from bayeselo.fitting import search
from bayeselo.settings import Constant, Presentation, Settings

_Wanted = tuple[Constant, Constant]
_Games = Counter[tuple[int, int, float]]


class Pool:
    """A league's pair totals and their fit. Only NumPy goes through all the pairs, never a Python loop."""

    def __init__(self) -> None:
        self.fitted = False
        """Whether the constants in force were fitted."""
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
        self._ratings: bayeselo.Ratings[int]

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

    def refit(self, wanted: _Wanted, fallback: Constants, fit_from_games: int) -> None:
        """Fits again, with the `wanted` advantage and drawelo if there are games enough for a finite fit."""
        is_warm = self._is_warm and not self._removed
        self._is_warm = False
        self._results += _as_results(self._added)
        if self._removed:
            self._results = _without(self._results, self._removed)
        self._added, self._removed = Counter(), Counter()
        known = list(self._numbers)
        self._entrants = [known[number] for number in self._results.names]
        self._lineages = lineages(self._entrants, self._results)
        long = long_ones(self._lineages)

        def fit(advantage: Constant, drawelo: Constant) -> bayeselo.Fit[int]:
            last, settings = self._fit, Settings(advantage, drawelo)
            is_alike = (last.settings.advantage, last.settings.drawelo) == (advantage, drawelo)
            start = last.estimate if is_warm and is_alike else None
            if not long:
                return search(self._results, settings, start)
            require_maximum(self._results, settings)
            return search(
                with_virtual_games(self._results, long), Settings(advantage, drawelo, prior=0), start
            )

        found = None
        if self.games >= max(1, fit_from_games) and "fit" in wanted:
            with suppress(bayeselo.NoFiniteMaximum):
                found = fit(*wanted)
        self._fit = found if found is not None and found.converged else fit(*fallback)
        self.fitted = self._fit is found
        self._is_warm = bool(self._entrants)

    def rate(
        self,
        mean: float,
        confidence: float,
        bound_weight: float,
        held: Iterable[Entrant],
        given: Mapping[Entrant, float],
    ) -> dict[Entrant, Estimate]:
        """Rates the fit around the `given` ratings. In a group with none, those of `held` have that mean."""
        numbers = [self._numbers[entrant] for entrant in held]
        fit = self._fit.holding({self._numbers[entrant]: elo for entrant, elo in given.items()})
        self._ratings = bayeselo.Ratings.of(fit, Presentation(mean, "covariance", confidence), numbers)
        rows = [self._ratings[number] for number in self._results.names]
        bounds = np.array([row.plus for row in rows])
        if long := long_ones(self._lineages):
            from_mean = bounds_without(long, self._fit, bounds, confidence)
            bounds = np.where(fit.held.linked, bounds, from_mean) if fit.held else from_mean
        columns = self._entrants, rows, bounds.tolist(), self._results.games_by_player.tolist()
        return {
            entrant: Estimate(row.elo - bound_weight * bound, row.elo, bound, int(games), row.group)
            for entrant, row, bound, games in zip(*columns, strict=True)
        }

    def superiority(self, entrant: Entrant, other: Entrant) -> float:
        return self._ratings.superiority(self._numbers[entrant], self._numbers[other])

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
