"""`exec:COMMAND`: the server's messages go to the program's input, and its answers come from its output."""

import json
from collections.abc import Sequence
from typing import Any

from arena_client.driver import BotFailure, Clock, Json, LoadedBot, checked_action, delay_of
from arena_client.programs import child
from arena_client.programs.child import Child
from arena_client.programs.command_line import parse_command

_QUOTED_CHARACTERS = 100


def load_program(command: str) -> LoadedBot:
    words = parse_command(command)
    child.no_clock_seconds()  # A mistake in it is reported now, not by losing a game.
    return LoadedBot(None, lambda: JsonLinesDriver(Child(words)))


class JsonLinesDriver:
    def __init__(self, program: Child) -> None:
        self._program = program
        self._number = 0
        self._replayed = 0
        self._observation: Any = None
        self._delay = 0.0
        self._extras: Json = {}

    def start(self, message: Json) -> None:
        self._replayed = len(message["steps"])  # The program reads those for itself.
        self._delay = delay_of(message)
        with self._program.limit(child.READY_SECONDS, f"was not ready within {child.READY_SECONDS:g} s"):
            self._program.send(json.dumps(message))
            self._expect({"type": "ready"})

    def observe(self, observation: Any) -> None:
        self._observation = observation

    def note_turn(self, turn: Json) -> None:
        self._extras = {name: turn[name] for name in ("default", "refused") if name in turn}

    def choose(
        self, actions: Sequence[str] | None, seconds_left: Clock, opponent_seconds: Clock = None
    ) -> str:
        turn = {
            "type": "turn",
            "number": self._number,
            "observation": self._observation,
            "actions": actions,
            "seconds_left": seconds_left,
            "opponent_seconds_left": opponent_seconds,
            **self._extras,
        }
        with self._program.on_the_clock(None if seconds_left is None else seconds_left + self._delay):
            self._program.send(json.dumps(turn))
            answer = self._expect({"type": "act", "number": self._number}, "action")
        return checked_action(answer["action"], actions)

    def learn(self, action: str, result: Any) -> None:
        if self._number >= self._replayed:
            message = {"type": "result", "number": self._number, "action": action, "result": result}
            with self._program.limit(child.READY_SECONDS, "stopped reading its input"):
                self._program.send(json.dumps(message))
        self._number += 1

    def end(self, message: Json) -> None:
        self._program.finish(json.dumps(message))

    def _expect(self, fixed: Json, *free: str) -> Json:
        """The next line, which must have the `fixed` fields as given, and the `free` ones."""
        line = self._program.receive()
        try:
            answer = json.loads(line)
        except (ValueError, RecursionError):
            answer = None
        if isinstance(answer, dict) and fixed.items() <= answer.items() and answer.keys() >= set(free):
            return answer
        shown = line if len(line) <= _QUOTED_CHARACTERS else f"{line[:_QUOTED_CHARACTERS]}..."
        wanted = json.dumps(fixed | dict.fromkeys(free, "..."))
        raise BotFailure(f"printed '{shown}' in place of {wanted}. Logs belong on standard error")
