"""From the entrants with a free slot to the games that start now."""

import math
from bisect import insort
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

from arena.matchmaking.history import Lineup, Pair, PairHistory, PairRecord, pair_of, pairs_in
from arena.matchmaking.information import NO_STRENGTHS, Strengths, information_gain
from arena.matchmaking.settings import ScheduleSettings
from arena.matchmaking.side_order import in_colour_order, in_side_order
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


@dataclass(frozen=True, slots=True)
class Matchmaker:
    """The ladder's rules of pairing at one moment. It changes nothing that it is given.

    A lineup is a seeker, an opponent with whom it has a game due, and whoever adds most pairs that are due.
    """

    history: PairHistory
    settings: ScheduleSettings
    now: float
    strengths: Strengths = NO_STRENGTHS
    present: Collection[Entrant] = ()
    """All who could be opponents, whether or not they have a free slot."""
    sides: int = 2

    def pair(self, seekers: Iterable[Seeker], changed: Collection[Entrant]) -> list[Lineup]:
        """The games that start now, in order of service.

        Only pairs with a member in `changed` are looked at: the others had their chance at an earlier call.
        That keeps the work for one result in proportion to the entrants, not to the pairs.
        """
        queue = sorted(seekers, key=self._place)
        free = {seeker.entrant: seeker for seeker in queue}
        if self.may_lack_players(each for each in free if each not in changed):
            changed = dict(free)
        draft, lineups, unseated = _Draft(self), [], dict(free)
        while fresh := [free[entrant] for entrant in changed if entrant in free]:
            seeker = queue.pop(0)
            del free[seeker.entrant]
            opponents = queue if seeker.entrant in changed else fresh
            if not (chosen := draft.choose(seeker, opponents, unseated.values())):
                continue
            lineups.append(draft.add(chosen))
            for seated in chosen:
                del unseated[seated.entrant]
                if free.pop(seated.entrant, None):
                    queue.remove(seated)
                if seated.free_slots > 1:
                    again = seated._replace(free_slots=seated.free_slots - 1, waiting_since=self.now)
                    free[seated.entrant] = unseated[seated.entrant] = again
                    insort(queue, again, key=self._place)
        return lineups

    def pair_one(
        self, seeker: Seeker, opponents: Iterable[Seeker], others: Collection[Seeker]
    ) -> Lineup | None:
        """Its next game with one of the opponents, for a caller that keeps an order of service of its own."""
        draft = _Draft(self)
        chosen = draft.choose(seeker, opponents, others)
        return draft.add(chosen) if chosen else None

    def may_lack_players(self, free: Iterable[Entrant]) -> bool:
        """Whether a pair of these may have a game due, and too few others to play it with."""
        untied = (each.account for each in free if len(self.history.ties[each.account]) == 1)
        return self.sides > 2 and len(set(untied)) < self.sides

    def gathered(self, seekers: Iterable[Seeker], coming: Collection[Entrant]) -> list[Entrant]:
        """The seekers that wait together for some of those `coming`, as they are too few for a lineup."""
        fill, free = self.history.ties.fill, [each.entrant for each in sorted(seekers, key=self._place)]
        lineup = fill((), free, self.sides)
        is_short = 1 < len(lineup) < self.sides == len(fill(lineup, coming, self.sides))
        is_due = is_short and any(self.next_due(each, [*free, *coming]) == self.now for each in lineup)
        return lineup if is_due else []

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
        if self.sides == 1:
            return max(self.now, self.solo_due_at(entrant, self.history.record((entrant, entrant))))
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

    def solo_due_at(self, entrant: Entrant, record: PairRecord) -> float:
        """A person's solo games touch nobody else's rating, so they have no limit."""
        return self.due_at(record) if entrant.kind is Kind.BOT else -math.inf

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
        self._sides: Counter[tuple[Entrant, int]] = Counter()

    def choose(self, seeker: Seeker, opponents: Iterable[Seeker], others: Collection[Seeker]) -> list[Seeker]:
        """The seeker, one of the opponents, and enough of the others. Empty if there is no such lineup."""
        rules, entrant = self._rules, seeker.entrant
        if rules.sides == 1:
            is_due = rules.solo_due_at(entrant, self._record((entrant, entrant))) <= rules.now
            return [seeker] if is_due else []
        if (opponent := self._opponent_for(seeker, opponents, others)) is None:
            return []
        chosen = [seeker, opponent]
        return self._filled(chosen, others) if len(chosen) < rules.sides else chosen

    def add(self, chosen: Sequence[Seeker]) -> Lineup:
        entrants = [each.entrant for each in chosen]
        if len(entrants) == 2:
            one, other = entrants
            lineup = in_colour_order(one, other, self._record(pair_of(one, other)), self._games_on)
        else:
            lineup = in_side_order(entrants, self._games_on)
        for first, second in pairs_in(lineup):
            pair = pair_of(first, second)
            self._records[pair] = self._record(pair).plus(first, second, 1, math.inf, self._rules.now)
            self._newly_held.update([(first, second.account), (second, first.account)])
        self._sides.update((entrant, side) for side, entrant in enumerate(lineup))
        return lineup

    def _opponent_for(
        self, seeker: Seeker, candidates: Iterable[Seeker], others: Collection[Seeker]
    ) -> Seeker | None:
        """The allowed opponent that would tell most about it; of equals, the first."""
        rules, chosen, best = self._rules, None, -1.0
        own, tied = rules.strengths[seeker.entrant], self._history.ties[seeker.entrant.account]
        for candidate in candidates:
            record = self._record(pair_of(seeker.entrant, candidate.entrant))
            if candidate.entrant.account in tied or rules.due_at(record) > rules.now:
                continue
            gain = information_gain(own, rules.strengths[candidate.entrant], record.games)
            pair = seeker, candidate
            if gain > best and self._have_room(*pair) and self._can_fill(pair, others):
                chosen, best = candidate, gain
        return chosen

    def _filled(self, chosen: list[Seeker], others: Collection[Seeker]) -> list[Seeker]:
        """Add, one by one, whoever brings most pairs that are due, and then has met the rest least."""
        merits, newcomers = [(0, 0, each) for each in others], chosen
        while len(chosen) < self._rules.sides:
            for member in newcomers:
                tied = self._history.ties[member.entrant.account]
                merits = [self._with(member, *each) for each in merits if each[2].entrant.account not in tied]
            ranked = (each for *_, each in sorted(merits, key=lambda merit: (-merit[0], merit[1])))
            newcomers = [next(each for each in ranked if self._can_fill([*chosen, each], others))]
            chosen = chosen + newcomers
        return chosen

    def _with(self, member: Seeker, pairs_due: int, games: int, other: Seeker) -> tuple[int, int, Seeker]:
        """The other's merit, once its pair with that member of the lineup is counted too."""
        record = self._record(pair_of(member.entrant, other.entrant))
        is_due = self._rules.due_at(record) <= self._rules.now and self._have_room(member, other)
        return pairs_due + is_due, games + record.games, other

    def _can_fill(self, chosen: Sequence[Seeker], others: Collection[Seeker]) -> bool:
        sides, entrants = self._rules.sides, [each.entrant for each in chosen]
        return len(self._history.ties.fill(entrants, (each.entrant for each in others), sides)) == sides

    def _have_room(self, one: Seeker, other: Seeker) -> bool:
        return self._has_room(one, other) and self._has_room(other, one)

    def _has_room(self, seeker: Seeker, opponent: Seeker) -> bool:
        account = opponent.entrant.account
        newly_held = sum(self._newly_held[seeker.entrant, each] for each in self._history.ties[account])
        return self._rules.is_within_share(seeker, account, newly_held)

    def _record(self, pair: Pair) -> PairRecord:
        return self._records.get(pair) or self._history.record(pair)

    def _games_on(self, entrant: Entrant, side: int) -> int:
        return self._history.games_on(entrant, side) + self._sides[entrant, side]
