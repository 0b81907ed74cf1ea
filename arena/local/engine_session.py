"""One engine's part in one game. Its moves are read in the event loop, and all else blocks in a thread."""

import asyncio
import math
import time
from collections.abc import Callable, Sequence
from typing import NoReturn

from arena.local.deadline import MovableDeadline
from arena.local.output import Transcript
from arena.local.spooled_engine import SpooledEngine
from arena.model import Json
from arena_client.driver import BotFailure, IllegalAction
from arena_client.errors import ClientError
from arena_client.processes.preparation import END
from arena_client.programs.child import answer_limit
from arena_client.programs.uci_game import STOP_AGAIN_SECONDS, SearchRequest, UciGame, checked_move
from arena_client.programs.uci_output import SearchOutput

_AWAITED = b"bestmove"


class EngineSession:
    """The `GameSession` of a UCI engine."""

    _game: UciGame
    _turn: Json
    _request: SearchRequest
    _asked_at: float
    _limit: tuple[float, str]

    def __init__(
        self,
        engine: SpooledEngine,
        on_message: Callable[[Json], None],
        transcript: Transcript,
        give_back: Callable[[SpooledEngine], None],
    ) -> None:
        """`give_back` gets the engine once the game is over, if it can play another."""
        self._engine = engine
        self._on_message = on_message
        self._transcript = transcript
        self._give_back = give_back
        self._start: Json = {"clock": None}
        self._search: SearchOutput | None = None
        self._has_ended = self._is_stopped = self._is_gone = self._is_sound = self._has_sent_stop = False
        self._attention = asyncio.Event()
        self._overdue = MovableDeadline(lambda: engine.child.give_up(self._limit[1]))
        self._stopper = MovableDeadline(self._stop_search)

    def send(self, message: Json) -> None:
        match message["type"]:
            case "turn":
                self._file_output_under(str(message["number"] + 1))
                self._begin_search(message)
            case "result":
                self._game.learn(message["action"])
            case "start":
                self._start = message
            case "end":
                self._file_output_under(END)
                self._has_ended = True
                if self._search is not None and not self._is_gone:
                    self._stop_search()
                self._attention.set()

    async def run(self) -> None:
        with self._engine.spool.feeding(self._transcript):
            await self._take_part()
        if self._is_sound:
            self._give_back(self._engine)
        else:
            self._engine.spool.close()

    def stop(self) -> None:
        self._is_stopped = True
        self._attention.set()
        if not self._is_sound:
            self._engine.kill()

    def _file_output_under(self, action: str) -> None:
        self._engine.spool.empty_into(self._transcript)
        self._transcript.action = action

    async def _take_part(self) -> None:
        try:
            await asyncio.to_thread(self._engine.begin_game, self._start)
            self._game = UciGame(self._start, self._engine.setup.limits)
            await self._play()
            if not self._is_stopped:
                await asyncio.to_thread(self._engine.end_game)
                self._is_sound = not self._is_stopped
                self._tell({"type": "finished"})
        except BotFailure as failure:
            self._tell({"type": "crashed", "what": str(failure), "details": failure.details})
        except ClientError as error:
            self._tell({"type": "crashed", "what": "did not load", "details": [str(error)]})
        if not self._is_sound:
            await asyncio.to_thread(self._engine.close)

    def _tell(self, message: Json) -> None:
        if not self._is_stopped:
            self._on_message(message)

    async def _play(self) -> None:
        """Returns once the game is over and no search is running."""
        loop = asyncio.get_running_loop()
        output, exit_signal = self._engine.child.descriptors()
        loop.add_reader(output, self._read)
        loop.add_reader(exit_signal, self._notice_exit)
        try:
            self._tell({"type": "ready"})
            while not (self._is_stopped or (self._has_ended and self._search is None)):
                if self._is_gone and self._search is not None:
                    await asyncio.to_thread(self._raise_why_gone)
                await self._attention.wait()
                self._attention.clear()
        finally:
            self._stop_reading()
            self._overdue.cancel()
            self._stopper.cancel()

    def _begin_search(self, turn: Json) -> None:
        self._game.observe(turn["observation"])
        request = self._game.request(turn["seconds_left"], turn.get("opponent_seconds_left"))
        search, self._has_sent_stop = SearchOutput(follows_stop=self._has_sent_stop), False
        self._engine.child.send_now(*search.preamble, *request.commands)
        self._turn, self._request, self._search = turn, request, search
        self._asked_at = time.monotonic()
        if turn["seconds_left"] is not None or not turn["number"]:  # With no clock it stays the same.
            self._limit = answer_limit(
                self._game.seconds_to_answer(turn["seconds_left"]), request.asked_seconds
            )
        self._overdue.set(self._asked_at + self._limit[0])
        if request.stop_after is not None:
            self._stopper.set(self._asked_at + request.stop_after)
        if self._is_gone:
            self._attention.set()

    def _stop_search(self) -> None:
        self._has_sent_stop = True
        self._engine.child.send_now("stop")
        self._stopper.set(time.monotonic() + STOP_AGAIN_SECONDS)

    def _read(self) -> None:
        if (lines := self._engine.child.receive_now(_AWAITED)) is None:
            self._notice_exit()
        elif lines:
            self._take_in(lines)
        if self._search is not None and self._request.is_patient:
            self._overdue.set(time.monotonic() + self._limit[0])

    def _take_in(self, lines: Sequence[str]) -> None:
        search = self._search
        for line in lines:
            if not line.startswith("info depth"):
                self._engine.hear(line)
            if search is not None and search.move is None:
                search.read(line)
        if search is not None and search.move is not None:
            self._answer(search.move, search.evaluation())

    def _answer(self, move: str, evaluation: Json | None) -> None:
        self._search = None
        self._overdue.set(math.inf)
        self._stopper.set(math.inf)
        self._game.record_search(self._request, self._turn["seconds_left"], time.monotonic() - self._asked_at)
        if self._has_ended:
            self._attention.set()
        try:
            action = checked_move(move, self._turn["actions"])
        except IllegalAction as error:
            self._tell({"type": "crashed", "what": f"chose an illegal action: {error}", "details": []})
        else:
            self._tell({"type": "act", "action": action, "evaluation": evaluation})

    def _notice_exit(self) -> None:
        self._stop_reading()
        self._take_in(self._engine.child.receive_now(_AWAITED) or ())  # It may have moved before it left.
        self._is_gone = True
        self._attention.set()

    def _stop_reading(self) -> None:
        for descriptor in self._engine.child.descriptors():
            asyncio.get_running_loop().remove_reader(descriptor)

    def _raise_why_gone(self) -> NoReturn:
        with self._engine.quoting_last_words():
            while True:
                self._engine.receive()
