"""`arena view`, `arena steps` and `arena debug`. They import the rest only when they run."""

import sys
from typing import Any

import click

from arena.cli.options import set_option
from arena.model import Json

_game = click.option("--game", metavar="NAME", help="Needed only if the game's file does not say.")
_settings = set_option(help="A league setting that the game's file lacks, such as clock=300+2.")


@click.command()
@click.argument("place", required=False, metavar="[FOLDER|FILE|URL]")
@click.option("--port", type=click.IntRange(0, 65535), default=0, metavar="N", help="By default, a free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@_game
@_settings
def view(place: str | None, port: int, no_browser: bool, game: str | None, settings: Json) -> None:
    """Watch local games in a browser, with what each bot printed.

    It takes the folder of a match or a tournament, or one game. By default it shows the latest folder.
    """
    from arena.review.viewer import LocalViewer

    LocalViewer(place, settings | ({"game": game} if game else {})).serve(port, opens_browser=not no_browser)


@click.command()
@click.argument("place", required=False, metavar="[FOLDER|FILE|URL]")
@_game
@_settings
def steps(place: str | None, game: str | None, settings: Json) -> None:
    """Print local games' steps as JSON lines, for learning.

    Each line has an observation, the action, and its side's final points. It takes what arena view takes.
    """
    from arena.review.steps import steps_at

    for piece in steps_at(place, settings | ({"game": game} if game else {})):
        click.echo(piece, nl=False)


@click.command()
@click.argument("bot")
@click.argument("place", metavar="GAME")
@click.option("--side", metavar="SIDE|NAME", help="Whose place it takes.  [default: its own, or the loser's]")
@click.option("--break-at", type=click.IntRange(1), metavar="N", help="Call breakpoint() before action N.")
@click.option("--pdb", "post_mortem", is_flag=True, help="Open the debugger if the bot raises an exception.")
@_game
@_settings
def debug(bot: str, place: str, side: str | None, game: str | None, settings: Json, **options: Any) -> None:
    """Replay a game to BOT, and show where its choices differ.

    GAME is a game's file, or its address on a server. The bot runs in this process, so debuggers work.
    """
    from arena.review.debugging import debug_game
    from arena_client.processes import leftovers

    settings |= {"game": game} if game else {}
    # An engine that a failed bot has left running would keep its thread, and so this process, alive.
    click.get_current_context().call_on_close(leftovers.end_children)
    if not debug_game(bot, place, settings, side, **options):
        sys.exit(1)
