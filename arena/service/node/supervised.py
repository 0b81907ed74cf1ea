"""Starts the clients that the server runs on its own machine: house bots and the runner."""

import os
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager

import trio

_EXIT_SECONDS = 5


@asynccontextmanager
async def supervised_client(
    module: str, arguments: Sequence[str], variables: Mapping[str, str], stderr: int | None = None
) -> AsyncIterator[trio.Process]:
    """Run a client that exits when its standard input closes, so it cannot outlive even a killed server."""
    process = await trio.lowlevel.open_process(
        [sys.executable, "-P", "-m", module, *arguments, "--supervised"],
        stdin=subprocess.PIPE,
        stderr=stderr,
        # The server is on this machine, and a proxy must not see the token.
        env={**os.environ, **variables, "no_proxy": "*"},
        start_new_session=True,  # So that a terminal's Ctrl-C does not make a bot resign.
    )
    try:
        yield process
    finally:
        with trio.move_on_after(_EXIT_SECONDS, shield=True):
            assert process.stdin is not None
            await process.stdin.aclose()
            await process.wait()
        process.kill()
