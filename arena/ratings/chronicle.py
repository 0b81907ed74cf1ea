"""The book of any rule set that goes through results one by one, in the order they were played."""

import math
import pickle
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from operator import attrgetter
from typing import NamedTuple, Protocol, runtime_checkable

from msgspec.structs import replace

from arena.model import Account, Entrant
from arena.ratings.results import Facts, Result, State, unversioned
from arena.ratings.standings import Standings
from arena.ratings.verdict_log import VerdictLog
from arena.ratings.verdicts import NOT_YET_PLAYED, Change, Curve, Point, Verdict, set_aside

# Snapshots lie at least this far apart, and further if they are large, which bounds their share of memory.
_RESULTS_PER_SNAPSHOT = 1000
_SNAPSHOT_BYTES_PER_RESULT = 20

_order = attrgetter("played_at", "number")


class Ladder(Protocol):
    """The ratings after some results. It must pickle, and should not grow with their number."""

    def play(self, result: Result) -> Verdict:
        """Apply the next result. It is confirmed, and neither void nor no contest."""

    def standings(self, as_of: float) -> Standings:
        """The standings at or after the last result's time. This must change nothing."""


@runtime_checkable
class WithSeasons(Protocol):
    def end_season(self, at: float) -> tuple[Change, ...]: ...


@runtime_checkable
class WithAbandonMarks(Protocol):
    def mark_contested(self, result: Result) -> None:
        """Takes the place of `play` for a disputed result that has a `contested_leaver`."""


@runtime_checkable
class WithDecay(Protocol):
    def decay_steps(
        self, entrant: Entrant, since: Iterable[Result], start: Point, end: Point
    ) -> Iterator[Point]:
        """Both ends of each fall between two points. `since` starts at the row's last rated result."""


class _SeasonEnd(NamedTuple):
    played_at: float
    number: float = -math.inf


class _Snapshot(NamedTuple):
    position: int
    ladder: bytes


