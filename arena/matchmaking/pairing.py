"""From the entrants with a free slot to the games that start now."""

import math
from bisect import insort
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from arena.matchmaking.history import Pair, PairHistory, PairRecord, pair_of
from arena.matchmaking.information import NO_STRENGTHS, Strengths, information_gain
from arena.matchmaking.settings import ScheduleSettings
from arena.model import MAX_SLOTS, Account, Entrant, Kind


class Seeker(NamedTuple):
    """An entrant that is present, ranked and not paused, with at least one free slot."""

    entrant: Entrant
    free_slots: int
    waiting_since: float
    share: int = MAX_SLOTS
    """The most of its slots that accounts which share a person may hold while it has other opponents."""
    held: Mapping[Account, int] = MappingProxyType({})
    """How many each account holds now."""


class Lineup(NamedTuple):
    first: Entrant
    second: Entrant


def pair(
    seekers: Iterable[Seeker],
    history: PairHistory,
    settings: ScheduleSettings,
    now: float,
    changed: Collection[Entrant],
    estimates: Strengths = NO_STRENGTHS,
    present: Collection[Entrant] = (),
) -> list[Lineup]:
    """The games that start now, in order of service. The arguments are left as they are.

    `present` are all who could be opponents, whether or not they have a free slot.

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
    draft = _Draft(history, settings, now, estimates, dict(free), present)
    while fresh := [entrant for entrant in changed if entrant in free]:
        seeker = queue.pop(0)
        del free[seeker.entrant]
        candidates = (other.entrant for other in queue) if seeker.entrant in changed else fresh
        if (opponent := draft.opponent_for(seeker.entrant, candidates)) is None:
            continue
        draft.add(seeker.entrant, opponent)
        queue.remove(free[opponent])
        for paired in (seeker, free.pop(opponent)):
            if paired.free_slots > 1:
                free[paired.entrant] = paired._replace(free_slots=paired.free_slots - 1, waiting_since=now)
                insort(queue, free[paired.entrant], key=place)
    return draft.pairings


def pair_one(
    seeker: Seeker,
    others: Collection[Seeker],
    history: PairHistory,
    settings: ScheduleSettings,
    now: float,
    estimates: Strengths,
    present: Collection[Entrant],
) -> Lineup | None:
    """Its next game against one of the others, for a caller that keeps an order of service of its own."""
    draft = _Draft(
        history, settings, now, estimates, {each.entrant: each for each in (seeker, *others)}, present
    )
    if (opponent := draft.opponent_for(seeker.entrant, (other.entrant for other in others))) is None:
        return None
    draft.add(seeker.entrant, opponent)
    return draft.pairings[0]


def released(
    seekers: Iterable[Seeker],
    history: PairHistory,
    settings: ScheduleSettings,
    now: float,
    present: Collection[Entrant],
) -> list[Entrant]:
    """Those whose share no longer binds, as their other opponents have left or been played enough."""
    return [
        seeker.entrant
        for seeker in seekers
        if sum(seeker.held.values()) >= seeker.share
        for tied in {history.ties[each] for account in seeker.held for each in history.ties[account]}
        if held_by(tied, seeker.held) >= seeker.share
        and _has_only(seeker.entrant, tied, present, history, settings, now)
    ]


def held_by(accounts: Iterable[Account], held: Mapping[Account, int]) -> int:
    return sum(held.get(account, 0) for account in accounts)


def _has_only(
    entrant: Entrant,
    accounts: Collection[Account],
    present: Iterable[Entrant],
    history: PairHistory,
    settings: ScheduleSettings,
    now: float,
) -> bool:
    """Whether it may play one of these accounts now, and nobody else."""
    own, has_any = history.ties[entrant.account], False
    for other in present:
        if other.account not in own and _due(history.record(pair_of(entrant, other)), settings, now) <= now:
            if other.account not in accounts:
                return False
            has_any = True
    return has_any


def next_due(
    entrant: Entrant, others: Iterable[Entrant], history: PairHistory, settings: ScheduleSettings, now: float
) -> float | None:
    """When the pair limits next let it play one of the others. None if none is a possible opponent."""
    earliest, own = math.inf, history.ties[entrant.account]
    for other in others:
        if other.account not in own:
            earliest = min(earliest, _due(history.record(pair_of(entrant, other)), settings, now))
            if earliest <= now:
                return now
    return None if earliest == math.inf else earliest


def next_rematch(
    entrant: Entrant, others: Iterable[Entrant], history: PairHistory, settings: ScheduleSettings, now: float
) -> float:
    """When the next of its pairs that is waiting out its hour falls due."""
    dues = (_due(history.record(pair_of(entrant, other)), settings, now) for other in others)
    return min((due for due in dues if due > now), default=math.inf)


def _due(record: PairRecord, settings: ScheduleSettings, now: float) -> float:
    # A game dated far ahead was scheduled while the system's clock was wrong.
    if record.games < settings.rush_games or record.last_scheduled_at > now + settings.rematch_seconds:
        return -math.inf
    return record.last_scheduled_at + settings.rematch_seconds


class _Draft:
    """The history as it will stand once the pairings made so far have begun."""

    def __init__(
        self,
        history: PairHistory,
        settings: ScheduleSettings,
        now: float,
        estimates: Strengths,
        seekers: Mapping[Entrant, Seeker],
        present: Collection[Entrant],
    ) -> None:
        self._seekers = seekers
        self._present = present
        self._newly_held: Counter[tuple[Entrant, Account]] = Counter()
        self._estimates = estimates
        self.pairings: list[Lineup] = []
        self._history = history
        self._settings = settings
        self._now = now
        self._records: dict[Pair, PairRecord] = {}
        self._surplus: Counter[Entrant] = Counter()

    def opponent_for(self, entrant: Entrant, candidates: Iterable[Entrant]) -> Entrant | None:
        """The allowed opponent that would tell most about it; of equals, the first."""
        own, chosen, best = self._estimates[entrant], None, -1.0
        tied = self._history.ties[entrant.account]
        for candidate in candidates:
            if candidate.account in tied:
                continue
            record = self._record(pair_of(entrant, candidate))
            if _due(record, self._settings, self._now) > self._now:
                continue
            gain = information_gain(own, self._estimates[candidate], record.games)
            if (
                gain > best
                and self._has_room(entrant, candidate.account)
                and self._has_room(candidate, entrant.account)
            ):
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
        self._newly_held.update([(one, other.account), (other, one.account)])
        self.pairings.append(Lineup(first, second))

    def _has_room(self, entrant: Entrant, account: Account) -> bool:
        seeker, tied = self._seekers[entrant], self._history.ties[account]
        held = sum(seeker.held.get(each, 0) + self._newly_held[entrant, each] for each in tied)
        return held < seeker.share or _has_only(
            entrant, tied, self._present, self._history, self._settings, self._now
        )

    def _record(self, pair: Pair) -> PairRecord:
        return self._records.get(pair) or self._history.record(pair)

    def _first_mover(self, pair: Pair, record: PairRecord) -> Entrant:
        if record.lead:
            return pair[1] if record.lead > 0 else pair[0]
        if record.last_second is not None:
            return record.last_second
        return min(pair, key=lambda entrant: self._history.surplus(entrant) + self._surplus[entrant])
