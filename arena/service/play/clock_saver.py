"""Stores the time used on current actions, so that a restart does not hand it back."""

from functools import partial

import trio

from arena.service.context import LeagueContext
from arena.service.play.live_games import LiveGames
from arena.store.leagues import ClockReading, StoredGame, save_readings

# Together they keep what a crash hands back under five seconds, and quick games cost no write.
_EVERY_SECONDS = 3
_LEAST_SECONDS = 1


class ClockSaver:
    def __init__(self, context: LeagueContext, saved: list[ClockReading], games: LiveGames) -> None:
        self._context = context
        self._saved = {(game, events): seconds for game, events, seconds in saved}
        self._running = games.running

    def seconds_used(self, game: StoredGame) -> float:
        return self._saved.get((game.scheduled.number, len(game.events)), 0)

    async def keep_saved(self) -> None:
        while True:
            await trio.sleep(_EVERY_SECONDS)
            self._save(_LEAST_SECONDS)

    def stop_and_save(self) -> None:
        """Stop every game's time for good, because the league is closing."""
        self._context.timekeeper.stop()
        for game in self._running.values():
            game.referee.stop_clock(game.now())
        self._save(0)

    def _save(self, least_seconds: float) -> None:
        used = {
            (number, len(game.referee.log)): seconds
            for number, game in self._running.items()
            if (seconds := game.referee.clock.elapsed(game.now())) > least_seconds
        }
        if not used.items() <= self._saved.items():
            self._saved = used
            readings = [ClockReading(*moment, seconds) for moment, seconds in used.items()]
            save = partial(save_readings, league=self._context.league.name, readings=readings)
            self._context.journal.batch().add_work(save)
