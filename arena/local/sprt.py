"""Wald's sequential probability ratio test, on colour pairs.

A hypothesis fixes only the expected score. Under each, the chances of a pair's five outcomes are fitted by
maximum likelihood (a generalised SPRT), so nothing is assumed about draws or the first move's advantage.

A lead of `d` normalised Elo means that the expected score of a game is d * ln(10) / 800 standard deviations
above a half. Its fit is the iteration that fishtest and fastchess use, which is due to Michel Van den Bergh.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto

from scipy.optimize import brentq

from arena.local.elo import PAIR_SCORES, PairCounts, mean_score
from arena.model import SetupError
from arena.ratings.mechanics import expected_score

_LARGEST_ELO = 1000
_LARGEST_NORMALISED_ELO = 200
_JUST_INSIDE = 1 - 1e-12
_UNSEEN = 1e-3
"""The count given to an outcome that has not been seen, so that no fit rules it out."""
_TOLERANCE = 1e-9
_MOST_ROUNDS = 200


class SprtVerdict(Enum):
    H0 = auto()
    H1 = auto()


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
        largest = _LARGEST_NORMALISED_ELO if self.is_normalised else _LARGEST_ELO
        if not -largest <= self.elo0 < self.elo1 <= largest:
            raise SetupError(
                f"elo0 ({self.elo0:g}) must be below elo1 ({self.elo1:g}), and both within ±{largest}."
            )
        if not (0 < self.alpha < 0.5 and 0 < self.beta < 0.5):
            raise SetupError("alpha and beta must be above 0 and below 0.5, such as 0.05 for 5%.")

    @property
    def unit(self) -> str:
        return "normalised Elo" if self.is_normalised else "Elo"

    @property
    def limits(self) -> tuple[float, float]:
        """The log-likelihood ratios at which H0 and H1 are accepted."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    @property
    def hypotheses(self) -> str:
        return (
            f"SPRT of H0, that A leads by {self.elo0:g} {self.unit}, against H1, that it leads by "
            f"{self.elo1:g} (alpha {self.alpha:g}, beta {self.beta:g})"
        )

    def log_likelihood_ratio(self, pairs: PairCounts) -> float:
        if self.is_normalised:
            return _normalised_misfit(pairs, self.elo0) - _normalised_misfit(pairs, self.elo1)
        return misfit(pairs, expected_score(self.elo0, 0, 400)) - misfit(
            pairs, expected_score(self.elo1, 0, 400)
        )

    def verdict(self, ratio: float) -> SprtVerdict | None:
        lower, upper = self.limits
        if ratio >= upper:
            return SprtVerdict.H1
        return SprtVerdict.H0 if ratio <= lower else None

    def conclusion(self, verdict: SprtVerdict) -> str:
        if verdict is SprtVerdict.H0:
            return f"H0 accepted, A's lead is under {self.elo1:g} {self.unit}"
        claim = "A is the stronger" if self.elo0 == 0 else f"A's lead is over {self.elo0:g} {self.unit}"
        return f"H1 accepted, {claim}"


def misfit(pairs: PairCounts, expected: float) -> float:
    """How much log-likelihood the best fit loses by having to have that expected score."""
    gaps = {score: score - expected for score in PAIR_SCORES}
    tilt = _tilt(pairs, gaps)
    return sum(count * math.log1p(tilt * gaps[score]) for score, count in pairs.items())


def _normalised_misfit(pairs: PairCounts, elo: float) -> float:
    """As `misfit`, for a lead in normalised Elo. Each round makes that lead linear about the last fit."""
    counts = {score: pairs.get(score) or _UNSEEN for score in PAIR_SCORES}
    deviations = math.sqrt(2) * elo * math.log(10) / 800  # A pair is two games.
    total, chances = sum(counts.values()), dict.fromkeys(counts, 1 / len(counts))
    for _ in range(_MOST_ROUNDS):
        mean = mean_score(chances)
        squares = {score: (score - mean) ** 2 for score in counts}
        spread = math.sqrt(sum(squares[score] * chances[score] for score in counts))
        gaps = {score: score - 0.5 - deviations * (spread + squares[score] / spread) / 2 for score in counts}
        tilt, before = _tilt(counts, gaps), chances
        chances = {score: counts[score] / total / (1 + tilt * gaps[score]) for score in counts}
        if math.dist(before.values(), chances.values()) < _TOLERANCE:
            break
    return sum(count * math.log1p(tilt * gaps[score]) for score, count in counts.items())


def _tilt(counts: PairCounts, gaps: dict[float, float]) -> float:
    """By Lagrange, the best fit whose mean gap is 0 divides each outcome's frequency by 1 + tilt * gap.

    No divisor may be negative, which limits the tilt. At a limit, the fit gives some probability to a pair
    won or lost outright, although none was seen.
    """

    def slope(tilt: float) -> float:
        return sum([count * gaps[score] / (1 + tilt * gaps[score]) for score, count in counts.items()])

    least, most = -_JUST_INSIDE / max(gaps.values()), -_JUST_INSIDE / min(gaps.values())
    if slope(least) <= 0:
        return least
    return most if slope(most) >= 0 else float(brentq(slope, least, most))  # It raises unless it converges.
