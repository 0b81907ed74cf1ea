"""Asks a running game's program for its answers, while the server goes on serving."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TypeVar

import structlog
import trio

from arena.games.programs import Question
from arena.programs.launching import ProgramError
from arena.programs.session import Answer, ProgramSession
from arena.referee import Referee
from arena.service.context import LeagueContext
from arena.service.timekeeper import Flag

log = structlog.get_logger()

_CLOSING_SECONDS = 2
_NICENESS = 10
"""A busy program yields to the server, whose other games have clocks that run."""
_Result = TypeVar("_Result")


async def _in_own_thread(call: Callable[[], _Result]) -> _Result:
    """A program that hangs keeps its thread, which must not be one that the database is waiting for."""
    return await trio.to_thread.run_sync(call, abandon_on_cancel=True, limiter=trio.CapacityLimiter(1))


class ProgramAsker:
    """One task for one game. It has a process from the first question until the game ends."""

    def __init__(
        self,
        context: LeagueContext,
        referee: Referee,
        name: object,
        deliver: Callable[[Callable[[float], None]], None],
    ) -> None:
        """`deliver` must have the referee carry out the command that it is given, and then call `look`."""
        self.has_failed = False
        self._context = context
        self._referee = referee
        self._deliver = deliver
        self._log = log.bind(league=context.league.name, game=name)
        self._changed = Flag()
        self._is_asking = False
        self._has_task = False

    def look(self) -> None:
        """Call after each command to the referee."""
        if self._has_task:
            self._changed.set()
        elif self._referee.question:
            self._has_task = True
            self._context.timekeeper.nursery.start_soon(self._run)

    async def _run(self) -> None:
        referee, launch = self._referee, self._context.league.program
        if launch is None:
            self._deliver(referee.fail)
            return
        launch = replace(launch, niceness=_NICENESS)
        session = ProgramSession(launch, referee.timing.step_seconds, self._note_errors)
        try:
            while referee.ending is None:
                if not self._is_asking and (question := referee.question):
                    await self._ask(session, question)
                else:
                    await self._changed.wait()
        finally:
            with trio.move_on_after(_CLOSING_SECONDS, shield=True):
                await _in_own_thread(session.close)

    async def _ask(self, session: ProgramSession, question: Question) -> None:
        self._is_asking = True
        try:
            answer = await _in_own_thread(partial(session.answer, question))
        except Exception as error:
            self._log.error(
                "a game's program failed", problem=str(error), exc_info=not isinstance(error, ProgramError)
            )
            self.has_failed = True
            self._deliver(self._referee.fail)
        else:
            self._deliver(partial(self._take, answer))

    def _take(self, answer: Answer, now: float) -> None:
        self._is_asking = False
        self._referee.answer(answer, now)

    def _note_errors(self, text: str) -> None:
        self._log.info("a game's program wrote", text=text)
