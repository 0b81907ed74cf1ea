"""Where a search for the maximum stands."""

from dataclasses import dataclass

from bayeselo.arrays import Floats
from bayeselo.model import Model


@dataclass(frozen=True, eq=False)
class Estimate:
    strengths: Floats
    model: Model
    iterations: int = 0
    converged: bool = False
