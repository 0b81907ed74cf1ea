"""The values that a caller stores: the plan of each round, and each game's key and outcome."""

from collections.abc import Iterator, Mapping
from enum import StrEnum
from itertools import combinations
from typing import NamedTuple

from msgspec import Struct

from arena.tournaments.terms import Seed


class Outcome(StrEnum):
    """How a game of the tournament was settled, by the sides of its key."""

    FIRST_WINS = "1-0"
    DRAW = "1/2-1/2"
    SECOND_WINS = "0-1"
    FIRST_FORFEITS = "-/+"
    SECOND_FORFEITS = "+/-"
    BOTH_FORFEIT = "-/-"

    @staticmethod
    def of_score(first: float) -> "Outcome":
        """The outcome of a played game in which the first side scored 1, 0.5 or 0."""
        return {1: Outcome.FIRST_WINS, 0.5: Outcome.DRAW, 0: Outcome.SECOND_WINS}[first]

    @property
    def played(self) -> bool:
        return self in (Outcome.FIRST_WINS, Outcome.DRAW, Outcome.SECOND_WINS)

    @property
    def points(self) -> tuple[float, float]:
        return _POINTS[self]


_POINTS = {
    Outcome.FIRST_WINS: (1.0, 0.0),
    Outcome.DRAW: (0.5, 0.5),
    Outcome.SECOND_WINS: (0.0, 1.0),
    Outcome.FIRST_FORFEITS: (0.0, 1.0),
    Outcome.SECOND_FORFEITS: (1.0, 0.0),
    Outcome.BOTH_FORFEIT: (0.0, 0.0),
}


class GameKey(NamedTuple):
    """Names one planned game, however often it has to be begun."""

    round: int
    first: Seed
    """White, in chess."""
    second: Seed
    number: int
    """Within the pairing, from 0. Games 0 and 1 are a colour pair, as are 2 and 3."""

    def forfeit_by(self, seed: Seed) -> Outcome:
        return Outcome.FIRST_FORFEITS if seed == self.first else Outcome.SECOND_FORFEITS


class Pairing(NamedTuple):
    """Two entrants' games in one round."""

    round: int
    higher: Seed
    """The better seed, which is the smaller number."""
    lower: Seed
    games: int
    stopped: bool = False
    """Whether the games that have not begun are no longer needed."""

    def key(self, number: int) -> GameKey:
        # Who begins varies with the pair, so that colours are near level halfway through too.
        if (self.higher + self.lower + self.round + number) % 2:
            return GameKey(self.round, self.lower, self.higher, number)
        return GameKey(self.round, self.higher, self.lower, number)

    def game_keys(self) -> Iterator[GameKey]:
        return map(self.key, range(self.games))

    def score(self, outcomes: Mapping[GameKey, Outcome]) -> "PairingScore":
        points, unsettled = {self.higher: 0.0, self.lower: 0.0}, self.games
        for key in self.game_keys():
            if outcome := outcomes.get(key):
                points[key.first] += outcome.points[0]
                points[key.second] += outcome.points[1]
                unsettled -= 1
        return PairingScore(self, (points[self.higher], points[self.lower]), unsettled)


class PairingScore(NamedTuple):
    """How a pairing stands."""

    pairing: Pairing
    points: tuple[float, float]
    """The higher seed's, and the lower's."""
    unsettled: int


class Group(Struct, frozen=True, array_like=True):
    """Entrants of whom every two play `games` games. No pair is in two groups of one round."""

    seeds: tuple[Seed, ...]
    games: int


class Round(Struct, frozen=True):
    """A round's plan. It is stored, so no later correction or other machine's arithmetic alters it."""

    number: int
    """From 1."""
    groups: tuple[Group, ...]
    last: bool
    bye: Seed | None = None

    @property
    def games(self) -> int:
        return sum(len(group.seeds) * (len(group.seeds) - 1) // 2 * group.games for group in self.groups)

    def pairings(self) -> Iterator[Pairing]:
        for group in self.groups:
            for higher, lower in combinations(sorted(group.seeds), 2):
                yield Pairing(self.number, higher, lower, group.games)

    def pairings_of(self, seed: Seed) -> Iterator[Pairing]:
        for group in self.groups:
            if seed in group.seeds:
                for other in group.seeds:
                    if other != seed:
                        yield Pairing(self.number, min(seed, other), max(seed, other), group.games)
