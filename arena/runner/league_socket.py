"""One socket to one league, and the jobs that came on it. They end when it does."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from typing import Literal

import aiohttp
import msgspec
import structlog

from arena import runner_messages as messages
from arena.runner import software
from arena.runner.job import BotJob, CoreGroup
from arena.runner.machine import Machine
from arena.runner.server_api import CONNECTION_ERRORS
from arena_client.sandbox.outcomes import SandboxUnavailable

log = structlog.get_logger()

_DESCRIBE_SECONDS = 60
_Socket = aiohttp.ClientWebSocketResponse[Literal[False]]
_encode = msgspec.json.Encoder().encode


class LeagueSocket:
    """To the lender it is a `Borrower`."""

    needs: messages.Needs

    def __init__(self, machine: Machine, league: str) -> None:
        self.jobs: dict[int, BotJob] = {}
        self.was_answered = False
        self._machine = machine
        self._league = league
        self._outbox: asyncio.Queue[messages.RunnerMessage] = asyncio.Queue()
        self._tasks: set[asyncio.Task[None]] = set()
        self._half_full: dict[tuple[int, ...], CoreGroup] = {}

    @property
    def busy_cores(self) -> Collection[int]:
        return [core for job in self.jobs.values() for core in job.order.cores]

    def send(self, message: messages.RunnerMessage) -> None:
        self._outbox.put_nowait(message)

    async def run(self) -> None:
        machine, slots = self._machine, self._machine.lender.slots
        socket = await machine.api.open_socket(self._league)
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
            case messages.Park() if job:
                job.park()
            case messages.Wake() if job:
                job.wake()
            case messages.Cancel() if job:
                job.stop()
            case messages.GiveBack():
                self._machine.lender.take_back(self, message.cores)
            case messages.Needs():
                if not self.was_answered:
                    log.info("serving a league", league=self._league)
                if not self.was_answered or message.environment != self.needs.environment:
                    self._keep(asyncio.create_task(self._describe(message.environment)))
                self.needs, self.was_answered = message, True
                self._machine.lender.follow(self)

    def _begin(self, order: messages.Run) -> None:
        cores = tuple(order.cores)
        if not order.is_shared:
            group = CoreGroup(1)
        elif cores in self._half_full:
            group = self._half_full.pop(cores)
        else:
            group = self._half_full[cores] = CoreGroup(2)
        job = self.jobs[order.job] = BotJob(self._machine, self._league, order, group, self.send)
        task = asyncio.create_task(job.run())
        task.add_done_callback(lambda _: self.jobs.pop(order.job))
        self._keep(task)

    def _keep(self, task: asyncio.Task[None]) -> None:
        self._tasks.add(task)
        task.add_done_callback(self._tasks.remove)

    async def _describe(self, environment: str) -> None:
        """Again and again, as an admin may install what is missing while the runner is up."""
        told: messages.Installed | messages.Unusable | None = None
        while environment == self.needs.environment:
            try:
                found = (await self._machine.sandboxes.of(environment)).environment
            except SandboxUnavailable as error:
                if told != messages.Unusable(str(error)):
                    log.error("a league's bots cannot run here", league=self._league, cause=str(error))
                    self.send(told := messages.Unusable(str(error)))
            else:
                offered = await asyncio.to_thread(software.offered, found)
                if not (isinstance(told, messages.Installed) and told.software == offered):
                    packages = await asyncio.to_thread(found.packages)
                    self.send(told := messages.Installed(found.python_version, packages, offered))
            await asyncio.sleep(_DESCRIBE_SECONDS)

    async def _beat(self) -> None:
        while True:
            await asyncio.sleep(messages.HEARTBEAT_SECONDS)
            self.send(messages.Heartbeat())

    async def _write(self, socket: _Socket) -> None:
        with suppress(*CONNECTION_ERRORS):  # The reader sees the same failure.
            while True:
                await socket.send_frame(_encode(await self._outbox.get()), aiohttp.WSMsgType.BINARY)
