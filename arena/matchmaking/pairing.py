"""From the entrants with a free slot to the games that start now."""

import math
from bisect import insort
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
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


@dataclass(frozen=True, slots=True)
class Matchmaker:
    """The ladder's rules of pairing at one moment. It changes nothing that it is given."""

    history: PairHistory
    settings: ScheduleSettings
    now: float
    strengths: Strengths = NO_STRENGTHS
    present: Collection[Entrant] = ()
    """All who could be opponents, whether or not they have a free slot."""

    def pair(self, seekers: Iterable[Seeker], changed: Collection[Entrant]) -> list[Lineup]:
        """The games that start now, in order of service.

        Only pairs with a member in `changed` are looked at: the others had their chance at an earlier call.
        That keeps the work for one result in proportion to the entrants, not to the pairs.
        """
        queue = sorted(seekers, key=self._place)
        free = {seeker.entrant: seeker for seeker in queue}
        draft, lineups = _Draft(self), []
        while fresh := [free[entrant] for entrant in changed if entrant in free]:
            seeker = queue.pop(0)
            del free[seeker.entrant]
            candidates = queue if seeker.entrant in changed else fresh
            if (opponent := draft.opponent_for(seeker, candidates)) is None:
                continue
            lineups.append(draft.add(seeker.entrant, opponent.entrant))
            queue.remove(free.pop(opponent.entrant))
            for paired in (seeker, opponent):
                if paired.free_slots > 1:
                    again = paired._replace(free_slots=paired.free_slots - 1, waiting_since=self.now)
                    free[paired.entrant] = again
                    insort(queue, again, key=self._place)
        return lineups

    def pair_one(self, seeker: Seeker, others: Iterable[Seeker]) -> Lineup | None:
        """Its next game against one of the others, for a caller that keeps an order of service of its own."""
        draft = _Draft(self)
        opponent = draft.opponent_for(seeker, others)
        return draft.add(seeker.entrant, opponent.entrant) if opponent else None

    def is_within_share(self, seeker: Seeker, opponent: Account, newly_held: int = 0) -> bool:
        """Whether the opponent may have another of the seeker's slots."""
        tied = self.history.ties[opponent]
        if newly_held + sum(seeker.held.get(each, 0) for each in tied) < seeker.share:
            return True
        others = (each for each in self.present if each.account not in tied)
        return self.next_due(seeker.entrant, others) != self.now

    def is_released(self, seeker: Seeker) -> bool:
        """Whether it may play an account beyond its share, as the others have left or been played enough."""
        if sum(seeker.held.values()) < seeker.share:
            return False
        due = (each.account for each in self.present if self.next_due(seeker.entrant, [each]) == self.now)
        if (account := next(due, None)) is None:
            return False
        tied = self.history.ties[account]
        return sum(seeker.held.get(each, 0) for each in tied) >= seeker.share and tied.issuperset(due)

    def next_due(self, entrant: Entrant, others: Iterable[Entrant]) -> float | None:
        """When the pair limits next let it play one of the others. None if none is a possible opponent."""
        earliest, own = math.inf, self.history.ties[entrant.account]
        for other in others:
            if other.account not in own:
                earliest = min(earliest, self.due_at(self.history.record(pair_of(entrant, other))))
                if earliest <= self.now:
                    return self.now
        return None if earliest == math.inf else earliest

    def next_rematch(self, entrant: Entrant, others: Iterable[Entrant]) -> float:
        """When the next of its pairs that is waiting out its hour falls due."""
        dues = (self.due_at(self.history.record(pair_of(entrant, other))) for other in others)
        return min((due for due in dues if due > self.now), default=math.inf)

    def due_at(self, record: PairRecord) -> float:
        rest = self.settings.rematch_seconds
        # A game dated far ahead was scheduled while the system's clock was wrong.
        if record.games < self.settings.rush_games or record.last_scheduled_at > self.now + rest:
            return -math.inf
        return record.last_scheduled_at + rest

    def _place(self, seeker: Seeker) -> tuple[bool, bool, float]:
        # Idle bots have always waited longer than a busy newcomer, which would so never get to choose.
        is_settled = self.strengths[seeker.entrant].bound <= self.settings.settled_bound
        gives_way = is_settled and self.now - seeker.waiting_since < self.settings.rematch_seconds
        return seeker.entrant.kind is Kind.BOT, gives_way, seeker.waiting_since


class _Draft:
    """The history as it will stand once the pairings made so far have begun."""

    def __init__(self, rules: Matchmaker) -> None:
        self._rules = rules
        self._history = rules.history
        self._newly_held: Counter[tuple[Entrant, Account]] = Counter()
        self._records: dict[Pair, PairRecord] = {}
        self._surplus: Counter[Entrant] = Counter()

    def opponent_for(self, seeker: Seeker, candidates: Iterable[Seeker]) -> Seeker | None:
        """The allowed opponent that would tell most about it; of equals, the first."""
        rules, chosen, best = self._rules, None, -1.0
        own, tied = rules.strengths[seeker.entrant], self._history.ties[seeker.entrant.account]
        for candidate in candidates:
            record = self._record(pair_of(seeker.entrant, candidate.entrant))
            if candidate.entrant.account in tied or rules.due_at(record) > rules.now:
                continue
            gain = information_gain(own, rules.strengths[candidate.entrant], record.games)
            if gain > best and self._has_room(seeker, candidate) and self._has_room(candidate, seeker):
                chosen, best = candidate, gain
        return chosen

    def add(self, one: Entrant, other: Entrant) -> Lineup:
        pair = pair_of(one, other)
        record = self._record(pair)
        first = self._first_mover(pair, record)
        second = other if first == one else one
        self._records[pair] = record.plus(first, second, 1, math.inf, self._rules.now)
        self._surplus[first] += 1
        self._surplus[second] -= 1
        self._newly_held.update([(one, other.account), (other, one.account)])
        return Lineup(first, second)

    def _has_room(self, seeker: Seeker, opponent: Seeker) -> bool:
        account = opponent.entrant.account
        newly_held = sum(self._newly_held[seeker.entrant, each] for each in self._history.ties[account])
        return self._rules.is_within_share(seeker, account, newly_held)

    def _record(self, pair: Pair) -> PairRecord:
        return self._records.get(pair) or self._history.record(pair)

    def _first_mover(self, pair: Pair, record: PairRecord) -> Entrant:
        if record.lead:
            return pair[1] if record.lead > 0 else pair[0]
        if record.last_second is not None:
            return record.last_second
        return min(
            pair,
            key=lambda entrant: (
                self._history.games_on(entrant, 0)
                - self._history.games_on(entrant, 1)
                + self._surplus[entrant]
            ),
        )
