"""An engine's output, which is its standard error and what it says in `info string`."""

from collections.abc import Callable
from typing import IO

from arena.local.output import UNSHOWN, Spool
from arena_client.programs.child import Child
from arena_client.programs.uci_command import EngineCommand
from arena_client.programs.uci_engine import Engine

_REMARK = "info string "


class SpooledEngine(Engine):
    """An engine whose output is collected in a `Spool`."""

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
