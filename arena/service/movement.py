"""How far each rating has moved in the last day."""

import math
from collections import deque

from arena.model import Entrant
from arena.ratings import Row, Standings, Table

_DAY_SECONDS = 24 * 3600
_STEP_SECONDS = 3 * 3600

_Ratings = dict[tuple[str, str, Entrant], float]


class Movement:
    """Compares with the oldest of a few snapshots. A newcomer is compared with its first listed rating."""

    def __init__(self) -> None:
        self._snapshots: deque[tuple[float, _Ratings]] = deque()
        self._latest: _Ratings = {}

    @staticmethod
    def moments(now: float) -> list[float]:
        """The times whose standings, noted in order, give a server that has just started its last day."""
        return [now - seconds for seconds in range(_DAY_SECONDS - 60, 0, -_STEP_SECONDS)]

    @property
    def changes_at(self) -> float:
        is_still = all(ratings == self._latest for _, ratings in self._snapshots)
        return math.inf if is_still else self._snapshots[0][0] + _DAY_SECONDS

    def note(self, standings: Standings, now: float) -> None:
        snapshots = self._snapshots
        while snapshots and snapshots[0][0] + _DAY_SECONDS <= now:
            snapshots.popleft()
        if not snapshots or snapshots[-1][0] + _STEP_SECONDS <= now:
            snapshots.append((now, self._latest))
        earlier = self._latest
        self._latest = {
            (table.name, row.name, row.entrant): row.rating
            for table in standings.tables
            for row in table.rows
            if row.rating is not None
        }
        newcomers = {key: rating for key, rating in self._latest.items() if key not in earlier}
        for _, ratings in snapshots:
            ratings.update(newcomers)

    def of(self, table: Table, row: Row) -> float:
        before = self._snapshots[0][1].get((table.name, row.name, row.entrant)) if self._snapshots else None
        return 0 if before is None or row.rating is None else row.rating - before
