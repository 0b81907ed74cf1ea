"""Runs a tournament's bots with the user's rights, keeping only a few of them loaded at a time."""

import asyncio
from collections.abc import AsyncIterator, Collection, Sequence
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager
from dataclasses import dataclass, field, replace

from arena.local.bots import start_bot
from arena.local.contestant import BotSpec, Contestant, GamePlayer
from arena.local.guard import Guard
from arena.local.tournament.building import build_here
from arena.local.tournament.supply import BotSupply, LoadFailure
from arena.tournaments import Seed
from arena_client.bots.arguments import with_arguments
from arena_client.bots.folders import arguments_for_folder
from arena_client.errors import ClientError

_SPARE_BOTS = 8
"""How many stay loaded beyond those that the running games can need."""


@dataclass(eq=False)
class _LoadedBot:
    loading: "asyncio.Task[Contestant]" = field(init=False)
    cleanup: AsyncExitStack = field(default_factory=AsyncExitStack)
    games: int = 0


@dataclass
class LoadedBots(BotSupply):
    """The bots of a tournament without the sandbox."""

    guard: Guard
    _games: dict[Seed, str | None] = field(default_factory=dict)
    _built: dict[Seed, BotSpec] = field(default_factory=dict)
    _current: dict[Seed, _LoadedBot] = field(default_factory=dict)
    """The one that has waited longest for a game comes first."""
    _alive: list[_LoadedBot] = field(default_factory=list)

    @property
    def loaded(self) -> Collection[Seed]:
        return self._current.keys()

    async def check(self, seed: Seed) -> str | None:
        async with self.lend([seed]):
            return self._games[seed]

    def discard(self, seed: Seed) -> None:
        self._current.pop(seed, None)

    async def aclose(self) -> None:
        await asyncio.gather(*map(self._unload, list(self._alive)))

    @asynccontextmanager
    async def lend(self, seeds: Sequence[Seed]) -> AsyncIterator[Sequence[GamePlayer]]:
        used = [self._take(seed) for seed in seeds]
        try:
            await self._unload_spares(max(2, len(seeds)))
            await asyncio.wait([each.loading for each in used])
            yield [each.loading.result() for each in used]
        finally:
            for each in used:
                each.games -= 1

    def _take(self, seed: Seed) -> _LoadedBot:
        if (bot := self._current.pop(seed, None)) is None:
            self._alive.append(bot := _LoadedBot())
            bot.loading = asyncio.create_task(self._load(seed, bot.cleanup))
        self._current[seed] = bot
        bot.games += 1
        return bot

    async def _unload_spares(self, sides: int) -> None:
        idle = [seed for seed, bot in self._current.items() if not bot.games]
        for seed in idle[: max(0, len(self._current) - sides * self.parallel - _SPARE_BOTS)]:
            del self._current[seed]
        spares = [bot for bot in self._alive if not bot.games and bot not in self._current.values()]
        self._alive = [bot for bot in self._alive if bot not in spares]
        await asyncio.gather(*map(self._unload, spares))

    async def _unload(self, bot: _LoadedBot) -> None:
        bot.loading.cancel()
        await asyncio.gather(bot.loading, return_exceptions=True)
        await bot.cleanup.aclose()

    async def _load(self, seed: Seed, cleanup: AsyncExitStack) -> Contestant:
        spec, seconds = self._built.get(seed, self.specs[seed]), self.limits.timing.ready_seconds
        transcript, stack = self.display.loading_transcript(spec.label), ExitStack()
        cleanup.push_async_callback(asyncio.to_thread, stack.close)
        try:
            if (archive := spec.archive) and not spec.is_hand_in:
                folder = archive.with_name("code")
                source = await build_here(archive, folder, self.limits.hosting, transcript)
                source = with_arguments(source, arguments_for_folder(spec.arguments, folder))
                spec = self._built[seed] = replace(spec, source=source, folder=folder, is_hand_in=True)
            bot = start_bot(spec, self.guard, stack)
            cleanup.push_async_callback(bot.close)
            async with asyncio.timeout(seconds):
                self._games[seed] = await bot.load(transcript)
            return bot
        except ClientError as error:
            why = str(error).replace(f"{spec.folder}/", "") if spec.is_hand_in else str(error)
        except TimeoutError:
            why = f"It was still loading after {seconds:g} s."
        self.discard(seed)
        await cleanup.aclose()
        raise LoadFailure(seed, why)
