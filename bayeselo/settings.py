"""The choices behind a fit, checked once."""

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

Constant: TypeAlias = float | Literal["fit"]
Drawelo: TypeAlias = Constant | Literal["auto"]
"""With "auto", the model expects as many draws as there were. "fit" counts the prior's virtual draws too."""
Method: TypeAlias = Literal["newton", "mm"]
Intervals: TypeAlias = Literal["exact", "covariance", "variance"]

ADVANTAGE = 32.8
DRAWELO = 97.3
PRIOR = 2.0
CONFIDENCE = 0.95

# At this drawelo, equal players draw all but two games in 100,000.
LARGEST_CONSTANT = 2000.0
LARGEST_RATING = 1e5


@dataclass(frozen=True, slots=True)
class Settings:
    advantage: Constant = ADVANTAGE
    drawelo: Drawelo = DRAWELO
    prior: float = PRIOR
    method: Method = "newton"
    max_iterations: int | None = None

    def __post_init__(self) -> None:
        if not self.fits_advantage:
            check_range("advantage", self.advantage, -LARGEST_CONSTANT, LARGEST_CONSTANT)
        if self.drawelo not in ("fit", "auto"):
            check_range("drawelo", self.drawelo, 0, LARGEST_CONSTANT)
        if self.prior != 0:
            check_range("a prior other than 0", self.prior, 1e-6, 1e6)
        check_choice("method", self.method, get_args(Method))
        if self.max_iterations is not None and self.max_iterations < 1:
            raise ValueError(f"max_iterations must be at least 1, not {self.max_iterations}")

    @property
    def fits_advantage(self) -> bool:
        return self.advantage == "fit"

    @property
    def fits_drawelo(self) -> bool:
        return self.drawelo == "fit"


@dataclass(frozen=True, slots=True)
class Presentation:
    """What turns fitted strengths into a table, apart from the anchors."""

    offset: float = 0.0
    intervals: Intervals = "exact"
    confidence: float = CONFIDENCE

    def __post_init__(self) -> None:
        if not math.isfinite(self.offset):
            raise ValueError(f"offset must be a finite number, not {self.offset}")
        check_choice("intervals", self.intervals, get_args(Intervals))
        if not 0 < self.confidence < 1:
            raise ValueError(f"confidence must lie between 0 and 1, such as 0.95, not {self.confidence:g}")


def check_range(name: str, value: float | str, lowest: float, highest: float) -> None:
    if isinstance(value, str) or not lowest <= value <= highest:
        raise ValueError(f"{name} must be a number from {lowest:g} to {highest:g}, not {value!r}")


def check_choice(name: str, value: str, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
