"""Each entrant's mean points, allowing for whom it met and the sides that it had. Pure, and needs no SciPy.

Import `fit` only when it is needed, since it brings in NumPy.
"""

import math
from collections.abc import Iterable
from statistics import median

_MOST_DECIMALS = 12


def decimals_for(bound: float) -> int:
    """The decimals that show a bound to two digits. They suit the figure that it bounds as well."""
    if not 0 < bound < math.inf:
        return 0
    return min(max(0, 1 - math.floor(math.log10(bound))), _MOST_DECIMALS)


def decimals_among(intervals: Iterable[tuple[float, float]]) -> int:
    """The decimals for a table of means and their bounds. No mean gets more than five digits."""
    if not (intervals := list(intervals)):
        return 0
    largest = max(abs(mean) for mean, _ in intervals)
    return decimals_for(max(median(bound for _, bound in intervals), largest / 1000))


def figure_text(value: float, decimals: int = 0) -> str:
    """A rating, an Elo, a mean or a bound, as it is shown."""
    return f"{value:z.{decimals}f}"
