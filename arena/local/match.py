"""A match between bots A, B and so on: which games it plays, when it stops, and what it prints."""

import asyncio
import os
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from arena.leagues.league import League
from arena.local.bots import naming_failure
from arena.local.contestant import BotSpec, Contestant
from arena.local.display import Display
from arena.local.event_loop import ignore_stop_signals, run_until_stopped
from arena.local.game_loop import DueGame
from arena.local.play_setup import RESUME_ADVICE, PlayOptions, PlaySetup
from arena.local.rotation import lineup_of, rotation_of
from arena.local.saved_game import SavedGame
from arena.local.summary import progress_line, summary_lines
from arena.local.tally import MatchTally
from arena.model import Json, SetupError
from arena.settings.parsing import fields
from arena_client.terminal import printable, say
from bayeselo.command.terminal import counted

if TYPE_CHECKING:
    from arena.local.ranking import MatchRanking
    from arena.local.sprt import Sprt

_QUIET_LOAD_SECONDS = 3.0
_HOPELESS_GAMES = 10
_ENOUGH_REPEATS = 10
"""The repeated pairs that end a match. Bots that vary one game in four reach it in under 1% of matches."""


@dataclass
class Match:
    """One run of `arena match`."""

    bots: Sequence[Contestant]
    play: PlayOptions
    games: int
    sprt: "Sprt | None"
    out: Path
    _games_without_result: int = 0
    _has_result: bool = False
    _ran_dry: bool = False
    """Whether it stopped because the remaining games could only be repeats."""

    def run(self) -> bool:
        """Prints the result, however the match ends. Returns False if it was interrupted."""
        return run_until_stopped(self._run, self.play.parallel)

    async def _run(self) -> None:
        specs, sprt = [bot.spec for bot in self.bots], self.sprt
        fixed: Json = {"--games": self.games, "the test": sprt and sprt.hypotheses}
        try:
            for spec in specs:
                fixed |= _fixed(spec)
            setup = PlaySetup(self.play, "match", self.out, fixed, resumes=self.play.resumes)
            plays = {bot.spec.label: await _load(bot, setup.display) for bot in self.bots}
            league, openings = setup.league_and_openings(specs, plays, len(specs))
            self._results = self._new_results(league)
            with setup.game_loop(league, openings, specs) as self._loop:
                await self._play_and_report()
        finally:
            ignore_stop_signals()
            await asyncio.gather(*(bot.close() for bot in self.bots))

    def _new_results(self, league: League) -> "MatchTally | MatchRanking":
        """Raises `SetupError` if the bots or the test do not suit the game."""
        sides, bots = league.sides, len(self.bots)
        if sides not in (1, bots):
            raise SetupError(
                f"{league.game.title} has {sides} sides, so name {sides} bots, and not {bots}. "
                "A bot may be named more than once."
            )
        if sides == 2 and (self.sprt or not league.by_points):
            return MatchTally(self.sprt)
        if self.sprt:
            raise SetupError(f"An SPRT needs a game of two sides, and {league.game.title} has {sides}.")
        from arena.local.ranking import MatchRanking  # A match of two starts sooner without it.

        return MatchRanking([bot.spec.label for bot in self.bots], sides, by_points=league.by_points)

    async def _play_and_report(self) -> None:
        league, folder, sprt = self._loop.league, self._loop.folder, self.sprt
        parallel = min(self.play.parallel, self.games)
        length = f"{'up to ' if sprt else ''}{counted(self.games, 'game')}"
        clocks = " against ".join(dict.fromkeys(bot.spec.clock or league.timing.clock for bot in self.bots))
        terms = f"{league.game.title}, clock {clocks}, {length}, {parallel} at a time"
        heading = [*map(_introduction, self.bots), terms, *([sprt.hypotheses] if sprt else [])]
        if sprt and league.by_points:
            heading.append("The test counts games won, and not points.")
        for line in heading:
            say(line)
        if self.play.resumes:
            say(f"Resuming {folder.folder} after {counted(len(folder.earlier_games), 'game')}")
        lines, advice = ["", "Stopped early."], [RESUME_ADVICE]
        try:
            await self._play(parallel)
            advice = []
            lines[1:] = ["Stopped undecided: the games only repeat."] if self._ran_dry else []
        finally:
            self._loop.display.clear()
            if isinstance(results := self._results, MatchTally):
                lines += summary_lines(results, takes_book="book" in fields(type(league.game)))
                if league.by_points and (points := results.points_of_a()):
                    lines.append(
                        f"Points:      A averaged {fmean(points):z,.2f} a game, which the test ignores"
                    )
            else:
                lines += results.summary_lines()
            saved = [f"Replays are in {folder.folder}"]
            if (joined := folder.joined_file) and joined.exists():
                saved.append(f"All the games are in {joined}")
            for line in lines + saved + advice:
                say(line)
            folder.save("summary.txt", "".join(f"{printable(line)}\n" for line in heading + lines))

    async def _play(self, parallel: int) -> None:
        """Plays until the last game, the test's verdict, or nothing new is left to play."""
        loop = self._loop
        for saved in loop.folder.earlier_games:
            self._results.add(saved)
            self._has_result |= saved.ending.is_result
        self._take_stock()
        played = {saved.number for saved in loop.folder.earlier_games}
        due = (self._game(number) for number in range(1, self.games + 1) if number not in played)
        async with asyncio.TaskGroup() as tasks:
            watchers = [tasks.create_task(bot.watch()) for bot in self.bots]
            await loop.run(lambda: next(due, None), self._is_over, parallel)
            for watcher in watchers:
                watcher.cancel()

    def _game(self, number: int) -> DueGame:
        count, sides = len(self.bots), self._loop.league.sides
        bots = [self.bots[bot] for bot in lineup_of(number, count, sides)]
        return self._loop.play(number, bots, rotation_of(number, count), self._count)

    def _is_over(self) -> bool:
        return self._ran_dry or (isinstance(self._results, MatchTally) and bool(self._results.verdict))

    def _count(self, saved: SavedGame) -> None:
        self._results.add(saved)
        self._take_stock()
        self._has_result |= saved.ending.is_result
        self._games_without_result += not saved.ending.is_result
        if not self._has_result and self._games_without_result >= _HOPELESS_GAMES:
            raise SetupError(f"The first {_HOPELESS_GAMES} games had no result.")

    def _take_stock(self) -> None:
        loop, tally = self._loop, self._results
        if not isinstance(tally, MatchTally):
            loop.display.progress(lambda: tally.progress_line(self.games))
            return
        loop.display.progress(lambda: progress_line(tally, self.games))
        if not tally.verdict and tally.sample.repeats >= _ENOUGH_REPEATS and len(tally.endings) < self.games:
            openings = map(loop.openings, range(self.games // 2))
            self._ran_dry = self._ran_dry or all(each in tally.sample.openings for each in openings)


async def _load(bot: Contestant, display: Display) -> str | None:
    loop = asyncio.get_running_loop()
    notice = loop.call_later(_QUIET_LOAD_SECONDS, display.note, f"Still loading {bot.spec.source}")
    with naming_failure(bot.spec):
        game = await bot.load(display.loading_transcript(bot.spec.label))
    notice.cancel()
    return game


def _fixed(spec: BotSpec) -> Json:
    """A bot's options, which cannot be changed when the match is resumed."""
    side = spec.label.lower()
    # The values may be secrets.
    hashed = {printable(key): f"#{zlib.crc32(os.fsencode(text)):08x}" for key, text in spec.variables.items()}
    return {
        f"bot {spec.label}": printable(spec.source),
        f"--name-{side}": spec.given_name,
        f"--folder-{side}": spec.folder and printable(str(spec.folder)),
        f"--clock-{side}": spec.clock,
        f"--env-{side}": hashed,
    }


def _introduction(bot: Contestant) -> str:
    spec = bot.spec
    name = f"{spec.name}, " if spec.given_name else ""
    folder = f", run in {bot.folder}" if bot.folder else ""
    return f"{spec.label}: {name}{spec.source}{folder}"
