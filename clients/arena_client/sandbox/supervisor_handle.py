"""The caller's view of one game or build in the sandbox."""

import asyncio
import math
import os
import socket
from collections import deque
from collections.abc import Awaitable, Callable
from contextlib import ExitStack, suppress
from dataclasses import replace

import msgspec

from arena_client.sandbox.cgroups import BotCgroup
from arena_client.sandbox.orders import READ_CORE_TIME, RESTART_CORE_TIME, STARTED, CoreTime, Order
from arena_client.sandbox.outcomes import SandboxReport, SandboxUnavailable
from arena_client.sandbox.pause_switch import PauseSwitch
from arena_client.sandbox.start_failures import explain_failure
from arena_client.sandbox.template_handle import TemplateHandle

_Job = Callable[[socket.socket], Awaitable[None]]
_RESTART_REST_SECONDS = 0.02
"""A count that began this recently is kept, since a new one costs more than a quick bot's action."""


class SupervisorHandle:
    """Has one order carried out in a new sandbox. It can be paused or stopped before that has started."""

    def __init__(self, switch: PauseSwitch | None = None) -> None:
        self.switch = switch or PauseSwitch()
        self.stopped = False
        self._control: socket.socket | None = None
        self._is_listening = False
        self._questions: deque[asyncio.Future[None]] = deque()
        self._core_time = CoreTime()
        self._restarted_at = -math.inf

    async def supervise(
        self, template: TemplateHandle, order: Order, read: _Job, *others: _Job
    ) -> SandboxReport:
        """Run the jobs on the bot's link until its processes are gone, and `read` has come to the end."""
        cgroup = None
        with ExitStack() as held:
            try:
                if template.cgroups is not None:
                    cgroup = BotCgroup(template.cgroups, order.limits.memory_bytes)
                    held.callback(cgroup.remove)
                self._control, link = await _start(template, order, cgroup, held)
            except OSError as error:
                raise explain_failure(str(error)) from error
            self.switch.connect(self._command)
            if self.stopped:
                self.stop()
            tasks = [asyncio.ensure_future(job(link)) for job in (read, *others)]
            tasks[0].add_done_callback(self._stop_if_failed)
            try:
                report = await self._read_report(self._control)
                await tasks[0]
            finally:
                self._is_listening = False
                while self._questions:
                    self._questions.popleft().set_result(None)
                for task in tasks:
                    task.cancel()
                await asyncio.gather(*tasks, return_exceptions=True)
            return replace(report, limit="memory") if cgroup and cgroup.ran_out_of_memory() else report

    def restart_core_time(self) -> None:
        """Count `core_time` from now. It is first counted from the bot's start."""
        if (now := self.switch.now()) >= self._restarted_at + _RESTART_REST_SECONDS:
            self._restarted_at = now
            self._command(RESTART_CORE_TIME)

    async def core_time(self) -> CoreTime:
        """How long the bot has run, and has waited for a core. Ask several times a second."""
        if self._is_listening:
            self._questions.append(answer := asyncio.get_running_loop().create_future())
            self._command(READ_CORE_TIME)
            await asyncio.shield(answer)
        return self._core_time

    def stop(self) -> None:
        """End the bot's processes, which is no failure of its own. Its report still comes."""
        self.stopped = True
        self._ask_for_the_end()

    def _ask_for_the_end(self) -> None:
        if self._control is not None:
            with suppress(OSError):
                self._control.shutdown(socket.SHUT_WR)

    def _command(self, command: bytes) -> None:
        if self._control is not None:
            with suppress(OSError):
                self._control.send(command)

    def _stop_if_failed(self, task: "asyncio.Future[None]") -> None:
        if not task.cancelled() and task.exception():
            self.stop()

    async def _read_report(self, control: socket.socket) -> SandboxReport:
        said = bytearray()
        while data := await receive(control):
            said += data
            self._is_listening = said.startswith(STARTED)
            while said.startswith(STARTED + b"[") and (end := said.find(b"\n", len(STARTED))) > 0:
                self._core_time = msgspec.json.decode(said[len(STARTED) : end], type=CoreTime)
                self._questions.popleft().set_result(None)
                del said[len(STARTED) : end + 1]
        if said and not said.startswith(STARTED):
            raise explain_failure(said.decode(errors="replace"))
        try:
            return msgspec.msgpack.decode(said[len(STARTED) :], type=SandboxReport)
        except msgspec.DecodeError:
            raise SandboxUnavailable("The sandbox was ended from outside.") from None


async def _start(
    template: TemplateHandle, order: Order, cgroup: BotCgroup | None, held: ExitStack
) -> list[socket.socket]:
    """Start a supervisor. Returns the control socket and the link, whose closing with `held` ends it."""
    with ExitStack() as theirs:
        sockets, descriptors = [], []
        for _ in ("control", "link"):
            near, far = socket.socketpair()
            sockets.append(held.enter_context(near))
            descriptors.append(theirs.enter_context(far).fileno())
            near.setblocking(False)
        if cgroup is not None:
            descriptors.append(entrance := cgroup.open_entrance())
            theirs.callback(os.close, entrance)
        await asyncio.get_running_loop().sock_sendall(sockets[0], msgspec.json.encode(order) + b"\n")
        await template.fork(descriptors)
    return sockets


async def receive(connection: socket.socket) -> bytes:
    """What comes next, which is nothing once the other end has gone."""
    with suppress(ConnectionError):
        return await asyncio.get_running_loop().sock_recv(connection, 1 << 16)
    return b""
