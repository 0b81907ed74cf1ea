"""Starts and stops the template, and has it start supervisors."""

import asyncio
import socket
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from arena_client.sandbox.start_failures import explain_failure

_START_SECONDS = 120.0
_EXIT_SECONDS = 5.0


class TemplateHandle:
    """One template, which is started when it is first needed."""

    def __init__(self, command: Sequence[str], variables: Mapping[str, str], cgroups: Path | None) -> None:
        self.cgroups = cgroups
        """Where each of its bots gets a cgroup, if anywhere."""
        self._command = command
        self._variables = variables
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None
        self._lock = asyncio.Lock()

    async def fork(self, descriptors: Sequence[int]) -> None:
        """Have a supervisor started with these descriptors. A template that has died is started again."""
        async with self._lock:
            if self._running is not None:
                with suppress(ConnectionError):
                    return await _send(self._running[1], descriptors)
            return await _send(await self._start(), descriptors)

    async def close(self) -> None:
        """End the template. It is process 1 to every game, so the kernel ends those with it."""
        if self._running is not None:
            (process, requests), self._running = self._running, None
            requests.close()
            with suppress(subprocess.TimeoutExpired):
                await asyncio.to_thread(process.wait, _EXIT_SECONDS)
            process.kill()

    async def _start(self) -> socket.socket:
        await self.close()
        requests, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        requests.setblocking(False)
        with tempfile.TemporaryFile() as complaints:
            with theirs:
                process = subprocess.Popen(
                    self._command,
                    stdin=theirs.fileno(),
                    stdout=complaints,
                    stderr=complaints,
                    env=self._variables,
                    start_new_session=True,  # A terminal's Ctrl-C is for the caller to act on.
                )
            self._running = process, requests
            with suppress(asyncio.TimeoutError):
                if await asyncio.wait_for(asyncio.get_running_loop().sock_recv(requests, 1), _START_SECONDS):
                    return requests
            await self.close()
            complaints.seek(0)
            raise explain_failure(complaints.read().decode(errors="replace"))


async def _send(requests: socket.socket, descriptors: Sequence[int]) -> None:
    """Raises `ConnectionError` if the template died without taking the request."""
    socket.send_fds(requests, [b"!"], descriptors)
    if not await asyncio.get_running_loop().sock_recv(requests, 1):
        raise ConnectionResetError("the template has exited")
