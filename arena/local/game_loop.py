"""Plays the games of a match or a tournament, several at a time, and saves and shows what comes of them."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from arena.leagues.league import League
from arena.local.adjudication import Adjudication
from arena.local.contestant import BotSpec, GamePlayer, LocalSeat
from arena.local.display import Display
from arena.local.game import Failure, LocalGame
from arena.local.output import UNSHOWN, Transcript
from arena.local.replays import GamesFolder
from arena.local.saved_game import SavedGame
from arena.local.seeds import Chance
from arena.local.terms import Openings
from arena.model import SetupError, Side

_MOST_FAILURES_SHOWN = 5
"""The most failures that are shown for each bot."""

DueGame = Coroutine[None, None, None]


@dataclass
class GameLoop:
    """Plays the games of one match or tournament."""

    league: League
    openings: Openings
    adjudication: Adjudication
    chance: Chance
    folder: GamesFolder
    display: Display
    _shown: dict[str, set[Failure]] = field(default_factory=dict)

    async def run(
        self, next_game: Callable[[], DueGame | None], is_over: Callable[[], bool], parallel: int
    ) -> None:
        """Plays until it is over, and stops what is still running. `next_game` gives None if none is due."""
        running: set[asyncio.Task[None]] = set()
        async with asyncio.TaskGroup() as tasks:
            while not is_over():
                if len(running) < parallel and (game := next_game()):
                    running.add(tasks.create_task(game))
                elif running:
                    _, running = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
                else:
                    break
            for task in running:
                task.cancel()

    async def play(
        self,
        number: int,
        bots: Sequence[GamePlayer | BotSpec],
        opening: int,
        count: Callable[[SavedGame], None],
        key: tuple[int, ...] = (),
        discard: Callable[[int], None] | None = None,
    ) -> None:
        """Plays one game, and passes it to `count` once it is saved. `opening` also numbers its seed.

        A tournament gives its `key`, since its games' numbers depend on which ended first. With `discard`, a
        bot that can play no more games loses this one.
        """
        room, name = self.league.hosting.output_kb * 1024, key or (number,)
        seats = []
        for side, bot in enumerate(bots):
            label = (bot if isinstance(bot, BotSpec) else bot.spec).label
            show = partial(self.display.output, f"{label}, game {number}")
            seats.append(LocalSeat(self.chance.preparation(*name, side), Transcript(room, show)))
        dice = self.chance.generator("dice", opening)
        log = partial(self._show_program_output, asyncio.get_running_loop(), number)
        game = LocalGame(
            self.league, number, bots, self.openings(opening), self.adjudication, seats, dice, log
        )
        watchers = [
            asyncio.create_task(_watch(game, Side(side), bot, discard))
            for side, bot in enumerate(bots)
            if discard and not isinstance(bot, BotSpec)
        ]
        try:
            await game.play()
        finally:  # It may be cancelled between its end and its processes'.
            for watcher in watchers:
                watcher.cancel()
            if saved := game.saved(key):
                self._save(game, saved)
                count(saved)

    def _show_program_output(self, loop: asyncio.AbstractEventLoop, number: int, text: str) -> None:
        loop.call_soon_threadsafe(
            self.display.output, f"The game's program, game {number}", text.splitlines()
        )

    def _save(self, game: LocalGame, saved: SavedGame) -> None:
        for failure in game.failures:
            self.report(f"Game {saved.number}: ", failure)
            if failure.side is not None:
                transcript = game.seats[failure.side].transcript
                transcript.end_line()
                transcript.add("".join(f"{UNSHOWN}{line}\n" for line in failure.lines()))
        record = replace(saved.record, evaluations=game.evaluations())
        self.folder.save_game(saved, record, [seat.transcript.text() for seat in game.seats])

    def report(self, prefix: str, failure: Failure) -> None:
        lines = failure.lines(prefix)
        shown = self._shown.setdefault(failure.who, set())
        if failure not in shown and len(shown) < _MOST_FAILURES_SHOWN:
            shown.add(failure)
            self.display.note(*lines)
        self.folder.log_failure(lines)


async def _watch(game: LocalGame, side: Side, bot: GamePlayer, discard: Callable[[int], None]) -> None:
    try:
        await bot.watch()
    except SetupError:
        discard(bot.spec.number)
        what = "died: the process that starts its games was killed"
        game.receive(side, {"type": "crashed", "what": what, "details": []})
