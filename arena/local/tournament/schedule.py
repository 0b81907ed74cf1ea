"""Which of a tournament's due games is played next, and by which copies of its bots."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from arena.local.game import Failure
from arena.local.game_loop import DueGame, GameLoop
from arena.local.saved_game import SavedGame
from arena.local.tournament.progress import TournamentProgress
from arena.local.tournament.supply import BotSupply, LoadFailure
from arena.model import Reason, SetupError
from arena.tournaments import GameKey, Seed


@dataclass
class TournamentSchedule:
    progress: TournamentProgress
    names: Sequence[str]
    supply: BotSupply
    loop: GameLoop
    _playing: list[GameKey] = field(default_factory=list)

    @property
    def running(self) -> int:
        return len(self._playing)

    @property
    def is_over(self) -> bool:
        return self.progress.tournament.is_over

    def next_game(self) -> DueGame | None:
        while self.progress.tournament.needs_round and not self.is_over:
            self.progress.plan_round()
        if self.is_over or (key := self._next_key()) is None:
            return None
        self._playing.append(key)
        return self._play(key)

    def _next_key(self) -> GameKey | None:
        """A due game, between bots that are loaded if possible, since loading may take longer than a game."""
        tournament, busy = self.progress.tournament, set[Seed]()
        if tournament.terms.system == "knockout" and self.loop.chance.is_given:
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
                number, opening = self.progress.take_number(), self.progress.tournament.opening(key)
                await self.loop.play(
                    number, bots, opening, self._count, key, lambda side: self.supply.discard(seeds[side])
                )
        except LoadFailure as failure:
            what = "forfeits a game, as it did not load"
            self.loop.report("", Failure(self.names[failure.seed], what, (str(failure),)))
            self.progress.forfeit(key, failure.seed)
        finally:
            self._playing.remove(key)

    def _count(self, saved: SavedGame) -> None:
        self.progress.count(saved)
        if saved.ending.reason == Reason.SERVER_ERROR:
            raise SetupError(f"The game's rules failed in game {saved.number}, so play has stopped.")
