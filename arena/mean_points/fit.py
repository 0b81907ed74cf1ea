"""The means and their intervals."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from statistics import NormalDist
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from arena.mean_points.model import Games, Solution, linked_groups
from arena.mean_points.noise import by_deal, estimate_noise
from bayeselo.arrays import Floats, Ints

_Name = TypeVar("_Name", bound=Hashable)
_FREEDOM_FOR_DEALS = 10
"""With fewer degrees of freedom, deals say too little about the luck, and games are taken singly."""


class Mean(NamedTuple):
    mean: float
    bound: float
    """Half the width of the interval. It is never 0."""
    games: int
    group: int
    """Entrants of different groups are linked by no chain of games."""


class MeanFit(Generic[_Name]):
    """What each entrant would average if it met all the others equally often, from every side.

    Where it did, that is its plain mean. The arrays are in the order of `names`.
    """

    def __init__(
        self,
        names: Sequence[_Name],
        games: Iterable[tuple[Ints, Floats]],
        confidence: float = 0.95,
        deals: Ints | None = None,
        owner: Callable[[_Name], Hashable] = lambda name: name,
    ) -> None:
        """Fits at least one game, in which each of the names plays. `fit_means` takes plainer input.

        `games` has the positions in `names` and the points, as arrays by game and side, for each number of
        sides. `deals` has a number for each of their seats. Names with one `owner`, as a bot's versions have,
        count as one of the others.
        """
        self.names, size, games = names, len(names), list(games)
        # In units of the largest, so that no finite points overflow when they are squared.
        unit = max(float(abs(points).max()) for _, points in games) or 1.0
        parts = [Games(players, points / unit) for players, points in games]
        players = np.concatenate([part.players.ravel() for part in parts])
        points = np.concatenate([part.points.ravel() for part in parts])
        self.games: Ints = np.bincount(players)
        self.groups = linked_groups(parts, size)
        solution = Solution(parts, size)

        def per_seat(figure: Callable[[Floats], float]) -> float:
            return sum(part.points.size * figure(part.shares) / len(part.shares) for part in parts) / len(
                points
            )

        # Nobody meets itself, so the stronger an entrant is, the weaker its others are.
        together = per_seat(np.sum)
        owners = Counter(group for group, _ in set(zip(self.groups.tolist(), map(owner, names), strict=True)))
        others = np.array([max(1, owners[group] - 1) for group in self.groups.tolist()])
        self._stretch = np.maximum(0, 1 - (together - 1) / others)
        seats = np.bincount(self.groups, self.games)
        level = (np.bincount(self.groups[players], points) / seats)[self.groups]
        # Rounded, so that equal results tie.
        self.means: Floats = unit * (level + self._centred(solution.strengths[:, None])[:, 0]).round(12)

        residuals = np.concatenate([part.residuals(solution.strengths).ravel() for part in parts])
        # A strength uses up one residual of its own player's, and its shares of the others'.
        own = solution.known.shape[1]
        shared = own * (per_seat(lambda shares: np.sum(shares**2)) - 1) + sum(
            len(part.shares) for part in parts
        )
        if deals is not None:
            dealt, sums = by_deal(players, residuals, deals)
            lineups_in_a_deal = max(1, len(players) / len(dealt) / per_seat(np.size))
            if len(dealt) - own - shared / lineups_in_a_deal >= _FREEDOM_FOR_DEALS:
                players, residuals, shared = dealt, sums, shared / lineups_in_a_deal
        spread = float(points.var()) if np.ptp(points) else 1.0
        noise = estimate_noise(players, residuals, own + shared, spread)
        level_errors = np.eye(len(seats))[self.groups] * np.sqrt(max(0, together) / seats)
        errors = np.sqrt(noise.variances)[:, None] * np.hstack([self._centred(solution.known), level_errors])
        errors = np.hstack([errors, np.sqrt(spread) * self._centred(solution.unknown)])
        self._errors, self._unit = errors, unit
        self.bounds: Floats = unit * (noise.quantiles(confidence) * np.linalg.norm(errors, axis=1)).round(12)

    @cached_property
    def by_name(self) -> dict[_Name, Mean]:
        columns = (each.tolist() for each in (self.means, self.bounds, self.games, self.groups))
        return dict(zip(self.names, map(Mean, *columns), strict=True))

    @property
    def factor(self) -> Floats:
        """Times its own transpose, this is the covariance of the means."""
        factor: Floats = self._unit * self._errors
        return factor

    def superiority(self, name: _Name, other: _Name) -> float | None:
        """The likelihood that the first has the higher mean. None if no chain of games links the two."""
        if not {name, other} <= self.by_name.keys() or self.by_name[name].group != self.by_name[other].group:
            return None
        one, two = self.names.index(name), self.names.index(other)
        error = self._unit * float(np.linalg.norm(self._errors[one] - self._errors[two]))
        lead = float(self.means[one] - self.means[two])
        return NormalDist().cdf(lead / error) if error > 1e-9 * self._unit else 0.5

    def _centred(self, columns: Floats) -> Floats:
        """Turns strengths into points above the group's mean, in which each entrant weighs as its games."""
        sums = np.zeros((self.groups.max() + 1, columns.shape[1]))
        np.add.at(sums, self.groups, self.games[:, None] * columns)
        middles = sums / np.bincount(self.groups, self.games)[:, None]
        centred: Floats = self._stretch[:, None] * (columns - middles[self.groups])
        return centred


def fit_means(
    games: Iterable[tuple[Sequence[_Name], Sequence[float]]],
    confidence: float = 0.95,
    deals: Iterable[Hashable] | None = None,
) -> MeanFit[_Name]:
    """Fits games, each given as its lineup and its points by side. Raises ValueError if there are none.

    `deals` names each game's seed, where one was played from several sides so that its luck cancels out.
    """
    games, numbers, deal_numbers = list(games), dict[_Name, int](), dict[Hashable, int]()
    if not games:
        raise ValueError("there are no games to fit")
    by_sides = defaultdict(list)
    for (lineup, points), deal in zip(games, range(len(games)) if deals is None else deals, strict=True):
        players = [numbers.setdefault(name, len(numbers)) for name in lineup]
        by_sides[len(lineup)].append((players, points, deal_numbers.setdefault(deal, len(deal_numbers))))
    columns = [list(zip(*rows, strict=True)) for rows in by_sides.values()]
    arrays = [(np.array(players), np.array(points, float)) for players, points, _ in columns]
    seats = np.concatenate([np.repeat(dealt, len(players[0])) for players, _, dealt in columns])
    return MeanFit(list(numbers), arrays, confidence, seats)
