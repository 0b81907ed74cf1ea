"""The results of a match so far. Games are numbered from 1, and A has the first side in the odd ones."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from arena.local.openings import Opening
from arena.local.variety import Course, Variety
from arena.model import SIDES, Ending, Side

if TYPE_CHECKING:
    from arena.local.sprt import Sprt  # It imports SciPy, which takes longer than a quick match.


class SprtVerdict(Enum):
    H0 = auto()
    H1 = auto()


def side_of_a(number: int) -> Side:
    return SIDES[(number - 1) % 2]


def pair_of(number: int) -> int:
    """The number of a game's pair, from 0, which is also the number of its opening."""
    return (number - 1) // 2


@dataclass(frozen=True, slots=True)
class LocalResult:
    number: int
    ending: Ending

    @property
    def score(self) -> float | None:
        """A's score."""
        return self.ending.score(side_of_a(self.number))


class PairSample:
    """The colour pairs that are evidence."""

    def __init__(self) -> None:
        self.pairs: Counter[float] = Counter()
        self.openings: set[Opening] = set()
        self.repeats = 0
        """The pairs that were left out."""

    def add(self, score: float, opening: Opening, variety: Variety) -> None:
        if opening in self.openings and not variety.is_seen:
            self.repeats += 1
        else:
            self.openings.add(opening)
            self.pairs[score] += 1


class MatchTally:
    """A match's results, in the order that they end. Until play is seen to vary, an opening counts once."""

    def __init__(self, sprt: "Sprt | None") -> None:
        self.sprt = sprt
        self.outcomes: dict[int, LocalResult] = {}
        self.scores: Counter[float | None] = Counter()
        self.sample = PairSample()
        self.log_likelihood_ratio = 0.0
        self.verdict: SprtVerdict | None = None
        self._variety = Variety()
        self._openings: dict[int, Opening] = {}
        self._tested = PairSample()
        self._next_to_test = 0

    @property
    def pairs(self) -> Counter[float]:
        return self.sample.pairs

    def add(self, outcome: LocalResult, course: Course) -> None:
        if self.verdict:
            return
        self.outcomes[outcome.number] = outcome
        self.scores[outcome.score] += 1
        self._openings[pair_of(outcome.number)] = course.opening
        self._variety.add(course, side_of_a(outcome.number))
        self._add_pair(self.sample, pair_of(outcome.number))
        if self._variety.is_seen and self.sample.repeats:
            self._count_afresh()
        # In the order of their start. Otherwise the test would hear of quick wins before slow losses.
        while self.sprt and not self.verdict and len(self._games_of(self._next_to_test)) == 2:
            self._test_next_pair(self.sprt)

    def _count_afresh(self) -> None:
        """Counts the repeats in: they came by chance, and without them the likeliest games are slighted."""
        self.sample, self._tested, self._next_to_test = PairSample(), PairSample(), 0
        for pair in self._openings:
            self._add_pair(self.sample, pair)

    def _add_pair(self, sample: PairSample, pair: int) -> None:
        scores = [game.score for game in self._games_of(pair) if game.score is not None]
        if len(scores) == 2:
            sample.add(sum(scores) / 2, self._openings[pair], self._variety)

    def _test_next_pair(self, sprt: "Sprt") -> None:
        self._add_pair(self._tested, self._next_to_test)
        self.log_likelihood_ratio = sprt.log_likelihood_ratio(self._tested.pairs)
        self.verdict = sprt.verdict(self.log_likelihood_ratio)
        self._next_to_test += 1
        if self.verdict:
            # Of the later games only the short ones have ended, so none of them counts.
            self.outcomes = {n: game for n, game in self.outcomes.items() if pair_of(n) < self._next_to_test}
            self.scores = Counter(game.score for game in self.outcomes.values())
            self.sample = self._tested

    def _games_of(self, pair: int) -> list[LocalResult]:
        return [self.outcomes[number] for number in (2 * pair + 1, 2 * pair + 2) if number in self.outcomes]
