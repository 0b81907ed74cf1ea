"""Puts a runner together, and runs it until it is told to stop."""

import asyncio
import os
import signal
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import AsyncExitStack, ExitStack, suppress
from pathlib import Path

import aiohttp
import structlog

from arena.hosting.settings import Software
from arena.model import SetupError
from arena.runner.cores import choose_slots
from arena.runner.folder import runner_folder
from arena.runner.leagues import ServedLeagues
from arena.runner.lending import CoreLender
from arena.runner.machine import Machine
from arena.runner.server_api import RunnerApi
from arena_client.api import way_to
from arena_client.errors import ClientError
from arena_client.sandbox.bubblewrap import has_network_namespaces
from arena_client.sandbox.cgroups import is_killed_as_a_group

log = structlog.get_logger()

_TIMEOUT = aiohttp.ClientTimeout(sock_connect=10, sock_read=30)


async def run_runner(
    server: str, token: str, slots: int | None, hidden: Sequence[Path], *, is_supervised: bool
) -> None:
    """A supervised runner stops at once when its standard input closes, as it does if its server dies."""
    loop, task = asyncio.get_running_loop(), asyncio.current_task()
    assert task is not None

    def stop_now() -> None:
        if is_supervised:
            loop.remove_reader(sys.stdin)
        if not task.cancelling():
            task.cancel()

    def drain() -> None:
        if machine.lender.is_draining:
            stop_now()
        else:
            log.info("finishing the running games. Another signal ends them now, to be played again")
            leagues.drain()

    def on_signals(handler: Callable[[], None]) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            loop.add_signal_handler(number, handler)

    on_signals(stop_now)
    if is_supervised:
        loop.add_reader(sys.stdin, stop_now)
    with suppress(asyncio.CancelledError), ExitStack() as claims, runner_folder() as folder:
        async with AsyncExitStack() as cleanup:
            name = f"{socket.gethostname()}:{os.getpid()}"
            try:
                proxy, connector = way_to(server)
                http = aiohttp.ClientSession(connector=connector, proxy=proxy, timeout=_TIMEOUT)
                await cleanup.enter_async_context(http)
                lender = CoreLender(choose_slots(slots, claims), loop.time)
                machine = Machine(name, folder, hidden, RunnerApi(server, token, http), lender, cleanup)
                await machine.sandbox(Software())
            except ClientError as error:
                raise SetupError(str(error)) from error
            _warn_about_the_machine()
            leagues = ServedLeagues(machine)
            on_signals(drain)
            log.info(
                "runner started", server=server, slots=sum(lender.slots.values()), cores=list(lender.slots)
            )
            await leagues.run()


def _warn_about_the_machine() -> None:
    if is_killed_as_a_group():
        log.warning(
            "memory.oom.group is set, so a bot that uses up this container's memory ends every game in it. "
            "On Kubernetes, set the kubelet's singleProcessOOMKill"
        )
    if not has_network_namespaces():
        log.warning("user.max_net_namespaces is 0, so bots here can make no sockets but connected pairs")
