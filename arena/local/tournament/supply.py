"""The protocol through which a tournament checks its bots, and borrows them for a game."""

from collections.abc import Collection, Sequence
from contextlib import AbstractAsyncContextManager
from typing import NamedTuple, Protocol

from arena.local.contestant import GamePlayer
from arena.tournaments import Seed


class LoadedEntry(NamedTuple):
    game: str | None


class LoadFailure(Exception):
    """A bot cannot play. The message is whole sentences."""

    def __init__(self, seed: Seed, why: str) -> None:
        super().__init__(why)
        self.seed = seed


class BotSupply(Protocol):
    parallel: int
    """The most checks or games that may go on at once."""

    @property
    def loaded(self) -> Collection[Seed]:
        """The bots whose games are the cheapest to start now."""

    async def check(self, seed: Seed) -> LoadedEntry:
        """Builds and loads a bot. Raises `LoadFailure`."""

    def lend(self, seeds: Sequence[Seed]) -> AbstractAsyncContextManager[Sequence[GamePlayer]]:
        """The bots, for one game. Raises `LoadFailure`."""

    def discard(self, seed: Seed) -> None:
        """Has the bot, whose `watch` has raised, loaded afresh for its next game."""
