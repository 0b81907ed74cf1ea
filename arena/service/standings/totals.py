"""Running totals of a league's ranked games, so that no page has to go through them."""

from array import array
from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, zip_longest
from typing import Any, NamedTuple

from arena.model import Account, Entrant, Kind, Side, sides_of
from arena.ratings import Counted, Finish, Result, Seat, Source
from arena.ratings.results import unversioned
from arena.ratings.verdicts import set_aside
from arena.store.results import FORFEITS


class Score(NamedTuple):
    """Totals of games. A game is lost if another was placed above, and drawn if first place was shared."""

    wins: int = 0
    draws: int = 0
    losses: int = 0
    scores: float = 0
    points: float = 0

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def share(self) -> float:
        """The mean score, from 0 to 1. It needs a game, as `mean_points` does."""
        # Thirds that were added and voided again leave a rounding error.
        return abs(round(self.scores / self.games, 9))

    @property
    def mean_points(self) -> float:
        """A large one is rounded, since its fraction says nothing and would not fit a phone's table."""
        mean = self.points / self.games
        return round(mean) if abs(mean) >= 1000 else mean


_WIDTH = len(Score._fields)


class Tally:
    """A `Score` for the games in which nobody knows the side, and then one for each side, in one list."""

    __slots__ = ("_cells",)

    def __init__(self) -> None:
        self._cells: list[Any] = []

    @property
    def overall(self) -> Score:
        return Score(*(sum(self._cells[field::_WIDTH]) for field in range(_WIDTH)))

    @property
    def games(self) -> int:
        return self.overall.games

    def as_side(self, side: Side) -> Score:
        return Score(*self._cells[_WIDTH * (side + 1) : _WIDTH * (side + 2)])

    def add(self, side: Side | None, score: float, is_beaten: bool, points: float, games: int) -> None:
        cells, start = self._cells, 0 if side is None else _WIDTH * (side + 1)
        cells += [0] * (start + _WIDTH - len(cells))
        cells[start + (2 if is_beaten else score < 1)] += games
        cells[start + 3] += score * games
        cells[start + 4] += points * games

    def merge(self, other: "Tally") -> None:
        self._cells = list(map(sum, zip_longest(self._cells, other._cells, fillvalue=0)))


class HeadToHead(Tally):
    """An entrant's tally against one opponent, in which a win is a place above that opponent."""

    __slots__ = ("numbers",)

    def __init__(self, numbers: "array[int]") -> None:
        super().__init__()
        self.numbers = numbers
        """Of all the pair's results, in any state, ascending. The opponent's view shares it."""


@dataclass(slots=True)
class Career:
    tally: Tally = field(default_factory=Tally)
    opponents: dict[Entrant, HeadToHead] = field(default_factory=dict)
    forfeits: Counter[str] = field(default_factory=Counter)
    """The games that it left other than by resigning, by reason."""
    places: Counter[int] = field(default_factory=Counter)
    """How often it took each place, in the games that are rankings."""

    @property
    def mean_place(self) -> float:
        return sum(place * games for place, games in self.places.items()) / self.places.total()

    def against(self, opponent: Entrant) -> HeadToHead:
        return self.opponents.get(opponent) or HeadToHead(array("I"))


