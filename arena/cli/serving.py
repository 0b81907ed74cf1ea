"""Running the server until it is told to stop."""

import gc
import os
import signal
import sys
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager
from pathlib import Path

import structlog
import trio
from sqlalchemy import Engine

from arena.cli import hang_up
from arena.cli.local_runner import check_sandbox, keep_local_runner
from arena.leagues.config import read_leagues
from arena.leagues.league import League
from arena.model import SetupError
from arena.service.node.house_bots import run_house_bots
from arena.service.node.node import Node, open_node
from arena.store.database import Location, open_database
from arena.web.http import bridge
from arena.web.http.addresses import Network
from arena.web.server import listen

log = structlog.get_logger()

_SHUTDOWN_SECONDS = 15


def serve(
    database: Location,
    leagues: Sequence[League],
    host: str,
    port: int,
    announce: Callable[[str], None],
    advertise: str | None = None,
    proxies: Sequence[Network] = (),
    config: Path | None = None,
    prepare: Callable[[Node], Awaitable[None]] | None = None,
    runner_slots: int | None = None,
) -> None:
    """`prepare` runs once the server listens, before it is announced."""

    async def run() -> None:
        terminal = hang_up.Terminal()
        with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, *hang_up.SIGNALS) as signals:
            async with (
                _open_node(engine, leagues, runs_bots=runner_slots != 0) as node,
                listen(node, host, port, advertise, proxies) as url,
                trio.open_nursery() as house,
            ):
                house.start_soon(run_house_bots, node, url)
                if runner_slots != 0:
                    private = [database.parent if isinstance(database, Path) else None, config]
                    house.start_soon(keep_local_runner, node, url, runner_slots, list(filter(None, private)))
                if prepare:
                    await prepare(node)
                announce(url)
                reading = trio.StrictFIFOLock()
                while await anext(signals) in hang_up.SIGNALS and not await terminal.has_closed():
                    house.start_soon(_read_again, node, config, reading)
                _exit_soon_whatever_happens()
                house.cancel_scope.cancel()

    _allow_many_sockets()
    with open_database(database) as engine:
        gc.freeze()  # What has been imported stays, so no collection need scan it.
        # How long play may have to wait for the GIL while a refit or an export has it.
        sys.setswitchinterval(0.001)
        bridge.run(run)


@asynccontextmanager
async def _open_node(engine: Engine, leagues: Sequence[League], *, runs_bots: bool) -> AsyncIterator[Node]:
    async with open_node(engine, leagues) as node:
        if runs_bots:
            await check_sandbox(node)
        yield node


def _exit_soon_whatever_happens() -> None:
    """Sets a time to exit, as a thread may be stuck on the database. That is as safe as a crash."""
    timer = threading.Timer(_SHUTDOWN_SECONDS, os._exit, [1])
    timer.daemon = True
    timer.start()


def _allow_many_sockets() -> None:
    """Raises the limit on open files. The usual 1,024 are too few for a class of reconchess clients."""
    if sys.platform == "linux":
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))


async def _read_again(node: Node, config: Path | None, turn: trio.StrictFIFOLock) -> None:
    if config is None:
        log.warning("SIGHUP changes nothing, as the server has no config file")
        return
    try:
        async with turn:
            leagues = await trio.to_thread.run_sync(read_leagues, config, abandon_on_cancel=True)
            await node.catalog.configure(leagues, is_reload=True)
    except SetupError as error:
        log.error("the config file was not used, and nothing changed", cause=str(error))
    except Exception:
        # Neither a plug-in's bug nor a database that is away may end the games.
        log.exception("the config file could not be applied")
    else:
        log.info("the config file was read again", leagues=list(node.leagues))
