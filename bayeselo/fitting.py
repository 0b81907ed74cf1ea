"""The most likely strengths, with no intervals."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Generic, TypeAlias

import numpy as np

from bayeselo import mm, newton
from bayeselo.anchors import HeldPlayers
from bayeselo.arrays import Floats, Ints
from bayeselo.finite import require_maximum
from bayeselo.laplacian import Laplacian
from bayeselo.likelihood import Estimate, Likelihood
from bayeselo.model import ELO_PER_UNIT, Model
from bayeselo.results import Game, Name, Results, Seating
from bayeselo.settings import (
    ADVANTAGE,
    DRAWELO,
    LARGEST_CONSTANT,
    LARGEST_RATING,
    PRIOR,
    Constant,
    Drawelo,
    Method,
    Settings,
    check_range,
)

Games: TypeAlias = Iterable[Game[Name]] | Results[Name]

_MOST_DRAWELO_STEPS = 40


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Generic[Name]):
    results: Results[Name]
    settings: Settings
    likelihood: Likelihood
    estimate: Estimate
    given: Mapping[Name, float] = field(default_factory=dict)
    """The anchors that have a rating of their own."""
    held: HeldPlayers | None = None
    """Those of them who have played."""

    def __post_init__(self) -> None:
        self.estimate.strengths.flags.writeable = False

    @property
    def elo(self) -> dict[Name, float]:
        """Each player's rating, with mean zero in each group that has no given rating."""
        ratings = self.estimate.strengths * self.estimate.model.elo_per_strength
        return dict(zip(self.results.names, ratings.tolist(), strict=True))

    @property
    def advantage(self) -> float:
        return _in_force(self.settings.advantage, self.estimate.model.advantage)

    @property
    def drawelo(self) -> float:
        return _in_force(self.settings.drawelo, self.estimate.model.draw)

    @property
    def converged(self) -> bool:
        return self.estimate.converged

    @property
    def groups(self) -> Ints:
        """Each player's group, numbered from the largest. Ratings compare only within a group."""
        return self.held.groups if self.held else self.results.pairs.groups

    @property
    def expected_draws(self) -> float:
        """How many of the games the fitted model would have drawn."""
        if not self.results.names:
            return 0.0
        chances = self.likelihood.chances(self.estimate.strengths, self.estimate.model)
        games_by_colour = self.results.counts.reshape(2, 3, -1).sum(axis=1)
        return self.results.as_games(float(np.einsum("ij,ij", games_by_colour, chances[:2] - chances[2:])))

    @cached_property
    def hessian(self) -> Laplacian:
        slopes = self.likelihood.slopes(self.estimate.strengths, self.estimate.model)
        return Laplacian(self.results.pairs, slopes.curvature)

    @cached_property
    def _held_hessian(self) -> Laplacian:
        assert self.held is not None
        return self.held.hessian(self.hessian.weights)

    def expect_many_questions(self, earlier: "Fit[Name] | None") -> None:
        """Makes `covariance` quick. Only for a pool that is either well mixed or long and thin.

        `earlier` is the fit before the latest games were added.
        """
        self.hessian.factorise_unless_quick(earlier.hessian if earlier else None)
        if self.held:
            is_alike = earlier and earlier.held and self.held.extends(earlier.held)
            self._held_hessian.factorise_unless_quick(earlier._held_hessian if earlier and is_alike else None)

    def covariance(self, players: Ints, tolerance: float = 1e-8) -> Floats:
        """The covariance of these players' strengths. Only the entries within a group have a meaning."""
        covariance = np.zeros((len(players), len(players)))
        linked = self.held.linked[players] if self.held else np.zeros(len(players), bool)
        if not linked.all():
            units = self.hessian.units(players[~linked])
            covariance[:, ~linked] = self.hessian.solve(units, tolerance)[players]
        if self.held and linked.any():
            units = np.equal.outer(np.arange(len(self.results.names)), players[linked]).astype(float)
            covariance[:, linked] = self.held.solve(self._held_hessian, units, tolerance)[players]
        return covariance

    def superiorities(self, players: Ints) -> Floats:
        """The probability that each row's player is stronger than each column's. NaN across groups."""
        covariance = self.covariance(players)
        spread = covariance.diagonal() + covariance.diagonal()[:, None] - covariance - covariance.T
        strengths, groups = self.estimate.strengths[players], self.groups[players]
        deficits = (strengths - strengths[:, None]) / np.sqrt(2 * np.maximum(spread, np.finfo(float).tiny))
        return np.where(groups == groups[:, None], np.vectorize(math.erfc)(deficits) / 2, np.nan)

    def holding(self, given: Mapping[Name, float]) -> "Fit[Name]":
        """The fit with these players at these ratings. The constants stay as the games alone gave them."""
        for name, rating in given.items():
            check_range(f"the rating of {name!r}", rating, -LARGEST_RATING, LARGEST_RATING)
        played = [name for name in given if name in self.results.numbers]
        if not played:
            return replace(self, given=dict(given)) if given else self
        held = HeldPlayers(self.results.pairs, np.array([self.results.numbers[name] for name in played]))
        strengths = np.array([given[name] for name in played]) / self.estimate.model.elo_per_strength
        start = replace(self.estimate, strengths=held.placed(self.estimate.strengths, strengths))
        estimate = newton.maximise_around(held, self.likelihood, start)
        return replace(self, estimate=estimate, given=dict(given), held=held)

    def updated(self, games: Games[Name]) -> "Fit[Name]":
        """The fit with these games added, searched for from where this one stands."""
        start = self.estimate if self.results.names else None
        return search(self.results + _counted(games), self.settings, start).holding(self.given)


