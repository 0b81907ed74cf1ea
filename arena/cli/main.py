"""The commands import the server only when they run, so that `--help` is quick."""

import logging
import shlex
import sys
import sysconfig
import tempfile
from pathlib import Path

import click

from arena.cli.match import match
from arena.cli.operator import admin
from arena.cli.options import port_option
from arena.cli.serve import serve
from arena.cli.standings import standings
from arena.model import SetupError


@click.group()
@click.version_option(package_name="arena-ladder")
def arena() -> None:
    """A ladder for game-playing bots and people."""


arena.add_command(match)
arena.add_command(standings)
arena.add_command(admin)
arena.add_command(serve)


@arena.command()
@port_option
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
