"""A UCI engine that the match speaks to itself. A process in between would cost more than a quick move."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack, suppress

from arena.local.contestant import BotSpec, Contestant, LocalSeat
from arena.local.engine_session import EngineSession
from arena.local.guard import Guard
from arena.local.output import Transcript
from arena.local.spooled_engine import SpooledEngine
from arena.model import Json
from arena_client.driver import BotFailure
from arena_client.programs.child import no_clock_seconds
from arena_client.programs.uci_engine import GAME


class EngineBot(Contestant):
    """As many copies of one engine as it has games at once. Each is kept for further games."""

    def __init__(self, spec: BotSpec, guard: Guard, cleanup: ExitStack) -> None:
        self.spec = spec
        self._guard = guard
        self._cleanup = cleanup
        self._engines: list[SpooledEngine] = []
        self.folder = spec.engine_command.folder
        no_clock_seconds()  # A mistake in it is reported now, not by losing a game.
        self._idle: list[SpooledEngine] = []
        self._first = self._take()
        with suppress(BotFailure):  # `load` reports it.
            self._first.start()

    async def load(self, transcript: Transcript) -> str:
        from arena.games import game_class  # Not before the engine has been started.

        trial = asyncio.get_running_loop().run_in_executor(None, self._first.try_out)
        game_class(GAME)  # The rules are imported while the engine starts.
        with self._first.spool.feeding(transcript):
            await trial
        self._idle.append(self._first)
        return GAME

    def join(self, on_message: Callable[[Json], None], seat: LocalSeat) -> EngineSession:
        return EngineSession(self._take(), on_message, seat.transcript, self._idle.append)

    async def close(self) -> None:
        for engine in self._engines:
            if engine not in self._idle:
                engine.kill()
        # An engine may have something to save, as one that is built to record a profile has.
        await asyncio.gather(*(asyncio.to_thread(engine.quit) for engine in self._idle))

    def _take(self) -> SpooledEngine:
        if self._idle:
            return self._idle.pop()
        self._engines.append(engine := SpooledEngine(self.spec, self._guard))
        self._cleanup.callback(engine.spool.close)
        return engine
