"""The sequential rule that says whether a bot's mean score against a baseline reaches a pass mark.

A bot passes as soon as its scores rule out that it is 5 points below the mark, and fails as soon as they rule
out that it is 5 points above. The evidence is the log of a generalised likelihood ratio (Schwarz 1962). That
of wins and losses is safe for any scores from 0 to 1 (Hoeffding 1963, Theorem 1), so draws need no model.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

MOST_GAMES = 400
_FEWEST_GAMES = 10
_CLOSE = 0.05
_EVIDENCE = 4.2
"""`benchmarks/pass_marks.py` works out the errors that this gives."""
_ROUNDING = 1e-9


class Progress(NamedTuple):
    games: int
    """How many of the scores count: those up to the verdict, or all of them if there is none yet."""
    has_passed: bool | None
    needs: int
    """The fewest games in all that could give a verdict. Playing up to here wastes none."""


@dataclass(frozen=True)
class PassMark:
    """A mark, and the rule for it. It decides only when the bot has played each side equally often."""

    mark: float
    sides: int = 2
    most_games: int = MOST_GAMES

    def verdict(self, total: float, games: int) -> bool | None:
        """Whether a bot with that total score has passed. None if it must play on."""
        if games % self.sides or games < _FEWEST_GAMES:
            return None
        is_above = total >= self.mark * games - _ROUNDING
        rival = self.mark - _CLOSE if is_above else self.mark + _CLOSE
        is_last = games + self.sides > self.most_games
        return is_above if is_last or games * _divergence(total / games, rival) >= _EVIDENCE else None

    def progress(self, scores: Sequence[float]) -> Progress:
        """Give the scores in the order in which the games were due, since losses may end sooner than wins."""
        total, games = 0.0, 0
        for games, score in enumerate(scores, 1):
            total += score
            if (has_passed := self.verdict(total, games)) is not None:
                return Progress(games, has_passed, games)
        more = 1
        while self.verdict(total, games + more) is None and self.verdict(total + more, games + more) is None:
            more += 1
        return Progress(games, None, games + more)


def margin(scores: Sequence[float]) -> float:
    """Half of a 95% interval for the mean. Two wins and two losses are added, so that it is never 0."""
    padded = [*scores, 0, 0, 1, 1]
    mean = sum(padded) / len(padded)
    return 1.96 * math.sqrt(sum((each - mean) ** 2 for each in padded)) / len(padded)


def _divergence(mean: float, rival: float) -> float:
    """The Kullback-Leibler divergence between two chances of winning."""
    rival = min(max(rival, 0.001), 0.999)
    pairs = (mean, rival), (1 - mean, 1 - rival)
    return sum(own * math.log(own / other) for own, other in pairs if own > 0)
