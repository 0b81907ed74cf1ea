"""What the ladders have in common: Elo's curve, named ranks, limits and places."""

from bisect import bisect_right
from collections import deque
from collections.abc import Hashable, Iterable, Mapping

from msgspec.structs import replace

from arena.ratings.reporting import folded
from arena.ratings.standings import Row, Table

HOUR = 3600
DAY = 24 * HOUR
WEEK = 7 * DAY


def expected_score(own: float, opponent: float, scale: float) -> float:
    return 1 / (1 + 10 ** min((opponent - own) / scale, 300))


def require_distinct(setting: str, values: Iterable[str | float]) -> None:
    seen = set()
    for value in values:
        key = folded(value) if isinstance(value, str) else value
        if key in seen:
            raise ValueError(f"{setting} has {value!r} twice")
        seen.add(key)


def figure(number: float) -> str:
    return f"{number:,.10g}"


def amount(count: float, noun: str) -> str:
    return f"{figure(count)} {noun}{'s' * (count != 1)}"


class Grades:
    """Ranks or letters, by inclusive lower bound. The lowest also takes whatever is below it."""

    def __init__(self, bounds: Mapping[str, float]) -> None:
        self.labels = sorted(bounds, key=bounds.__getitem__)
        self._bounds = sorted(bounds.values())

    def __str__(self) -> str:
        return ", ".join(
            f"{label} from {figure(bound)}" for label, bound in zip(self.labels, self._bounds, strict=True)
        )

    def label(self, rating: float) -> str:
        return self.labels[self._index(rating)]

    def lower_bound(self, rating: float) -> float:
        return self._bounds[self._index(rating)]

    def _index(self, rating: float) -> int:
        return max(0, bisect_right(self._bounds, rating) - 1)


class Allowance:
    """A limit on each key's uses that are less than `seconds` old. Time must not go back."""

    def __init__(self, limit: int, seconds: float) -> None:
        self._limit = limit
        self._seconds = seconds
        self._uses: deque[tuple[float, Hashable]] = deque()
        self._counts: dict[Hashable, int] = {}

    def use(self, key: Hashable, now: float) -> bool:
        """Takes one use. Returns False, and takes nothing, if the key is at its limit."""
        while self._uses and now - self._uses[0][0] >= self._seconds:
            _, expired = self._uses.popleft()
            if left := self._counts.pop(expired) - 1:
                self._counts[expired] = left
        used = self._counts.get(key, 0)
        if used >= self._limit:
            return False
        self._counts[key] = used + 1
        self._uses.append((now, key))
        return True


def level(rating: float | None) -> float:
    """A rating rounded for comparison, so that the same points, added in another order, tie."""
    return round(rating or 0, 6)


def draw_up(name: str, title: str, rows: Iterable[Row], games: int, games_to_list: int = 1) -> Table:
    """Sorts the rows into listed and unlisted. Equal ratings share a place."""
    by_name = sorted(rows, key=lambda row: (row.name.casefold(), row.entrant))
    qualified = (row for row in by_name if row.games >= games_to_list)
    places: dict[float, int] = {}
    listed = [
        replace(row, rank=places.setdefault(level(row.rating), place))
        for place, row in enumerate(sorted(qualified, key=lambda row: -level(row.rating)), 1)
    ]
    unlisted = sorted((row for row in by_name if row.games < games_to_list), key=lambda row: -row.games)
    return Table(name, title, tuple(listed), tuple(unlisted), games_to_list, games)
