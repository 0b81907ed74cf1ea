"""The games of a match, several at a time."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from arena.games import WithJoinedFiles
from arena.games.record import write_file
from arena.league import League
from arena.local.adjudication import Adjudication
from arena.local.contestant import Contestant
from arena.local.display import Display
from arena.local.game import Failure, LocalGame
from arena.local.openings import Openings
from arena.local.replays import MatchFolder
from arena.local.summary import progress_line
from arena.local.tally import LocalResult, MatchTally, pair_of, side_of_a
from arena.local.variety import Course
from arena.model import SetupError, Side
from arena_client.terminal import printable

_FAILURES_FILE = "failures.txt"
_MOST_FAILURES_SHOWN = 5
"""The most failures that are shown for each bot."""
_HOPELESS_GAMES = 10
_ENOUGH_REPEATS = 10
"""The repeated pairs that end a match. Bots that vary one game in four reach it in under 1% of matches."""


@dataclass
class Series:
    """The games of a match between two bots, A and B, which are counted and saved as they end."""

    league: League
    bots: Sequence[Contestant]
    openings: Openings
    adjudication: Adjudication
    games: int
    tally: MatchTally
    replays: MatchFolder
    display: Display

    def __post_init__(self) -> None:
        self.ran_dry = False
        """Whether it stopped because the remaining games could only be repeats."""
        game = self.league.game
        self.joined_suffix = (
            game.file_suffix if isinstance(game, WithJoinedFiles) and game.files_join else None
        )
        """The ending of the one file that holds all the games, if their format allows one."""
        self._numbers = iter(range(1, self.games + 1))
        self._workers: list[asyncio.Task[None]] = []
        self._failures: dict[str, set[Failure]] = {}

    async def play(self, parallel: int) -> None:
        """Plays until the last game, the test's verdict, or nothing new is left to play."""
        async with asyncio.TaskGroup() as tasks:
            self._workers = [tasks.create_task(self._work()) for _ in range(parallel)]
            watchers = [tasks.create_task(bot.watch()) for bot in self.bots]
            self._show_progress()
            await asyncio.wait(self._workers)
            for watcher in watchers:
                watcher.cancel()

    async def _work(self) -> None:
        for number in self._numbers:
            bots = self.bots if side_of_a(number) is Side.FIRST else self.bots[::-1]
            game = LocalGame(self.league, number, bots, self.openings(pair_of(number)), self.adjudication)
            try:
                await game.play()
            finally:
                self._count(game)  # Even if it is cancelled between its end and its processes'.
            if self.tally.scores[None] == self.tally.scores.total() >= _HOPELESS_GAMES:
                raise SetupError(f"The first {_HOPELESS_GAMES} games had no result.")
            self.ran_dry = self._only_repeats_remain()
            if self.tally.verdict or self.ran_dry:
                for worker in self._workers:
                    worker.cancel()
                return

    def _only_repeats_remain(self) -> bool:
        tally = self.tally
        if tally.verdict or tally.sample.repeats < _ENOUGH_REPEATS or len(tally.outcomes) == self.games:
            return False
        return all(self.openings(pair) in tally.sample.openings for pair in range(self.games // 2))

    def _count(self, game: LocalGame) -> None:
        if (record := game.record()) is None:
            return
        number = record.match.number
        course = Course.of(game.opening, record.actions)
        self.tally.add(LocalResult(number, record.ending), course)
        for failure in game.failures:
            self._report(number, failure)
        if record.ending.is_result:
            name, text = write_file(self.league.game, record)
            self.replays.save(name, text)
            if suffix := self.joined_suffix:
                self.replays.add_to_joined_file(suffix, text)
        self._show_progress()

    def _report(self, number: int, failure: Failure) -> None:
        lines = [f"Game {number}: {failure.who} {failure.what}{':' if failure.details else '.'}"]
        lines += failure.details
        shown = self._failures.setdefault(failure.who, set())
        if failure not in shown and len(shown) < _MOST_FAILURES_SHOWN:
            shown.add(failure)
            self.display.note(*lines)
        self.replays.log(_FAILURES_FILE, map(printable, lines))

    def _show_progress(self) -> None:
        self.display.progress(lambda: progress_line(self.tally, self.games))
