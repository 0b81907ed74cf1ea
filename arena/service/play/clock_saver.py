"""Stores the time used on current actions, so that a restart does not hand it back."""

from functools import partial

import trio

from arena.model import Side
from arena.service.context import LeagueContext
from arena.service.play.live_games import LiveGames
from arena.store.leagues import ClockReading, StoredGame, save_readings

# Together they keep what a crash hands back under five seconds, and quick games cost no write.
_EVERY_SECONDS = 3
_LEAST_SECONDS = 1


class ClockSaver:
    def __init__(self, context: LeagueContext, saved: list[ClockReading], games: LiveGames) -> None:
        self._context = context
        self._saved = set(saved)
        self._running = games.running

    def seconds_used(self, game: StoredGame) -> dict[Side, float]:
        """The readings that no later event has overtaken, as a step does, or the side's own action."""
        return {
            side: reading.seconds_used
            for reading in self._saved
            if reading.game == game.scheduled.number and reading.events <= len(game.events)
            for side in game.scheduled.sides
            if reading.side in (None, side)
            and all(event.side not in (None, side) for event in game.events[reading.events :])
            and (reading.side is not None or reading.events == len(game.events))
        }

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
            ClockReading(number, len(game.referee.log), seconds, side)
            for number, game in self._running.items()
            for side in game.referee.clock.running
            if (seconds := game.referee.clock.elapsed(side, game.now())) > least_seconds
        }
        if not used <= self._saved:
            self._saved = used
            save = partial(save_readings, league=self._context.league.name, readings=list(used))
            self._context.journal.batch().add_work(save)
