"""Plays random games with a program, and then again in a new process, to find out what is wrong with it."""

import math
import time
from collections.abc import Iterable
from contextlib import closing
from random import Random

import msgspec

from arena.games.conformance import GUESSES, RUBBISH
from arena.games.picture import checked_picture
from arena.games.programs import ProgramGame
from arena.games.programs.replies import Reply
from arena.games.programs.state import MAX_GAME_BYTES, act_message
from arena.model import Json, Side
from arena.programs.launching import Launch, ProgramError
from arena.programs.process import ProgramProcess
from arena.programs.session import ask, checked_reply, is_same_reply

_SHORT_STEPS = 30
_SHORT_SECONDS = 0.3
_THOROUGH_STEPS = 10
"""After so many steps, only one in as many is given rubbish."""
_DIFFERS = (
    "gave another reply at {} for the same seed and actions, so its games could not be resumed. {}. "
    "Draw all chance from the seed in `start`, and use neither the clock nor the order of a hash table"
)


class ProgramTrial:
    """One random game. Each fault that keeps a program from being hosted is a ProgramError."""

    def __init__(self, game: ProgramGame, launch: Launch, step_seconds: float, number: int = 0) -> None:
        self.warnings: dict[str, str] = {}
        """What should be mended though the game can be hosted, by its kind."""
        self.has_ended = False
        self.slowest_step = 0.0
        self.size = 0
        """The bytes of its replies."""
        self._launch, self._step_seconds, self._players = launch, step_seconds, len(game.side_names)
        self._dice = Random(number)
        seed = self._dice.getrandbits(53)
        self._start = {"type": "start", "seed": seed, "players": self._players, "settings": game.settings}
        self._exchanges: list[tuple[Json, str | None]] = []
        """Each message with its reply, or with None if it was refused."""
        self._reply = Reply()
        self._replies = 0

    @property
    def steps(self) -> int:
        return self._replies - 1

    def play(self, most_steps: int, seconds: float = math.inf, *, with_rubbish: bool = False) -> None:
        self._process = self._new_process()
        try:
            self._send(self._start)
            deadline = time.monotonic() + seconds
            while self._reply.turns and self.steps < most_steps and self.size <= MAX_GAME_BYTES:
                self._step(with_rubbish)
                if time.monotonic() > deadline:
                    break
        finally:
            self._process.close()
        self.has_ended = not self._reply.turns
        if not (self.has_ended or self._reply.points):
            self.warnings["endless"] = (
                f"A game had not ended after {self.steps:,} steps. One that reaches max_steps is a tie, "
                "unless each reply has the `points` so far."
            )

    def replay(self) -> None:
        accepted = [(message, line) for message, line in self._exchanges if line]
        if (found := self._first_difference(accepted)) is None:
            return
        if len(accepted) < len(self._exchanges) and self._first_difference(self._exchanges) is None:
            raise ProgramError(
                f"changes its game when it refuses an action, which showed at {found[0]}. {found[1]}. "
                "Check every side's action before you carry out any"
            )
        raise ProgramError(_DIFFERS.format(*found))

    def _step(self, with_rubbish: bool) -> None:
        dice, turns = self._dice, sorted(self._reply.turns.items())
        actions = {Side(side): dice.choice(turn.actions or [turn.default or ""]) for side, turn in turns}
        # Arena itself refuses what is not on a list.
        free = [Side(side) for side, turn in turns if turn.actions is None]
        odds = 0.5 if self.steps < _THOROUGH_STEPS else 1 / _THOROUGH_STEPS
        if with_rubbish and free and dice.random() < odds:
            rubbish = dice.choice([each for each in RUBBISH + GUESSES if "\0" not in each])
            if self._accepts(actions | {dice.choice(free): rubbish}, rubbish):
                return
        if refused := self._send(act_message(actions)):
            side, why = next(iter(refused.items()))
            raise ProgramError(
                f"refused {actions[side][:60]!r} at {_place(self._replies)}, though it offered side {side:d} "
                f"that action: {why[:200]!r}. It must take each of a turn's `actions`, and its `default`"
            )

    def _accepts(self, actions: dict[Side, str], rubbish: str) -> bool:
        try:
            return not self._send(act_message(actions))
        except ProgramError as error:
            self.warnings.setdefault(
                "rubbish",
                f"Given the action {rubbish[:20]!r}, the program {str(error).rstrip('.')}.\n"
                "Arena then refuses it, but must first replay the game. Reply with `refused` instead.",
            )
        self._process.close()
        self._process = self._new_process()
        self._exchanges = [(message, line) for message, line in self._exchanges if line]
        for message, _ in self._exchanges:
            self._ask(self._process, message)
        return False

    def _send(self, message: Json) -> dict[Side, str]:
        """Returns the refusals."""
        began = time.monotonic()
        try:
            reply, line = self._ask(self._process, message)
        except ProgramError as error:
            sent = msgspec.json.encode(message).decode()[:200]
            raise ProgramError(
                f"failed at {_place(self._replies)}, when it was sent {sent}. It {error}"
            ) from error
        self._exchanges.append((message, None if reply.refused else line))
        if not reply.refused:
            self.slowest_step = max(self.slowest_step, time.monotonic() - began if self._replies else 0)
            self._reply, self._replies, self.size = reply, self._replies + 1, self.size + len(line)
            self._check_picture()
        return reply.refusals

    def _check_picture(self) -> None:
        try:
            if (picture := msgspec.json.decode(self._reply.picture)) is not None:
                checked_picture(picture)
        except ValueError as error:
            self.warnings.setdefault("picture", f"At {_place(self.steps)}, {error}. It would not be shown.")

    def _first_difference(self, exchanges: Iterable[tuple[Json, str | None]]) -> tuple[str, str] | None:
        """Where a new process replies otherwise, and how."""
        number = 0
        with closing(self._new_process()) as process:
            for message, stored in exchanges:
                try:
                    _, line = self._ask(process, message)
                except ProgramError as error:
                    return _place(number), f"The second time, it {error}"
                if stored and not is_same_reply(line, stored):
                    return _place(number), _difference(stored, line)
                number += stored is not None
        return None

    def _ask(self, process: ProgramProcess, message: Json) -> tuple[Reply, str]:
        acting = frozenset(map(int, message.get("actions", ())))
        reply = checked_reply(ask(process, message, self._step_seconds), self._players, acting)
        return reply, msgspec.json.encode(reply).decode()

    def _new_process(self) -> ProgramProcess:
        return ProgramProcess(self._launch, lambda _: None)


def try_briefly(game: ProgramGame, launch: Launch, step_seconds: float) -> None:
    """Raise ProgramError if the start of one game shows that it cannot work."""
    trial = ProgramTrial(game, launch, step_seconds)
    trial.play(_SHORT_STEPS, _SHORT_SECONDS)
    trial.replay()


def _place(number: int) -> str:
    return f"step {number}" if number else "the start"


def _difference(first: str, second: str) -> str:
    same = next(
        (place for place, pair in enumerate(zip(first, second, strict=False)) if len(set(pair)) > 1), 0
    )
    around = slice(max(0, same - 40), same + 30)
    return f"The first had `{first[around]}` and the second `{second[around]}`"
