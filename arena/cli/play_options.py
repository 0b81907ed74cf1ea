"""The options that `arena match` and `arena tournament` share."""

import os
from typing import TYPE_CHECKING

import click

from arena.cli.match_options import read_adjudication
from arena.cli.options import option_group, set_option
from arena.model import MAX_SLOTS, Json

if TYPE_CHECKING:
    from arena.local.play_setup import PlayOptions


def _usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_SLOTS)


play_options = option_group(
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
        help="How the openings are taken.",
    ),
    set_option(help="Any setting of a league or its game."),
    click.option("--draw", metavar="RULE", help="Draw early, as in 'movenumber=34 movecount=8 score=20'."),
    click.option(
        "--resign",
        metavar="RULE",
        help="Resign early, as in 'movecount=3 score=600'. You may add twosided=true.",
    ),
    click.option(
        "--max-moves", type=click.IntRange(1), metavar="N", help="Draw after N moves each beyond the book."
    ),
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
    click.option(
        "--allow-changed",
        multiple=True,
        metavar="FILE",
        help="Resume although this file or pattern has changed.",
    ),
    click.option("--quiet", is_flag=True, help="Save the bots' output without showing it."),
)


def read_play_options(options: Json, engines: int) -> "PlayOptions":
    """`engines` is how many of the bots can give scores."""
    from arena.local.play_setup import PlayOptions

    named = {key: options[key] for key in ("game", "clock", "book") if options[key] is not None}
    return PlayOptions(
        options["settings"] | named,
        options["book_order"] == "random",
        read_adjudication(options, engines),
        options["seed"],
        options["parallel"],
        options["resume"],
        options["quiet"],
        options["allow_changed"],
    )
