"""A UCI engine's process, which serves one game after another."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from arena_client.driver import BotFailure, Json
from arena_client.errors import ClientError
from arena_client.programs import child
from arena_client.programs.child import Child
from arena_client.programs.uci_command import EngineCommand
from arena_client.programs.uci_options import Setup, check_settings

GAME = "chess"
GREETING_SECONDS = 10.0
RENEWAL_SECONDS = 30.0
"""How long an engine that has played may take to get ready again. It leaves time to start another."""
_MOST_GREETING_LINES = 2000
_LAST_WORDS = 8
_LONGEST_QUOTE = 300
_ROUTINE = ("info", "id ", "option ", "bestmove", "uciok", "readyok")


def start_child(command: EngineCommand) -> Child:
    return Child(command.words, folder=command.folder)


class Engine:
    """An engine's process. Its methods block, and only `kill` may be called while another is running."""

    child: Child
    setup: Setup

    def __init__(self, command: EngineCommand, start: Callable[[EngineCommand], Child] = start_child) -> None:
        self.command = command
        self._start = start
        self._is_running = self._is_set_up = self._is_killed = self._plays_chess960 = False
        self._last_words: deque[str] = deque(maxlen=_LAST_WORDS)

    def start(self) -> None:
        """Start the process, unless it is running, without waiting for it."""
        if not self._is_running:
            self.child = self._start(self.command)
            self._is_running = True
            self._last_words.clear()
        if self._is_killed:
            self.child.kill()

    def try_out(self, complaints: Callable[[], Sequence[str]] = tuple) -> None:
        """Check the engine and its options, or raise `ClientError`. `complaints` is its standard error."""
        verdict = "does not work as a UCI engine"
        try:
            self._greet(GREETING_SECONDS)
            if self.command.settings:
                verdict = "does not work with these options"
            self._configure()
            self._confirm(["ucinewgame"], child.READY_SECONDS)
        except BotFailure as failure:
            said = " ".join([*self._last_words, *(line[:_LONGEST_QUOTE] for line in complaints()[-1:])])
            name = Path(self.command.words[0]).name
            raise ClientError(f"{name} {verdict}: it {failure}.{said and f' It said: {said}'}") from None

    def begin_game(self, start: Json) -> None:
        """Get ready for a game. An engine that has died or hung since its last one is replaced."""
        chess960 = bool(start.get("settings", {}).get("chess960"))
        if self._is_set_up:
            with suppress(BotFailure):
                self._choose_variant(chess960)
                self._confirm(["ucinewgame"], RENEWAL_SECONDS)
                return
            self.close()
        with self.quoting_last_words():
            self._greet(child.READY_SECONDS)
            self._configure()
            self._choose_variant(chess960)
            self._confirm(["ucinewgame"], child.READY_SECONDS)

    def end_game(self) -> None:
        if self.command.restarts:
            self.quit()

    def hear(self, line: str) -> None:
        """Keep what the engine has said in words since its last move, in case it dies."""
        if line.startswith("bestmove"):
            self._last_words.clear()
        elif line.startswith("info string") or (line and not line.startswith(_ROUTINE)):
            self._last_words.append(line.removeprefix("info string").strip()[:_LONGEST_QUOTE])

    def receive(self) -> str:
        line = self.child.receive()
        self.hear(line)
        return line

    @contextmanager
    def quoting_last_words(self) -> Iterator[None]:
        try:
            yield
        except BotFailure as failure:
            raise BotFailure(str(failure), [f"It said: {line}" for line in self._last_words]) from None

    def kill(self) -> None:
        self._is_killed = True
        if self._is_running:
            self.child.kill()

    def quit(self) -> None:
        if self._is_running:
            self.child.finish("quit")
        self.close()

    def close(self) -> None:
        was_running = self._is_running
        self._is_running = self._is_set_up = self._plays_chess960 = False
        if was_running:
            self.child.close()

    def _greet(self, seconds: float) -> None:
        self.start()
        greeting: list[str] = []
        with self.child.limit(seconds, f"did not answer 'uci' within {seconds:g} s"):
            self.child.send("uci")
            while (line := self.receive()) != "uciok":
                greeting.append(line)
                if len(greeting) > _MOST_GREETING_LINES:
                    self._last_words.clear()
                    raise BotFailure(f"printed {_MOST_GREETING_LINES:,} lines, and no 'uciok'")
        self._last_words.clear()  # Its banner.
        self.setup = check_settings(self.command.settings, greeting, self.command.folder)

    def _configure(self) -> None:
        # Some engines load their tables at the first `isready`, and need them for `ucinewgame`.
        self._confirm(self.setup.commands, child.READY_SECONDS)
        self._is_set_up = True

    def _choose_variant(self, chess960: bool) -> None:
        if chess960 and not self.setup.knows_chess960:
            raise BotFailure("cannot play Chess960: it has no option UCI_Chess960")
        if chess960 != self._plays_chess960:
            self._confirm([f"setoption name UCI_Chess960 value {str(chess960).lower()}"], RENEWAL_SECONDS)
            self._plays_chess960 = chess960

    def _confirm(self, commands: Sequence[str], seconds: float) -> None:
        with self.child.limit(seconds, f"was not ready within {seconds:g} s"):
            self.child.send(*commands, "isready")
            while self.receive() != "readyok":
                pass
