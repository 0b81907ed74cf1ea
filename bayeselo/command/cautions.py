"""What a reader of the table should know before trusting it."""

import math
from collections.abc import Iterator

import numpy as np

from bayeselo.command.terminal import counted
from bayeselo.fitting import Fit
from bayeselo.likeness import lookalikes

_STANDARD_DEVIATIONS = 3
_DRAW_RATE_GAP = 0.1


def cautions(fit: Fit[str], way_to_fit_drawelo: str) -> Iterator[str]:
    if not fit.converged:
        steps = counted(fit.estimate.iterations, "iteration")
        yield f"the fit did not converge in {steps}, so these ratings are not final"
    sizes = np.bincount(fit.groups)
    if len(sizes) > 1:
        yield (
            f"the players form {len(sizes):,} groups that never met (the largest has {sizes[0]:,}); "
            "each is rated apart, and ratings compare only within a group"
        )
    if fit.results.names and not isinstance(fit.settings.drawelo, str):
        yield from _draw_misfit(fit, way_to_fit_drawelo)
    yield from _near_namesakes(fit.results.names)


def _draw_misfit(fit: Fit[str], remedy: str) -> Iterator[str]:
    games = fit.results.games
    seen, expected = fit.results.draws / games, fit.expected_draws / games
    by_chance = _STANDARD_DEVIATIONS * math.sqrt(expected * (1 - expected) / games)
    # With every game drawn there is no drawelo to offer.
    if seen < 1 and abs(seen - expected) > max(by_chance, _DRAW_RATE_GAP if seen else 0.01):
        yield (
            f"{seen:.0%} of the games were drawn, but drawelo {fit.drawelo:g} expects {expected:.0%}, "
            f"which distorts the gaps between ratings: use {remedy}"
        )


def _near_namesakes(names: tuple[str, ...]) -> Iterator[str]:
    if groups := lookalikes(names):
        (one, other, *_), more = groups[0], sum(len(group) - 1 for group in groups) - 1
        yield (
            "names that differ only in letter case, width or punctuation are rated as two players: "
            f"{one!r} and {other!r}" + (f", and {more:,} more like them" if more else "")
        )
