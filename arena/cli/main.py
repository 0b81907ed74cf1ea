"""The commands import the server only when they run, so that `--help` is quick."""

import logging
import shlex
import sys
import sysconfig
import tempfile
from pathlib import Path

import click

from arena.cli.match import match
from arena.model import SetupError

_port = click.option(
    "--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one."
)


@click.group()
@click.version_option(package_name="arena-ladder")
def arena() -> None:
    """A ladder for game-playing bots and people."""


arena.add_command(match)


@arena.command()
@click.option(
    "--data",
    type=click.Path(path_type=Path),
    default="arena-data",
    show_default=True,
    metavar="DIR",
    help="The folder for the database.",
)
@click.option(
    "--database", metavar="URL", help="A database elsewhere, such as sqlite:////srv/ladder.sqlite3."
)
@click.option("--config", type=click.Path(path_type=Path), metavar="FILE", help="The leagues, in TOML.")
@click.option("--host", default="127.0.0.1", show_default=True, help="0.0.0.0 lets other machines connect.")
@_port
def serve(data: Path, database: str | None, config: Path | None, host: str, port: int) -> None:
    """Run the server. With no config it has one league, rbc."""
    from arena.config import default_leagues, read_leagues

    if not host:
        raise SetupError("--host is empty. To listen on every address, say 0.0.0.0.")
    leagues = read_leagues(config) if config else default_leagues()

    from arena.cli import logs, serving
    from arena.store.database import FILE_NAME, sqlite_path

    path = sqlite_path(database) if database else data / FILE_NAME
    logs.configure_logging(logging.INFO)
    serving.serve(
        path, leagues, host, port, lambda url: click.echo(f"Arena is at {url}, with its data in {path}")
    )


@arena.command()
@_port
def demo(port: int) -> None:
    """Watch house bots climb a fresh leaderboard."""
    from arena.cli import logs, serving
    from arena.config import default_leagues

    logs.configure_logging(logging.WARNING)
    # With an hour between rematches the board would stand still after its first minute.
    leagues = default_leagues(house_bots=True, rematch_seconds=30)
    with tempfile.TemporaryDirectory(prefix="arena-demo-") as folder:
        serving.serve(Path(folder, "demo.sqlite3"), leagues, "127.0.0.1", port, _invite)


def _invite(url: str) -> None:
    script = Path(sysconfig.get_path("scripts"), "arena-bot")
    is_nearby = script.is_relative_to(Path.cwd()) and script.parent != Path.cwd()
    bot = shlex.quote(str(script.relative_to(Path.cwd()) if is_nearby else script))
    click.echo(
        f"""
The leaderboard is live at {url}

To enter your own bot, in another terminal:

    {bot} new my_bot.py
    {bot} register --server {url} --username me
    {bot} connect my_bot.py --server {url} --username me --ranked

Ctrl-C stops the demo and discards its games. `arena serve` runs a ladder that lasts."""
    )


def main() -> None:
    try:
        arena()
    except* SetupError as problems:
        problem: BaseException = problems
        while isinstance(problem, BaseExceptionGroup):
            problem = problem.exceptions[0]
        click.echo(f"arena: {problem}", err=True)
    sys.exit(1)
