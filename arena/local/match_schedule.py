"""Which games a match plays, and when it stops."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from arena.local.contestant import Contestant
from arena.local.game_loop import DueGame, GameLoop
from arena.local.saved_game import SavedGame
from arena.local.summary import progress_line
from arena.local.tally import LocalResult, MatchTally, pair_of, side_of_a
from arena.local.variety import Course
from arena.model import SetupError, Side

_HOPELESS_GAMES = 10
_ENOUGH_REPEATS = 10
"""The repeated pairs that end a match. Bots that vary one game in four reach it in under 1% of matches."""


@dataclass
class MatchSchedule:
    """The games of a match between two bots, A and B, which are counted as they end."""

    loop: GameLoop
    bots: Sequence[Contestant]
    games: int
    tally: MatchTally

    def __post_init__(self) -> None:
        earlier = self.loop.folder.earlier_games
        for saved in earlier:
            self._tally(saved)
        self.ran_dry = self._only_repeats_remain()
        """Whether it stopped because the remaining games could only be repeats."""
        played = {saved.number for saved in earlier}
        self._numbers = (number for number in range(1, self.games + 1) if number not in played)

    @property
    def is_over(self) -> bool:
        return bool(self.tally.verdict) or self.ran_dry

    def next_game(self) -> DueGame | None:
        if (number := next(self._numbers, None)) is None:
            return None
        bots = self.bots if side_of_a(number) is Side.FIRST else self.bots[::-1]
        return self.loop.play(number, bots, pair_of(number), self._count)

    async def play(self, parallel: int) -> None:
        """Plays until the last game, the test's verdict, or nothing new is left to play."""
        async with asyncio.TaskGroup() as tasks:
            watchers = [tasks.create_task(bot.watch()) for bot in self.bots]
            self._show_progress()
            await self.loop.run(self, parallel)
            for watcher in watchers:
                watcher.cancel()

    def _only_repeats_remain(self) -> bool:
        tally = self.tally
        if tally.verdict or tally.sample.repeats < _ENOUGH_REPEATS or len(tally.outcomes) == self.games:
            return False
        return all(self.loop.openings(pair) in tally.sample.openings for pair in range(self.games // 2))

    def _count(self, saved: SavedGame) -> None:
        self._tally(saved)
        self._show_progress()
        if self.tally.scores[None] == self.tally.scores.total() >= _HOPELESS_GAMES:
            raise SetupError(f"The first {_HOPELESS_GAMES} games had no result.")
        self.ran_dry = self.ran_dry or self._only_repeats_remain()

    def _tally(self, saved: SavedGame) -> None:
        opening = tuple(played.action for played in saved.actions[: saved.opening_length])
        self.tally.add(LocalResult(saved.number, saved.ending), Course.of(opening, saved.actions))

    def _show_progress(self) -> None:
        self.loop.display.progress(lambda: progress_line(self.tally, self.games))
