"""A rating over time, as coordinates for an SVG. Both axes run from 0 to 100."""

import math
from collections.abc import Sequence
from typing import TypeVar

from arena.mean_points import figure_text
from arena.model.times import as_datetime
from arena.service.standings.queries import RatingSample

_Item = TypeVar("_Item")

MOST_POINTS = 120
_MOST_GRID_LINES = 5


def thinned(items: Sequence[_Item], keep: Sequence[int] = ()) -> Sequence[_Item]:
    """Evenly, keeping the first, the last, and the indexes in `keep` (at most half of the points)."""
    if len(items) <= MOST_POINTS:
        return items
    kept = set(keep[-MOST_POINTS // 2 :])
    others = MOST_POINTS - len(kept)
    kept.update(index * (len(items) - 1) // (others - 1) for index in range(others))
    return [items[index] for index in sorted(kept)]


class Plot:
    """The lines and labels for one or more samples, which come oldest first."""

    def __init__(self, title: str, samples: Sequence[RatingSample], decimals: int = 0) -> None:
        samples = thinned(samples) if samples[1:] else [samples[0]] * 2
        first, last = samples[0], samples[-1]
        places = range(len(samples)) if first.at == last.at else [each.at - first.at for each in samples]
        across = [100 * place / places[-1] for place in places]
        ratings = [sample.rating for sample in samples]
        intervals = [
            (each.centre, each.bound)
            for each in samples
            if each.centre is not None and each.bound is not None
        ]
        tops = [centre + bound for centre, bound in intervals]
        bottoms = [centre - bound for centre, bound in intervals]
        unit: float = 10**-decimals
        grid = [level * unit for level in _grid(min(ratings + bottoms) / unit, max(ratings + tops) / unit)]

        def height(value: float) -> float:
            return round(100 * (grid[-1] - value) / (grid[-1] - grid[0]), 1)

        def points(values: list[float]) -> list[str]:
            return [f"{x:.1f},{height(value)}" for x, value in zip(across, values, strict=False)]

        pattern = "%Y-%m-%d" if last.at - first.at > 3 * 24 * 3600 else "%Y-%m-%d %H:%M UTC"
        self.times = began, ended = [as_datetime(sample.at).strftime(pattern) for sample in (first, last)]
        self.title = title
        start, end = (figure_text(sample.rating, decimals) for sample in (first, last))
        self.summary = f"Rating from {start} on {began} to {end} on {ended}"
        self.line = " ".join(points(ratings))
        self.elo_line = " ".join(points([centre for centre, _ in intervals]))
        self.band = " ".join(points(tops) + points(bottoms)[::-1])
        self.levels = [(round(level, decimals), height(level)) for level in grid]
        self.last_height = height(last.rating)


def _grid(low: float, high: float) -> range:
    """Round numbers that enclose both."""
    low, high = low - 1, high + 1
    least = max(1, (high - low) / _MOST_GRID_LINES)
    power = 10 ** math.floor(math.log10(least))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= least)
    return range(math.floor(low / step) * step, math.ceil(high / step) * step + 1, step)
