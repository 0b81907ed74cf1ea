"""An engine's output, which is its standard error and what it says in `info string`."""

from collections.abc import Callable
from typing import IO

from arena.local.engine_session import EngineSession
from arena.local.output import UNSHOWN, Spool, Transcript
from arena.model import Json
from arena_client.processes.preparation import END
from arena_client.programs.child import Child
from arena_client.programs.uci_command import EngineCommand
from arena_client.programs.uci_engine import Engine

_REMARK = "info string "


class SpooledEngine(Engine):
    def __init__(self, command: EngineCommand, start: Callable[[EngineCommand, IO[bytes]], Child]) -> None:
        super().__init__(command, lambda command: start(command, self.spool.writer))
        self.spool = Spool()
        self._has_moved = False
        self._first_remarks: set[str] = set()
        """Stockfish names its network before every search, which is worth keeping only once."""

    def hear(self, line: str) -> None:
        super().hear(line)
        if line.startswith("bestmove"):
            self._has_moved = True
        elif line.startswith(_REMARK) and line not in self._first_remarks:
            self.spool.writer.write(f"{UNSHOWN}{line.removeprefix(_REMARK)}\n".encode())
            if not self._has_moved:
                self._first_remarks.add(line)


class SpooledSession:
    """An `EngineSession` whose engine's output goes to a transcript."""

    def __init__(
        self,
        engine: SpooledEngine,
        on_message: Callable[[Json], None],
        give_back: Callable[[bool], None],
        transcript: Transcript,
    ) -> None:
        self._session = EngineSession(engine, on_message, self._note_fitness)
        self._spool = engine.spool
        self._give_back = give_back
        self._transcript = transcript
        self._is_sound = False

    def send(self, message: Json) -> None:
        if (kind := message["type"]) in ("turn", "end"):
            self._spool.empty_into(self._transcript)
            self._transcript.action = END if kind == "end" else str(message["number"] + 1)
        self._session.send(message)

    async def run(self) -> None:
        with self._spool.feeding(self._transcript):
            await self._session.run()
        self._give_back(self._is_sound)

    def stop(self) -> None:
        self._session.stop()

    def _note_fitness(self, _: Engine, is_sound: bool) -> None:
        self._is_sound = is_sound
