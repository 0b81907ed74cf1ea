"""Puts the parts of `arena tournament` together."""

import asyncio
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AsyncExitStack, aclosing
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import multimode

import msgspec

from arena.games import DEFAULT_GAME
from arena.hosting.sandbox_limits import commands_of, environment_of, limits_of
from arena.leagues.league import League
from arena.local.contestant import ENGINE, BotSpec
from arena.local.event_loop import ignore_stop_signals, run_until_stopped
from arena.local.guard import Guard, guarding
from arena.local.journal import has_journal, read_journal
from arena.local.play_setup import RESUME_ADVICE, PlayOptions, PlaySetup
from arena.local.terms import league_for, wrong_game
from arena.local.tournament import report
from arena.local.tournament.entries import EntryReader
from arena.local.tournament.loaded_bots import LoadedBots
from arena.local.tournament.sandboxed_bots import SandboxedBots, needing_sandbox
from arena.local.tournament.schedule import TournamentSchedule
from arena.local.tournament.supply import BotSupply
from arena.model import Json, Refusal, SetupError
from arena.tournaments import Seed, TournamentTerms, draw_seeds, game_count
from arena.tournaments.status import TournamentStatus
from arena_client.bots.arguments import split_arguments, with_arguments
from arena_client.leagues import can_play, named_game
from arena_client.sandbox.host import Sandbox
from arena_client.terminal import printable
from bayeselo.command.terminal import counted

_NO_SANDBOX = (
    "Hand-ins run with your own rights, and can read and change your files. --sandbox confines them."
)
_WRITTEN = ("games", "games.pgn", "output", "standings.csv", "standings.json", "crosstable.csv")
_TABLE_SECONDS = 0.5
_REST_PER_SECOND_OF_WORK = 10


