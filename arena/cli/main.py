"""The `arena` command. Each subcommand imports the server only when it runs, so that all start quickly."""

import gc
import os
import sys

import click

from arena.cli.admin import admin
from arena.cli.check import referee_check
from arena.cli.data import backup, restore, verify
from arena.cli.demo import demo
from arena.cli.games import check_game, new_game
from arena.cli.importing import import_results
from arena.cli.match import match
from arena.cli.review import debug, steps, view
from arena.cli.runner import runner
from arena.cli.serve import serve
from arena.cli.standings import standings
from arena.cli.terminal import relayed_terminal
from arena.cli.tournament import tournament
from arena.model import SetupError
from arena_client.terminal import spell_out_unencodable

_LOCAL = [match, tournament, view, debug, steps, standings, new_game, check_game, referee_check]
_FOR_A_SERVER = [serve, demo, admin, runner, import_results, backup, restore, verify]


@click.group(commands=_LOCAL + _FOR_A_SERVER)
@click.version_option(package_name="arena-ladder")
@click.pass_context
def arena(context: click.Context) -> None:
    """A ladder for game-playing bots and people."""
    spell_out_unencodable()
    if context.invoked_subcommand == "match":
        context.with_resource(relayed_terminal())
    elif context.invoked_subcommand not in ("tournament", "debug"):
        # A refit on every core would hold up play. A match's bots would inherit this, so it is spared.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and games make many small objects and few cycles, which the default scans again and again.
    gc.set_threshold(20_000, 20, 20)


def main() -> None:
    try:
        arena()
    except* SetupError as problems:
        problem: BaseException = problems
        while isinstance(problem, BaseExceptionGroup):
            problem = problem.exceptions[0]
        click.echo(f"arena: {problem}", err=True)
    finally:
        gc.freeze()  # Spares the exit a scan of every imported module.
    sys.exit(1)
