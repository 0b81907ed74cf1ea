"""How much of the runners each account holds now, and how much of their time it has had lately."""

import math
from collections import Counter
from collections.abc import Collection
from statistics import median_high

from arena.matchmaking.capacity import share_of
from arena.model import Account

_HALF_LIFE_SECONDS = 3600
_LEAST_SECONDS = 0.01


class CoreShares:
    """The order of accounts that want cores: by how many they hold, and then by their recent use."""

    def __init__(self) -> None:
        self.held: Counter[Account] = Counter()
        """The runners' slots that each account's running games take."""
        self._used: dict[Account, float] = {}
        """A logarithm to the base 2 in which later time weighs more, so that it never needs ageing."""

    def place(self, account: Account) -> tuple[int, float]:
        return self.held[account], self._used.get(account, -math.inf)

    def within_share(self, accounts: Collection[Account], slots: int) -> set[Account]:
        """Those that hold less than their share of the slots, and have had at most twice the usual time."""
        places = {account: self.place(account) for account in accounts}
        most_used = median_high([used for _, used in places.values()] or [0]) + 1
        return {each for each, (held, used) in places.items() if held < share_of(slots) and used <= most_used}

    def charge(self, account: Account, seconds: float, now: float) -> None:
        weighted = math.log2(max(seconds, _LEAST_SECONDS)) + now / _HALF_LIFE_SECONDS
        less, more = sorted([self._used.get(account, -math.inf), weighted])
        self._used[account] = more + math.log2(1 + 2 ** (less - more))