@dataclass
class TournamentRun:
    """One run of `arena tournament`, from reading the entries to saving the standings."""

    sources: Sequence[str]
    system_terms: Json
    """The fields of `TournamentTerms` that the user gives."""
    play: PlayOptions
    out: Path | None
    sandbox: bool
    table: Callable[[TournamentStatus], list[str]]
    """Lays out the standings for a terminal."""
    status: TournamentStatus | None = None
    """The standings as it ended or was stopped, if play had begun."""

    def run(self) -> bool:
        """Returns False if it was interrupted."""
        self._parent = self.out or Path("arena-tournaments")
        # The game is not known until the bots have loaded, and loading needs these.
        given = {k: v for k, v in self.play.settings.items() if k.startswith(("hosting", "ready_seconds"))}
        limits = league_for(given | {"game": DEFAULT_GAME}, {})
        if any(commands := commands_of(limits.hosting)) and not self.sandbox:
            raise SetupError("hosting.run and hosting.build run only in the sandbox. Give --sandbox.")
        has_engines = not self.sandbox and any(source.startswith(ENGINE) for source in self.sources)
        with guarding(has_engines=has_engines) as guard:
            reader = EntryReader(limits_of(limits.hosting).archive, self._parent, self.sandbox, commands)
            entries = reader.read(self.sources)
            self._setup = self._set_up(entries)
            self._draw(entries)
            return run_until_stopped(lambda: self._run(limits, guard), self.play.parallel)

    def _set_up(self, entries: Sequence[BotSpec]) -> PlaySetup:
        first = entries[0].name if entries and self.system_terms["system"] == "gauntlet" else None
        fixed = {f"--{name}": value for name, value in self.system_terms.items()}
        fixed |= {"--sandbox": "given" if self.sandbox else None, "the first bot": first}
        for bot in entries:
            packed = bot.sha256 and with_arguments(f"the code {bot.sha256[:16]}", bot.arguments)
            fixed[f"the bot {bot.name}"] = printable(packed or bot.source)
        resumes = self.play.resumes or bool(self.out and has_journal(self.out))
        for name in _WRITTEN if self.out and not resumes else ():
            if (taken := self._parent / name).exists() and not (taken.is_dir() and not any(taken.iterdir())):
                raise SetupError(f"{taken} exists, and is no tournament's. Name another --out.")
        try:
            setup = PlaySetup(self.play, "tournament", self._parent, fixed, resumes=resumes)
        except SetupError as error:
            advice = "To start afresh, leave out --resume and name a new --out."
            if "--sandbox was not given" in str(error):
                advice = f"To carry on without the sandbox, give --no-sandbox. {advice}"
            raise SetupError(f"{error} {advice}") from None
        setup.path = setup.path or self.out
        return setup

    def _draw(self, entries: Sequence[BotSpec]) -> None:
        """Settles the terms, and puts the bots in the order of their seeds."""
        chance, by_name = self._setup.chance, {entry.name: entry for entry in entries}
        self._terms = TournamentTerms(entrants=len(entries), lot=chance.number("lot"), **self.system_terms)
        # The game is not known until the bots have loaded, which terms that suit no game need not wait for.
        refusals = [
            _refusal_of(msgspec.structs.replace(self._terms, sides=sides, by_points=sides == 1))
            for sides in (2, 1, 3)
        ]
        if all(refusals):
            raise SetupError(refusals[0])
        favourite = {entries[0].name: 0.0} if self._terms.system == "gauntlet" else {}
        self._specs = [
            replace(by_name[name], number=seed, variables=chance.variables)
            for seed, name in enumerate(draw_seeds(dict.fromkeys(by_name) | favourite, self._terms.lot))
        ]

    async def _run(self, limits: League, guard: Guard) -> None:
        async with AsyncExitStack() as stack:
            stack.callback(self._setup.display.clear)
            supply = await self._supply(limits, guard, stack)
            stack.callback(ignore_stop_signals)
            await self._check_and_play(supply)

    async def _supply(self, limits: League, guard: Guard, stack: AsyncExitStack) -> BotSupply:
        shared = self._specs, limits, self._setup.display, self.play.parallel
        packed = {Path(split_arguments(spec.source)[0]) for spec in self._specs if spec.archive}
        if not self.sandbox:
            if packed:
                self._setup.display.note(_NO_SANDBOX)
            return await stack.enter_async_context(aclosing(LoadedBots(*shared, guard)))
        with needing_sandbox():
            environment = environment_of(limits.hosting.software)
            hidden, variables = {self._parent, *packed}, self._setup.chance.variables
            sandbox = Sandbox(None, environment, hidden=hidden, variables=variables)
            return SandboxedBots(*shared, await stack.enter_async_context(sandbox))

    async def _check_and_play(self, supply: BotSupply) -> None:
        setup, specs = self._setup, self._specs
        has_begun = setup.path and setup.earlier and read_journal(setup.path)[2]
        games, failures = ({}, {}) if has_begun else await supply.check_all()
        # The organiser's own slip must not pass for a bot's forfeit.
        if slips := [seed for seed in sorted(failures) if specs[seed].arguments]:
            raise SetupError(f"Cannot play {printable(specs[slips[0]].source)}. {failures[slips[0]]}")
        self._need_a_bot(failures)
        loaded, plays = [specs[seed] for seed in games], self._plays(games)
        league, openings = setup.league_and_openings(loaded, plays)
        if league.sides > len(specs):
            league, openings = setup.league_and_openings(loaded, plays, len(specs))
        self._terms = msgspec.structs.replace(self._terms, sides=league.sides, by_points=league.by_points)
        if refusal := _refusal_of(self._terms):
            raise SetupError(refusal)
        for seed, game in games.items():
            if not can_play(game, league.game_name):
                failures[seed] = wrong_game("It", game, league.game_name)
        self._need_a_bot(failures)
        with setup.game_loop(league, openings, specs, replays="games") as loop:
            schedule = TournamentSchedule(self._terms, supply, loop)
            if not has_begun:
                schedule.plan_round(failures)
            if failures:
                loop.folder.log_failure(report.forfeit_notices(specs, failures))
            await self._play_out(schedule)

    def _plays(self, games: Mapping[Seed, str | None]) -> dict[str, str | None]:
        """One bot for the game that most of them play, or for each game if there is no such one."""
        if self._setup.earlier:
            return {"The tournament": self._setup.earlier.game_name}
        named = (
            multimode(filter(None, map(named_game, games.values())))
            if "game" not in self.play.settings
            else []
        )
        return {self._specs[min(seed for seed in games if games[seed] == game)].name: game for game in named}

    def _need_a_bot(self, failures: Mapping[Seed, str]) -> None:
        if len(failures) == len(self._specs):
            self._setup.display.note(*report.forfeit_notices(self._specs, failures))
            raise SetupError("None of the bots can play.")

    async def _play_out(self, schedule: TournamentSchedule) -> None:
        league, folder, display = schedule.loop.league, schedule.loop.folder, self._setup.display
        tournament, book = schedule.tournament, self.play.settings.get("book")
        display.note(
            f"{league.game.title}, {self._terms.system} of {len(self._specs)} bots, "
            f"clock {league.timing.clock}, {schedule.supply.parallel} at a time",
            *report.forfeit_notices(self._specs, schedule.failures),
        )
        if earlier := len(folder.earlier_games):
            display.note(f"Resuming {folder.folder} after {counted(earlier, 'game')}")
        showing = asyncio.create_task(self._keep_showing(schedule, book))
        try:
            await schedule.play()
        finally:
            showing.cancel()
            display.clear()
            snapshot = tournament.snapshot(is_finished=tournament.is_over)
            self.status = status = report.status_of(schedule, snapshot, book, has_stopped=True)
            folder.save("standings.json", report.status_json(status))
            folder.save("standings.csv", report.standings_csv(status))
            folder.save("crosstable.csv", report.crosstable_csv(status, snapshot.crosstable))
            display.note(f"The standings, the crosstable and the games are in {folder.folder}")
            if not tournament.is_over:
                display.note(f"Stopped early. {RESUME_ADVICE}")

    async def _keep_showing(self, schedule: TournamentSchedule, book: object) -> None:
        display, snapshot = self._setup.display, schedule.tournament.snapshot
        while True:
            began = time.monotonic()
            if display.is_terminal:
                status = await asyncio.to_thread(
                    report.status_of, schedule, snapshot(), book, has_stopped=False
                )
                display.table(self.table(status))
            else:
                display.progress(lambda: f"{counted(snapshot().games_played, 'game')} played")
            await asyncio.sleep(max(_TABLE_SECONDS, _REST_PER_SECOND_OF_WORK * (time.monotonic() - began)))


def _refusal_of(terms: TournamentTerms) -> str | None:
    try:
        game_count(terms)
    except Refusal as refusal:
        return str(refusal)
    return None
