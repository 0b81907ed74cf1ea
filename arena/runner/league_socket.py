"""One socket to one league, and the jobs that came on it. They end when it does."""

import asyncio
import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Literal

import aiohttp
import msgspec
import structlog

from arena.hosting import messages
from arena.hosting.disk_space import spare_bytes
from arena.hosting.settings import Software
from arena.runner.job import BotJob, CoreGroup
from arena.runner.machine import Machine
from arena.runner.server_api import CONNECTION_ERRORS
from arena_client.sandbox.bubblewrap import variables
from arena_client.sandbox.host import Sandbox
from arena_client.sandbox.outcomes import SandboxUnavailable

log = structlog.get_logger()

_DESCRIBE_SECONDS = 60
_DISK_SECONDS = 1
_Socket = aiohttp.ClientWebSocketResponse[Literal[False]]
_encode = msgspec.json.Encoder().encode


class LeagueSocket:
    """Hears a league's orders, and sends it the news of its jobs. It is the lender's `Borrower`."""

    needs: messages.Needs

    def __init__(self, machine: Machine, league: str) -> None:
        self.jobs: dict[int, BotJob] = {}
        self.was_answered = False
        self._machine = machine
        self.league = league
        self._outbox: asyncio.Queue[messages.RunnerMessage] = asyncio.Queue()
        self._tasks: set[asyncio.Task[None]] = set()
        self._filling: dict[tuple[int, ...], CoreGroup] = {}

    @property
    def busy_cores(self) -> Collection[int]:
        return [core for job in self.jobs.values() if not job.is_paused for core in job.order.cores]

    def send(self, message: messages.RunnerMessage) -> None:
        self._outbox.put_nowait(message)

    async def run(self) -> None:
        machine, slots = self._machine, self._machine.lender.slots
        socket = await machine.api.open_socket(self.league)
        await socket.send_bytes(
            _encode(messages.Greeting(messages.PROTOCOL, machine.name, sum(slots.values()), len(slots)))
        )
        try:
            for work in (self._write(socket), self._beat()):
                self._keep(asyncio.create_task(work))
            while (frame := await socket.receive()).type is aiohttp.WSMsgType.TEXT:
                self._hear(messages.TO_RUNNER.decode(frame.data))
        finally:
            tasks = list(self._tasks)
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            machine.lender.remove(self)
            with suppress(TimeoutError):
                await asyncio.wait_for(socket.close(), 1)

    def _hear(self, message: messages.RunnerMessage) -> None:
        job = self.jobs.get(message.job) if isinstance(message, messages.AboutJob) else None
        match message:
            case messages.Tell() if job:
                job.tell(bytes(message.message))
            case messages.Run():
                self._begin(message)
            case messages.Pause() if job:
                job.pause()
            case messages.Resume() if job:
                job.resume()
            case messages.Cancel() if job:
                job.stop()
            case messages.GiveBack():
                self._machine.lender.take_back(self, message.cores)
            case messages.Needs():
                if not self.was_answered:
                    log.info("serving a league", league=self.league)
                if not self.was_answered or message.software != self.needs.software:
                    self._keep(asyncio.create_task(self._describe(message.software)))
                if message.refusal and not (self.was_answered and message.refusal == self.needs.refusal):
                    log.error("refused: the environment differs", league=self.league, cause=message.refusal)
                self.needs, self.was_answered = message, True
                self._machine.lender.follow(self)

    def _begin(self, order: messages.Run) -> None:
        cores = tuple(order.cores)
        group = self._filling.pop(cores, None) or CoreGroup(order.sharers)
        job = self.jobs[order.job] = BotJob(self._machine, self.league, order, group, self.send)
        if len(group.jobs) < group.size:
            self._filling[cores] = group
        task = asyncio.create_task(job.run())
        task.add_done_callback(lambda _: self.jobs.pop(order.job))
        self._keep(task)

    def _keep(self, task: asyncio.Task[None]) -> None:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.remove)

    async def _describe(self, software: Software) -> None:
        """Keep the league told of what is installed, which an admin may change while the runner is up."""
        told: messages.Installed | messages.Unusable | None = None
        while software == self.needs.software:
            has_room = False
            try:
                await self._machine.check_disk()
                has_room = True
                found = await self._machine.sandbox(software)
            except SandboxUnavailable as error:
                if told != messages.Unusable(str(error)):
                    log.error("a league's bots cannot run here", league=self.league, cause=str(error))
                    self.send(told := messages.Unusable(str(error)))
            else:
                if (installed := await asyncio.to_thread(_installed, found)) != told:
                    self.send(told := installed)
            await self._wait_to_describe(has_room=has_room)

    async def _wait_to_describe(self, *, has_room: bool) -> None:
        """A disk that is full, or fills meanwhile, cuts the wait short."""
        for _ in range(_DESCRIBE_SECONDS // _DISK_SECONDS):
            await asyncio.sleep(_DISK_SECONDS)
            if not has_room or spare_bytes(self._machine.folder) < 0:
                return

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(messages.HEARTBEAT_SECONDS)
            self.send(messages.Heartbeat())

    async def _write(self, socket: _Socket) -> None:
        with suppress(*CONNECTION_ERRORS):  # The reader sees the same failure.
            while True:
                await socket.send_frame(_encode(await self._outbox.get()), aiohttp.WSMsgType.BINARY)


def _installed(sandbox: Sandbox) -> messages.Installed:
    """Blocks on the disk."""
    environment = sandbox.environment
    folders = (Path(each) for each in variables(environment)["PATH"].split(":") if os.access(each, os.R_OK))
    names = (path.name for folder in folders for path in folder.iterdir() if _is_program(path))
    return messages.Installed(
        environment.python_version, environment.packages(), frozenset(names), sandbox.has_overlays
    )


def _is_program(path: Path) -> bool:
    return path.name.isprintable() and os.access(path, os.X_OK) and path.is_file()
