"""What a reader of the table should know before trusting it."""

import math
import unicodedata
from collections.abc import Iterator

import numpy as np

from bayeselo.command.terminal import counted
from bayeselo.fitting import Fit

_STANDARD_DEVIATIONS = 3
_DRAW_RATE_GAP = 0.1
# Curly quotes and dashes for straight ones, and characters with no width for nothing.
_TYPOGRAPHY = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2013\u2014", "''\"\"---", "\xad\u200b\u200e\u200f"
)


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
    if fit.results.names and not fit.settings.fits_drawelo:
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
    first_spelling: dict[str, str] = {}
    pairs = [
        (other, name) for name in names if (other := first_spelling.setdefault(_look(name), name)) != name
    ]
    if pairs:
        (other, name), more = pairs[0], len(pairs) - 1
        yield (
            "names that differ only in letter case, width or punctuation are rated as two players: "
            f"{other!r} and {name!r}" + (f", and {more:,} more like them" if more else "")
        )


def _look(name: str) -> str:
    if not name.isascii():
        name = unicodedata.normalize("NFKC", name).translate(_TYPOGRAPHY)
    return name.casefold().rstrip(".,;")
