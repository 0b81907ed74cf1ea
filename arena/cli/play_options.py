"""The options that `arena match` and `arena tournament` share."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

import click

from arena.cli.match_options import adjudication_options, read_adjudication
from arena.cli.options import set_option
from arena.model import MAX_SLOTS, Json

if TYPE_CHECKING:
    from arena.local.play_options import PlayOptions

_Command = TypeVar("_Command", bound=Callable[..., object])


def _usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_SLOTS)


def play_options(command: _Command) -> _Command:
    """Adds what `read_play_options` reads."""
    options: list[Callable[[_Command], _Command]] = [
        click.option("--game", metavar="NAME", help="Needed only if no bot says what it plays."),
        click.option(
            "--clock",
            metavar="CLOCK",
            help="Such as 10+0.1, 1:00+1, 0+5, 40/60 or none.  "
            "[default: 10+0.1; in a game with hidden information, 60+1; with a search limit, none]",
        ),
        click.option("--book", metavar="FILE", help="Openings, each played from both sides."),
        click.option(
            "--book-order",
            type=click.Choice(["sequential", "random"]),
            default="sequential",
            help="Of the openings.",
        ),
        set_option(help="Any setting of a league or its game."),
        adjudication_options,
        click.option(
            "--parallel",
            type=click.IntRange(1, MAX_SLOTS),
            default=_usable_cores,
            show_default="one for each core",
            metavar="N",
            help="Games to play at once.",
        ),
        click.option(
            "--seed",
            type=click.IntRange(0, 2**63 - 1),
            metavar="N",
            help="Makes draws, the book's order and Python bots' random choices repeat.",
        ),
        click.option("--resume", is_flag=True, help="Carry on from where the same command was stopped."),
        click.option("--quiet", is_flag=True, help="Save the bots' output without showing it."),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def read_play_options(options: Json, engines: int) -> "PlayOptions":
    """`engines` is how many of the bots can give scores."""
    from arena.local.play_options import PlayOptions

    named = {key: options[key] for key in ("game", "clock", "book") if options[key] is not None}
    return PlayOptions(
        options["settings"] | named,
        options["book_order"] == "random",
        read_adjudication(options, engines),
        options["seed"],
        options["parallel"],
        options["resume"],
        options["quiet"],
    )
