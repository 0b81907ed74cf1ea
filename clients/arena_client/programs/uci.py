"""`uci:COMMAND`: a chess engine that speaks the Universal Chess Interface."""

import tempfile
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, nullcontext, suppress
from functools import partial

from arena_client.driver import BotFailure, Clock, Json, LoadedBot
from arena_client.programs import child
from arena_client.programs.child import Child, meanwhile
from arena_client.programs.uci_command import EngineCommand, parse_engine_command
from arena_client.programs.uci_engine import GAME, Engine
from arena_client.programs.uci_game import STOP_AGAIN_SECONDS, SearchRequest, UciGame, checked_move
from arena_client.programs.uci_output import SearchOutput

_STOP_SECONDS = 5.0
_SEND_SECONDS = 10.0


def load_engine(text: str, options: Sequence[str]) -> LoadedBot:
    """Load an engine and try it once."""
    command = parse_engine_command(text, options)
    child.no_clock_seconds()  # A mistake in it is reported now, not by losing a game.
    _try_out(command)
    idle: list[Engine] = []

    def new_driver() -> UciDriver:
        return UciDriver(idle.pop() if idle else Engine(command), idle.append)

    return LoadedBot(GAME, new_driver, keeps_process=not command.restarts)


def _try_out(command: EngineCommand) -> None:
    with tempfile.TemporaryFile() as errors:

        def complaints() -> list[str]:
            errors.seek(0)
            return errors.read(child.LONGEST_LINE).decode(errors="replace").strip().splitlines()

        with closing(Engine(command, lambda _: Child(command.words, errors, command.folder))) as engine:
            engine.try_out(complaints)
            engine.quit()


class UciDriver:
    """Plays one game with an engine, and then gives the engine back."""

    _game: UciGame

    def __init__(self, engine: Engine, give_back: Callable[[Engine], None]) -> None:
        self._engine = engine
        self._give_back = give_back
        self._ponders = engine.command.ponders
        self.evaluation: Json | None = None
        self._output = SearchOutput()
        self._opponent_seconds_left: Clock = None
        self._pondering: tuple[str, threading.Thread] | None = None
        """The position that it searches on the opponent's time, and the thread that reads the output."""
        self._has_sent_stop = False

    def start(self, message: Json) -> None:
        self._engine.begin_game(message)
        self._game = UciGame(message, self._engine.setup.limits)

    def observe(self, observation: Json) -> None:
        self._game.observe(observation)

    def choose(self, actions: Sequence[str], seconds_left: Clock, opponent_seconds: Clock = None) -> str:
        request = self._game.request(seconds_left, opponent_seconds)
        asked_at = time.monotonic()
        with self._engine.quoting_last_words():
            allowed = self._game.seconds_to_answer(seconds_left)
            if not self._end_pondering(request, allowed):
                self._search(request, allowed)
        self.evaluation = self._output.evaluation()
        self._opponent_seconds_left = opponent_seconds
        self._game.record_search(request, seconds_left, time.monotonic() - asked_at)
        return checked_move(self._output.move or "", actions)

    def learn(self, action: str, result: Json) -> None:
        self._game.learn(action)
        reply = self._output.expected_reply if self._ponders and action == self._output.move else None
        if reply and (request := self._game.request_after(reply, self._opponent_seconds_left)):
            self._ponder(*request.commands)

    def end(self, message: Json) -> None:
        with suppress(BotFailure):  # The next game replaces it.
            self._end_pondering(None, _STOP_SECONDS)
        self._engine.end_game()
        self._give_back(self._engine)

    def _ponder(self, position: str, go: str) -> None:
        """Start a search. A thread reads its output, as an engine that has filled its pipe stands still."""

        def read() -> None:
            with suppress(BotFailure):  # `_end_pondering` reads on, and meets it again.
                self._read_to_move()

        with self._engine.child.limit(_SEND_SECONDS, "stopped reading its input"):
            self._begin_search(position, go.replace("go", "go ponder", 1))
        self._pondering = position, threading.Thread(target=read, daemon=True)
        self._pondering[1].start()

    def _end_pondering(self, request: SearchRequest | None, seconds_left: Clock) -> bool:
        """Let a search of the requested position finish, and return whether there was one. Stop any other."""
        if self._pondering is None:
            return False
        (position, reader), self._pondering = self._pondering, None
        hit = request if request and request.commands[0] == position else None
        with self._engine.child.on_the_clock(seconds_left):
            if hit:
                self._engine.child.send("ponderhit")
            with self._stopping_after(hit.stop_after if hit else 0):
                reader.join()
                self._read_to_move()
        return hit is not None

    def _search(self, request: SearchRequest, seconds_left: Clock) -> None:
        wait = partial(self._engine.child.on_the_clock, seconds_left, request.asked_seconds)
        whole_search, each_line = (nullcontext, wait) if request.is_patient else (wait, nullcontext)
        with whole_search():
            with each_line():
                self._begin_search(*request.commands)
            with self._stopping_after(request.stop_after):
                self._read_to_move(each_line)

    def _begin_search(self, position: str, go: str) -> None:
        self._output, self._has_sent_stop = SearchOutput(follows_stop=self._has_sent_stop), False
        self._engine.child.send(*self._output.preamble, position, go)

    def _read_to_move(self, each_line: Callable[[], AbstractContextManager[None]] = nullcontext) -> None:
        while self._output.move is None:
            with each_line():
                self._output.read(self._engine.receive())

    def _stopping_after(self, seconds: float | None) -> AbstractContextManager[None]:
        """Send `stop` after that time, if any, and until the block ends. None can reach the next search."""

        def stop(is_over: threading.Event) -> None:
            wait = min(seconds or 0, threading.TIMEOUT_MAX)
            while not is_over.wait(wait):
                self._has_sent_stop = True
                self._engine.child.send("stop")
                wait = STOP_AGAIN_SECONDS

        return nullcontext() if seconds is None else meanwhile(stop)
