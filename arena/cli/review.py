"""`arena view` and `arena debug`. They import the rest only when they run."""

import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click

from arena.cli.options import set_option
from arena.model import Json, SetupError
from arena_client.terminal import say

_USUAL_PLACES = ("arena-matches", "arena-tournaments")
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
    import threading
    import webbrowser

    from arena.review.finding import find_game, games_in
    from arena.review.viewer import LocalViewer, serve

    if place is None or Path(place).is_dir():
        folder = _latest_folder([place] if place else _USUAL_PLACES)
        viewer, page = LocalViewer(str(folder), partial(games_in, folder)), "/"
    else:
        found = find_game(place, settings | ({"game": game} if game else {}))
        viewer, page = LocalViewer(place, lambda: found), f"/games/{found.games[0].number}"

    def announce(address: str) -> None:
        say(f"The games are at {address}{page} until you press Ctrl-C.")
        if not no_browser:  # A browser in the terminal does not return until it is closed.
            threading.Thread(target=webbrowser.open, args=[address + page], daemon=True).start()

    serve(viewer, port, announce)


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


def _latest_folder(places: Sequence[str]) -> Path:
    from arena.local.journal import JOURNAL
    from arena.local.replays import played_folders

    kinds = ("match", "tournament")
    folders = [each for place in places for kind in kinds for each in played_folders(Path(place), kind)]
    if not folders:
        raise SetupError(
            f"No match or tournament is in {' or '.join(places)}. Name its folder, or a game's file."
        )
    return max(folders, key=lambda folder: (folder / JOURNAL).stat().st_mtime)
