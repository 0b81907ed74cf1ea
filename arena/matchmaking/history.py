"""What each pair of entrants has played, running games included."""

import math
import zlib
from collections import Counter
from typing import NamedTuple

from arena.model import Account, Entrant, ScheduledGame

Pair = tuple[Entrant, Entrant]


def pair_of(one: Entrant, other: Entrant) -> Pair:
    return (one, other) if one < other else (other, one)


class PairRecord(NamedTuple):
    games: int = 0
    lead: int = 0
    """How many more times the pair's lesser entrant, in sort order, has had the first move."""
    last_number: float = 0
    last_scheduled_at: float = -math.inf
    last_second: Entrant | None = None

    def plus(self, first: Entrant, second: Entrant, games: int, number: float, at: float) -> "PairRecord":
        """With more games of `first` against `second`, the latest of which has that number and time."""
        lead = self.lead + (games if first < second else -games)
        if number < self.last_number:
            return self._replace(games=self.games + games, lead=lead)
        return PairRecord(self.games + games, lead, number, at, second)

    def plus_game(self, scheduled: ScheduledGame) -> "PairRecord":
        first, second = scheduled.entrants
        return self.plus(first, second, 1, scheduled.number, scheduled.scheduled_at)


_NEVER_MET = PairRecord()


class Ties(dict[Account, frozenset[Account]]):
    """Gives the accounts that share a person with an account, which is always among them itself."""

    def __missing__(self, account: Account) -> frozenset[Account]:
        alone = self[account] = frozenset([account])
        return alone


class PairHistory:
    """Each pair's games. Running ones are kept apart, so that an aborted game leaves no trace."""

    def __init__(self) -> None:
        self.ties = Ties()
        """The pairs that may never play."""
        self._finished: dict[Pair, PairRecord] = {}
        self._running: dict[Pair, list[ScheduledGame]] = {}
        self._surplus: Counter[Entrant] = Counter()

    def record(self, pair: Pair) -> PairRecord:
        record = self._finished.get(pair, _NEVER_MET)
        for scheduled in self._running.get(pair, ()):
            record = record.plus_game(scheduled)
        return record

    def surplus(self, entrant: Entrant) -> int:
        """Games with the first move less games without, against everyone."""
        return self._surplus[entrant]

    def next_opening(self, first: Entrant, second: Entrant) -> int:
        """A number that the pair gets twice, once with each side first. Pairs start at different numbers."""
        pair = pair_of(first, second)
        record = self.record(pair)
        times_first = (record.games + (record.lead if first < second else -record.lead)) // 2
        return zlib.crc32(f"{pair[0].account.name}:{pair[1].account.name}".encode()) + times_first

    def add_finished(self, first: Entrant, second: Entrant, games: int, number: int, at: float) -> None:
        pair = pair_of(first, second)
        self._finished[pair] = self._finished.get(pair, _NEVER_MET).plus(first, second, games, number, at)
        self._count_colours(first, second, games)

    def begin(self, scheduled: ScheduledGame) -> None:
        first, second = scheduled.entrants
        self._running.setdefault(pair_of(first, second), []).append(scheduled)
        self._count_colours(first, second, 1)

    def end(self, scheduled: ScheduledGame, *, counts: bool) -> None:
        first, second = scheduled.entrants
        pair = pair_of(first, second)
        self._running[pair].remove(scheduled)
        if not self._running[pair]:
            del self._running[pair]
        self._count_colours(first, second, -1)
        if counts:
            self.add_finished(first, second, 1, scheduled.number, scheduled.scheduled_at)

    def _count_colours(self, first: Entrant, second: Entrant, games: int) -> None:
        self._surplus[first] += games
        self._surplus[second] -= games
