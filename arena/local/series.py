"""The games of a match, several at a time."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from arena.local.contestant import Contestant
from arena.local.game import LocalGame
from arena.local.openings import Openings
from arena.local.recorder import GameRecorder
from arena.local.saved_game import SavedGame
from arena.local.summary import progress_line
from arena.local.tally import LocalResult, MatchTally, pair_of, side_of_a
from arena.local.variety import Course
from arena.model import SetupError, Side

_HOPELESS_GAMES = 10
_ENOUGH_REPEATS = 10
"""The repeated pairs that end a match. Bots that vary one game in four reach it in under 1% of matches."""


@dataclass
class Series:
    """The games of a match between two bots, A and B, which are counted and saved as they end."""

    recorder: GameRecorder
    bots: Sequence[Contestant]
    openings: Openings
    games: int
    tally: MatchTally

    def __post_init__(self) -> None:
        earlier = self.recorder.folder.earlier_games
        for saved in earlier:
            self._tally(saved)
        self.ran_dry = self._only_repeats_remain()
        """Whether it stopped because the remaining games could only be repeats."""
        played = {saved.number for saved in earlier}
        last = 0 if self.tally.verdict or self.ran_dry else self.games
        self._numbers = (number for number in range(1, last + 1) if number not in played)
        self._workers: list[asyncio.Task[None]] = []

    async def play(self, parallel: int) -> None:
        """Plays until the last game, the test's verdict, or nothing new is left to play."""
        self.recorder.note_files(self.bots)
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
            game = self.recorder.new_game(number, bots, self.openings(pair_of(number)))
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
        self.recorder.note_files(game.contestants)
        if (record := game.record()) is None:
            return
        self._tally(self.recorder.save(game, record))
        self._show_progress()

    def _tally(self, saved: SavedGame) -> None:
        opening = tuple(played.action for played in saved.actions[: saved.opening_length])
        self.tally.add(LocalResult(saved.number, saved.ending), Course.of(opening, saved.actions))

    def _show_progress(self) -> None:
        self.recorder.display.progress(lambda: progress_line(self.tally, self.games))
