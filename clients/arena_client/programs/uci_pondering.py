"""An engine's search on its opponent's time, of the reply that it expects."""

import threading
from collections.abc import Sequence

from arena_client.driver import BotFailure
from arena_client.programs.uci_engine import Engine
from arena_client.programs.uci_output import SearchOutput

_SEND_SECONDS = 10.0


class Pondering:
    """Starts the search. A thread reads its output, as an engine that has filled its pipe stands still."""

    def __init__(self, engine: Engine, commands: Sequence[str], output: SearchOutput) -> None:
        self.position, go = commands
        self._engine = engine
        self._output = output
        self._failure: BotFailure | None = None
        with engine.child.limit(_SEND_SECONDS, "stopped reading its input"):
            engine.child.send(*output.preamble, self.position, go.replace("go", "go ponder", 1))
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def result(self) -> SearchOutput:
        """Wait for the best move, which follows `ponderhit` or `stop`. Call it under a limit."""
        self._reader.join()
        if self._failure:
            raise self._failure
        return self._output

    def _read(self) -> None:
        try:
            while self._output.move is None:
                self._output.read(self._engine.receive())
        except BotFailure as failure:
            self._failure = failure
