"""The likelihood of colour pairs under a hypothesis in normalised Elo.

A lead of `d` normalised Elo means that the expected score of a game is d * ln(10) / 800 standard deviations
above a half. The fit is the fixed-point iteration that fishtest and fastchess use, which is due to Michel Van
den Bergh.
"""

import math

from scipy.optimize import brentq

from arena.local.elo import PairCounts

LARGEST_NORMALISED_ELO = 200
_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
_UNSEEN = 1e-3
"""The count given to an outcome that has not been seen, so that no fit rules it out."""
_JUST_INSIDE = 1 - 1e-12
_TOLERANCE = 1e-9
_MOST_ROUNDS = 200


def log_likelihood(pairs: PairCounts, elo: float) -> float:
    """That of the best fit of a pair's five chances, among those in which A has that lead."""
    counts = [pairs.get(score) or _UNSEEN for score in _SCORES]
    deviations = math.sqrt(2) * elo * math.log(10) / 800  # A pair is two games.
    chances = [1 / len(_SCORES)] * len(_SCORES)
    for _ in range(_MOST_ROUNDS):
        before, chances = chances, _refit(counts, chances, deviations)
        if math.dist(before, chances) < _TOLERANCE:
            break
    return sum(count * math.log(chance) for count, chance in zip(counts, chances, strict=True))


def _refit(counts: list[float], chances: list[float], deviations: float) -> list[float]:
    """The best fit under the hypothesis, made linear about the last fit."""
    mean = sum(score * chance for score, chance in zip(_SCORES, chances, strict=True))
    spread = math.sqrt(
        sum((score - mean) ** 2 * chance for score, chance in zip(_SCORES, chances, strict=True))
    )
    gaps = [score - 0.5 - deviations * (spread + (score - mean) ** 2 / spread) / 2 for score in _SCORES]
    terms = list(zip(gaps, counts, strict=True))

    def slope(tilt: float) -> float:
        return sum([count * gap / (1 + tilt * gap) for gap, count in terms])

    tilt = brentq(slope, -_JUST_INSIDE / max(gaps), -_JUST_INSIDE / min(gaps))
    return [count / sum(counts) / (1 + tilt * gap) for gap, count in terms]