class Chronicle:
    """A book that plays results in order. A late result, a void or a look back replays from a snapshot."""

    def __init__(self, new_ladder: Callable[[Facts], Ladder]) -> None:
        """`new_ladder` makes an empty ladder, and is called again whenever the tournaments change."""
        self._new_ladder = new_ladder
        self._facts = Facts()
        self._events: list[Result | _SeasonEnd] = []
        self._news: dict[int, Result] = {}
        self._start_over()

    def add(self, result: Result) -> None:
        if self._is_an_event(result):
            self._news[result.number] = result

    def replace(self, old: Result, new: Result) -> None:
        if self._is_an_event(old) and self._news.pop(old.number, None) is None:
            self._delete(old)
        self.add(new)

    def set_facts(self, facts: Facts) -> None:
        earlier, self._facts = self._facts, facts
        if facts.tournaments != earlier.tournaments:
            self._start_over()
        if isinstance(self._ladder, WithSeasons):
            for at in set(earlier.season_ends) - set(facts.season_ends):
                self._delete(_SeasonEnd(at))
            self._insert([_SeasonEnd(at) for at in set(facts.season_ends) - set(earlier.season_ends)])

    def standings(self, as_of: float, versions: Mapping[Account, int] | None = None) -> Standings:
        self._take_in_news()
        position = bisect_right(self._events, (as_of, math.inf), key=_order)
        self._seek(position)
        standings = self._ladder.standings(as_of)
        if position == len(self._events):
            return standings
        next_event = self._events[position].played_at
        return replace(standings, changes_at=min(next_event, standings.changes_at or math.inf))

    def verdict(self, result: Result, as_of: float) -> Verdict:
        if verdict := set_aside(result):
            return verdict
        if result.played_at > as_of:
            return NOT_YET_PLAYED
        self._take_in_news()
        position = self._find(result)
        if position >= len(self._verdicts):
            self._seek(position + 1)
        return self._verdicts[position]

    def history(self, entrant: Entrant, as_of: float) -> tuple[Curve, ...]:
        entrant, standings = unversioned(entrant), self.standings(as_of)
        curves: defaultdict[tuple[str, str], list[Point]] = defaultdict(list)
        # A season's end is an event, with changes of its own. Other periods end in a fresh start.
        resets = [each.ended_at for each in standings.periods if not isinstance(self._ladder, WithSeasons)]
        last_rated: dict[tuple[str, str], int] = {}

        def drift(key: tuple[str, str], position: int, at: float, rating: float | None) -> None:
            """Add what time alone did to a row before the event at that position."""
            points = curves[key]
            if rating is None or (points and points[-1].rating == rating):
                return
            if key in last_rated and isinstance(self._ladder, WithDecay):
                since = (
                    each for each in self._events[last_rated[key] : position] if isinstance(each, Result)
                )
                points += self._ladder.decay_steps(entrant, since, points[-1], Point(at, rating))
            if points and (passed := [reset for reset in resets if points[-1].at < reset <= at]):
                points += Point(passed[0], points[-1].rating), Point(passed[0], rating)
            points.append(Point(at, rating))

        for position in self._verdicts.positions_of(entrant, self._position):
            event = self._events[position]
            for change in self._verdicts[position].changes:
                if change.entrant == entrant and change.after is not None:
                    points = curves[key := (change.table, change.name)]
                    number = event.number if isinstance(event, Result) else None
                    drift(key, position, event.played_at, change.before)
                    if number is not None:
                        last_rated[key] = position
                    elif change.before is not None and points[-1:] != [Point(event.played_at, change.before)]:
                        points.append(Point(event.played_at, change.before))
                    points.append(Point(event.played_at, change.after, number))
        for table, row in standings.rows_of(entrant):
            drift((table.name, row.name), self._position, as_of, row.rating)
        return tuple(Curve(*key, tuple(points)) for key, points in curves.items() if points)

    def _is_an_event(self, result: Result) -> bool:
        if result.state is State.DISPUTED and result.details.contested_leaver is not None:
            return isinstance(self._ladder, WithAbandonMarks)
        return set_aside(result) is None

    def _start_over(self) -> None:
        self._ladder = self._new_ladder(self._facts)
        self._position = 0
        """How many events the ladder has had."""
        self._snapshots = [_Snapshot(0, pickle.dumps(self._ladder))]
        self._verdicts = VerdictLog()

    def _take_in_news(self) -> None:
        self._insert(list(self._news.values()))
        self._news.clear()

    def _insert(self, events: list[Result | _SeasonEnd]) -> None:
        if events:
            position = bisect_left(self._events, min(map(_order, events)), key=_order)
            self._forget_from(position)
            self._events[position:] = sorted(self._events[position:] + events, key=_order)

    def _delete(self, event: Result | _SeasonEnd) -> None:
        position = self._find(event)
        self._forget_from(position)
        del self._events[position]

    def _find(self, event: Result | _SeasonEnd) -> int:
        position = bisect_left(self._events, _order(event), key=_order)
        if position == len(self._events) or _order(self._events[position]) != _order(event):
            raise LookupError(f"the book has no result {event.number} played at {event.played_at}")
        return position

    def _forget_from(self, position: int) -> None:
        while self._snapshots[-1].position > position:
            self._snapshots.pop()
        if self._position > position:
            self._restore(self._snapshots[-1])
        self._verdicts.forget_from(position)

    def _restore(self, snapshot: _Snapshot) -> None:
        self._position, self._ladder = snapshot.position, pickle.loads(snapshot.ladder)

    def _seek(self, position: int) -> None:
        nearest = self._snapshots[bisect_right(self._snapshots, position, key=attrgetter("position")) - 1]
        if not nearest.position <= self._position <= position:
            self._restore(nearest)
        try:
            while self._position < position:
                self._step()
        except BaseException:
            # A rule set that raised may have applied half of a result.
            self._restore(nearest)
            raise

    def _step(self) -> None:
        event = self._events[self._position]
        if isinstance(event, Result) and event.state is State.DISPUTED:
            assert isinstance(self._ladder, WithAbandonMarks)
            self._ladder.mark_contested(event)
            verdict = Verdict()
        elif isinstance(event, Result):
            verdict = self._ladder.play(event)
        else:
            assert isinstance(self._ladder, WithSeasons)
            verdict = Verdict(self._ladder.end_season(event.played_at))
        if self._position == len(self._verdicts):
            self._verdicts.append(verdict)
        self._position += 1
        last = self._snapshots[-1]
        gap = self._position - last.position
        if gap >= _RESULTS_PER_SNAPSHOT and gap * _SNAPSHOT_BYTES_PER_RESULT >= len(last.ladder):
            self._snapshots.append(_Snapshot(self._position, pickle.dumps(self._ladder)))
