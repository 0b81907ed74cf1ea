"""The beta distribution. SciPy has it too, but takes longer to import than a quick match takes to play."""

import math

_TOLERANCE = 1e-12
_SMALLEST_STEP = 1e-8
_MOST_STEPS = 100
_LARGEST_LOG_ODDS = 36.0
"""Beyond it, a float cannot tell a share from 1."""
_TINY = 1e-300


def beta_cdf(a: float, b: float, x: float) -> float:
    """The regularised incomplete beta function, by its continued fraction and Lentz's method."""
    if not 0 < x < 1:
        return float(x >= 1)
    # The fraction converges quickly only below about the mean.
    if is_mirrored := x > (a + 1) / (a + b + 2):
        a, b, x = b, a, 1 - x
    fraction, upper, lower, step = 1.0, 1.0, 0.0, 0
    while abs(upper * lower - 1) > _TOLERANCE:
        step += 1
        half = step // 2
        factor = -(a + half) * (a + b + half) if step % 2 else half * (b - half)
        term = factor * x / ((a + step - 1) * (a + step))
        upper, lower = (1 + term / upper) or _TINY, 1 / ((1 + term * lower) or _TINY)
        fraction *= upper * lower
    share = _log_odds_density(a, b, x) / (a * fraction)
    return 1 - share if is_mirrored else share


def beta_quantile(a: float, b: float, share: float) -> float:
    """The inverse of `beta_cdf`, by Newton's method on the log-odds.

    It starts at their mode, where the distribution function is steepest, and so never overshoots.
    """
    log_odds = math.log(a / b)
    for _ in range(_MOST_STEPS):
        x = 1 / (1 + math.exp(-log_odds))
        step = (share - beta_cdf(a, b, x)) / _log_odds_density(a, b, x)
        log_odds = min(max(log_odds + step, -_LARGEST_LOG_ODDS), _LARGEST_LOG_ODDS)
        if abs(step) < _SMALLEST_STEP:
            break
    return 1 / (1 + math.exp(-log_odds))


def _log_odds_density(a: float, b: float, x: float) -> float:
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    return math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta)
