"""`arena match`. It imports the rest only when it runs."""

import sys
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from arena.cli.match_options import bot_specs, side_options
from arena.cli.options import PATH
from arena.cli.play_options import play_options, read_play_options

_GAMES = 100
_SPRT_GAMES = 20_000
_BOUNDS = ("elo0", "elo1", "alpha", "beta")


@click.command(context_settings={"show_default": True})
@click.argument("a")
@click.argument("b")
@click.option(
    "--games",
    type=click.IntRange(1, 10_000_000),
    metavar="N",
    help=f"How many to play; with --sprt, the most.  [default: {_GAMES}; with --sprt, {_SPRT_GAMES}]",
)
@play_options
@side_options("A")
@side_options("B")
@click.option("--out", type=PATH, default="arena-matches", metavar="DIR", help="Where matches are saved.")
@click.option("--sprt", is_flag=True, help="Stop as soon as the answer is known. The next five imply it.")
@click.option("--elo0", default=0.0, metavar="ELO", help="A's lead under the SPRT's hypothesis H0.")
@click.option("--elo1", default=30.0, metavar="ELO", help="A's lead under its hypothesis H1.")
@click.option(
    "--elo-model",
    type=click.Choice(["logistic", "normalised", "normalized"]),
    default="logistic",
    metavar="logistic|normalised",
    help="The scale of --elo0 and --elo1.",
)
@click.option("--alpha", default=0.05, metavar="P", help="The chance of accepting H1 when H0 is true.")
@click.option("--beta", default=0.05, metavar="P", help="The chance of accepting H0 when H1 is true.")
def match(a: str, b: str, games: int | None, out: Path, sprt: bool, elo_model: str, **others: Any) -> None:
    """Find out whether bot A is stronger than bot B.

    Each is a Python file or module, uci:COMMAND or exec:COMMAND. Ctrl-C prints the result so far.
    """
    from arena.local.bots import starting_bots

    source_of = click.get_current_context().get_parameter_source
    sprt |= any(source_of(name) is not ParameterSource.DEFAULT for name in (*_BOUNDS, "elo_model"))
    specs = bot_specs([a, b], others)
    # The bots load while this process imports the rest.
    with starting_bots(specs) as bots:
        from arena.local.match import Match
        from arena.local.tally import MatchTally

        play, test = read_play_options(others, sum(spec.is_engine for spec in specs)), None
        if sprt:
            from arena.local.sprt import Sprt

            test = Sprt(**{name: others[name] for name in _BOUNDS}, is_normalised=elo_model != "logistic")
        if not Match(bots, play, games or (_SPRT_GAMES if sprt else _GAMES), MatchTally(test), out).run():
            sys.exit(130)
