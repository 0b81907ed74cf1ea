"""Plays a tournament's due games, several at a time."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.local.contestant import GamePlayer
from arena.local.game import Failure, LocalGame
from arena.local.openings import Openings
from arena.local.recorder import GameRecorder
from arena.local.tournament.progress import TournamentProgress
from arena.local.tournament.supply import BotSupply, LoadFailure
from arena.model import SIDES, Reason, SetupError, Side
from arena.tournaments import GameKey, Seed


@dataclass
class RoundPlayer:
    progress: TournamentProgress
    names: Sequence[str]
    supply: BotSupply
    recorder: GameRecorder
    openings: Openings
    _playing: list[GameKey] = field(default_factory=list)
    _changed: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def running(self) -> int:
        return len(self._playing)

    async def play(self) -> None:
        async with asyncio.TaskGroup() as tasks:
            for _ in range(self.supply.parallel):
                tasks.create_task(self._work())

    async def _work(self) -> None:
        tournament = self.progress.tournament
        while not tournament.is_over:
            if tournament.needs_round:
                self.progress.plan_round()
            elif key := self._next_game():
                self._playing.append(key)
                try:
                    await self._play(key)
                finally:
                    self._playing.remove(key)
            else:
                await self._changed.wait()
                continue
            self._changed.set()
            self._changed = asyncio.Event()

    def _next_game(self) -> GameKey | None:
        """One between bots that are loaded, if there is any, since loading may take longer than a game."""
        tournament, busy = self.progress.tournament, set[Seed]()
        if tournament.terms.system == "knockout" and self.recorder.chance.is_given:
            # A pairing stops once it is decided, so with games side by side its length depends on timing.
            busy = {seed for key in self._playing for seed in (key.first, key.second)}
        for seeds in (self.supply.loaded, range(len(self.names))):
            if keys := tournament.start_games({seed: 2 for seed in seeds if seed not in busy}, 1):
                return keys[0]
        return None

    async def _play(self, key: GameKey) -> None:
        seeds = key.first, key.second
        try:
            async with self.supply.lend(seeds) as bots:
                opening = self.openings(self.progress.tournament.opening(key))
                game = self.recorder.new_game(self.progress.take_number(), bots, opening, key)
                watchers = [
                    asyncio.create_task(self._watch(game, side, bots[side], seeds[side])) for side in SIDES
                ]
                try:
                    await game.play()
                finally:
                    for watcher in watchers:
                        watcher.cancel()
                    self._count(game, key)  # Even if it is cancelled between its end and its processes'.
        except LoadFailure as failure:
            what = "forfeits a game, as it did not load"
            self.recorder.report("", Failure(self.names[failure.seed], what, (str(failure),)))
            self.progress.forfeit(key, failure.seed)

    async def _watch(self, game: LocalGame, side: Side, bot: GamePlayer, seed: Seed) -> None:
        try:
            await bot.watch()
        except SetupError:
            self.supply.discard(seed)
            game.lose(side, "died: the process that starts its games was killed")

    def _count(self, game: LocalGame, key: GameKey) -> None:
        self.recorder.note_files(game.contestants)
        if (record := game.record()) is not None:
            self.progress.count(self.recorder.save(game, record, key))
            if record.ending.reason == Reason.SERVER_ERROR:
                raise SetupError(
                    f"The game's rules failed in game {record.match.number}, so play has stopped."
                )
