"""The results of a match so far. Games are numbered from 1, and A has the first side in the odd ones."""

from collections import Counter
from dataclasses import dataclass

from arena.match.sprt import Sprt, Verdict
from arena.model import SIDES, Ending, Side


def side_of_a(number: int) -> Side:
    return SIDES[(number - 1) % 2]


def pair_of(number: int) -> int:
    """From 0. It is also the number of the game's opening."""
    return (number - 1) // 2


@dataclass(frozen=True, slots=True)
class Outcome:
    number: int
    ending: Ending
    fingerprint: int
    """The same for games with the same actions."""

    @property
    def score(self) -> float | None:
        """A's."""
        return self.ending.score(side_of_a(self.number))


class Tally:
    """Takes games in the order that they end."""

    def __init__(self, sprt: Sprt | None) -> None:
        self.sprt = sprt
        self.outcomes: dict[int, Outcome] = {}
        self.scores: Counter[float | None] = Counter()
        self.pairs: Counter[float] = Counter()
        self.log_likelihood_ratio = 0.0
        self.verdict: Verdict | None = None
        self._tested: Counter[float] = Counter()
        self._next_to_test = 0

    def add(self, outcome: Outcome) -> None:
        if self.verdict:
            return
        self.outcomes[outcome.number] = outcome
        self.scores[outcome.score] += 1
        if (score := self._score_of(pair_of(outcome.number))) is not None:
            self.pairs[score] += 1
        # In the order of their start. Otherwise the test would hear of quick wins before slow losses.
        while self.sprt and not self.verdict and len(self._games_of(self._next_to_test)) == 2:
            self._test_next_pair(self.sprt)

    def _test_next_pair(self, sprt: Sprt) -> None:
        if (score := self._score_of(self._next_to_test)) is not None:
            self._tested[score] += 1
            self.log_likelihood_ratio = sprt.log_likelihood_ratio(self._tested)
            self.verdict = sprt.verdict(self.log_likelihood_ratio)
        self._next_to_test += 1
        if self.verdict:
            # Of the later games only the short ones have ended, so none of them counts.
            self.outcomes = {n: game for n, game in self.outcomes.items() if pair_of(n) < self._next_to_test}
            self.scores = Counter(game.score for game in self.outcomes.values())
            self.pairs = self._tested

    def _games_of(self, pair: int) -> list[Outcome]:
        return [self.outcomes[number] for number in (2 * pair + 1, 2 * pair + 2) if number in self.outcomes]

    def _score_of(self, pair: int) -> float | None:
        scores = [game.score for game in self._games_of(pair) if game.score is not None]
        return sum(scores) / 2 if len(scores) == 2 else None