class Totals:
    """Every entrant's career, without practice and results that are void or not confirmed."""

    def __init__(self, *, by_version: bool) -> None:
        self._by_version = by_version
        self._careers: dict[Entrant, Career] = {}
        self._versions: dict[tuple[Account, Kind], list[Entrant]] = {}
        self.most_sides = 0
        """The sides of the largest game that is a ranking."""

    def of(self, entrant: Entrant) -> Career:
        return self._careers.get(self._key(entrant)) or Career()

    def versions(self, account: Account, kind: Kind) -> list[Entrant]:
        """A player's versions that have a result."""
        return sorted(self._versions.get((account, kind), ()))

    def blank(self) -> "Totals":
        """An empty `Totals`, in which to gather changes for `merge`."""
        return Totals(by_version=self._by_version)

    def opponents(self) -> dict[Entrant, dict[Entrant, HeadToHead]]:
        """Everyone's tallies, in dicts of their own. A thread may call this while games are counted."""
        return {entrant: career.opponents.copy() for entrant, career in self._careers.copy().items()}

    def add_counted(self, counted: Counted, numbers: Iterable[int]) -> None:
        """Add refereed games in bulk, with scores for points. Their forfeits go to `count_forfeit`."""
        seats = Seat(counted.first, counted.score), Seat(counted.second, 1 - counted.score)
        self._count_seats(seats, sides_of(2), counted.games)
        known = self._head_to_head(self._key(counted.first), self._key(counted.second)).numbers
        known[:] = array("I", sorted([*known, *numbers]))

    def count_forfeit(self, entrant: Entrant, reason: str, games: int = 1) -> None:
        self._career(self._key(entrant)).forfeits[reason] += games

    def add(self, result: Result) -> None:
        for numbers in self._numbers_of_pairs(result):
            insort(numbers, result.number)
        self._count(result, 1)

    def remove(self, result: Result) -> None:
        for numbers in self._numbers_of_pairs(result):
            del numbers[bisect_left(numbers, result.number) : bisect_right(numbers, result.number)]
        self._count(result, -1)

    def merge(self, changes: "Totals") -> None:
        """Take in results that were added to or removed from an empty `Totals`, which is then used up."""
        self.most_sides = max(self.most_sides, changes.most_sides)
        for entrant, news in changes._careers.items():
            career = self._career(entrant)
            career.tally.merge(news.tally)
            career.forfeits.update(news.forfeits)
            career.places.update(news.places)
            for opponent in news.opponents.keys() & career.opponents.keys():
                known, new = career.opponents[opponent], news.opponents.pop(opponent)
                known.merge(new)
                if entrant < opponent:
                    known.numbers[:] = array("I", sorted(known.numbers + new.numbers))
            career.opponents.update(news.opponents)

    def _count(self, result: Result, games: int) -> None:
        if set_aside(result) or result.details.practice:
            return
        seats = result.seats
        sides = sides_of(len(seats)) if result.source is Source.REFEREED else [None] * len(seats)
        self._count_seats(seats, sides, games)
        for seat in seats:
            if seat.out in FORFEITS:
                self.count_forfeit(seat.entrant, seat.out, games)
            elif result.details.finish is Finish.ABANDON and seat.score == 0:
                self.count_forfeit(seat.entrant, Finish.ABANDON, games)
            if result.is_ranking and seat.place:
                self._career(self._key(seat.entrant)).places[seat.place] += games
                self.most_sides = max(self.most_sides, len(seats))

    def _count_seats(self, seats: Sequence[Seat], sides: Sequence[Side | None], games: int) -> None:
        entrants = [self._key(seat.entrant) for seat in seats]
        points = [seat.score if seat.points is None else seat.points for seat in seats]
        for own, seat in enumerate(seats):
            is_beaten = seat.score == 0 or (seat.place or 1) > 1
            self._career(entrants[own]).tally.add(sides[own], seat.score, is_beaten, points[own], games)
        for one, other in _opposed(seats):
            for own, rival in ((one, other), (other, one)):
                score = score_against(seats[own], seats[rival])
                tally = self._head_to_head(entrants[own], entrants[rival])
                tally.add(sides[own], score, score == 0, points[own], games)

    def _numbers_of_pairs(self, result: Result) -> Iterator["array[int]"]:
        entrants = [self._key(seat.entrant) for seat in result.seats]
        for one, other in _opposed(result.seats):
            yield self._head_to_head(entrants[one], entrants[other]).numbers

    def _key(self, entrant: Entrant) -> Entrant:
        return entrant if self._by_version else unversioned(entrant)

    def _career(self, entrant: Entrant) -> Career:
        if (career := self._careers.get(entrant)) is None:
            career = self._careers[entrant] = Career()
            self._versions.setdefault(entrant[:2], []).append(entrant)
        return career

    def _head_to_head(self, own: Entrant, other: Entrant) -> HeadToHead:
        opponents = self._career(own).opponents
        if other not in opponents:
            opponents[other] = HeadToHead(array("I"))
            self._career(other).opponents[own] = HeadToHead(opponents[other].numbers)
        return opponents[other]


def score_against(own: Seat, rival: Seat) -> float:
    return 0.5 if own.score == rival.score else float(own.score > rival.score)


def _opposed(seats: Sequence[Seat]) -> list[tuple[int, int]]:
    """The pairs of positions that played against each other. In a game of teams, equals did not."""
    has_teams = len(seats) > 2 and seats[0].place is None
    pairs = combinations(range(len(seats)), 2)
    return [(one, other) for one, other in pairs if not has_teams or seats[one].score != seats[other].score]
