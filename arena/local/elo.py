"""A rating difference from the results of colour pairs.

The two games of a pair share an opening and swap sides, so they are one observation and not two.
Differences are in logistic Elo: a lead of `d` expects a score of 1 / (1 + 10^(-d / 400)).
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass

from arena.local.beta import beta_cdf, beta_quantile

PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
PairCounts = Mapping[float, float]
"""By A's share of a pair's points, how many pairs ended so."""

CONFIDENCE = 0.95
PAIRS_FOR_AN_INTERVAL = 8


@dataclass(frozen=True, slots=True)
class EloDifference:
    elo: float
    low: float
    """Infinite if A lost every game, which sets no limit to how much weaker it is."""
    high: float
    """Infinite if A won every game."""
    superiority: float
    """The probability that A is the stronger."""


def elo_of(score: float) -> float:
    return 400 * math.log10(score / (1 - score))


def mean_score(pairs: PairCounts) -> float:
    return sum(score * count for score, count in pairs.items()) / sum(pairs.values())


def estimate(pairs: PairCounts) -> EloDifference:
    """Estimates A's lead in Elo from at least one pair.

    The interval and the likelihood of superiority allow for one more pair won and one more lost, which
    keeps a sample without variance from looking certain.
    """
    observed = mean_score(pairs)
    points_for, points_against = _posterior(pairs, won=1, lost=1)
    # In a rout or a tiny sample the imagined pairs would outweigh real ones, and pull the far limits in.
    trust = 2 * sum(pairs.values()) / (sum(pairs.values()) + 1)
    for_low = _posterior(pairs, won=min(1, trust * observed), lost=1) if observed > 0 else None
    for_high = _posterior(pairs, won=1, lost=min(1, trust * (1 - observed))) if observed < 1 else None
    tail = (1 - CONFIDENCE) / 2
    # A clean sweep has no finite Elo. It is shown as the next best score, which has one draw in it.
    one_draw = 0.25 / sum(pairs.values())
    return EloDifference(
        elo=elo_of(min(max(observed, one_draw), 1 - one_draw)),
        low=elo_of(beta_quantile(*for_low, tail)) if for_low else -math.inf,
        high=elo_of(beta_quantile(*for_high, 1 - tail)) if for_high else math.inf,
        superiority=beta_cdf(points_against, points_for, 0.5),
    )


def _posterior(pairs: PairCounts, *, won: float, lost: float) -> tuple[float, float]:
    """The parameters of a beta distribution for A's expected score, from a prior of so many pairs.

    The chances of a pair's five outcomes have a Dirichlet posterior. This has its score's mean and variance.
    """
    counts = {**pairs, 0.0: pairs.get(0, 0) + lost, 1.0: pairs.get(1, 0) + won}
    total, mean = sum(counts.values()), mean_score(counts)
    variance = sum(count * (score - mean) ** 2 for score, count in counts.items()) / (total * (total + 1))
    weight = mean * (1 - mean) / variance - 1
    return mean * weight, (1 - mean) * weight
