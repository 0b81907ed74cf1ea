"""Commands for a league's pause, deadline, announcement and overview."""

import csv
import io
from typing import TYPE_CHECKING

import click

from arena.cli.admin.cheating import show_unusual_pairs
from arena.cli.admin.command import command, league_path, written
from arena.cli.admin.tournaments import export_tournament, show_tournament, tournament_option, tournament_path
from arena.cli.terminal import say_table
from arena.model import Json
from arena_client.terminal import say, warn

if TYPE_CHECKING:
    from arena.cli.admin.connection import Api


@command(in_league=True)
@tournament_option
def pause(api: "Api", league: str, tournament: str | None, reason: str) -> None:
    """Start no more games in a league, or in a tournament. Running games finish."""
    _set_paused(api, league, tournament, "pause", reason)


@command(in_league=True)
@tournament_option
def resume(api: "Api", league: str, tournament: str | None, reason: str) -> None:
    """End a pause."""
    _set_paused(api, league, tournament, "resume", reason)


def _set_paused(api: "Api", league: str, tournament: str | None, verb: str, reason: str) -> None:
    if tournament is None:
        _show_state(league, api.post(league_path(league, f"admin/{verb}"), {"reason": reason}))
    else:
        show_tournament(api.post(tournament_path(league, tournament, verb), {"reason": reason}))


@command(in_league=True)
@click.argument("time", nargs=-1, required=True)
@click.option("--games", type=int, metavar="N", help="For each bot.  [default: hosting.deadline_games]")
@click.option("--clock", metavar="CLOCK", help="Such as 60+1, if not the league's.")
@click.option("--finish-by", metavar="TIME", help="No game starts after this time.")
@click.option("--dry-run", is_flag=True, help="Only say how many games it is, and about how long.")
def freeze(api: "Api", time: tuple[str, ...], league: str, dry_run: bool, **options: object) -> None:
    """Freeze the standings at a deadline, past or future.

    TIME is "now", "2025-03-31 23:59" (UTC) or "2025-03-31 23:59 -04:00". Where bots are hosted, a tournament
    of equal games follows the deadline and decides the places. The options are for that tournament.
    """
    request = {key: value for key, value in options.items() if value is not None} | {"at": " ".join(time)}
    preview = api.post(league_path(league, "admin/preview-deadline"), request)
    if preview["tournament"] or dry_run:
        say(preview["message"])
    if dry_run:
        say("Nothing was changed.")
    else:
        _show_state(league, api.post(league_path(league, "admin/freeze"), request))


# Without quotes, an offset such as -04:00 looks like an option.
freeze.ignore_unknown_options = True


@command(in_league=True)
def unfreeze(api: "Api", league: str, reason: str) -> None:
    """Take a league's deadline away."""
    _show_state(league, api.post(league_path(league, "admin/unfreeze"), {"reason": reason}))


@command(in_league=True)
@click.argument("entrants", nargs=-1)
def count_group(api: "Api", entrants: tuple[str, ...], league: str, reason: str) -> None:
    """Give the prize places to the group of each of ENTRANTS. With none, list the groups.

    An entrant is a username, or NAME:bot or NAME:human.
    """
    if entrants:
        frozen = api.post(league_path(league, "admin/count-group"), {"entrants": entrants, "reason": reason})
    else:
        frozen = api.get(league_path(league, "frozen"))
    for group in frozen["groups"]:
        say(f"{'Counts' if group['counts'] else 'No places'}: {', '.join(group['entrants'])}")
    if not frozen["groups"]:
        say("Those who can win a prize are all in one group.")


@command(in_league=True)
@click.argument("text", nargs=-1)
@click.option("--clear", is_flag=True, help="Take the announcement away.")
def announce(api: "Api", text: tuple[str, ...], clear: bool, league: str, reason: str) -> None:
    """Show TEXT on a league's pages, and have arena-bot print it.

    It replaces any earlier announcement, and stays until it is cleared.
    """
    if clear == bool(text):
        raise click.UsageError("Give either the announcement's text or --clear.")
    if clear:
        api.post(league_path(league, "admin/clear-announcement"), {"reason": reason})
        say(f"{league} has no announcement.")
    else:
        state = api.post(league_path(league, "admin/announce"), {"text": " ".join(text), "reason": reason})
        say(f"Announced in {league}: {state['announcement']}")


@command(in_league=True, only_reads=True)
@click.option("--tournament", metavar="NAME", help="Print its standings instead.")
def export(api: "Api", league: str, tournament: str | None) -> None:
    """Print the frozen standings as CSV."""
    if tournament is not None:
        export_tournament(api, league, tournament)
        return
    content = api.get(league_path(league, "admin/frozen.csv"))
    click.echo(content, nl=False)
    # Each row has the count, and whoever has a game left has a row.
    rows = list(csv.DictReader(io.StringIO(content.decode())))
    if any(row["why_not"] == "an admin must say which group counts" for row in rows):
        warn("No prize places yet: the entrants are in groups that have not met. Run count-group.")
    first = next(iter(rows), None)
    if first and (left := int(first.get("checks_left", 0))):
        warn(f"These are not final: {left} of the submissions from before the deadline may yet be accepted.")
    if first and (left := int(first["games_left"])):
        games = "1 game is" if left == 1 else f"{left:,} games are"
        warn(f"Not final: {games} left that will count. Export again when none is.")


@command(in_league=True, only_reads=True)
@click.option("--all", "everyone", is_flag=True, help="List those who are fine too.")
def overview(api: "Api", league: str, everyone: bool) -> None:
    """Show who is offline, crashing or short of games."""

    def cells(check: Json) -> list[object]:
        player = f"v{check['version']}" if check["version"] else check["kind"]
        state = (", ".join(check["troubles"]) or "fine") + (check["detail"] and f" ({check['detail']})")
        return [check["username"], player, check["roster_id"], check["name"], check["games"], state]

    found = api.get(league_path(league, "admin/overview"))
    if api.is_private:
        say("The server is not running, so every bot is offline.")
    _show_state(league, found)
    troubled = [check for check in found["players"] if check["troubles"]]
    say(f"{len(troubled):,} of {len(found['players']):,} players need attention.")
    if shown := found["players"] if everyone else troubled:
        say_table(["Username", "As", "Roster id", "Name", "Games", "State"], map(cells, shown))
    show_unusual_pairs(found["unusual_pairs"])


def _show_state(league: str, state: Json) -> None:
    say(f"{league} is {'paused' if state['is_paused'] else 'not paused'}.")
    if state["deadline"]:
        verb = "are frozen as of" if state["is_frozen"] else "freeze at"
        say(f"Its standings {verb} {written(state['deadline'])}.")
    else:
        say("Its standings have no deadline.")
    if state["tournament"]:
        show_tournament(state["tournament"])
    if state["announcement"]:
        say(f"Its announcement is: {state['announcement']}")
