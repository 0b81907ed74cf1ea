"""The games between one bot's code and one baseline's, and what they say so far."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import count, takewhile

from arena.ratings.pass_marks import PassMark, Progress
from arena.store.grades import BaselineGame

MOST_FAILURES = 10
"""How often a baseline may fail in one game before its series waits for an admin."""


@dataclass(eq=False)
class Series:
    """Games count in the order in which they were due. One with no usable result is played again."""

    running: set[int] = field(default_factory=set)
    """The ordinals of the games that are being played."""
    rests_until: float = 0
    """By the steady clock."""
    _games: dict[int, BaselineGame] = field(default_factory=dict)
    """By ordinal."""
    _failures: list[BaselineGame] = field(default_factory=list)
    _progress: dict[PassMark, Progress] = field(default_factory=dict)

    @property
    def games(self) -> list[BaselineGame]:
        """Those that have a score, up to the first that lacks one."""
        return [self._games[ordinal] for ordinal in takewhile(self._games.__contains__, count())]

    @property
    def failures(self) -> list[int]:
        """The numbers of the games in which the baseline crashed or otherwise forfeited."""
        return [each.number for each in self._failures]

    def add(self, game: BaselineGame) -> None:
        """Count a game that has ended."""
        self.running.discard(game.ordinal)
        if game.score is not None:
            self._games[game.ordinal] = game
            self._progress.clear()
        elif game.has_baseline_failed:
            self._failures.append(game)

    def void(self, number: int) -> None:
        self._games = {ordinal: each for ordinal, each in self._games.items() if each.number != number}
        self._failures = [each for each in self._failures if each.number != number]
        self._progress.clear()

    def progress(self, rule: PassMark) -> Progress:
        if rule not in self._progress:
            self._progress[rule] = rule.progress([each.score or 0.0 for each in self.games])
        return self._progress[rule]

    def missing(self, rule: PassMark) -> list[int]:
        """The ordinals of the games without which there can be no verdict."""
        progress = self.progress(rule)
        return [each for each in range(progress.games, progress.needs) if each not in self._games]

    def is_held(self, rule: PassMark) -> bool:
        """Whether the baseline keeps failing in a game that is needed."""
        failures = Counter(each.ordinal for each in self._failures)
        return any(failures[each] >= MOST_FAILURES for each in self.missing(rule))

    def due(self, rule: PassMark) -> int | None:
        """The ordinal of the next game to start."""
        ordinal = next((each for each in self.missing(rule) if each not in self.running), None)
        return None if ordinal is None or self.is_held(rule) else ordinal
