"""Gets one game's answers from its program, through crashes and restarts."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress

import msgspec

from arena.games.programs import Question
from arena.games.programs.replies import Reply, read_reply
from arena.games.programs.state import act_message
from arena.model import Json, Side
from arena.programs.launching import Launch, ProgramError
from arena.programs.process import ProgramProcess
from arena.referee.rules import FAILED_ON_ACTION, Actions, sides_to_blame

_START_FACTOR = 3
"""A first reply may take so many times as long as a step, since the program must load."""

Answer = str | Mapping[Side, str]
"""The reply to store, or else why some sides' actions are refused."""


class ReplayDiffers(ProgramError):
    def __init__(self, number: int) -> None:
        where = f"step {number}" if number else "the start"
        super().__init__(f"gave another reply at {where}, for the same seed and actions")


class ProgramSession:
    """Keeps a process at the point that its game has reached. One that is lost is replayed to there."""

    def __init__(self, launch: Launch, seconds: float, log: Callable[[str], object] = lambda _: None) -> None:
        self._launch = launch
        self._seconds = seconds
        self._log = log
        self._process: ProgramProcess | None = None
        self._replies = 0
        self._lock = threading.Lock()
        self._is_closed = False

    def answer(self, question: Question) -> Answer:
        """Raises ProgramError if the game cannot go on, through no fault of a side."""
        with self._lock:
            return self._answer(question)

    def close(self) -> None:
        """End the process. Another thread that is waiting for its answer gets a ProgramError."""
        self._is_closed = True
        if process := self._process:
            process.kill()
        with self._lock:
            self._drop_process()

    def _answer(self, question: Question) -> Answer:
        # The first failure may have been the machine's, and so nobody's fault.
        with suppress(ProgramError):
            return self._try(question, question.message)
        try:
            return self._try(question, question.message)
        except ReplayDiffers:
            raise
        except ProgramError as error:
            self._check_open()
            self._log(f"The program {error}.")
            prompt = question.prompts.__getitem__
            if blamed := sides_to_blame(question.actions, prompt, lambda trial: self._works(question, trial)):
                return dict.fromkeys(blamed, FAILED_ON_ACTION)
            raise

    def _works(self, question: Question, actions: Actions) -> bool:
        try:
            self._try(question, act_message(actions))
        except ProgramError:
            return False
        return True

    def _try(self, question: Question, message: Json) -> Answer:
        try:
            if self._process is None or self._replies != len(question.history):
                self._catch_up(question)
            reply, line = self._ask(message, question.players)
        except ProgramError:
            self._drop_process()
            raise
        return reply.refusals or line

    def _catch_up(self, question: Question) -> None:
        self._drop_process()
        self._check_open()
        self._process, self._replies = ProgramProcess(self._launch, self._log), 0
        for number, (message, stored) in enumerate(question.history):
            _, line = self._ask(message, question.players)
            if not is_same_reply(line, stored):
                raise ReplayDiffers(number)

    def _ask(self, message: Json, players: int) -> tuple[Reply, str]:
        self._check_open()
        assert self._process is not None
        raw = ask(self._process, message, self._seconds)
        reply = checked_reply(raw, players, frozenset(map(int, message.get("actions", ()))))
        line = msgspec.json.encode(reply).decode()
        self._replies += not reply.refused
        return reply, line

    def _check_open(self) -> None:
        if self._is_closed:
            raise ProgramError("was stopped")

    def _drop_process(self) -> None:
        if self._process is not None:
            self._process.close()
            self._process = None


def ask(process: ProgramProcess, message: Json, step_seconds: float) -> str:
    seconds = step_seconds * (_START_FACTOR if message["type"] == "start" else 1)
    return process.ask(msgspec.json.encode(message), seconds)


def is_same_reply(line: str, other: str) -> bool:
    """The order of keys is of no account, nor is the picture, which another font or library would change."""
    if line == other:
        return True
    first, second = (msgspec.json.decode(each) | {"picture": None} for each in (line, other))
    return bool(first == second)


def checked_reply(line: str, players: int, acting: frozenset[int]) -> Reply:
    try:
        return read_reply(line, players, acting)
    except (ValueError, RecursionError) as error:
        raise ProgramError(f"replied {line[:100]!r}, which will not do: {error}") from error
