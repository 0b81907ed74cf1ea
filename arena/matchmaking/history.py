"""What each pair of entrants has played, running games included."""

import math
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from arena.model import Account, Entrant, ScheduledGame

Pair = tuple[Entrant, Entrant]
Lineup = tuple[Entrant, ...]


def pair_of(one: Entrant, other: Entrant) -> Pair:
    return (one, other) if one < other else (other, one)


def pairs_in(lineup: Sequence[Entrant]) -> Iterable[Pair]:
    """The pairs for which a game counts, in the order of their sides. A solo entrant pairs with itself."""
    return combinations(lineup, 2) if len(lineup) > 1 else [(lineup[0], lineup[0])]


class PairRecord(NamedTuple):
    games: int = 0
    lead: int = 0
    """How many more times the pair's lesser entrant, in sort order, has had the earlier side."""
    last_number: float = 0
    last_scheduled_at: float = -math.inf
    last_second: Entrant | None = None

    def plus(self, first: Entrant, second: Entrant, games: int, number: float, at: float) -> "PairRecord":
        """With more games of `first` against `second`, the latest of which has that number and time."""
        lead = self.lead + (games if first < second else -games)
        if number < self.last_number:
            return self._replace(games=self.games + games, lead=lead)
        return PairRecord(self.games + games, lead, number, at, second)


_NEVER_MET = PairRecord()


class Ties(dict[Account, frozenset[Account]]):
    """Gives the accounts that share a person with an account, which is always among them itself."""

    def __missing__(self, account: Account) -> frozenset[Account]:
        alone = self[account] = frozenset([account])
        return alone

    def fill(self, chosen: Sequence[Entrant], others: Iterable[Entrant], sides: int) -> list[Entrant]:
        """The chosen, and others up to that number, so that no two share a person."""
        lineup = list(chosen)
        if len(lineup) < sides:
            barred = set[Account]().union(*(self[each.account] for each in lineup))
            # A team would shut out each of its members.
            for other in sorted(others, key=lambda each: len(self[each.account])):
                if other.account not in barred and len(lineup) < sides:
                    lineup.append(other)
                    barred |= self[other.account]
        return lineup


class PairHistory:
    """Each pair's games. Running ones are kept apart, so that an aborted game leaves no trace."""

    def __init__(self) -> None:
        self.ties = Ties()
        """The pairs that may never play."""
        self._finished: dict[Pair, PairRecord] = {}
        self._running: dict[Pair, list[tuple[Pair, ScheduledGame]]] = {}
        self._sides: Counter[tuple[Entrant, int]] = Counter()

    def record(self, pair: Pair) -> PairRecord:
        record = self._finished.get(pair, _NEVER_MET)
        for seated, scheduled in self._running.get(pair, ()):
            record = record.plus(*seated, 1, scheduled.number, scheduled.scheduled_at)
        return record

    def games_on(self, entrant: Entrant, side: int) -> int:
        return self._sides[entrant, side]

    def next_opening(self, lineup: Sequence[Entrant]) -> int:
        """A number that the first two get twice, once in each order. Pairs start at different numbers."""
        first, second = next(iter(pairs_in(lineup)))
        pair = pair_of(first, second)
        record = self.record(pair)
        times_first = (record.games + (record.lead if first < second else -record.lead)) // 2
        return zlib.crc32(f"{pair[0].account.name}:{pair[1].account.name}".encode()) + times_first

    def add_finished(self, lineup: Sequence[Entrant], games: int, number: int, at: float) -> None:
        """Count so many games of that lineup, the latest of which has that number and time."""
        for first, second in pairs_in(lineup):
            pair = pair_of(first, second)
            self._finished[pair] = self._finished.get(pair, _NEVER_MET).plus(first, second, games, number, at)
        self._count_sides(lineup, games)

    def begin(self, scheduled: ScheduledGame) -> None:
        for seated in pairs_in(scheduled.entrants):
            self._running.setdefault(pair_of(*seated), []).append((seated, scheduled))
        self._count_sides(scheduled.entrants, 1)

    def end(self, scheduled: ScheduledGame, *, counts: bool) -> None:
        for seated in pairs_in(scheduled.entrants):
            pair = pair_of(*seated)
            self._running[pair].remove((seated, scheduled))
            if not self._running[pair]:
                del self._running[pair]
        self._count_sides(scheduled.entrants, -1)
        if counts:
            self.add_finished(scheduled.entrants, 1, scheduled.number, scheduled.scheduled_at)

    def _count_sides(self, lineup: Sequence[Entrant], games: int) -> None:
        for side, entrant in enumerate(lineup):
            self._sides[entrant, side] += games
