"""The likelihood of real and virtual games, and its derivatives.

A draw acts as one win for each side, so a pair comes down to four weights:

    0  the first player's wins as White        2  the second player's wins as Black
    1  the first player's wins as Black        3  the second player's wins as White

Each is a two-way contest, in which the second player's chance is 1 / (1 + exp(gap + shift)).
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from bayeselo.arrays import Floats, Ints, split_by
from bayeselo.model import Model
from bayeselo.pairs import Pairs
from bayeselo.results import Results

# How each contest's shift moves with White's advantage and with the draw constant.
SHIFT_PER_CONSTANT = np.array([[1.0, -1.0, 1.0, -1.0], [-1.0, -1.0, 1.0, 1.0]])

_PAIRS_IN_CACHE = 8192
_LARGEST_EXPONENT = 300.0


def shifts(model: Model) -> Floats:
    by_contest: Floats = np.array([model.advantage, model.draw]) @ SHIFT_PER_CONSTANT
    return by_contest


@dataclass(frozen=True, eq=False)
class Estimate:
    """Where a search for the maximum stands."""

    strengths: Floats
    model: Model
    iterations: int = 0
    converged: bool = False


@dataclass(frozen=True, eq=False)
class Slopes:
    """Derivatives of the log-likelihood at one point."""

    gradient: Floats
    """By each player's strength: wins less expected wins."""
    curvature: Floats
    """Minus the second derivative by each pair's gap."""


@dataclass(frozen=True, eq=False)
class Likelihood:
    pairs: Pairs
    weights: Floats
    draws: float
    """Real and virtual."""

    @staticmethod
    def of(results: Results[Any], prior: float) -> "Likelihood":
        pairs, counts = results.pairs, results.counts
        share = prior / 4 / results.weight_by_player
        virtual = share.take(pairs.first)
        virtual += share.take(pairs.second)
        virtual *= results.games_by_pair
        weights = np.empty((4, len(pairs)))
        draws = np.add(counts[1::3], virtual, out=weights[2:])
        total_draws = float(draws.sum())
        np.add(draws, counts[0::3], out=weights[:2])
        weights[2:] += counts[2::3]
        return Likelihood(pairs, weights, total_draws)

    @cached_property
    def wins(self) -> Floats:
        """Each player's total weight of wins."""
        return self.pairs.sum_by_player(self.weights[0] + self.weights[1], self.weights[2] + self.weights[3])

    def slopes(self, strengths: Floats, model: Model) -> Slopes:
        surplus, curvature = np.empty((2, len(self.pairs)))
        for part, chances in self._chances(strengths, model):
            weights = self.weights[:, part]
            expected = weights * chances
            chances *= expected
            total = expected.sum(axis=0)
            np.subtract(total, chances.sum(axis=0), out=curvature[part])
            np.subtract(total, weights[2] + weights[3], out=surplus[part])
        return Slopes(self.pairs.sum_by_player(surplus, -surplus), curvature)

    def chances(self, strengths: Floats, model: Model) -> Floats:
        """The second player's chance in each of the four contests of each pair."""
        return np.concatenate([chances for _, chances in self._chances(strengths, model)], axis=1)

    def by_group(self) -> Iterator[tuple[Ints, "Likelihood"]]:
        """Each connected group's players, and its likelihood in their strengths."""
        groups = self.pairs.groups
        if len(self.pairs.group_sizes) == 1:
            yield np.arange(self.pairs.players), self
            return
        for members, chosen in zip(split_by(groups), split_by(groups[self.pairs.first]), strict=True):
            yield members, Likelihood(self.pairs.within(members, chosen), self.weights[:, chosen], np.nan)

    def _chances(self, strengths: Floats, model: Model) -> Iterator[tuple[slice, Floats]]:
        factors = np.exp(shifts(model))[:, None]
        # One exponential a player is enough, unless a long chain spreads the pool too far for floats.
        powers = np.exp(strengths) if np.abs(strengths).max() < _LARGEST_EXPONENT else None
        for start in range(0, len(self.pairs), _PAIRS_IN_CACHE):
            part = slice(start, start + _PAIRS_IN_CACHE)
            first, second = self.pairs.first[part], self.pairs.second[part]
            if powers is None:
                odds = np.exp(np.minimum(strengths[first] - strengths[second], _LARGEST_EXPONENT))
            else:
                odds = powers.take(first) / powers.take(second)
            chances = factors * odds
            chances += 1
            yield part, np.reciprocal(chances, out=chances)
