"""One game of one bot in the sandbox."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

import msgspec

from arena_client.driver import Json
from arena_client.processes.leftovers import describe_exit
from arena_client.sandbox.host import Build, Sandbox
from arena_client.sandbox.limits import LimitName, Limits
from arena_client.sandbox.orders import RESTART_CORE_TIME, CoreTime, Order
from arena_client.sandbox.outcomes import SandboxReport
from arena_client.sandbox.pause_switch import PauseSwitch
from arena_client.sandbox.supervisor_handle import SupervisorHandle, report_of, storable

LONGEST_MESSAGE = 1 << 18
_LONGEST_FAILURE = 500
_LONGEST_TRACEBACK = 1 << 15
_LONGEST_ACTION = 4096
_EXIT_SECONDS = 0.25
_DEFAULT_LIMITS = Limits()


class _Ready(msgspec.Struct, tag="ready"):
    pass


class _Act(msgspec.Struct, tag="act"):
    number: int
    action: str


class _Crashed(msgspec.Struct, tag="crashed"):
    what: str
    details: list[str]


class _Finished(msgspec.Struct, tag="finished"):
    pass


class _Sent(msgspec.Struct):
    type: str
    number: int | None = None


_FROM_BOT = msgspec.json.Decoder(_Ready | _Act | _Crashed | _Finished)
_TO_BOT = msgspec.json.Decoder(_Sent)


class SandboxedGame:
    """Takes `start`, `turn`, `result` and `end` from the moment it is made, but runs only during `run`.

    `on_message` gets one `ready` for the `start` and one `act` for each `turn`, and nothing else, whatever
    the bot sends. The action is a short string, which may not be among those on offer. A crash, or any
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
        self.switch = switch or PauseSwitch()
        self._start = partial(sandbox.start, with_reconchess=build.uses_reconchess)
        self._order = Order(build.folder.name, build.manifest.run, "play", core, limits, tuple(more_cores))
        self._on_message = on_message
        self._supervisor: SupervisorHandle | None = None
        self._unsent = bytearray()
        self._has_unsent = asyncio.Event()
        self._owes_ready = False
        self._owed_turns: set[int | None] = set()
        self._was_told_the_end = False
        self._failure: str | None = None
        self._traceback = ""
        self.stopped = False

    def send(self, json_text: str) -> None:
        """Pass a message to the bot. It never blocks or fails, whatever the bot is doing."""
        message = _TO_BOT.decode(json_text)
        self._owes_ready |= message.type == "start"
        self._was_told_the_end |= message.type == "end"
        if message.type == "turn":
            self._owed_turns.add(message.number)
        self._unsent += json_text.replace("\n", " ").encode() + b"\n"
        self._has_unsent.set()

    def restart_core_time(self) -> None:
        """Count `core_time` from now. It is first counted from the bot's start."""
        if self._supervisor is not None:
            self._supervisor.command(RESTART_CORE_TIME)

    async def core_time(self) -> CoreTime:
        """How long the bot has run, and has waited for a core. Ask several times a second."""
        return await self._supervisor.core_time() if self._supervisor else CoreTime()

    def stop(self) -> None:
        """End the bot's processes, which is no failure of its own. `run` still returns its report."""
        self.stopped = True
        if self._supervisor is not None:
            self._supervisor.stop()

    async def run(self) -> SandboxReport:
        """Return once the bot has finished, failed or been stopped, and all its processes are gone.

        Whatever the bot does is in the report. `SandboxUnavailable` is raised only for this machine's faults.
        """
        if self.stopped:
            return SandboxReport()
        async with self._start(self._order) as self._supervisor:
            self.switch.connect(self._supervisor.command)
            if self.stopped:
                self.stop()
            ending = await self._supervisor.wait(self._read, self._write)
        if not self.stopped:
            how = "closed its link to the runner" if ending.was_stopped else describe_exit(ending.status)
            self._fail(f"died: its process {how}")
        # One allocation far above the limit is refused before the supervisor can see it.
        was_refused = "MemoryError" in self._traceback.rpartition("\n")[2]
        limit: LimitName | None = "memory" if was_refused else None
        return report_of(ending, self._order.limits, self._failure, self._traceback, limit)

    async def _write(self) -> None:
        assert self._supervisor is not None
        with suppress(ConnectionError):
            while await self._has_unsent.wait():
                self._has_unsent.clear()
                data, self._unsent = self._unsent, bytearray()
                await asyncio.get_running_loop().sock_sendall(self._supervisor.link, data)

    async def _read(self) -> None:
        assert self._supervisor is not None
        unfinished = b""
        while not self.stopped:
            try:
                data = await asyncio.get_running_loop().sock_recv(self._supervisor.link, 1 << 16)
            except ConnectionError:
                break
            if not data:
                break
            *lines, unfinished = (unfinished + data).split(b"\n")
            for line in lines:
                if not self.stopped:
                    self._receive(line)
            if len(unfinished) > LONGEST_MESSAGE:
                self._fail(f"sent the runner a message of more than {LONGEST_MESSAGE:,} bytes")
            elif unfinished:
                await asyncio.sleep(0.01)  # Or a bot could keep the caller busy with one byte at a time.
        # A process that is dying closes its link first, and its own exit status says more.
        asyncio.get_running_loop().call_later(_EXIT_SECONDS, self._supervisor.stop)

    def _receive(self, line: bytes) -> None:
        try:
            message = _FROM_BOT.decode(line)
        except (msgspec.DecodeError, ValueError, RecursionError):
            message = None
        match message:
            case _Act(number, action) if number in self._owed_turns and len(action) <= _LONGEST_ACTION:
                self._owed_turns.remove(number)
                self._on_message({"type": "act", "number": number, "action": action})
            case _Ready() if self._owes_ready:
                self._owes_ready = False
                self._on_message({"type": "ready"})
            case _Finished() if self._was_told_the_end and not self._owed_turns:
                self.stop()
            case _Crashed(what, details):
                self._traceback = storable("\n".join(details)[-_LONGEST_TRACEBACK:])
                self._fail(storable(" ".join(what[:_LONGEST_FAILURE].split())) or "crashed")
            case _:
                self._fail(f"sent the runner something that it did not ask for: {line[:100]!r}")

    def _fail(self, failure: str) -> None:
        if not self.stopped:
            self._failure = failure
            self.stop()
