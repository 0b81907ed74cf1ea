"""Runs a tournament's bots as a runner does: in the sandbox, where a game's sides take turns on its cores."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass
from typing import NoReturn

import msgspec

from arena.hosting.sandbox_limits import limits_of
from arena.leagues.league import League
from arena.local.contestant import BotSpec, GamePlayer, LocalSeat
from arena.local.display import Display
from arena.local.tournament.entries import EnteredBot
from arena.local.tournament.supply import LoadedEntry, LoadFailure
from arena.model import Json, SetupError
from arena.tournaments import Seed
from arena_client.sandbox.game import SandboxedGame
from arena_client.sandbox.host import Build, Sandbox, usable_cores
from arena_client.sandbox.limits import Limits
from arena_client.sandbox.outcomes import BuildFailed, SandboxUnavailable
from arena_client.submissions.rules import BadSubmission

WITHOUT_SANDBOX = "To run the bots with your own rights, and with access to your files, give --no-sandbox."


class SandboxedBots:
    loaded = ()

    def __init__(
        self,
        entries: Sequence[EnteredBot],
        specs: Sequence[BotSpec],
        limits: League,
        sandbox: Sandbox,
        display: Display,
        parallel: int,
    ) -> None:
        """`entries` and `specs` are by seed."""
        cores, each = usable_cores(), limits.hosting.cores
        if each > len(cores):
            raise SetupError(f"hosting.cores is {each}, and this machine has only {len(cores)}.")
        self._free_cores = [cores[start : start + each] for start in range(0, len(cores) - each + 1, each)]
        self.parallel = min(parallel, len(self._free_cores))
        self._entries = entries
        self._specs = specs
        self._limits = limits_of(limits.hosting)
        self._ready_seconds = limits.timing.ready_seconds
        self._sandbox = sandbox
        self._display = display
        self._builds: dict[Seed, Build] = {}
        self._building: defaultdict[Seed, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def check(self, seed: Seed) -> LoadedEntry:
        with self._taking_cores() as cores:
            build = await self._build(seed, cores[0])
            try:
                async with asyncio.timeout(self._ready_seconds):
                    game, report = await self._sandbox.load(build, cores[0], self._limits)
            except TimeoutError:
                raise LoadFailure(seed, f"It was still loading after {self._ready_seconds:g} s.") from None
        self._show(seed, report.output)
        if report.failure:
            last_line = "" if report.limit else report.output.strip().rpartition("\n")[2][:500]
            raise LoadFailure(seed, last_line or f"It {report.failure}.")
        return LoadedEntry(game)

    @asynccontextmanager
    async def lend(self, seeds: Sequence[Seed]) -> AsyncIterator[Sequence[GamePlayer]]:
        with self._taking_cores() as cores:
            shared = _SharedCores(self._sandbox, cores, self._limits, [])
            yield [
                _SandboxedBot(self._specs[seed], await self._build(seed, cores[0]), shared) for seed in seeds
            ]

    def discard(self, seed: Seed) -> None:
        """Nothing is kept loaded."""

    @contextmanager
    def _taking_cores(self) -> Iterator[list[int]]:
        cores = self._free_cores.pop()
        try:
            yield cores
        except SandboxUnavailable as error:
            raise SetupError(f"{error} {WITHOUT_SANDBOX}") from None
        finally:
            self._free_cores.append(cores)

    async def _build(self, seed: Seed, core: int) -> Build:
        async with self._building[seed]:
            if seed not in self._builds:
                archive = self._entries[seed].archive
                assert archive is not None
                try:
                    self._builds[seed] = await self._sandbox.build(archive, core, self._limits)
                except (BadSubmission, BuildFailed) as error:
                    self._show(seed, error.report.output if isinstance(error, BuildFailed) else "")
                    raise LoadFailure(seed, str(error)) from None
        return self._builds[seed]

    def _show(self, seed: Seed, output: str) -> None:
        transcript = self._display.loading_transcript(self._specs[seed].label)
        transcript.add(output)
        transcript.end_line()


@dataclass(frozen=True)
class _SharedCores:
    sandbox: Sandbox
    cores: list[int]
    limits: Limits
    sides: list[SandboxedGame]


@dataclass
class _SandboxedBot:
    """A `GamePlayer` for one game."""

    spec: BotSpec
    build: Build
    shared: _SharedCores

    def join(self, on_message: Callable[[Json], None], seat: LocalSeat) -> "_SandboxedSession":
        return _SandboxedSession(self.build, self.shared, on_message, seat)

    async def watch(self) -> NoReturn:
        while True:
            await asyncio.Event().wait()  # Whatever the bot does is in its session's report.


class _SandboxedSession:
    def __init__(
        self, build: Build, shared: _SharedCores, on_message: Callable[[Json], None], seat: LocalSeat
    ) -> None:
        first, *others = shared.cores
        self._game = SandboxedGame(shared.sandbox, build, first, on_message, shared.limits, others)
        self._sides = shared.sides
        self._sides.append(self._game)
        self._on_message = on_message
        self._transcript = seat.transcript
        self.send(msgspec.to_builtins(seat.preparation))

    def send(self, message: Json) -> None:
        if message["type"] == "turn":
            for side in self._sides:
                if side is not self._game:
                    side.switch.pause()
        if message["type"] in ("turn", "end"):
            self._game.switch.resume()
        self._game.send(msgspec.json.encode(message).decode())

    async def run(self) -> None:
        try:
            report = await self._game.run()
        except SandboxUnavailable as error:
            raise SetupError(str(error)) from None
        self._transcript.add(report.output)
        if report.failure:
            self._on_message(
                {"type": "crashed", "what": report.failure, "details": report.traceback.splitlines()}
            )
        else:
            self._on_message({"type": "finished"})

    def stop(self) -> None:
        self._game.stop()
