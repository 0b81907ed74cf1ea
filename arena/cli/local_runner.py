"""Keeps a runner on the server's own machine, from the moment that any league is hosted."""

import socket
from collections.abc import Sequence
from pathlib import Path

import structlog
import trio
from sqlalchemy.exc import OperationalError

from arena.hosting.settings import Software
from arena.model import Refusal, SetupError
from arena.service.node.node import Node
from arena.service.node.supervised import supervised_client
from arena.web.http.bridge import in_asyncio

log = structlog.get_logger()

_LOOK_SECONDS = 0.25
_SHORTEST_REST_SECONDS, _LONGEST_REST_SECONDS = 0.5, 30


async def check_sandbox(node: Node) -> None:
    """Raises SetupError, with the remedy, if a league is hosted and its bots could not run here."""
    if not (hosted := _environments(node)):
        return
    from arena.hosting.sandbox_limits import environment_of
    from arena_client.sandbox.host import probe
    from arena_client.sandbox.outcomes import SandboxUnavailable

    for software, league in hosted.items():
        try:
            environment = await trio.to_thread.run_sync(environment_of, software)
            await in_asyncio(probe(environment))
        except SandboxUnavailable as error:
            raise SetupError(
                f"The league {league} hosts bots, which cannot run on this machine. {error}"
                " To leave them to runners on other machines, add --runner-slots 0."
            ) from error


async def keep_local_runner(node: Node, url: str, slots: int | None, hidden: Sequence[Path]) -> None:
    command = ["runner", "--server", url]
    command += ["--slots", str(slots)] if slots else []
    command += [f"--hide={path.absolute()}" for path in hidden]
    rest = _SHORTEST_REST_SECONDS
    while True:
        while not _environments(node):
            await trio.sleep(_LOOK_SECONDS)
        began = trio.current_time()
        try:
            token = await node.runner_tokens.issue_local(f"the server at {url} on {socket.gethostname()}")
            async with supervised_client("arena", command, {"ARENA_RUNNER_TOKEN": token}) as process:
                cause = f"it exited with status {await process.wait()}"
        except (OperationalError, OSError, Refusal) as error:
            cause = str(error).partition("\n")[0]
        has_worked = trio.current_time() - began > _LONGEST_REST_SECONDS
        rest = _SHORTEST_REST_SECONDS if has_worked else min(2 * rest, _LONGEST_REST_SECONDS)
        log.error("this machine's runner stopped, and will be restarted", cause=cause, seconds=rest)
        await trio.sleep(rest)


def _environments(node: Node) -> dict[Software, str]:
    """Each that a hosted league names, with the name of one such league."""
    hosted = (each for each in node.leagues.values() if each.bots.takes_submissions)
    return {league.hosting.software: league.name for league in hosted}
