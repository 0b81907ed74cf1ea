"""Games of any number of sides, which are rated as all their pairs."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from bayeselo.arrays import Floats, Ints

_Name = TypeVar("_Name", bound=Hashable)

MOST_SIDES = 250


@dataclass(frozen=True, slots=True)
class Ranking(Generic[_Name]):
    """A game as its players and their places. The lower place is the better, and equal places are a tie.

    Of two players the first is White. Among more, the order means nothing.
    """

    players: Sequence[_Name]
    places: Sequence[float]
    count: int = 1

    def __post_init__(self) -> None:
        if isinstance(self.players, str) or not 2 <= len(self.players) <= MOST_SIDES:
            raise ValueError(f"a ranking has a list of 2 to {MOST_SIDES:,} players")
        if len(self.places) != len(self.players) or not all(map(_is_place, self.places)):
            raise ValueError(f"a ranking has a finite number as each player's place, not {self.places!r}")

    def as_pair(self) -> tuple[_Name, _Name, float, int]:
        (white, black), (own, other) = self.players, self.places
        return white, black, 0.5 if own == other else float(own < other), self.count


class Records(NamedTuple):
    """The plain counts, which the weights of pairs do not give."""

    by_player: Floats
    """Four rows: each player's games, and the opponents that it beat, tied with and lost to."""
    games: int
    larger_games: int
    """Those with more than two sides."""

    def plus(self, other: "Records", numbers: Ints, players: int) -> "Records":
        """`numbers` are the positions of the other's players, among so many in all."""
        by_player = np.pad(self.by_player, [(0, 0), (0, players - self.by_player.shape[1])])
        by_player[:, numbers] += other.by_player
        return Records(by_player, self.games + other.games, self.larger_games + other.larger_games)

    def negated(self) -> "Records":
        return Records(-self.by_player, -self.games, -self.larger_games)

    def of(self, players: Sequence[int]) -> "Records":
        return self._replace(by_player=self.by_player[:, players])


def pair_weight(sides: int) -> float:
    """What each pair in a game counts for.

    A player's pairs all rest on one performance. Between equals, that makes the variance of their sum
    (sides + 1) / 3 times that of as many separate games.
    """
    return 3 / (sides + 1)


def tables_of(
    rankings: Iterable[Ranking[_Name]],
) -> Iterator[tuple[tuple[_Name, ...], Ints, Floats, NDArray[Any]]]:
    """For each size of game: the names, their numbers and places with a row for each side, and the counts."""
    by_size = defaultdict(list)
    for ranking in rankings:
        by_size[len(ranking.players)].append(ranking)
    for games in by_size.values():
        numbers: dict[_Name, int] = {}
        players = [[numbers.setdefault(name, len(numbers)) for name in game.players] for game in games]
        places = np.array([game.places for game in games], float)
        yield tuple(numbers), np.array(players).T, places.T, np.array([game.count for game in games])


def _is_place(place: float) -> bool:
    try:
        return math.isfinite(place)
    except TypeError:
        return False