def fit(
    games: Games[Name],
    *,
    advantage: Constant | None = None,
    drawelo: Drawelo | None = None,
    prior: float = PRIOR,
    method: Method = "newton",
    max_iterations: int | None = None,
) -> Fit[Name]:
    """Fit the ratings without intervals, to save time. See `rate` for arguments and errors."""
    results = _counted(games)
    has_colours = results.seating is Seating.COLOURS
    if advantage is None:
        advantage = ADVANTAGE if has_colours else 0.0
    elif advantage != 0 and results.seating is Seating.WINNER_FIRST:
        raise ValueError("a file of winners and losers does not say who moved first, so advantage must be 0")
    if drawelo is None:
        drawelo = DRAWELO if has_colours else "auto"
    return search(results, Settings(advantage, drawelo, prior, method, max_iterations))


def search(
    results: Results[Name],
    settings: Settings,
    start: Estimate | None = None,
    similar: Laplacian | None = None,
) -> Fit[Name]:
    """`similar` is the Hessian before the latest games. If it has been factorised, it shortens the search."""
    if not results.has_first_move:
        settings = replace(settings, advantage=0.0)
        start = start and replace(start, model=replace(start.model, advantage=0.0))
    if settings.drawelo == "auto":
        return replace(_matching_draws(results, settings, start), settings=settings)
    likelihood = Likelihood.of(results, settings.prior)
    if not results.names:
        return Fit(results, settings, likelihood, Estimate(np.empty(0), _first_model(settings), 0, True))
    require_maximum(results, settings)
    if start is None:
        start = _cold_start(likelihood, settings)
    else:
        newcomers = np.zeros(len(results.names) - len(start.strengths))
        start = Estimate(results.pairs.centred(np.append(start.strengths, newcomers)), start.model)
    if settings.method == "newton":
        return Fit(results, settings, likelihood, newton.maximise(likelihood, start, settings, similar))
    return Fit(results, settings, likelihood, mm.maximise(likelihood, start, settings))


def _matching_draws(results: Results[Name], settings: Settings, start: Estimate | None) -> Fit[Name]:
    """The fit that expects as many draws as there were, by the secant method on the log-odds of a draw."""

    def at(draw: float, start: Estimate | None) -> Fit[Name]:
        draw = min(draw, LARGEST_CONSTANT / ELO_PER_UNIT)
        start = start and replace(start, model=replace(start.model, draw=draw))
        return search(results, replace(settings, drawelo=min(draw * ELO_PER_UNIT, LARGEST_CONSTANT)), start)

    def log_odds(draws: float) -> float:
        # No finite drawelo expects every game to be drawn.
        draws = min(draws, results.games - 0.25)
        return math.log(draws / (results.games - draws))

    if not results.draws:
        return at(0, start)
    wanted = between_equals = log_odds(results.draws)
    step = last_miss = 0.0
    for _ in range(_MOST_DRAWELO_STEPS):
        found = at(math.log1p(2 * math.exp(between_equals)), start)
        miss = wanted - log_odds(found.expected_draws)
        if abs(miss) < 1e-7 or (miss > 0 and found.drawelo > LARGEST_CONSTANT - 1) or not found.converged:
            break
        slope = min(max((last_miss - miss) / step, 0.2), 2) if step else 1
        start, step, last_miss = found.estimate, miss / slope, miss
        between_equals += step
    return found


def _counted(games: Games[Name]) -> Results[Name]:
    return games if isinstance(games, Results) else Results.from_games(games)


def _in_force(setting: Drawelo, fitted: float) -> float:
    return fitted * ELO_PER_UNIT if isinstance(setting, str) else float(setting)


def _first_model(settings: Settings) -> Model:
    advantage = 0.0 if isinstance(settings.advantage, str) else settings.advantage
    drawelo = DRAWELO if isinstance(settings.drawelo, str) else settings.drawelo
    return Model(advantage / ELO_PER_UNIT, drawelo / ELO_PER_UNIT)


def _cold_start(likelihood: Likelihood, settings: Settings) -> Estimate:
    model = _first_model(settings)
    if settings.fits_drawelo:
        # Equal players draw tanh(draw / 2) of their games.
        draw_rate = likelihood.draws / (likelihood.weights.sum() - likelihood.draws)
        model = Model(model.advantage, 2 * math.atanh(draw_rate))
    strengths = np.zeros(likelihood.pairs.players)
    for _ in range(2):
        strengths = mm.sweep(likelihood, strengths, model)
    return Estimate(strengths, model)
