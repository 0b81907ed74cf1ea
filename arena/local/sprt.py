"""Wald's sequential probability ratio test, on colour pairs.

A hypothesis fixes only the expected score. Under each, the chances of a pair's five outcomes are fitted by
maximum likelihood (a generalised SPRT), so nothing is assumed about draws or the first move's advantage.
"""

import math
from dataclasses import dataclass

from scipy.optimize import brentq

from arena.local import normalised_elo
from arena.local.elo import PairCounts, expected_score
from arena.local.tally import SprtVerdict

_LARGEST_ELO = 1000
_JUST_INSIDE = 1 - 1e-12


@dataclass(frozen=True, slots=True)
class Sprt:
    elo0: float
    """A's lead under H0, in logistic Elo unless `is_normalised`."""
    elo1: float
    alpha: float
    """The chance of accepting H1 when H0 is true."""
    beta: float
    """The chance of accepting H0 when H1 is true."""
    is_normalised: bool = False

    def __post_init__(self) -> None:
        largest = normalised_elo.LARGEST_NORMALISED_ELO if self.is_normalised else _LARGEST_ELO
        if not -largest <= self.elo0 < self.elo1 <= largest:
            raise ValueError(
                f"elo0 ({self.elo0:g}) must be below elo1 ({self.elo1:g}), and both within ±{largest}."
            )
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise ValueError("alpha and beta must be above 0 and below 0.5, such as 0.05 for 5%.")

    @property
    def unit(self) -> str:
        return "normalised Elo" if self.is_normalised else "Elo"

    @property
    def lower(self) -> float:
        return math.log(self.beta / (1 - self.alpha))

    @property
    def upper(self) -> float:
        return math.log((1 - self.beta) / self.alpha)

    def log_likelihood_ratio(self, pairs: PairCounts) -> float:
        if self.is_normalised:
            h0, h1 = (normalised_elo.log_likelihood(pairs, elo) for elo in (self.elo0, self.elo1))
            return h1 - h0
        return misfit(pairs, expected_score(self.elo0)) - misfit(pairs, expected_score(self.elo1))

    def verdict(self, ratio: float) -> SprtVerdict | None:
        if ratio >= self.upper:
            return SprtVerdict.H1
        return SprtVerdict.H0 if ratio <= self.lower else None


def misfit(pairs: PairCounts, expected: float) -> float:
    """How much log-likelihood the best fit loses by having to have that expected score.

    By Lagrange, that fit divides each outcome's frequency by 1 + tilt * (score - expected), for the tilt
    that makes the loss greatest. No divisor may be negative, which limits the tilt. At a limit, the fit
    gives some probability to a pair won or lost outright, although none was seen.
    """
    gaps = [(score - expected, count) for score, count in pairs.items()]

    def slope(tilt: float) -> float:
        return sum([count * gap / (1 + tilt * gap) for gap, count in gaps])

    least, most = -_JUST_INSIDE / (1 - expected), _JUST_INSIDE / expected
    if slope(least) <= 0:
        tilt = least
    elif slope(most) >= 0:
        tilt = most
    else:
        tilt = brentq(slope, least, most)  # It raises unless it converges.
    return sum(count * math.log1p(tilt * gap) for gap, count in gaps)
