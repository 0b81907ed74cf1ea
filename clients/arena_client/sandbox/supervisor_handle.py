"""The caller's view of one game or build in the sandbox."""

import asyncio
import os
import socket
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path

import msgspec

from arena_client.sandbox.bubblewrap import explain_failure
from arena_client.sandbox.cgroups import BotCgroup
from arena_client.sandbox.orders import READ_CORE_TIME, STARTED, CoreTime, Order
from arena_client.sandbox.outcomes import SandboxReport, SandboxUnavailable
from arena_client.sandbox.template_handle import TemplateHandle

_Job = Callable[[], Awaitable[None]]


class SupervisorHandle:
    """Commands one supervisor, and hears its answers and its report."""

    def __init__(self, control: socket.socket, link: socket.socket, cgroup: BotCgroup | None) -> None:
        self.link = link
        """Whatever comes from here is the bot's word."""
        self._control = control
        self._cgroup = cgroup
        self._is_listening = False
        self._questions: deque[asyncio.Future[None]] = deque()
        self._core_time = CoreTime()

    def command(self, command: bytes) -> None:
        with suppress(OSError):
            self._control.send(command)

    async def core_time(self) -> CoreTime:
        """Ask the supervisor. Before it has started, and after it has ended, this is its last answer."""
        if self._is_listening:
            self._questions.append(answer := asyncio.get_running_loop().create_future())
            self.command(READ_CORE_TIME)
            await asyncio.shield(answer)
        return self._core_time

    def stop(self) -> None:
        with suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)

    async def wait(self, read: _Job, *others: _Job) -> SandboxReport:
        """Run the jobs until the bot's processes are all gone, and `read` has come to the link's end."""
        tasks = [asyncio.ensure_future(job()) for job in (read, *others)]
        tasks[0].add_done_callback(self._stop_if_failed)
        try:
            ending = await self._read_ending()
            await tasks[0]
            return ending
        finally:
            self._is_listening = False
            while self._questions:
                self._questions.popleft().set_result(None)
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    def _stop_if_failed(self, task: "asyncio.Future[None]") -> None:
        if not task.cancelled() and task.exception():
            self.stop()

    async def _read_ending(self) -> SandboxReport:
        said = bytearray()
        while data := await receive(self._control):
            said += data
            self._is_listening = said.startswith(STARTED)
            while said.startswith(STARTED + b"[") and (end := said.find(b"\n", len(STARTED))) > 0:
                self._core_time = msgspec.json.decode(said[len(STARTED) : end], type=CoreTime)
                self._questions.popleft().set_result(None)
                del said[len(STARTED) : end + 1]
        if said and not said.startswith(STARTED):
            raise explain_failure(said.decode(errors="replace"))
        try:
            ending = msgspec.msgpack.decode(said[len(STARTED) :], type=SandboxReport)
        except msgspec.DecodeError:
            raise SandboxUnavailable("The sandbox was ended from outside.") from None
        is_out_of_memory = self._cgroup is not None and self._cgroup.ran_out_of_memory()
        return replace(ending, limit="memory") if is_out_of_memory else ending


@asynccontextmanager
async def supervised(
    template: TemplateHandle, order: Order, cgroups: Path | None
) -> AsyncIterator[SupervisorHandle]:
    """Carry out the order in a new sandbox, which ends with the block at the latest."""
    with ExitStack() as ours:
        try:
            with ExitStack() as theirs:
                sockets, descriptors, cgroup = [], [], None
                for _ in ("control", "link"):
                    near, far = socket.socketpair()
                    sockets.append(ours.enter_context(near))
                    descriptors.append(theirs.enter_context(far).fileno())
                    near.setblocking(False)
                if cgroups is not None:
                    cgroup = BotCgroup(cgroups, order.limits.memory_bytes)
                    ours.callback(cgroup.remove)
                    descriptors.append(entrance := cgroup.open_entrance())
                    theirs.callback(os.close, entrance)
                control, link = sockets
                await asyncio.get_running_loop().sock_sendall(control, msgspec.json.encode(order) + b"\n")
                await template.fork(descriptors)
        except OSError as error:
            raise SandboxUnavailable(f"The sandbox cannot start: {error}") from error
        yield SupervisorHandle(control, link, cgroup)


async def receive(connection: socket.socket) -> bytes:
    """What comes next, which is nothing once the other end has gone."""
    with suppress(ConnectionError):
        return await asyncio.get_running_loop().sock_recv(connection, 1 << 16)
    return b""
