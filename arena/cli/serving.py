"""Running the server until it is told to stop."""

import gc
import os
import signal
import sys
import threading
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path

import structlog
import trio

from arena.cli import hang_up
from arena.cli.local_runner import check_sandbox, keep_local_runner
from arena.leagues.config import read_leagues
from arena.leagues.league import League
from arena.model import SetupError
from arena.service.node.house_bots import run_house_bots
from arena.service.node.node import Node, open_node
from arena.settings.server import read_server_settings
from arena.store.database import Location, open_database
from arena.web.http import bridge
from arena.web.http.addresses import Network
from arena.web.server import listen

log = structlog.get_logger()

_SHUTDOWN_SECONDS = 15


def serve(
    database: Location,
    leagues: Sequence[League],
    announce: Callable[[str], None],
    port: int,
    host: str = "127.0.0.1",
    advertise: str | None = None,
    proxies: Sequence[Network] = (),
    config: Path | None = None,
    prepare: Callable[[Node], Awaitable[None]] | None = None,
    runner_slots: int | None = None,
) -> None:
    """Run the server until a signal stops it. `prepare` runs once it listens, before it is announced."""

    async def run() -> None:
        terminal = hang_up.Terminal()
        with trio.open_signal_receiver(signal.SIGINT, signal.SIGTERM, *hang_up.SIGNALS) as signals:
            async with open_node(engine, leagues, settings=settings) as node:
                if runner_slots != 0:
                    await check_sandbox(node)
                async with listen(node, host, port, advertise, proxies) as url, trio.open_nursery() as house:
                    house.start_soon(run_house_bots, node, url)
                    if runner_slots != 0:
                        house.start_soon(keep_local_runner, node, url, runner_slots, private)
                    if prepare:
                        await prepare(node)
                    announce(url)
                    reading = trio.StrictFIFOLock()
                    while await anext(signals) in hang_up.SIGNALS and not await terminal.has_closed():
                        house.start_soon(_read_again, node, config, reading)
                    _exit_soon_whatever_happens()
                    node.owned.stop_clocks()  # First, or the leagues would blame the runner for leaving.
                    house.cancel_scope.cancel()

    settings = read_server_settings(config)
    private = list(filter(None, [database.parent if isinstance(database, Path) else None, config]))
    _allow_many_sockets()
    with open_database(database) as engine:
        gc.freeze()  # What has been imported stays, so no collection need scan it.
        # How long play may have to wait for the GIL while a refit or an export has it.
        sys.setswitchinterval(0.001)
        bridge.run(run)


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
            settings = await trio.to_thread.run_sync(read_server_settings, config, abandon_on_cancel=True)
            read = partial(read_leagues, config, keeps_broken=True)
            leagues = await trio.to_thread.run_sync(read, abandon_on_cancel=True)
            await node.catalog.configure(leagues, is_reload=True)
            node.settings = settings
    except SetupError as error:
        log.error("the config file was not used, and nothing changed", cause=str(error))
    except Exception:
        # Neither a plug-in's bug nor a database that is away may end the games.
        log.exception("the config file could not be applied")
    else:
        log.info("the config file was read again", leagues=list(node.leagues))
