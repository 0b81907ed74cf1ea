"""The caller's view of one game or build in the sandbox."""

import asyncio
import os
import socket
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path

import msgspec

from arena_client.sandbox.bubblewrap import explain_failure
from arena_client.sandbox.cgroups import BotCgroup
from arena_client.sandbox.limits import LimitName, Limits
from arena_client.sandbox.orders import READ_CORE_TIME, STARTED, CoreTime, FinalAccount, Order
from arena_client.sandbox.outcomes import SandboxReport, SandboxUnavailable
from arena_client.sandbox.template_handle import TemplateHandle

_Job = Callable[[], Awaitable[None]]


class SupervisorHandle:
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

    async def wait(self, read: _Job, *others: _Job) -> FinalAccount:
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

    async def _read_ending(self) -> FinalAccount:
        said = bytearray()
        with suppress(ConnectionError):
            while data := await asyncio.get_running_loop().sock_recv(self._control, 1 << 16):
                said += data
                self._is_listening = said.startswith(STARTED)
                while said.startswith(STARTED + b"[") and (end := said.find(b"\n", len(STARTED))) > 0:
                    self._core_time = msgspec.json.decode(said[len(STARTED) : end], type=CoreTime)
                    self._questions.popleft().set_result(None)
                    del said[len(STARTED) : end + 1]
        if said and not said.startswith(STARTED):
            raise explain_failure(said.decode(errors="replace"))
        try:
            ending = msgspec.msgpack.decode(said[len(STARTED) :], type=FinalAccount)
        except msgspec.DecodeError:
            raise SandboxUnavailable("The sandbox was ended from outside.") from None
        if self._cgroup is not None and self._cgroup.ran_out_of_memory():
            ending.limit = "memory"
        return ending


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


def report_of(
    ending: FinalAccount,
    limits: Limits,
    failure: str | None,
    traceback: str = "",
    limit: LimitName | None = None,
) -> SandboxReport:
    """The report, in which a limit that was passed outranks the failure that it led to."""
    limit = ending.limit or limit
    return SandboxReport(
        failure=limits.describe_passing(limit) if limit else failure,
        limit=limit,
        traceback=traceback,
        output=storable(ending.output.decode(errors="replace")),
        peak_memory_bytes=ending.peak_memory_bytes,
        cpu_seconds=ending.cpu_seconds,
    )


def storable(text: str) -> str:
    """The text without what UTF-8 or a database cannot hold."""
    return text.encode(errors="replace").decode().replace("\0", "?")
