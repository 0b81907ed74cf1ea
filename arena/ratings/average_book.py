"""The book of an `average` league: each game's points, and the fit that follows them."""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from arena.mean_points import decimals_among
from arena.mean_points.fit import MeanFit
from arena.model import Account, Entrant
from arena.ratings.average import Average
from arena.ratings.fitted import best_first, fitted_standings
from arena.ratings.mechanics import amount
from arena.ratings.results import Counted, Facts, Result, unversioned
from arena.ratings.standings import Estimate, Standings
from arena.ratings.verdicts import PRACTICE, Curve, Verdict, set_aside
from bayeselo.arrays import Floats, Ints

_NO_POINTS = Verdict(reason="It has no points, and only points count here.")


class _Games:
    """The games with one number of sides, in flat arrays, since a league may have millions."""

    def __init__(self) -> None:
        self._numbers, self._players, self._points = array("q"), array("q"), array("d")
        self._removed: dict[int, int] = {}
        """By a game's number, how many games there were when it was removed. It may be added again."""

    def add(self, number: int, players: Iterable[int], points: Sequence[float]) -> None:
        self._numbers.append(number)
        self._players.extend(players)
        self._points.extend(points)

    def remove(self, number: int) -> None:
        self._removed[number] = len(self._numbers)

    def as_arrays(self, sides: int) -> tuple[Ints, Floats]:
        """The players and the points, in the games' order, so that the same games give the very same fit."""
        numbers = np.array(self._numbers)
        is_kept = ~np.isin(numbers, list(self._removed))
        for row in np.flatnonzero(~is_kept).tolist():
            is_kept[row] = row >= self._removed[self._numbers[row]]
        rows = np.flatnonzero(is_kept)[np.argsort(numbers[is_kept], kind="stable")]
        return np.array(self._players).reshape(-1, sides)[rows], np.array(self._points).reshape(-1, sides)[
            rows
        ]


class AverageBook:
    """Fits again when it is asked something after a change."""

    def __init__(self, rules: Average) -> None:
        self._rules = rules
        self._players: dict[Entrant, int] = {}
        self._by_sides: defaultdict[int, _Games] = defaultdict(_Games)
        self._games = self._without_points = 0
        self._fit: MeanFit[Entrant] | None = None

    def add_counts(self, counts: Iterable[Counted]) -> None:
        """Does nothing, as totals have no points. This book must be given those games one by one."""

    def add(self, result: Result) -> None:
        if (verdict := self.verdict(result, 0)).counted:
            players = (self._players.setdefault(seat.entrant, len(self._players)) for seat in result.seats)
            points = [seat.points or 0.0 for seat in result.seats]
            self._by_sides[len(points)].add(result.number, players, points)
        self._count(verdict, 1)

    def replace(self, old: Result, new: Result) -> None:
        if (verdict := self.verdict(old, 0)).counted:
            self._by_sides[len(old.seats)].remove(old.number)
        self._count(verdict, -1)
        self.add(new)

    def set_facts(self, facts: Facts) -> None:
        """Does nothing, as this rule set has neither seasons nor tournaments."""

    def verdict(self, result: Result, as_of: float) -> Verdict:
        if verdict := set_aside(result):
            return verdict
        if result.details.practice:
            return PRACTICE
        return _NO_POINTS if any(seat.points is None for seat in result.seats) else Verdict()

    def history(self, entrant: Entrant, as_of: float) -> tuple[Curve, ...]:
        return ()

    def superiority(self, entrant: Entrant, other: Entrant) -> float | None:
        return fit.superiority(entrant, other) if (fit := self._fitted()) else None

    def estimates(self, entrants: Iterable[Entrant]) -> dict[Entrant, Estimate]:
        if not (fit := self._fitted()):
            return {}
        decimals = decimals_among((each.mean, each.bound) for each in fit.by_name.values())
        weight, found = self._rules.bound_weight, {}
        for entrant in fit.by_name.keys() & entrants:
            mean, bound, games, group = fit.by_name[entrant]
            found[entrant] = Estimate(mean - weight * bound, None, bound, games, group, mean, decimals)
        return best_first(found)

    def standings(self, as_of: float, versions: Mapping[Account, int] | None = None) -> Standings:
        means = fit.by_name if (fit := self._fitted()) else {}
        left_out = f"Left out for having no points: {amount(self._without_points, 'game')}."
        return fitted_standings(
            self.estimates,
            {entrant: each.group for entrant, each in means.items()},
            versions,
            games_to_list=self._rules.games_to_list,
            games=self._games,
            notes=[left_out] if self._without_points else [],
            figures={},
        )

    def _count(self, verdict: Verdict, change: int) -> None:
        if verdict.counted:
            self._games += change
            self._fit = None
        elif verdict is _NO_POINTS:
            self._without_points += change

    def _fitted(self) -> MeanFit[Entrant] | None:
        if self._games and not self._fit:
            parts = [games.as_arrays(sides) for sides, games in sorted(self._by_sides.items())]
            seats = sum(np.bincount(players.ravel(), minlength=len(self._players)) for players, _ in parts)
            names = sorted(
                entrant for entrant, games in zip(self._players, np.asarray(seats), strict=True) if games
            )
            positions = np.zeros(len(self._players), np.int64)
            positions[[self._players[name] for name in names]] = np.arange(len(names))
            games = [(positions[players], points) for players, points in parts if len(players)]
            self._fit = MeanFit(names, games, self._rules.confidence, owner=unversioned)
        return self._fit
