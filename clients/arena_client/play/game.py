"""One game, from its offer until its process is gone."""

import asyncio
import json
from collections.abc import Callable, Sequence

from arena_client.driver import Json
from arena_client.processes.pool import GameProcess, Pool
from arena_client.terminal import warn

GRACE_SECONDS = 15.0
"""How long a process may outlast its game. The next offer waits for it, and has 60 s."""


class Game:
    """Passes messages between the server and the game's process, whatever either has lost or repeats."""

    def __init__(self, number: int, names: Json, send: Callable[[Json], None], pool: Pool) -> None:
        """Set up a game that was offered. `names` is added to the `start` that the bot gets."""
        self.number = number
        self.start: Json | None = None
        self._names = names
        self._send = send
        self._pool = pool
        self._has_slot = False
        self._over = False
        self._resignation: Json | None = None
        self._process: GameProcess | None = None
        self._is_ready = False
        self._actions: list[str] = []
        self._told = 0
        """How many turns and results, which alternate, the process has heard. It hears each only once."""
        # Each process in turn, then None. A second is needed only if the game has to be rebuilt.
        self._to_run: asyncio.Queue[GameProcess | None] = asyncio.Queue()

    async def run(self, slots: asyncio.Semaphore) -> None:
        async with slots:
            self._has_slot = True
            if self.start is None and not self._over:
                self.answer_offer()
            while (process := await self._to_run.get()) is not None:
                if how := await process.run():
                    self.fail(f"died: its process {how}")

    def receive(self, message: Json, text: str) -> None:
        match message["type"]:
            case "turn" | "result" if self._process is not None:
                self._pass_on(self._process, message, text)
            case "offer":
                self.answer_offer()
            case "start":
                self._start_or_resume(message)
            case "end":
                self._end(text)

    def fail(self, what: str, details: Sequence[str] = ()) -> None:
        warn(f"Game {self.number}: the bot {what}{':' if details else '.'}", *details)
        self.resign(crashed=True)

    def resign(self, *, crashed: bool) -> None:
        self.stop_process()
        if self._resignation is None and not self._over:
            self._resignation = {"type": "resign", "game": self.number, "crashed": crashed}
            self._send(self._resignation)

    def drop(self) -> None:
        """Leaves the game without a word to the server."""
        self.stop_process()
        self._over = True
        self._to_run.put_nowait(None)

    def stop_process(self) -> None:
        if self._process is not None:
            self._process.stop()
            self._process = None

    def answer_offer(self) -> None:
        """Take the offer, which is harmless if it has been taken already."""
        if self._resignation is not None:
            self._send(self._resignation)
        elif self._has_slot:
            self._tell_server("take")

    def _pass_on(self, process: GameProcess, message: Json, text: str) -> None:
        number, is_result = message["number"], message["type"] == "result"
        # A process that was started after the action was sealed hears its observation with its result.
        brings_turn = is_result and 2 * number == self._told and "observation" in message
        if brings_turn or 2 * number + is_result == self._told:
            self._told = 2 * number + is_result + 1
            if is_result:
                self._actions[number:] = [message["action"]]
            process.send(text)
        elif is_result or number >= len(self._actions):
            return
        elif message.get("refused") is not None and 2 * number + 1 == self._told:
            # Even after a lost connection: to send the same action again could cost a second refusal.
            del self._actions[number:]
            process.send(text)
        else:
            self._tell_server("act", number=number, action=self._actions[number])

    def _start_or_resume(self, start: Json) -> None:
        self.start = start
        steps = start["steps"]
        recorded = [step["action"] for step in steps]
        is_same_game = len(steps) >= self._told // 2 and recorded == self._actions[: len(steps)]
        if self._resignation is not None:
            self._send(self._resignation)
        elif self._process is not None and is_same_game:
            # Only the last result can have been lost with the connection.
            if steps:
                result = {**steps[-1], "type": "result"}
                self.receive(result, json.dumps(result))
            if self._is_ready:
                self._tell_server("ready")
        else:
            self.stop_process()
            self._is_ready, self._actions, self._told = False, recorded, 2 * len(steps)
            self._process = GameProcess(self._pool, self._from_process)
            self._process.send(json.dumps(start | self._names))
            self._to_run.put_nowait(self._process)

    def _end(self, text: str) -> None:
        if self._process is None or not self._has_slot:
            self.drop()
            return
        self._over = True
        self._to_run.put_nowait(None)
        self._process.send(text)
        asyncio.get_running_loop().call_later(GRACE_SECONDS, self._end_grace)

    def _end_grace(self) -> None:
        if self._process is not None:
            self.fail(f"was still busy {GRACE_SECONDS:g} s after the game ended, and was killed")

    def _from_process(self, message: Json) -> None:
        match message["type"]:
            case "act" if message["number"] == len(self._actions):
                self._actions.append(message["action"])
                self._tell_server("act", number=message["number"], action=message["action"])
            case "ready":
                self._is_ready = True
                self._tell_server("ready")
            case "crashed":
                self.fail(message["what"], message["details"])
            case "finished":
                self.stop_process()

    def _tell_server(self, message_type: str, **fields: object) -> None:
        if not self._over:
            self._send({"type": message_type, "game": self.number, **fields})
