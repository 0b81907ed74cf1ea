"""Starts and stops the launcher. This is the first thing that `connect` does, so it imports little."""

import os
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING

from arena_client.credentials import PASSWORD_VARIABLE, TOKEN_VARIABLE
from arena_client.processes.link import LOOPBACK, Assignment, new_ticket

if TYPE_CHECKING:
    from typing_extensions import Self

_CLEAN_UP_SECONDS = 5.0


def bot_environment() -> dict[str, str]:
    # The bot has no use for the credentials, and might log its environment.
    return {k: v for k, v in os.environ.items() if k not in (TOKEN_VARIABLE, PASSWORD_VARIABLE)}


class LauncherHandle:
    def __init__(
        self,
        bot: str,
        engine_options: Sequence[str] = (),
        folder: Path | None = None,
        variables: Mapping[str, str] | None = None,
        output: IO[bytes] | None = None,
    ) -> None:
        """Start the launcher in `folder`, with `variables` added to its environment."""
        self.bot = bot
        self.listener = socket.create_server((LOOPBACK, 0), backlog=512)
        # Its connections inherit this. Otherwise each turn waits 40 ms behind a result, on the bot's clock.
        self.listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.ticket = new_ticket()
        environment = bot_environment() | dict(variables or {})
        assignment = Assignment(bot, list(engine_options), self.listener.getsockname()[1], self.ticket)
        self.process = assignment.spawn("arena_client.processes.launcher", environment, folder, output)

    def __enter__(self) -> "Self":
        return self

    def __exit__(self, *_: object) -> None:
        self.listener.close()
        if sys.platform != "win32":  # There it would kill the launcher before it has cleaned up.
            self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(_CLEAN_UP_SECONDS)
        self.process.kill()
