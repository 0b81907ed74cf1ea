"""One game of one bot in the sandbox."""

import asyncio
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace

import msgspec

from arena_client.driver import MAX_ACTION_BYTES, Json
from arena_client.sandbox.host import Build, Sandbox
from arena_client.sandbox.limits import Limits
from arena_client.sandbox.outcomes import SandboxReport, storable
from arena_client.sandbox.pause_switch import PauseSwitch
from arena_client.sandbox.supervisor_handle import SupervisorHandle, receive

LONGEST_MESSAGE = 1 << 19
"""Room for the longest action, in which JSON may take six bytes for one."""
_LONGEST_FAILURE = 500
_LONGEST_TRACEBACK = 1 << 15
_EXIT_SECONDS = 0.25
_DEFAULT_LIMITS = Limits()


class Message(msgspec.Struct):
    """A message to or from a bot, as far as those who pass it on read it."""

    type: str
    number: int = -1
    action: str | None = None
    what: str = ""
    details: list[str] = []


read_message = msgspec.json.Decoder(Message).decode


class SandboxedGame(SupervisorHandle):
    """Takes `start`, `turn`, `result` and `end` from the moment it is made, but runs only during `run`.

    `on_message` gets one `ready` for the `start` and one `act` for each `turn`, and nothing else, whatever
    the bot sends. The action has up to 64 kB, and may not be among those on offer. A crash, or any
    other message, ends the game's processes and is in the report. The caller keeps the time.
    """

    def __init__(
        self,
        sandbox: Sandbox,
        build: Build,
        core: int,
        on_message: Callable[[Json], None],
        limits: Limits = _DEFAULT_LIMITS,
        more_cores: Sequence[int] = (),
        switch: PauseSwitch | None = None,
    ) -> None:
        super().__init__(switch)
        self._template = sandbox.reconchess_template if build.uses_reconchess else sandbox.template
        self._order = build.order("play", [core, *more_cores], limits)
        self._on_message = on_message
        self._unsent: asyncio.Queue[bytes] = asyncio.Queue()
        self._idle_link: socket.socket | None = None
        self._owes_ready = False
        self._owed_turns: set[int] = set()
        self._was_told_the_end = False
        self._failure: str | None = None
        self._traceback = ""

    def send(self, json_text: str) -> None:
        """Pass a message to the bot. It never blocks or fails, whatever the bot is doing."""
        message = read_message(json_text)
        self._owes_ready |= message.type == "start"
        self._was_told_the_end |= message.type == "end"
        if message.type == "turn":
            self._owed_turns.add(message.number)
        data = json_text.replace("\n", " ").encode() + b"\n"
        if self._idle_link is not None and self._unsent.empty():
            with suppress(OSError):  # Waking the writer costs more than the sending.
                data = data[self._idle_link.send(data) :]
        if data:
            self._unsent.put_nowait(data)

    async def run(self) -> SandboxReport:
        """Return once the bot has finished, failed or been stopped, and all its processes are gone.

        Whatever the bot does is in the report. `SandboxUnavailable` is raised only for this machine's faults.
        """
        if self.stopped:
            return SandboxReport()
        report = await self.supervise(self._template, self._order, self._read, self._write)
        self._fail(f"died: its process {report.failure}")
        # One allocation far above the limit is refused before the supervisor can see it.
        was_refused = "MemoryError" in self._traceback.rpartition("\n")[2]
        report = replace(report, failure=self._failure, traceback=self._traceback)
        return report.held_to(self._order.limits, "memory" if was_refused else None)

    async def _write(self, link: socket.socket) -> None:
        with suppress(ConnectionError):
            while True:
                self._idle_link = link
                data = await self._unsent.get()
                self._idle_link = None
                await asyncio.get_running_loop().sock_sendall(link, data)

    async def _read(self, link: socket.socket) -> None:
        unfinished = b""
        while not self.stopped and (data := await receive(link)):
            *lines, unfinished = (unfinished + data).split(b"\n")
            for line in lines:
                if not self.stopped:
                    self._receive(line)
            if len(unfinished) > LONGEST_MESSAGE:
                self._fail(f"sent the runner a message of more than {LONGEST_MESSAGE:,} bytes")
            elif unfinished:
                await asyncio.sleep(0.01)  # Or a bot could keep the caller busy with one byte at a time.
        # A process that is dying closes its link first, and its own exit status says more.
        asyncio.get_running_loop().call_later(_EXIT_SECONDS, self._ask_for_the_end)

    def _receive(self, line: bytes) -> None:
        try:
            message = read_message(line)
        except (msgspec.DecodeError, ValueError, RecursionError):
            message = None
        match message:
            case Message("act", number, str(action)) if (
                number in self._owed_turns and len(action.encode()) <= MAX_ACTION_BYTES
            ):
                self._owed_turns.remove(number)
                self._on_message({"type": "act", "number": number, "action": action})
            case Message("ready") if self._owes_ready:
                self._owes_ready = False
                self._on_message({"type": "ready"})
            case Message("finished") if self._was_told_the_end and not self._owed_turns:
                self.stop()
            case Message("crashed", what=what, details=details):
                self._traceback = storable("\n".join(details)[-_LONGEST_TRACEBACK:])
                self._fail(storable(" ".join(what[:_LONGEST_FAILURE].split())) or "crashed")
            case _:
                self._fail(f"sent the runner something that it did not ask for: {line[:100]!r}")

    def _fail(self, failure: str) -> None:
        if not self.stopped:
            self._failure = failure
            self.stop()
