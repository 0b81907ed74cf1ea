"""`uci:COMMAND`: a chess engine that speaks the Universal Chess Interface."""

import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import partial

from arena_client.driver import BotFailure, Clock, Json, LoadedBot
from arena_client.programs import child
from arena_client.programs.child import Child
from arena_client.programs.uci_command import EngineCommand, parse_engine_command
from arena_client.programs.uci_engine import GAME, Engine
from arena_client.programs.uci_game import STOP_AGAIN_SECONDS, SearchRequest, UciGame, checked_move
from arena_client.programs.uci_output import SearchOutput
from arena_client.programs.uci_pondering import Pondering

_STOP_SECONDS = 5.0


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
        self._pondering: Pondering | None = None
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
            output = self._end_pondering(request, seconds_left) or self._search(request, seconds_left)
        self._output, self.evaluation = output, output.evaluation()
        self._opponent_seconds_left = opponent_seconds
        self._game.record_search(request, seconds_left, time.monotonic() - asked_at)
        return checked_move(output.move or "", actions)

    def learn(self, action: str, result: Json) -> None:
        self._game.learn(action)
        reply = self._output.expected_reply if self._ponders and action == self._output.move else None
        if reply and (request := self._game.request_after(reply, self._opponent_seconds_left)):
            self._pondering = Pondering(self._engine, request.commands, self._new_output())

    def end(self, message: Json) -> None:
        with suppress(BotFailure):  # The next game replaces it.
            self._end_pondering(None, _STOP_SECONDS)
        self._engine.end_game()
        self._give_back(self._engine)

    def _end_pondering(self, request: SearchRequest | None, seconds_left: Clock) -> SearchOutput | None:
        """Let a search of the requested position finish, and return its output. Stop any other."""
        pondering, self._pondering = self._pondering, None
        if pondering is None:
            return None
        with self._engine.child.on_the_clock(seconds_left):
            if request and request.commands[0] == pondering.position:
                self._engine.child.send("ponderhit")
                with self._stopping_after(request.stop_after):
                    return pondering.result()
            with self._stopping_after(0):
                pondering.result()
        return None

    def _search(self, request: SearchRequest, seconds_left: Clock) -> SearchOutput:
        wait = partial(self._engine.child.on_the_clock, seconds_left, request.asked_seconds)
        whole_search, each_line = (nullcontext, wait) if request.is_patient else (wait, nullcontext)
        output = self._new_output()
        with whole_search():
            with each_line():
                self._engine.child.send(*output.preamble, *request.commands)
            with self._stopping_after(request.stop_after):
                while output.move is None:
                    with each_line():
                        output.read(self._engine.receive())
        return output

    def _new_output(self) -> SearchOutput:
        follows_stop, self._has_sent_stop = self._has_sent_stop, False
        return SearchOutput(follows_stop=follows_stop)

    @contextmanager
    def _stopping_after(self, seconds: float | None) -> Iterator[None]:
        if seconds is None:
            yield
            return
        is_over = threading.Event()

        def stop() -> None:
            wait = min(seconds, threading.TIMEOUT_MAX)
            while not is_over.wait(wait):
                self._has_sent_stop = True
                self._engine.child.send("stop")
                wait = STOP_AGAIN_SECONDS

        stopper = threading.Thread(target=stop)
        stopper.start()
        try:
            yield
        finally:
            is_over.set()
            stopper.join()  # A late `stop` must not reach the next search.
