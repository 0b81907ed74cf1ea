"""Running totals of a league's ranked games, so that no page has to go through them."""

from array import array
from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import combinations
from operator import add
from typing import NamedTuple

from arena.model import SIDES, Account, Entrant, Kind, Side
from arena.ratings import Counted, Finish, Result, Source
from arena.ratings.results import unversioned
from arena.ratings.verdicts import set_aside


class Score(NamedTuple):
    wins: int = 0
    draws: int = 0
    losses: int = 0

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def share(self) -> float:
        """The share of the points, from 0 to 1. It needs a game."""
        return (self.wins + self.draws / 2) / self.games


class Tally:
    """Wins, draws and losses: as the first side, as the second, and where nobody knows."""

    __slots__ = ("_cells",)

    def __init__(self) -> None:
        self._cells = [0] * 9

    @property
    def overall(self) -> Score:
        cells = self._cells
        return Score(sum(cells[0::3]), sum(cells[1::3]), sum(cells[2::3]))

    @property
    def games(self) -> int:
        return sum(self._cells)

    def as_side(self, side: Side) -> Score:
        return Score(*self._cells[3 * side : 3 * side + 3])

    def add(self, side: Side | None, score: float, games: int) -> None:
        self._cells[3 * (2 if side is None else side) + round(2 - 2 * score)] += games

    def merge(self, other: "Tally") -> None:
        self._cells = list(map(add, self._cells, other._cells))


class HeadToHead(Tally):
    """An entrant's tally against one opponent."""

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
    """The losses that were not by being beaten, by reason."""

    def against(self, opponent: Entrant) -> HeadToHead:
        return self.opponents.get(opponent) or HeadToHead(array("I"))


class Totals:
    """Every entrant's career, without practice and results that are void or not confirmed."""

    def __init__(self, *, by_version: bool) -> None:
        self._by_version = by_version
        self._careers: dict[Entrant, Career] = {}
        self._versions: dict[tuple[Account, Kind], list[Entrant]] = {}
        self._forfeits: dict[int, str] = {}

    def of(self, entrant: Entrant) -> Career:
        return self._careers.get(self._key(entrant)) or Career()

    def versions(self, account: Account, kind: Kind) -> list[Entrant]:
        """A player's versions that have a result."""
        return sorted(self._versions.get((account, kind), ()))

    def blank(self) -> "Totals":
        """An empty `Totals` that knows of the same forfeits, in which to gather changes for `merge`."""
        blank = Totals(by_version=self._by_version)
        blank._forfeits = self._forfeits
        return blank

    def opponents(self) -> dict[Entrant, dict[Entrant, HeadToHead]]:
        """Everyone's tallies, in dicts of their own. A thread may call this while games are counted."""
        return {entrant: career.opponents.copy() for entrant, career in self._careers.copy().items()}

    def note_forfeit(self, number: int, reason: str) -> None:
        """Note how a game was forfeited, which its result does not say. Do so before it is counted."""
        self._forfeits[number] = reason

    def add_counted(self, counted: Counted, numbers: Iterable[int]) -> None:
        """Add refereed games in bulk. Their forfeits go to `count_forfeit`."""
        first, second = self._key(counted.first), self._key(counted.second)
        for side, own, other in zip(SIDES, (first, second), (second, first), strict=True):
            score = counted.score if side is Side.FIRST else 1 - counted.score
            self._career(own).tally.add(side, score, counted.games)
            self._head_to_head(own, other).add(side, score, counted.games)
        known = self._head_to_head(first, second).numbers
        known[:] = array("I", sorted([*known, *numbers]))

    def count_forfeit(self, loser: Entrant, reason: str, games: int = 1) -> None:
        self._career(self._key(loser)).forfeits[reason] += games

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
        for entrant, news in changes._careers.items():
            career = self._career(entrant)
            career.tally.merge(news.tally)
            career.forfeits.update(news.forfeits)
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
        sides = SIDES if result.source is Source.REFEREED else [None] * len(seats)
        forfeit = (
            Finish.ABANDON if result.details.finish is Finish.ABANDON else self._forfeits.get(result.number)
        )
        for seat, side in zip(seats, sides, strict=True):
            self._career(self._key(seat.entrant)).tally.add(side, seat.score, games)
            if forfeit and seat.score == 0:
                self.count_forfeit(seat.entrant, forfeit, games)
        for one, other in _opposed(result):
            for own, rival in ((one, other), (other, one)):
                tally = self._head_to_head(self._key(seats[own].entrant), self._key(seats[rival].entrant))
                tally.add(sides[own], seats[own].score, games)

    def _numbers_of_pairs(self, result: Result) -> Iterator["array[int]"]:
        entrants = [self._key(seat.entrant) for seat in result.seats]
        return (self._head_to_head(entrants[one], entrants[other]).numbers for one, other in _opposed(result))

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


def _opposed(result: Result) -> list[tuple[int, int]]:
    """The pairs of positions that played against each other. Among more than two, equals were a team."""
    scores = [seat.score for seat in result.seats]
    pairs = combinations(range(len(scores)), 2)
    return [(one, other) for one, other in pairs if len(scores) == 2 or scores[one] != scores[other]]
