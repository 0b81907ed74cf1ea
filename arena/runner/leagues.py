"""Keeps a socket open to every hosted league of a server."""

import asyncio
import random

import structlog

from arena.hosting.messages import Drain
from arena.runner.league_socket import LeagueSocket
from arena.runner.machine import Machine
from arena.runner.server_api import CONNECTION_ERRORS

log = structlog.get_logger()

_LOOK_SECONDS = 1
_DRAINING_LOOK_SECONDS = 0.1


class ServedLeagues:
    """Follows the server's list of hosted leagues, until the runner has drained."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self._sockets: dict[LeagueSocket, asyncio.Task[None]] = {}
        self._trouble: dict[str, str] = {}

    def drain(self) -> None:
        """Take no more jobs. `run` returns once those that are here are done."""
        self._machine.signalled_at = asyncio.get_running_loop().time()
        self._machine.lender.drain()
        for socket in self._sockets:
            socket.send(Drain())

    async def run(self) -> None:
        lender = self._machine.lender
        async with asyncio.TaskGroup() as tasks:
            finding = tasks.create_task(self._keep_finding(tasks))
            while not lender.is_draining or lender.has_lent or any(each.jobs for each in self._sockets):
                await asyncio.sleep(_DRAINING_LOOK_SECONDS if lender.is_draining else _LOOK_SECONDS)
                lender.balance()
            for task in (finding, *self._sockets.values()):
                task.cancel()

    async def _keep_finding(self, tasks: asyncio.TaskGroup) -> None:
        while not self._machine.lender.is_draining:
            try:
                hosted = await self._machine.api.hosted_leagues()
            except CONNECTION_ERRORS as error:
                self._complain("", error)
            else:
                self._trouble.pop("", None)
                self._follow(hosted, tasks)
            # At random, so that a restarted server is not met by all its runners at once.
            await asyncio.sleep(_LOOK_SECONDS * random.uniform(0.5, 1.5))

    def _follow(self, hosted: list[str], tasks: asyncio.TaskGroup) -> None:
        served = {socket.league for socket in self._sockets}
        for league in hosted:
            if league not in served and not self._machine.lender.is_draining:
                socket = LeagueSocket(self._machine, league)
                self._sockets[socket] = tasks.create_task(self._serve(league, socket))
        for socket, task in self._sockets.items():
            if socket.league not in hosted and not (socket.jobs or task.cancelling()):
                task.cancel()

    async def _serve(self, league: str, socket: LeagueSocket) -> None:
        try:
            await socket.run()
            log.warning("lost the connection to a league", league=league)
        except CONNECTION_ERRORS as error:
            self._complain(league, error)
        finally:
            del self._sockets[socket]
            if socket.was_answered:
                self._trouble.pop(league, None)

    def _complain(self, league: str, error: Exception) -> None:
        """Once for each cause. An error's repr would show the request's headers, and so the token."""
        cause = str(error) or type(error).__name__
        if self._trouble.get(league) != cause:
            self._trouble[league] = cause
            log.warning("cannot reach the server; trying again", league=league or None, cause=cause)
