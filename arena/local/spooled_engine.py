"""One running copy of a UCI engine."""

from arena.local.contestant import BotSpec
from arena.local.guard import Guard
from arena.local.output import UNSHOWN, Spool
from arena_client.credentials import PASSWORD_VARIABLE, TOKEN_VARIABLE
from arena_client.programs.child import Child
from arena_client.programs.uci_command import EngineCommand
from arena_client.programs.uci_engine import Engine

_REMARK = "info string "


class SpooledEngine(Engine):
    """An engine whose standard error, and what it says in `info string`, are collected in a `Spool`."""

    def __init__(self, spec: BotSpec, guard: Guard) -> None:
        def start(command: EngineCommand) -> Child:
            # The engine has no use for the credentials, and might log its environment.
            variables = {TOKEN_VARIABLE: None, PASSWORD_VARIABLE: None, **spec.variables}
            child = Child(command.words, self.spool.writer, folder=command.folder, variables=variables)
            guard.add(child.pid)
            child.on_close = lambda: guard.remove(child.pid)
            return child

        super().__init__(spec.engine_command, start)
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
