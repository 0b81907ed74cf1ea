"""`arena runner`: its options. It imports the runner only when it runs."""

import logging
import os
import re
import sys
from pathlib import Path

import click

from arena.model import SetupError


@click.command()
@click.option("--server", required=True, metavar="URL", help="The server, such as https://arena.example.org.")
@click.option(
    "--slots",
    type=click.IntRange(1),
    metavar="N",
    help="Bots to run at once. The default is one for each core that this process may use, and at least 2.",
)
@click.option("--supervised", is_flag=True, hidden=True)
@click.option("--hide", "hidden", type=Path, multiple=True, hidden=True)
def runner(server: str, slots: int | None, supervised: bool, hidden: tuple[Path, ...]) -> None:
    """Run submitted bots for a server. The token comes from ARENA_RUNNER_TOKEN."""
    if not re.fullmatch(r"https?://[^/\s@?#]+/?", server):
        raise SetupError("--server must be a scheme, a host and perhaps a port, such as http://node1:8000.")
    token = os.environ.pop("ARENA_RUNNER_TOKEN", "").strip()
    if not re.fullmatch("[!-~]+", token):
        raise SetupError(
            "Set ARENA_RUNNER_TOKEN. Make a token on the server with: arena admin runner-token NAME"
        )
    if sys.platform != "linux":
        raise SetupError("A runner needs Linux, for its sandbox.")

    import uvloop  # Most of a runner's own time goes on passing messages on.

    from arena.cli import logs
    from arena.runner.main import run_runner

    logs.configure_logging(logging.INFO)
    uvloop.run(run_runner(server.rstrip("/"), token, slots, hidden, is_supervised=supervised))
