"""Finds out, before the draw, which of a tournament's bots can play."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from arena.local.display import Display
from arena.local.tournament.entries import EnteredBot
from arena.local.tournament.supply import BotSupply, LoadedEntry, LoadFailure
from arena.tournaments import Seed


@dataclass
class EntryChecks:
    loaded: dict[Seed, LoadedEntry] = field(default_factory=dict)
    failures: dict[Seed, str] = field(default_factory=dict)

    def games_named(self) -> dict[Seed, str]:
        """One bot for the game that most of them play, or for each game if there is no such one."""
        counts = Counter(entry.game for entry in self.loaded.values() if entry.game)
        most = max(counts.values(), default=0)
        firsts = {each.game: seed for seed, each in sorted(self.loaded.items(), reverse=True) if each.game}
        return {seed: game for game, seed in firsts.items() if counts[game] == most}

    def exclude_other_games(self, game: str) -> None:
        for seed, entry in list(self.loaded.items()):
            if entry.game not in (None, game):
                self.failures[seed] = f"It plays {entry.game}, not {game}."
                del self.loaded[seed]


async def check_entries(entries: Sequence[EnteredBot], supply: BotSupply, display: Display) -> EntryChecks:
    checks = EntryChecks(failures={seed: each.problem for seed, each in enumerate(entries) if each.problem})
    unchecked = (seed for seed, entry in enumerate(entries) if not entry.problem)

    async def work() -> None:
        for seed in unchecked:
            done, name = len(checks.loaded) + len(checks.failures), entries[seed].name
            display.progress(partial("Loading {}, after {} of {} bots".format, name, done, len(entries)))
            try:
                checks.loaded[seed] = await supply.check(seed)
            except LoadFailure as failure:
                checks.failures[seed] = str(failure)

    async with asyncio.TaskGroup() as tasks:
        for _ in range(supply.parallel):
            tasks.create_task(work())
    return checks
