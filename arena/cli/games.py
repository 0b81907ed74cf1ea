"""`arena check-game` and `arena new-game`. They import the rest only when they run."""

import shlex
import sys
from importlib.resources import files
from pathlib import Path

import click

from arena.cli.options import PATH, set_option
from arena.model import Json, SetupError
from arena_client.terminal import say


@click.command("check-game")
@click.argument("game")
@set_option(help="Any setting of a league or its game, such as players=4.")
@click.option(
    "--games", type=click.IntRange(1), default=20, show_default=True, metavar="N", help="How many to play."
)
def check_game(game: str, settings: Json, games: int) -> None:
    """Find out whether a game can be hosted, and if not, why.

    GAME is as in a league, such as "exec:python3 game.py". It is played at random, and then replayed.
    """
    from arena.local.game_check import check

    if not check(settings | {"game": game}, games):
        sys.exit(1)


@click.command("new-game")
@click.argument("file", type=PATH, default="game.py")
def new_game(file: Path) -> None:
    """Write a small game in Python, for you to change into your own."""
    file = file if file.suffix else Path(f"{file}.py")
    try:
        with file.open("x", encoding="utf-8") as written:
            written.write(files("arena.programs").joinpath("starter.py.txt").read_text("utf-8"))
    except FileExistsError:
        raise SetupError(f"{file} is there already. Name another file.") from None
    except OSError as error:
        raise SetupError(f"Cannot write {file}: {error.strerror}.") from None
    game = shlex.quote(f"exec:python3 {shlex.quote(str(file))}")
    say(f"Wrote {file}. After each change, run: arena check-game {game}")
