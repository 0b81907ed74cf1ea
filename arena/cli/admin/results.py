"""Commands that settle and void results, and end a season."""

import click

from arena.cli.admin.api import Api
from arena.cli.admin.command import command, say_done
from arena.model import Refusal


@command(in_league=True, needs_reason=True)
@click.option("--at", default="", metavar="TIME", help="When it ended, if not now: 2025-03-31T18:30 (UTC).")
def end_season(api: Api, **request: object) -> None:
    """End a league's season. This cannot be undone."""
    say_done(api.post("end-season", **request))


@command(in_league=True, needs_reason=True)
@click.argument("result", type=click.IntRange(1, 10**9 - 1))
@click.option("--uphold", default="", metavar="PLAYER", help="Whose report stands.")
@click.option(
    "--winner",
    "games",
    multiple=True,
    metavar="PLAYER",
    help="One for each game. A pair is NAME:NAME.",
)
@click.option("--draw", is_flag=True, help="It was a draw.")
@click.option(
    "--abandon/--no-abandon", default=None, help="Whether the loser left. Needed if that is disputed."
)
def settle(api: Api, games: tuple[str, ...], draw: bool, **request: object) -> None:
    """Settle a disputed or unanswered RESULT, given by its number. By default the first report stands."""
    if draw and games:
        raise click.UsageError("Say --winner or --draw, not both.")
    request["games"] = [{"draw": True}] if draw else [{"winners": side.split(":")} for side in games]
    say_done(api.post("settle", **request))


@command(in_league=True, needs_reason=True)
@click.argument("results", nargs=-1, required=True)
def void(api: Api, results: tuple[str, ...]) -> None:
    """Void results by number, such as 7 12-15. This cannot be undone."""
    from arena.service.admin.voiding import numbers_in

    try:
        numbers = numbers_in(" ".join(results))
    except Refusal as refusal:
        raise click.UsageError(str(refusal)) from refusal
    say_done(api.post("void", results=numbers))
