"""The book of a `bayeselo` league: its games as totals for each pair, and the fit that follows them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace

import bayeselo
from arena.model import Account, Entrant, places_by
from arena.ratings.bayes import BayesElo
from arena.ratings.bayes_ratings import Ratings
from arena.ratings.bayes_versions import lineages_in, long_ones, with_virtual_games
from arena.ratings.fitted import fitted_standings
from arena.ratings.results import Constants, Counted, Facts, Result
from arena.ratings.standings import Estimate, Standings
from arena.ratings.verdicts import PRACTICE, SOLO, TEAMS, Curve, Verdict, set_aside
from bayeselo import Fit, Ranking, Results
from bayeselo.finite import require_maximum
from bayeselo.fitting import search
from bayeselo.settings import Constant, Drawelo, Settings

_Game = tuple[Entrant, Entrant, float] | tuple[tuple[Entrant, ...], tuple[float, ...]]
"""A pair and the first one's score, or a larger lineup and its places."""


class BayesBook:
    """Fits again when it is asked something after a change. Only NumPy goes through all the pairs."""

    def __init__(self, rules: BayesElo, constants: Constants | None) -> None:
        self._rules = rules
        # With no referee, the first seat is as a rule just whoever reported, and mostly the winner.
        self._wanted: tuple[Constant, Drawelo] = (
            0 if constants is None and rules.advantage == "fit" else rules.advantage,
            # Nor are there starting values, so drawelo follows the share of draws from the first game.
            "auto" if constants is None and rules.drawelo == "fit" else rules.drawelo,
        )
        advantage, drawelo = constants or (0.0, 0.0)
        self._fit_from_games = max(1, rules.fit_from_games if constants else 0)
        self._fallback = (
            advantage if rules.advantage == "fit" else rules.advantage,
            drawelo if rules.drawelo == "fit" else rules.drawelo,
        )
        self._results: Results[Entrant] = Results.from_games([])
        self._added = Counter[_Game]()
        self._removed = Counter[_Game]()
        self._latest: Ratings | None = None

    def add_counts(self, counts: Iterable[Counted]) -> None:
        for first, second, score, games in counts:
            self._added[first, second, score] += games

    def add(self, result: Result) -> None:
        self._added.update(_games_in(result))

    def replace(self, old: Result, new: Result) -> None:
        self._removed.update(_games_in(old))
        self.add(new)

    def set_facts(self, facts: Facts) -> None:
        """Does nothing, as this rule set has neither seasons nor tournaments."""

    def verdict(self, result: Result, as_of: float) -> Verdict:
        return _objection(result) or Verdict()

    def history(self, entrant: Entrant, as_of: float) -> tuple[Curve, ...]:
        return ()

    def superiority(self, entrant: Entrant, other: Entrant) -> float | None:
        return self.ratings().superiority(entrant, other)

    def estimates(self, entrants: Iterable[Entrant]) -> dict[Entrant, Estimate]:
        return self.ratings().estimates(entrants)

    def standings(self, as_of: float, versions: Mapping[Account, int] | None = None) -> Standings:
        ratings = self.ratings()
        advantage, drawelo, fitted = ratings.fit.advantage, ratings.fit.drawelo, ratings.has_fitted_constants
        first_move = f"The first move is worth {advantage:.1f} Elo points"
        notes = [
            (first_move if self._results.has_first_move else "A game counts as all the pairs in it,")
            + f" and drawelo is {drawelo:.4g}"
            + (", fitted to these games." if fitted else "."),
            *ratings.anchor_notes,
        ]
        return fitted_standings(
            ratings.estimates,
            ratings.groups,
            versions,
            games_to_list=self._rules.games_to_list,
            games=self._results.games,
            notes=notes,
            figures={"advantage": advantage, "drawelo": drawelo, "fitted": fitted},
        )

    def ratings(self) -> Ratings:
        """The ratings that follow from all that the book has been told."""
        if self._latest and not (self._added or self._removed):
            return self._latest
        # The last fit is a place to start from only if games have been added and none removed.
        earlier = self._latest if self._results.names and not self._removed else None
        self._latest = None
        self._results += _as_results(self._added)
        if self._removed:
            self._results -= _as_results(self._removed)
        self._added, self._removed = Counter(), Counter()
        lineages, found = lineages_in(self._results), None
        long = long_ones(lineages)
        if self._results.games >= self._fit_from_games and {"fit", "auto"} & set(self._wanted):
            with suppress(bayeselo.NoFiniteMaximum):
                found = self._fit(Settings(*self._wanted), long, earlier)
        fit = found if found and found.converged else self._fit(Settings(*self._fallback), long, earlier)
        self._latest = Ratings(self._rules, self._results, lineages, fit, fit is found, earlier)
        return self._latest

    def _fit(self, settings: Settings, long: list[list[int]], earlier: Ratings | None) -> Fit[Entrant]:
        if not self._results.has_first_move:
            settings = replace(settings, advantage=0.0)
        is_alike = earlier and replace(earlier.fit.settings, prior=settings.prior) == settings
        start = earlier.fit.estimate if earlier and is_alike else None
        if not long:
            return search(self._results, settings, start)
        require_maximum(self._results, settings)
        similar = earlier.anchored.hessian if earlier else None
        return search(with_virtual_games(self._results, long), replace(settings, prior=0), start, similar)


def _objection(result: Result) -> Verdict | None:
    if verdict := set_aside(result):
        return verdict
    if result.details.practice:
        return PRACTICE
    if len(result.seats) == 1:
        return SOLO
    return TEAMS if len(result.seats) > 2 and not result.is_ranking else None


def _games_in(result: Result) -> list[_Game]:
    """The result as a game, if it counts."""
    if _objection(result):
        return []
    if result.is_ranking:
        return [(result.lineup, places_by([seat.score for seat in result.seats]))]
    first, second = result.seats
    return [(first.entrant, second.entrant, first.score)]


def _as_results(games: Counter[_Game]) -> Results[Entrant]:
    counted = ((*game, count) if len(game) == 3 else Ranking(*game, count) for game, count in games.items())
    return Results.from_games(counted)
