"""A league's games as totals for each pair, and the BayesElo fit that follows them."""

from collections import Counter
from collections.abc import Iterable
from contextlib import suppress

import numpy as np

import bayeselo
from arena.model import Entrant
from arena.ratings.results import Constants, Counted
from bayeselo.settings import Constant, Presentation

_Wanted = tuple[Constant, Constant]
_Games = Counter[tuple[int, int, float]]


class Pool:
    """Python loops here run over players or over news. Only NumPy goes through all the pairs."""

    def __init__(self) -> None:
        self.fitted = False
        """Whether the constants in force were fitted."""
        self._numbers: dict[Entrant, int] = {}
        self._results: bayeselo.Results[int] = bayeselo.Results.from_games([])
        self._added: _Games = Counter()
        self._removed: _Games = Counter()
        self._fit = bayeselo.fit(self._results)
        self._ratings: bayeselo.Ratings[int]

    @property
    def games(self) -> int:
        return self._results.games

    @property
    def constants(self) -> Constants:
        return Constants(self._fit.advantage, self._fit.drawelo)

    @property
    def entrants(self) -> list[Entrant]:
        """Those in the last fit."""
        return [entrant for entrant, number in self._numbers.items() if number in self._results.numbers]

    def add(self, counts: Iterable[Counted]) -> None:
        for first, second, score, games in counts:
            self._added[self._number(first), self._number(second), score] += games

    def remove(self, counted: Counted) -> None:
        self._removed[self._number(counted.first), self._number(counted.second), counted.score] += (
            counted.games
        )

    def refit(self, wanted: _Wanted, fallback: Constants, fit_from_games: int) -> None:
        """With the `wanted` advantage and drawelo, if there are games enough and they allow a finite fit."""
        before, news = self._results, _as_results(self._added)
        self._results += news
        if self._removed:
            self._results = _without(self._results, self._removed)
        is_warm = self._fit.results is before and not self._removed
        self._added, self._removed = Counter(), Counter()

        def fit(advantage: Constant, drawelo: Constant) -> bayeselo.Fit[int]:
            if is_warm and (self._fit.settings.advantage, self._fit.settings.drawelo) == (advantage, drawelo):
                return self._fit.updated(news)
            return bayeselo.fit(self._results, advantage=advantage, drawelo=drawelo)

        found = None
        if self.games >= max(1, fit_from_games) and "fit" in wanted:
            with suppress(bayeselo.NoFiniteMaximum):
                found = fit(*wanted)
        self._fit = found if found is not None and found.converged else fit(*fallback)
        self.fitted = self._fit is found
        self._results = self._fit.results

    def rate(
        self, mean: float, confidence: float, anchors: Iterable[Entrant]
    ) -> list[tuple[Entrant, bayeselo.Player[int]]]:
        held = [self._numbers[anchor] for anchor in anchors]
        self._ratings = bayeselo.Ratings.of(self._fit, Presentation(mean, "covariance", confidence), held)
        entrants = list(self._numbers)
        return [(entrants[row.name], row) for row in self._ratings]

    def superiority(self, entrant: Entrant, other: Entrant) -> float:
        return self._ratings.superiority(self._numbers[entrant], self._numbers[other])

    def _number(self, entrant: Entrant) -> int:
        return self._numbers.setdefault(entrant, len(self._numbers))


def _as_results(games: _Games) -> bayeselo.Results[int]:
    return bayeselo.Results.from_games((*game, count) for game, count in games.items())


def _without(results: bayeselo.Results[int], removed: _Games) -> bayeselo.Results[int]:
    """Counted afresh, so that a pair or a player left with no games drops out."""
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
