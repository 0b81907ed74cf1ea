"""95% intervals for a mean over a match's rotations, each of which is one observation."""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean, stdev

from arena.local.beta import beta_quantile
from arena.local.elo import CONFIDENCE, estimate

Interval = tuple[float, float]


def points_interval(values: Sequence[float]) -> Interval:
    """Student's interval, from at least two values."""
    freedom = len(values) - 1
    # freedom / (freedom + t²) has a beta distribution. SciPy's t takes longer to import than a quick match.
    share = beta_quantile(freedom / 2, 0.5, 1 - CONFIDENCE)
    margin = math.sqrt(freedom * (1 - share) / share) * stdev(values) / math.sqrt(len(values))
    return fmean(values) - margin, fmean(values) + margin


def score_interval(values: Sequence[float], least: float = 0.0) -> Interval:
    """The interval of a match of two, for values from `least` to 1. A clean sweep does not look certain."""
    found = estimate(Counter((value - least) / (1 - least) for value in values))
    low, high = (least + (1 - least) / (1 + 10 ** (-elo / 400)) for elo in (found.low, found.high))
    return low, high
