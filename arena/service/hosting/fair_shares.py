"""How much of the runners' time each account has had lately."""

import math
from collections.abc import Callable

import numpy as np

from arena.model import Account

_HALF_LIFE_SECONDS = 3600
_LEAST_SECONDS = 0.01
TWICE = 1
"""The difference in `used` between an account and one that has had twice as much."""


class FairShares:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._used: dict[Account, float] = {}

    def used(self, account: Account) -> float:
        """Only for comparing. It is a logarithm in which later time weighs more, so it never needs ageing."""
        return self._used.get(account, -math.inf)

    def charge(self, account: Account, seconds: float) -> None:
        weighted = math.log2(max(seconds, _LEAST_SECONDS)) + self._now() / _HALF_LIFE_SECONDS
        self._used[account] = float(np.logaddexp2(self.used(account), weighted))
