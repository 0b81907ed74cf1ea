"""`arena standings`: rate a results file, with no server."""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from arena.cli.options import PATH, file_options, set_option, warn_of
from arena.model import Json, SetupError
from arena_client.terminal import warn

if TYPE_CHECKING:
    from arena.ratings import RuleSet
    from arena.results_file.rows import FileRow
    from arena.results_file.times import DateOrder


@click.command()
@click.argument("file", type=PATH)
@click.option(
    "--rules", metavar="NAME", help="bayeselo, average, heroes, nelfe, opleague, or one that you installed."
)
@click.option(
    "--as-of",
    default="now",
    show_default=True,
    metavar="TIME",
    help="Such as 2025-12-31T23:59 (UTC), or 'last' for the time of the last result.",
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "json", "csv"], case_sensitive=False),
    default="table",
    show_default=True,
    help="How the standings are printed.",
)
@set_option(help="A setting of the rule set.")
@click.option("--config", type=PATH, metavar="FILE", help="Take a league's rules from here.")
@click.option("--league", metavar="NAME", help="Which league, if the config has several.")
@file_options
def standings(file: Path, as_of: str, form: str, reading: Json, **choice_of_rules: Any) -> None:
    """Rate a results file (CSV or xlsx), with no server."""
    from arena.cli.standings_text import as_text, why_empty
    from arena.ratings import as_csv, as_json
    from arena.results_file.reader import read_results
    from arena.spreadsheets.problems import BadFile
    from bayeselo.readers.text import some

    rule_set = _rule_set(**choice_of_rules)
    by_points = getattr(rule_set, "by_points", False)
    needs_dates = not rule_set.fitted or as_of.strip().lower() not in ("now", "last")
    try:
        found = read_results(file, **reading, needs_dates=needs_dates, wants_points=lambda: by_points)
    except BadFile as error:
        warn_of(file, error.problems)
        raise SystemExit(1) from error
    if by_points and any(row.seats[0].points is None for row in found.rows):
        raise SetupError(
            "Those rules rate points, and this file has none. Head its columns player1, points1, player2, "
            "points2 and so on, or use --rules bayeselo."
        )
    found = found.with_factions(rule_set.reporting.factions)
    moment = _moment(as_of, reading["date_order"], found.rows)
    book = rule_set.open_book()
    uncounted = found.add_to(book, moment)
    shown = book.standings(moment)
    if form == "json":
        click.echo(json.dumps(as_json(shown), indent=2))
    elif form == "csv":
        click.echo(as_csv(shown).encode(), nl=False)
    else:
        click.echo("\n".join(as_text(shown, moment)))
    left_out = [f"Not counted, line{'s' * (len(at) > 1)} {some(at)}: {why}" for why, at in uncounted.items()]
    for note in *found.notes, *left_out, *why_empty(shown, has_results=bool(found.rows)):
        warn(f"arena: {note}")


def _rule_set(rules: str | None, settings: Json, config: Path | None, league: str | None) -> "RuleSet":
    from arena.ratings import rule_set_class, rule_set_names
    from arena.settings.parsing import choice, convert, fields, refuse_unknown_keys

    if league is not None and config is None:
        raise click.UsageError("--league needs --config.")
    base = _rules_of_league(config, league) if config else None
    if rules is not None:
        rules_type = rule_set_class(choice("--rules", rules, rule_set_names()))
    elif base is not None:
        rules_type = type(base)
    else:
        raise click.UsageError(f"Choose --rules ({', '.join(rule_set_names())}), or give --config.")
    if base is not None and rules_type is not type(base):
        raise SetupError(f"That league's rules are not {rules}. Leave out --rules or --config.")
    table = (msgspec.to_builtins(base) or {}) | settings
    refuse_unknown_keys("--set ", table, fields(rules_type))
    try:
        return convert("settings", table, rules_type)
    except ValueError as error:
        raise SetupError(f"{error}.") from error


def _rules_of_league(config: Path, name: str | None) -> "RuleSet":
    from arena.leagues.config import read_leagues

    leagues = read_leagues(config)
    chosen = [league for league in leagues if name is None or league.name.casefold() == name.casefold()]
    if len(chosen) != 1:
        raise SetupError(f"Choose --league: {config} has {', '.join(league.name for league in leagues)}.")
    return chosen[0].rule_set


def _moment(text: str, order: "DateOrder | None", rows: Sequence["FileRow"]) -> float:
    from arena.results_file.times import parse_time

    match text.strip().lower():
        case "now":
            return time.time()
        case "last":
            return max((row.played_at for row in rows), default=time.time())
    try:
        return parse_time(text.strip(), order)
    except ValueError as error:
        raise SetupError(f"--as-of: {error}.") from error
