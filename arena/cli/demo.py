"""`arena demo`: a server that forgets everything when it stops."""

import logging
import shlex
import sysconfig
import tempfile
import time
from pathlib import Path

import click

from arena.cli.options import port_option


@click.command()
@port_option
@click.option("--ladders", is_flag=True, help="Add a community ladder of each kind, with simulated results.")
def demo(port: int, ladders: bool) -> None:
    """Watch house bots play, on a server that keeps nothing."""
    from arena.cli import logs, serving
    from arena.cli.demo_ladders import ladder_leagues, simulate
    from arena.cli.demo_tournament import schedule_tournament
    from arena.leagues.config import default_leagues, parse_leagues
    from arena.store.database import open_database

    logs.configure_logging(logging.WARNING)
    # With an hour between rematches the board would stand still after its first minute.
    settings = {"house_bots": True, "rematch_seconds": 30}
    leagues = default_leagues(**settings) + parse_leagues(
        {"leagues": {"trails": {"game": "trails", **settings}}}
    )
    with tempfile.TemporaryDirectory(prefix="arena-demo-") as folder:
        database = Path(folder, "demo.sqlite3")
        if ladders:
            simulated = ladder_leagues()
            with open_database(database) as engine:
                simulate(engine, simulated, time.time())
            leagues += simulated
        serving.serve(database, leagues, _invite, port, prepare=schedule_tournament)


def _invite(url: str) -> None:
    from arena.cli.demo_tournament import PATH, START_SECONDS

    script = Path(sysconfig.get_path("scripts"), "arena-bot")
    is_nearby = script.is_relative_to(Path.cwd()) and script.parent != Path.cwd()
    bot = shlex.quote(str(script.relative_to(Path.cwd()) if is_nearby else script))
    click.echo(
        f"""
The leaderboard is live at {url}
In {START_SECONDS} seconds the house bots start a tournament, at {url}{PATH}
Sign up and play Trails against three of them at {url}/leagues/trails/play

To enter your own bot, in another terminal:

    {bot} new my_bot.py
    {bot} register --server {url} --username me
    {bot} connect my_bot.py --server {url} --username me --ranked

Ctrl-C stops the demo and discards its games. `arena serve` runs a ladder that lasts."""
    )
