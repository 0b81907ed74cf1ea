"""How far each rating has moved in the last day."""

import math
from collections import deque

from arena.model import Entrant
from arena.ratings import Row, Standings, Table
from arena.store.profiles import Trails

DAY_SECONDS = 24 * 3600
_STEP_SECONDS = 3 * 3600

_Ratings = dict[tuple[str, str, Entrant], float]


class Movement:
    """Compares with the oldest of a few snapshots. A newcomer is compared with its first listed rating."""

    def __init__(self) -> None:
        self._snapshots: deque[tuple[float, _Ratings]] = deque()
        self._latest: _Ratings = {}
        self.began = math.inf
        """When it first noted standings."""

    @staticmethod
    def moments(now: float) -> list[float]:
        """The times whose standings, noted in order, give a server that has just started its last day."""
        return [now - seconds for seconds in range(DAY_SECONDS - 60, 0, -_STEP_SECONDS)]

    @property
    def changes_at(self) -> float:
        is_still = all(ratings == self._latest for _, ratings in self._snapshots)
        return math.inf if is_still else self._snapshots[0][0] + DAY_SECONDS

    def note(self, standings: Standings, now: float) -> None:
        snapshots, self.began = self._snapshots, min(self.began, now)
        while snapshots and snapshots[0][0] + DAY_SECONDS <= now:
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

    def recall(self, table: Table, trails: Trails, now: float) -> None:
        """Fills in the last day up to when it `began`, for ratings whose past only samples hold."""
        for moment in reversed([moment for moment in self.moments(now) if moment < self.began]):
            ratings = dict(self._snapshots[0][1])
            for row in table.rows:
                # One that has not been sampled since has hardly played, and its sample may be weeks old.
                if (trail := trails.get(row.entrant)) and trail[-1][0] > moment:
                    by_then = (rating for at, rating in reversed(trail) if at <= moment)
                    ratings[table.name, row.name, row.entrant] = next(by_then, trail[0][1])
            self._snapshots.appendleft((moment, ratings))

    def of(self, table: Table, row: Row) -> float:
        before = self._snapshots[0][1].get((table.name, row.name, row.entrant)) if self._snapshots else None
        return 0 if before is None or row.rating is None else row.rating - before
