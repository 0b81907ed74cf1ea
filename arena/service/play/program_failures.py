"""Keeps a league from starting game after game while its program fails in all of them."""

from collections.abc import Callable

import structlog

from arena.games.programs import ProgramState
from arena.service.context import LeagueContext
from arena.service.play.live_game import LiveGame
from arena.service.timekeeper import Alarm

log = structlog.get_logger()

_FAILURES_ALLOWED = 2
_FIRST_WAIT_SECONDS = 15
_LONGEST_WAIT_SECONDS = 600


class ProgramFailures:
    """After three in a row no game starts for a while, and for twice as long after each further one."""

    def __init__(self, context: LeagueContext, on_change: Callable[[], None]) -> None:
        self._context = context
        self._on_change = on_change
        self._alarm = Alarm(context.timekeeper, self._try_again)
        self._count = 0
        self._seconds = _FIRST_WAIT_SECONDS

    def note(self, game: LiveGame) -> None:
        """Call with each game that ends."""
        if isinstance(state := game.referee.state, ProgramState) and state.ending:
            self._count, self._seconds = 0, _FIRST_WAIT_SECONDS
        elif game.has_program_failed and not self._context.has_failing_program:
            self._count += 1
            if self._count > _FAILURES_ALLOWED:
                self._wait()

    def _wait(self) -> None:
        log.error(
            "a game's program keeps failing, so no game starts for a while",
            league=self._context.league.name,
            seconds=self._seconds,
        )
        self._context.has_failing_program = True
        self._alarm.set_after(self._seconds)
        self._seconds = min(2 * self._seconds, _LONGEST_WAIT_SECONDS)
        self._on_change()

    def _try_again(self) -> None:
        self._context.has_failing_program = False
        self._on_change()
