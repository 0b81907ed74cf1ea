"""From the entrants with a free slot to the games that start now."""

import math
from bisect import insort
from collections import Counter
from collections.abc import Collection, Iterable
from typing import NamedTuple

from arena.matchmaking.history import Pair, PairHistory, PairRecord, pair_of
from arena.matchmaking.information import NO_ESTIMATES, Estimates, information_gain
from arena.matchmaking.settings import ScheduleSettings
from arena.model import Entrant, Kind


class Seeker(NamedTuple):
    """An entrant that is present, ranked and not paused, with at least one free slot."""

    entrant: Entrant
    free_slots: int
    waiting_since: float


class Pairing(NamedTuple):
    first: Entrant
    second: Entrant


def pair(
    seekers: Iterable[Seeker],
    history: PairHistory,
    settings: ScheduleSettings,
    now: float,
    changed: Collection[Entrant],
    estimates: Estimates = NO_ESTIMATES,
) -> list[Pairing]:
    """Every game that may start now, in order of service. The arguments are left as they are.

    Only pairs with a member in `changed` are looked at: the others had their chance at an earlier call.
    That keeps the work for one result in proportion to the entrants, not to the pairs.
    """

    def place(seeker: Seeker) -> tuple[bool, bool, float]:
        # Idle bots have always waited longer than a busy newcomer, which would so never get to choose.
        is_settled = estimates[seeker.entrant].bound <= settings.settled_bound
        gives_way = is_settled and now - seeker.waiting_since < settings.rematch_seconds
        return seeker.entrant.kind is Kind.BOT, gives_way, seeker.waiting_since

    queue = sorted(seekers, key=place)
    free = {seeker.entrant: seeker for seeker in queue}
    draft = _Draft(history, settings, now, estimates)
    while fresh := [entrant for entrant in changed if entrant in free]:
        seeker = queue.pop(0)
        del free[seeker.entrant]
        candidates = (other.entrant for other in queue) if seeker.entrant in changed else fresh
        if (opponent := draft.opponent_for(seeker.entrant, candidates)) is None:
            continue
        draft.add(seeker.entrant, opponent)
        queue.remove(free[opponent])
        for entrant, free_slots, _ in (seeker, free.pop(opponent)):
            if free_slots > 1:
                free[entrant] = Seeker(entrant, free_slots - 1, now)
                insort(queue, free[entrant], key=place)
    return draft.pairings


def next_due(
    entrant: Entrant, others: Iterable[Entrant], history: PairHistory, settings: ScheduleSettings, now: float
) -> float | None:
    """When the pair limits next let it play one of the others. None if none is a possible opponent."""
    earliest = math.inf
    for other in others:
        if other.account != entrant.account:
            earliest = min(earliest, _due(history.record(pair_of(entrant, other)), settings))
            if earliest <= now:
                return now
    return None if earliest == math.inf else earliest


def _due(record: PairRecord, settings: ScheduleSettings) -> float:
    if record.games < settings.rush_games:
        return -math.inf
    return record.last_scheduled_at + settings.rematch_seconds


class _Draft:
    """The history as it will stand once the pairings made so far have begun."""

    def __init__(
        self, history: PairHistory, settings: ScheduleSettings, now: float, estimates: Estimates
    ) -> None:
        self._estimates = estimates
        self.pairings: list[Pairing] = []
        self._history = history
        self._settings = settings
        self._now = now
        self._records: dict[Pair, PairRecord] = {}
        self._surplus: Counter[Entrant] = Counter()

    def opponent_for(self, entrant: Entrant, candidates: Iterable[Entrant]) -> Entrant | None:
        """The allowed opponent that would tell most about it; of equals, the first."""
        own, chosen, best = self._estimates[entrant], None, -1.0
        for candidate in candidates:
            if candidate.account == entrant.account:
                continue
            record = self._record(pair_of(entrant, candidate))
            if _due(record, self._settings) > self._now:
                continue
            if (gain := information_gain(own, self._estimates[candidate], record.games)) > best:
                chosen, best = candidate, gain
        return chosen

    def add(self, one: Entrant, other: Entrant) -> None:
        pair = pair_of(one, other)
        record = self._record(pair)
        first = self._first_mover(pair, record)
        second = other if first == one else one
        self._records[pair] = record.plus(first, second, 1, math.inf, self._now)
        self._surplus[first] += 1
        self._surplus[second] -= 1
        self.pairings.append(Pairing(first, second))

    def _record(self, pair: Pair) -> PairRecord:
        return self._records.get(pair) or self._history.record(pair)

    def _first_mover(self, pair: Pair, record: PairRecord) -> Entrant:
        if record.lead:
            return pair[1] if record.lead > 0 else pair[0]
        if record.last_second is not None:
            return record.last_second
        return min(pair, key=lambda entrant: self._history.surplus(entrant) + self._surplus[entrant])
