"""Runs a tournament's bots as a runner does: in the sandbox, where a game's sides take turns on its cores."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import msgspec

from arena.hosting.sandbox_limits import limits_of
from arena.hosting.stopwatch import Stopwatch
from arena.local.contestant import BotSpec, GamePlayer, LocalSeat
from arena.local.tournament.supply import BotSupply, LoadFailure
from arena.model import Json, SetupError
from arena.tournaments import Seed
from arena_client.bots.arguments import with_arguments
from arena_client.sandbox.game import SandboxedGame
from arena_client.sandbox.host import Build, Sandbox, usable_cores
from arena_client.sandbox.outcomes import BuildFailed, SandboxUnavailable
from arena_client.submissions.rules import BadSubmission

_WITHOUT_SANDBOX = "To run the bots with your own rights, and with access to your files, give --no-sandbox."
_REPORT_SECONDS = 0.2


@contextmanager
def needing_sandbox() -> Iterator[None]:
    try:
        yield
    except SandboxUnavailable as error:
        raise SetupError(f"{error} {_WITHOUT_SANDBOX}") from None


@dataclass
class SandboxedBots(BotSupply):
    """The bots of a tournament in the sandbox."""

    sandbox: Sandbox

    def __post_init__(self) -> None:
        cores, each = usable_cores(), self.limits.hosting.cores
        if each > len(cores):
            raise SetupError(f"hosting.cores is {each}, and this machine has only {len(cores)}.")
        self._free_cores = [cores[start : start + each] for start in range(0, len(cores) - each + 1, each)]
        self.parallel = min(self.parallel, len(self._free_cores))
        self._limits = limits_of(self.limits.hosting)
        self._builds: dict[Seed, Build] = {}
        self._building: defaultdict[Seed, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def check(self, seed: Seed) -> str | None:
        seconds = self.limits.timing.ready_seconds
        with self._taking_cores() as cores:
            build = await self._build(seed, cores[0])
            try:
                async with asyncio.timeout(seconds):
                    game, report = await self.sandbox.load(build, cores[0], self._limits)
            except TimeoutError:
                raise LoadFailure(seed, f"It was still loading after {seconds:g} s.") from None
        self._show(seed, report.output)
        if report.failure:
            last_line = "" if report.limit else report.output.strip().rpartition("\n")[2][:500]
            what = last_line or f"It {report.failure}."
            raise LoadFailure(seed, f"{what} {await build.advice(report)}")
        return game

    @asynccontextmanager
    async def lend(self, seeds: Sequence[Seed]) -> AsyncIterator[Sequence[GamePlayer]]:
        with self._taking_cores() as cores:
            sides: list[SandboxedGame] = []
            builds = [await self._build(seed, cores[0]) for seed in seeds]
            start = partial(
                SandboxedGame, self.sandbox, core=cores[0], limits=self._limits, more_cores=cores[1:]
            )
            yield [
                _SandboxedSide(self.specs[seed], partial(start, build), build, sides)
                for seed, build in zip(seeds, builds, strict=True)
            ]

    @contextmanager
    def _taking_cores(self) -> Iterator[list[int]]:
        cores = self._free_cores.pop()
        try:
            with needing_sandbox():
                yield cores
        finally:
            self._free_cores.append(cores)

    async def _build(self, seed: Seed, core: int) -> Build:
        async with self._building[seed]:
            if seed not in self._builds:
                archive = self.specs[seed].archive
                assert archive is not None
                try:
                    build = await self.sandbox.build(archive, core, self._limits)
                except BuildFailed as error:
                    self._show(seed, error.report.output)
                    raise LoadFailure(seed, f"{error} {error.advice}") from None
                except BadSubmission as error:
                    raise LoadFailure(seed, str(error)) from None
                run = with_arguments(build.manifest.run, self.specs[seed].arguments)
                self._builds[seed] = replace(build, manifest=msgspec.structs.replace(build.manifest, run=run))
        return self._builds[seed]

    def _show(self, seed: Seed, output: str) -> None:
        transcript = self.display.loading_transcript(self.specs[seed].label)
        transcript.add(output)
        transcript.end_line()


@dataclass
class _SandboxedSide(GamePlayer):
    """A bot that is lent for one game, and its own `GameSession` in it. It is timed as a runner times it."""

    spec: BotSpec
    start: Callable[..., SandboxedGame]
    build: Build
    sides: list[SandboxedGame]
    """Every side's process, which take turns on the cores."""
    _stopwatch: Stopwatch | None = None
    _timing: asyncio.Task[None] | None = None
    _act: Json | None = None

    def join(self, on_message: Callable[[Json], None], seat: LocalSeat) -> Self:
        self._game = self.start(on_message=self._hear)
        self.sides.append(self._game)
        self._on_message = on_message
        self._transcript = seat.transcript
        self.send(msgspec.to_builtins(seat.preparation))
        return self

    def send(self, message: Json) -> None:
        if message["type"] in ("turn", "end"):
            self._game.switch.resume()
        if message["type"] == "turn":
            for side in self.sides:
                if side is not self._game:
                    side.switch.pause()
            self._stopwatch, self._act = Stopwatch(self._game), None
            self._timing = asyncio.create_task(self._time_action(self._stopwatch))
        self._game.send(msgspec.json.encode(message).decode())

    async def run(self) -> None:
        try:
            with needing_sandbox():
                report = await self._game.run()
        finally:
            # An action that it gave before it died may bring it another turn.
            while self._stopwatch and self._timing and not self._timing.done():
                self._stopwatch.stop()
                await self._timing
        self._transcript.add(report.output)
        if report.failure:
            details = [*report.traceback.splitlines(), await self.build.advice(report)]
            self._on_message({"type": "crashed", "what": report.failure, "details": details})
        else:
            self._on_message({"type": "finished"})

    def stop(self) -> None:
        self._game.stop()

    def _hear(self, message: Json) -> None:
        if message["type"] == "act" and self._stopwatch:
            self._act = message
            self._stopwatch.stop()
        else:
            self._on_message(message)

    async def _time_action(self, stopwatch: Stopwatch) -> None:
        """Reports the time used as it grows, and then the action."""
        seconds, is_final = 0.0, False
        self._on_message({"type": "thought", "seconds": seconds})
        while not is_final:
            seconds = await stopwatch.run_for(seconds + _REPORT_SECONDS)
            is_final = stopwatch.is_stopped
            self._on_message({"type": "thought", "seconds": seconds})
        if self._act:
            self._on_message(self._act)
