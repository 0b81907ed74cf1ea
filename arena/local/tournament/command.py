"""Puts the parts of `arena tournament` together."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from arena.games import DEFAULT_GAME
from arena.hosting.sandbox_limits import limits_of
from arena.leagues.league import League
from arena.local.bots import start_guard
from arena.local.contestant import BotSpec
from arena.local.display import Display
from arena.local.event_loop import ignore_stop_signals, run_until_stopped
from arena.local.game_loop import GameLoop
from arena.local.journal import JournalHeader, has_journal, read_journal
from arena.local.openings import Openings
from arena.local.play_options import RESUME_ADVICE, PlayOptions
from arena.local.replays import GamesFolder, folder_to_resume, new_folder
from arena.local.seeds import Chance
from arena.local.temporary_files import temporary_files
from arena.local.terms import league_for
from arena.local.tournament.checking import EntryChecks, check_entries
from arena.local.tournament.entries import EnteredBot, EntryReader
from arena.local.tournament.loaded_bots import LoadedBots
from arena.local.tournament.progress import TournamentProgress
from arena.local.tournament.report import (
    StatusWriter,
    crosstable_csv,
    forfeit_notices,
    standings_csv,
    status_json,
)
from arena.local.tournament.sandboxed_bots import WITHOUT_SANDBOX, SandboxedBots
from arena.local.tournament.schedule import TournamentSchedule
from arena.local.tournament.supply import BotSupply
from arena.model import Json, Refusal, SetupError
from arena.tournaments import TournamentTerms, draw_seeds, game_count
from arena.tournaments.status import TournamentStatus
from arena_client.sandbox.environment import Environment
from arena_client.sandbox.host import Sandbox
from arena_client.sandbox.outcomes import SandboxUnavailable
from arena_client.terminal import printable
from bayeselo.command.terminal import counted

KIND = "tournament"
DEFAULT_PARENT = Path("arena-tournaments")
_NO_SANDBOX = (
    "Hand-ins run with your own rights, and can read and change your files. --sandbox confines them."
)
_WRITTEN = ("games", "games.pgn", "output", "standings.csv", "standings.json", "crosstable.csv")
_TABLE_SECONDS = 0.5
_REST_PER_SECOND_OF_WORK = 10


@dataclass(frozen=True)
class TournamentOptions:
    sources: Sequence[str]
    system_terms: Json
    """The fields of `TournamentTerms` that the user gives."""
    play: PlayOptions
    out: Path | None
    sandbox: bool
    table: Callable[[TournamentStatus], list[str]]
    """Lays out the standings for a terminal."""


class TournamentRun:
    """One run of `arena tournament`, from reading the entries to saving the standings."""

    _entries: list[EnteredBot]
    """By seed, as is `_specs`."""
    _specs: list[BotSpec]
    _terms: TournamentTerms

    def __init__(self, options: TournamentOptions) -> None:
        self.status: TournamentStatus | None = None
        """The standings as it ended or was stopped, if play had begun."""
        self._options = options
        self._play = options.play
        self._display = Display(is_quiet=options.play.is_quiet)
        self._parent = options.out or DEFAULT_PARENT
        # The game is not known until the bots have loaded, and loading needs these.
        limits = {k: v for k, v in self._play.settings.items() if k.startswith(("hosting", "ready_seconds"))}
        self._limits = league_for(limits | {"game": DEFAULT_GAME}, {})

    def run(self) -> bool:
        """Returns False if it was interrupted."""
        with temporary_files() as workplace:
            options, archive_limits = self._options, limits_of(self._limits.hosting).archive
            reader = EntryReader(workplace, archive_limits, self._parent, packs_all=options.sandbox)
            entries = reader.read(options.sources)
            fixed = self._fixed(entries)
            path, header = self._earlier(fixed)
            chance = header.chance if header else Chance.of(self._play.seed)
            self._draw(entries, chance)
            return run_until_stopped(lambda: self._run(fixed, chance, path, header), self._play.parallel)

    def _fixed(self, entries: Sequence[EnteredBot]) -> Json:
        options = self._options
        bots = {
            f"the bot {each.name}": f"the code {each.sha256[:16]}" if each.sha256 else printable(each.source)
            for each in entries
        }
        first = entries[0].name if entries and options.system_terms["system"] == "gauntlet" else None
        return (
            self._play.fixed()
            | {f"--{name}": value for name, value in options.system_terms.items()}
            | {"--sandbox": "given" if options.sandbox else None, "the first bot": first}
            | {"the current folder": printable(str(Path.cwd()))}
            | bots
        )

    def _earlier(self, fixed: Json) -> tuple[Path | None, JournalHeader | None]:
        out = self._options.out
        if self._play.resumes or (out and has_journal(out)):
            try:
                return folder_to_resume(self._parent, KIND, fixed, self._play.allowed_changes)
            except SetupError as error:
                advice = "To start afresh, leave out --resume and name a new --out."
                if "--sandbox was not given" in str(error):
                    advice = f"To carry on without the sandbox, give --no-sandbox. {advice}"
                raise SetupError(f"{error} {advice}") from None
        for name in _WRITTEN if out else ():
            if (taken := self._parent / name).exists() and not (taken.is_dir() and not any(taken.iterdir())):
                raise SetupError(f"{taken} exists, and is no tournament's. Name another --out.")
        return out, None

    def _draw(self, entries: Sequence[EnteredBot], chance: Chance) -> None:
        lot, by_name = chance.number("lot"), {entry.name: entry for entry in entries}
        self._terms = TournamentTerms(entrants=len(entries), lot=lot, **self._options.system_terms)
        try:
            game_count(self._terms)
        except Refusal as refusal:
            raise SetupError(str(refusal)) from None
        favourite = {entries[0].name: 0.0} if self._terms.system == "gauntlet" else {}
        self._entries = [by_name[name] for name in draw_seeds(dict.fromkeys(by_name) | favourite, lot)]
        self._specs = [
            BotSpec(seed, entry.name, entry.source, entry.name, variables=chance.variables)
            for seed, entry in enumerate(self._entries)
        ]

    async def _run(
        self, fixed: Json, chance: Chance, path: Path | None, header: JournalHeader | None
    ) -> None:
        async with AsyncExitStack() as stack:
            stack.callback(self._display.clear)
            supply = await self._supply(chance, stack)
            stack.callback(ignore_stop_signals)
            checks = None
            if not (path and header and read_journal(path)[2]):
                checks = await check_entries(self._entries, supply, self._display)
            league, openings = self._league(checks, chance, header)
            unpacked = [spec for spec in self._specs if not self._entries[spec.number].sha256]
            sources = {entry.name: printable(entry.source) for entry in self._entries}
            resumes, header = (
                bool(header),
                header or self._play.header(fixed, chance, league, sources, unpacked),
            )
            path = path or new_folder(self._parent, KIND)
            with closing(GamesFolder(path, header, league.game, resumes=resumes, replays="games")) as folder:
                progress = TournamentProgress(self._terms, folder)
                names = [entry.name for entry in self._entries]
                if checks:
                    progress.plan_round(checks.failures)
                    if checks.failures:
                        folder.log("failures.txt", map(printable, forfeit_notices(names, checks.failures)))
                loop = GameLoop(league, openings, self._play.adjudication, chance, folder, self._display)
                await self._play_out(TournamentSchedule(progress, names, supply, loop), header)

    async def _supply(self, chance: Chance, stack: AsyncExitStack) -> BotSupply:
        bots, parallel = (self._entries, list(self._specs), self._limits), self._play.parallel
        if not self._options.sandbox:
            if any(entry.archive for entry in self._entries):
                self._display.note(_NO_SANDBOX)
            guard = start_guard(self._specs, stack.enter_context(ExitStack()))
            supply = LoadedBots(*bots, guard, self._display, parallel)
            stack.push_async_callback(supply.close)
            return supply
        hidden = [self._parent, *(Path(entry.source) for entry in self._entries if entry.archive)]
        try:
            prepared = self._limits.hosting.environment
            environment = Environment.at(Path(prepared)) if prepared else None
            sandbox = Sandbox(None, environment, hidden=set(hidden), variables=chance.variables)
            return SandboxedBots(*bots, await stack.enter_async_context(sandbox), self._display, parallel)
        except SandboxUnavailable as error:
            raise SetupError(f"{error} {WITHOUT_SANDBOX}") from None

    def _league(
        self, checks: EntryChecks | None, chance: Chance, header: JournalHeader | None
    ) -> tuple[League, Openings]:
        plays: dict[str, str | None] = {}
        if header:
            plays = {"The tournament": header.game_name}
        elif checks and checks.loaded and "game" not in self._play.settings:
            plays = {self._entries[seed].name: game for seed, game in checks.games_named().items()}
        self._need_a_bot(checks)
        specs = [self._specs[seed] for seed in checks.loaded] if checks else []
        league, openings = self._play.league_and_openings(specs, plays, chance, self._display)
        if checks:
            checks.exclude_other_games(league.game_name)
            self._need_a_bot(checks)
        # The default clock depends on the bots that loaded at the start.
        return replace(league, timing=header.terms.timing) if header else league, openings

    def _need_a_bot(self, checks: EntryChecks | None) -> None:
        if checks and not checks.loaded:
            self._display.note(*forfeit_notices([entry.name for entry in self._entries], checks.failures))
            raise SetupError("None of the bots can play.")

    async def _play_out(self, schedule: TournamentSchedule, header: JournalHeader) -> None:
        league, folder, display = schedule.loop.league, schedule.loop.folder, self._display
        tournament, failures = schedule.progress.tournament, schedule.progress.failures
        book = Path(str(book)).name if (book := self._play.settings.get("book")) else None
        name = printable(folder.folder.resolve().name)
        writer = StatusWriter(
            name, self._terms, self._entries, failures, league.timing.clock, book, header.started_at
        )
        display.note(
            f"{league.game.title}, {self._terms.system} of {len(self._entries)} bots, "
            f"clock {league.timing.clock}, {schedule.supply.parallel} at a time",
            *forfeit_notices(schedule.names, failures),
        )
        if earlier := len(folder.earlier_games):
            display.note(f"Resuming {folder.folder} after {counted(earlier, 'game')}")
        showing = asyncio.create_task(self._keep_showing(schedule, writer))
        try:
            await schedule.loop.run(schedule, schedule.supply.parallel)
        finally:
            showing.cancel()
            display.clear()
            snapshot = tournament.snapshot(is_finished=tournament.is_over)
            self.status = status = writer.status(snapshot, is_over=tournament.is_over, running=None)
            folder.save("standings.json", status_json(status))
            folder.save("standings.csv", standings_csv(status))
            folder.save("crosstable.csv", crosstable_csv(status, snapshot.crosstable))
            display.note(f"The standings, the crosstable and the games are in {folder.folder}")
            if not tournament.is_over:
                display.note(f"Stopped early. {RESUME_ADVICE}")

    async def _keep_showing(self, schedule: TournamentSchedule, writer: StatusWriter) -> None:
        tournament = schedule.progress.tournament
        while True:
            began = time.monotonic()
            if self._display.is_terminal:
                snapshot = tournament.snapshot()
                status = await asyncio.to_thread(
                    writer.status, snapshot, is_over=False, running=schedule.running
                )
                self._display.table(self._options.table(status))
            else:
                self._display.progress(
                    lambda: f"{counted(tournament.snapshot().games_played, 'game')} played"
                )
            await asyncio.sleep(max(_TABLE_SECONDS, _REST_PER_SECOND_OF_WORK * (time.monotonic() - began)))
