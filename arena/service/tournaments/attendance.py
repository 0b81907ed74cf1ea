"""How long each absent entrant has been waited for, and when one that let a game fall is offered another.

Times are the steady clock's. None of it is stored, so after a restart everyone has their full time again.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass

from arena.tournaments import Seed

_FIRST_REST_SECONDS = 5
_LONGEST_REST_SECONDS = 600
_OFFERS_WHILE_AWAITED = 10
# Sums of times lose digits, and a wake-up that came too early would be the last.
_SLACK_SECONDS = 1e-3


@dataclass(slots=True)
class Lapse:
    """An entrant's run of games without a result. Until one starts, it is offered them singly."""

    at: float
    is_own_fault: bool
    count: int = 1
    is_offered: bool = False


class Attendance:
    def __init__(self, absence_seconds: float, round_of: Callable[[Seed], int]) -> None:
        self.lapses: dict[Seed, Lapse] = {}
        self._allowed = absence_seconds
        self._round_of = round_of
        self._awaited: Collection[Seed] = ()
        self._waited: defaultdict[Seed, float] = defaultdict(float)
        """It adds up over a round, so coming back for a moment or for one game gains nothing."""
        self._rounds: dict[Seed, int] = {}
        """The round in which each was last awaited."""
        self._counted_until = 0.0

    def note_lapse(self, seed: Seed, now: float, *, is_own_fault: bool) -> None:
        lapse = self.lapses.setdefault(seed, Lapse(now, is_own_fault))
        # Offers that were open side by side are one lapse.
        lapse.count += lapse.is_offered
        lapse.at, lapse.is_offered = now, False
        lapse.is_own_fault |= is_own_fault

    def may_be_offered(self, seed: Seed, now: float) -> bool:
        lapse = self.lapses.get(seed)
        return lapse is None or (not lapse.is_offered and self._retry_at(seed) <= now)

    def unresponsive(self, now: float) -> set[Seed]:
        """Those that count as absent though connected. One that only waits for its next offer does not."""
        at_fault = (seed for seed, lapse in self.lapses.items() if lapse.is_own_fault)
        return {seed for seed in at_fault if not self.may_be_offered(seed, now)}

    def wait_for(self, awaited: Collection[Seed], now: float) -> None:
        """From now on, time runs for these and for nobody else."""
        self.count(now)
        for seed in set(awaited).difference(self._awaited):
            if (number := self._round_of(seed)) != self._rounds.get(seed):
                self._rounds[seed] = number
                self.start_afresh(seed)
        self._awaited = awaited

    def unexcused(self, now: float) -> dict[Seed, int]:
        """Those for whom time is running, with the round of each."""
        return {seed: self._rounds[seed] for seed in self._awaited} if self._counted_until <= now else {}

    def count(self, now: float) -> None:
        for seed in self._awaited:
            self._waited[seed] += max(0, now - self._counted_until)
        self._counted_until = max(self._counted_until, now)

    def excuse(self, since: float, until: float) -> None:
        self.count(since)
        self._counted_until = max(self._counted_until, until)

    def start_afresh(self, seed: Seed) -> None:
        self._waited.pop(seed, None)

    def overdue(self) -> set[Seed]:
        return {seed for seed in self._awaited if self._waited[seed] >= self._allowed}

    def forfeits_at(self, seed: Seed) -> float | None:
        return self._counted_until + self._allowed - self._waited[seed] if seed in self._awaited else None

    def changes_at(self, now: float) -> float:
        times = [*map(self._retry_at, self.lapses), *filter(None, map(self.forfeits_at, self._awaited))]
        return min((at for at in times if at + _SLACK_SECONDS > now), default=math.inf) + _SLACK_SECONDS

    def _retry_at(self, seed: Seed) -> float:
        lapse = self.lapses[seed]
        rest: float = min(_FIRST_REST_SECONDS * 2 ** min(lapse.count - 1, 10), _LONGEST_REST_SECONDS)
        if lapse.is_own_fault and (seed in self._awaited or self._waited[seed]):
            if self._waited[seed] >= self._allowed:
                return math.inf
            rest = min(rest, self._allowed / _OFFERS_WHILE_AWAITED)
        return lapse.at + rest
