"""The beta distribution. SciPy has it too, but takes longer to import than a quick match takes to play."""

import math

_TOLERANCE = 1e-12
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
    log_beta = math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)
    share = math.exp(a * math.log(x) + b * math.log1p(-x) - log_beta) / (a * fraction)
    return 1 - share if is_mirrored else share


def beta_quantile(a: float, b: float, share: float) -> float:
    """The inverse of `beta_cdf`. It bisects the log-odds, which keeps its precision near 0 and 1."""
    low, high = -700.0, 36.0
    while high - low > 1e-8:
        middle = (low + high) / 2
        low, high = (middle, high) if beta_cdf(a, b, 1 / (1 + math.exp(-middle))) < share else (low, middle)
    return 1 / (1 + math.exp(-low))
