"""`arena import`: load a results file into a league."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import msgspec

from arena.cli.admin.command import league_option
from arena.cli.options import data_options, file_options, warn_of
from arena.model import Json, SetupError
from arena_client.terminal import say

if TYPE_CHECKING:
    from arena.service.imports.importer import ImportSummary

_MOST_EXAMPLES = 10
_REFUSED = "Nothing was imported."


@click.command("import")
@click.argument("file", type=click.Path(path_type=Path))
@league_option
@click.option("--dry-run", is_flag=True, help="Say what would happen, and change nothing.")
@click.option("--add-edited", is_flag=True, help="Add even rows that look like edits or copies of results.")
@click.option("--replace/--keep", default=None, help="Void or keep imported rows that this file lacks.")
@click.option("--redated", is_flag=True, help="Void an earlier import that this file repeats on other dates.")
@click.option("--reason", default="Results from before, kept in a file.", help="For the public log.")
@file_options
@data_options
def import_results(file: Path, reading: Json, replace: bool | None, redated: bool, **request: Any) -> None:
    """Load a CSV or xlsx results file into a league. It loads all or nothing, and no row twice."""
    from arena.results_file.reader import MOST_IMPORTED_ROWS, TOO_MANY_TO_IMPORT, read_results
    from arena.spreadsheets.problems import BadFile

    where = {key: request.pop(key) for key in ("data", "database", "config", "league", "reason")}
    limits = {"most_rows": MOST_IMPORTED_ROWS, "too_many": TOO_MANY_TO_IMPORT}
    try:
        found = read_results(
            file, **reading, **limits, needs_dates=False, wants_points=lambda: _rates_points(where)
        )
    except BadFile as error:
        warn_of(file, error.problems)
        raise SetupError(_REFUSED) from error
    # Imported late, so that a refusal does not wait for the server's modules.
    from arena.cli.admin.connection import open_api
    from arena.service.imports.importer import ImportSummary

    request |= {"rows": found.rows, "says_who_moved_first": found.says_who_moved_first}

    def send(replace: bool | None, redated: bool) -> ImportSummary:
        with open_api(**where) as api:
            return msgspec.convert(
                api.post("import", **request, replace=replace, redated=redated), ImportSummary
            )

    summary = send(replace, redated)
    warn_of(file, summary.problems)
    is_asked = summary.missing or summary.repeated
    if summary.problems and is_asked and replace is None and not redated and sys.stdin.isatty():
        question = "Replace the earlier results that are named here, keep them, or stop?"
        answer = click.prompt(question, type=click.Choice(["replace", "keep", "stop"]), default="stop")
        if answer != "stop":
            replace = answer == "replace"
            summary = send(replace, redated=replace and bool(summary.repeated))
            warn_of(file, summary.problems)
    if summary.problems:
        raise SetupError(_REFUSED)
    description = _describe(summary, where["league"], request["dry_run"], redated or replace)
    for line in (*description, *found.notes, *summary.notes):
        say(line)


def _rates_points(where: Json) -> bool:
    from arena.cli.admin.api import in_path
    from arena.cli.admin.connection import open_api
    from arena.ratings import rule_set_class

    with open_api(**where) as api:
        rules = api.get(f"/api/v1/leagues/{in_path(where['league'])}")["rules"]
    return getattr(rule_set_class(rules), "by_points", False)


def _describe(summary: "ImportSummary", league: str, dry_run: bool, replace: bool | None) -> Iterator[str]:
    from bayeselo.command.terminal import counted
    from bayeselo.readers.text import some

    added = counted(summary.added, "result")
    known = f" It already has {summary.known:,} of the file's rows." if summary.known else ""
    yield f"{'A dry run: this would add' if dry_run else 'Added'} {added} to {league}.{known}"
    if summary.registered_accounts:
        # In full, since a stranger may have registered any one of these names.
        verb, names = "would get" if dry_run else "now have", ", ".join(summary.registered_accounts)
        yield f"These names are registered accounts, which {verb} those players' results: {names}."
    fate = {None: "which need --replace or --keep", False: "kept", True: "voided"}[replace]
    repeats = sorted(set(summary.repeated) - set(summary.missing))
    repeats_fate = "kept" if replace is False else "which need --redated or --keep"
    findings: dict[str, Sequence[object]] = {
        f"Results of an earlier import that the file lacks, {fate}": summary.missing,
        f"Results that the file repeats on other dates, {repeats_fate}": repeats,
        "New accounts, with no password until `arena admin reset-password NAME`": summary.new_accounts,
        "New tournaments": summary.tournaments,
        "Lines dated in the future": summary.future_lines,
        "Lines that may be edits or copies of results, and so count twice": summary.edited_lines,
        "Lines that count as official, since their tournament is registered so": summary.official_lines,
    }
    for reason, lines in summary.uncounted_lines.items():
        findings[f"Lines that do not count ({reason})"] = lines
    for what, examples in findings.items():
        if examples:
            yield f"{what}: {some(examples, _MOST_EXAMPLES)}."
