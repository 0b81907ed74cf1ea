"""Keeps a runner on the server's own machine, from the moment that any league is hosted."""

import os
import socket
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import structlog
import trio
from sqlalchemy.exc import OperationalError

from arena.model import Refusal, SetupError
from arena.service.node.node import Node
from arena.web.http.bridge import in_asyncio

log = structlog.get_logger()

_LOOK_SECONDS = 0.25
_SHORTEST_REST_SECONDS, _LONGEST_REST_SECONDS = 0.5, 30
_EXIT_SECONDS = 5


async def check_sandbox(node: Node) -> None:
    """Raises SetupError, with the remedy, if a league is hosted and its bots could not run here."""
    if not (hosted := _environments(node)):
        return
    from arena_client.sandbox.environment import Environment
    from arena_client.sandbox.host import probe
    from arena_client.sandbox.outcomes import SandboxUnavailable

    for folder, league in hosted.items():
        try:
            environment = await trio.to_thread.run_sync(Environment.at, Path(folder)) if folder else None
            await in_asyncio(probe(environment))
        except SandboxUnavailable as error:
            raise SetupError(
                f"The league {league} hosts bots, which cannot run on this machine. {error}"
                " To leave them to runners on other machines, add --runner-slots 0."
            ) from error


async def keep_local_runner(node: Node, url: str, slots: int | None, hidden: Sequence[Path]) -> None:
    command = [sys.executable, "-P", "-m", "arena", "runner", "--server", url, "--supervised"]
    command += ["--slots", str(slots)] if slots else []
    command += [f"--hide={path.absolute()}" for path in hidden]
    rest = _SHORTEST_REST_SECONDS
    while True:
        while not _environments(node):
            await trio.sleep(_LOOK_SECONDS)
        began = trio.current_time()
        try:
            token = await node.runner_tokens.issue_local(f"the server at {url} on {socket.gethostname()}")
            cause = f"it exited with status {await _run(command, token)}"
        except (OperationalError, OSError, Refusal) as error:
            cause = str(error).partition("\n")[0]
        has_worked = trio.current_time() - began > _LONGEST_REST_SECONDS
        rest = _SHORTEST_REST_SECONDS if has_worked else min(2 * rest, _LONGEST_REST_SECONDS)
        log.error("this machine's runner stopped, and will be restarted", cause=cause, seconds=rest)
        await trio.sleep(rest)


async def _run(command: list[str], token: str) -> int:
    # It exits when its standard input closes, so it cannot outlive even a killed server.
    # The server is on this machine, and a proxy must not see the token.
    process = await trio.lowlevel.open_process(
        command,
        stdin=subprocess.PIPE,
        env={**os.environ, "ARENA_RUNNER_TOKEN": token, "no_proxy": "*"},
        start_new_session=True,
    )
    try:
        return await process.wait()
    finally:
        with trio.move_on_after(_EXIT_SECONDS, shield=True):
            assert process.stdin is not None
            await process.stdin.aclose()
            await process.wait()
        process.kill()


def _environments(node: Node) -> dict[str, str]:
    """Each that a hosted league names, with the name of one such league."""
    hosted = (each for each in node.leagues.values() if each.bots.takes_submissions)
    return {league.hosting.environment: league.name for league in hosted}
