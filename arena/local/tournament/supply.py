"""How a tournament checks its bots, and borrows them for a game."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from functools import partial

from arena.leagues.league import League
from arena.local.contestant import BotSpec, GamePlayer
from arena.local.display import Display
from arena.tournaments import Seed


class LoadFailure(Exception):
    """A bot cannot play. The message is whole sentences."""

    def __init__(self, seed: Seed, why: str) -> None:
        super().__init__(why)
        self.seed = seed


@dataclass
class BotSupply(ABC):
    """A tournament's bots, which run either in the sandbox or with the user's rights."""

    specs: Sequence[BotSpec]
    """By seed."""
    limits: League
    """Gives the limits of building and loading."""
    display: Display
    parallel: int
    """The most checks or games that may go on at once."""

    @property
    def loaded(self) -> Collection[Seed]:
        """The bots whose games are the cheapest to start now."""
        return ()

    async def check_all(self) -> tuple[dict[Seed, str | None], dict[Seed, str]]:
        """The game of each bot that loads, and why each of the others cannot play."""
        games: dict[Seed, str | None] = {}
        failures = {spec.number: spec.problem for spec in self.specs if spec.problem}
        unchecked = (spec for spec in self.specs if not spec.problem)

        async def work() -> None:
            for spec in unchecked:
                counts = len(games) + len(failures), len(self.specs)
                self.display.progress(partial("Loading {}, after {} of {} bots".format, spec.name, *counts))
                try:
                    games[spec.number] = await self.check(spec.number)
                except LoadFailure as failure:
                    failures[spec.number] = str(failure)

        async with asyncio.TaskGroup() as tasks:
            for _ in range(self.parallel):
                tasks.create_task(work())
        return games, failures

    @abstractmethod
    async def check(self, seed: Seed) -> str | None:
        """Builds and loads a bot, and returns its game, or None if it plays any. Raises `LoadFailure`."""

    @abstractmethod
    def lend(self, seeds: Sequence[Seed]) -> AbstractAsyncContextManager[Sequence[GamePlayer]]:
        """The bots, for one game. Raises `LoadFailure`."""

    def discard(self, seed: Seed) -> None:  # noqa: B027
        """Has the bot, whose `watch` has raised, loaded afresh for its next game."""
