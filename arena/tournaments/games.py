"""What names a planned game, and how it was settled."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from arena.model import Ending, score_of
from arena.tournaments.terms import Seed


class Outcome(NamedTuple):
    """How a game of the tournament was settled, by side."""

    scores: tuple[float, ...]
    points: tuple[float, ...] = ()
    """What the game's rules gave. Empty if it was not played."""
    absent: tuple[int, ...] = ()
    """The sides that forfeited it."""

    @staticmethod
    def of_ending(ending: Ending, absent: Collection[int] = ()) -> "Outcome | None":
        """None if the game has no result."""
        if not ending.is_result:
            return None
        scores = [score_of(place, ending.places) for place in ending.places]
        return Outcome.of_scores(scores, ending.points, absent)

    @staticmethod
    def of_scores(
        scores: Sequence[float], points: Sequence[float] = (), absent: Collection[int] = ()
    ) -> "Outcome":
        """A game that was played. Its absent sides score nothing, even against each other."""
        counted = tuple(0.0 if side in absent else score for side, score in enumerate(scores))
        return Outcome(counted, tuple(points) or counted, tuple(sorted(map(int, absent))))

    @staticmethod
    def from_marks(marks: str) -> "Outcome":
        """A game that was not played, in which those who came beat only those who did not."""
        sides = marks.split("/")
        absent = tuple(side for side, mark in enumerate(sides) if mark == "-")
        scores = (0.0 if mark == "-" else len(absent) / (len(sides) - 1) for mark in sides)
        return Outcome(tuple(scores), (), absent)

    @property
    def marks(self) -> str:
        """Who came, as in `+/-`. It is the stored form of a game that was not played."""
        return "/".join("-" if side in self.absent else "+" for side in range(len(self.scores)))

    @property
    def played(self) -> bool:
        return bool(self.points)


class GameKey(NamedTuple):
    """Names one planned game, however often it has to be begun."""

    round: int
    lineup: tuple[Seed, ...]
    number: int
    """From 0. Of two sides, games 0 and 1 of a pairing are a colour pair. Otherwise it is the lap's."""

    @staticmethod
    def from_flat(parts: Sequence[int]) -> "GameKey":
        return GameKey(parts[0], tuple(parts[1:-1]), parts[-1])

    @property
    def flat(self) -> tuple[int, ...]:
        return self.round, *self.lineup, self.number

    @property
    def seeds(self) -> tuple[Seed, ...]:
        """The lineup, with the better seeds first."""
        return tuple(sorted(self.lineup))

    @property
    def lap(self) -> tuple[int, ...]:
        """Names the games in which each of their entrants has each side once."""
        is_pair = len(self.lineup) == 2
        return (self.round, *self.seeds, self.number // 2) if is_pair else (self.round, self.number)

    def is_playable_without(self, seeds: Collection[Seed]) -> bool:
        return is_playable(self.lineup, seeds)

    def forfeit_by(self, *seeds: Seed) -> Outcome:
        return Outcome.from_marks("/".join("-" if seed in seeds else "+" for seed in self.lineup))


def is_playable(lineup: Sequence[Seed], absent: Collection[Seed]) -> bool:
    """Whether the game goes ahead, which it does while two of its entrants are there, or its only one."""
    return sum(seed not in absent for seed in lineup) >= min(2, len(lineup))
