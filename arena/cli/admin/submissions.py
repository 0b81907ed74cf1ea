"""Commands for the submissions of hosted bots."""

import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

import click

from arena.cli.admin.api import Api
from arena.cli.admin.command import command, written
from arena.cli.terminal import say_table
from arena.model import Json, SetupError
from arena_client.terminal import say, warn


@command(in_league=True, only_reads=True)
def submissions(api: Api) -> None:
    """List who has a working submission. Those with none come first."""
    submitters = api.get("admin/submissions")["submitters"]
    lacking = sum(not each["is_working"] for each in submitters)
    say_table(["Username", "Roster id", "Name", "Playing", "Last submission"], map(_cells, submitters))
    say(f"{lacking} of {len(submitters)} have no working submission.")


@command(in_league=True)
@click.argument("folder", type=click.Path(exists=True, path_type=Path))
@click.option("--dry-run", is_flag=True, help="Say whose each would be, and submit nothing.")
@click.option("--for-teams", is_flag=True, help="A student's hand-in is for their team, if they have one.")
def hand_in(api: Api, folder: Path, **options: object) -> None:
    """Submit a FOLDER or zip of hand-ins, each for the student that it is named after.

    It takes the downloads of Canvas, Moodle, Blackboard and Gradescope. It exits with 1 if any could not
    be used.
    """
    from arena.hand_ins.folder import zip_hand_ins

    unread = []
    try:
        with TemporaryDirectory() as temporary:
            upload = Path(temporary, "hand-ins.zip") if folder.is_dir() else folder
            if folder.is_dir():
                unread = [
                    {"hand_in": name, "username": None, "outcome": "refused", "problem": problem}
                    for name, problem in zip_hand_ins(folder, upload).items()
                ]
            with upload.open("rb") as file:
                summary = api.upload("admin/hand-ins", file, **options)
    except OSError as error:
        raise SetupError(f"Cannot pack {error.filename or folder}: {error.strerror}.") from error
    lines = summary["hand_ins"] + unread
    rows = ([each["hand_in"], each["username"], each["outcome"], each["problem"]] for each in lines)
    say_table(["Hand-in", "For", "Outcome", "Why"], rows)
    if summary["late"]:
        warn(summary["late"])
    if summary["missing"]:
        warn(f"Nothing could be used for: {'; '.join(summary['missing'])}.")
    if any(each["outcome"] == "submitted" for each in lines):
        say(f"The running server checks them. See: arena admin submissions --league {api.league}")
    if failed := sum(bool(each["problem"]) for each in lines):
        raise SetupError(
            f"{failed} of {len(lines)} hand-ins could not be used. Mend those, and run this again."
        )


@command(in_league=True, only_reads=True)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--tournament", metavar="NAME", help="Save the code that is locked in this tournament.")
def final_code(api: Api, file: Path, tournament: str | None) -> None:
    """Save everyone's code in a zip FILE, as of the deadline if that has passed."""
    if file.exists():
        raise SetupError(f"{file} exists. Choose another name.")
    try:
        with TemporaryDirectory(dir=file.parent) as temporary:
            with (draft := Path(temporary, "code.zip")).open("wb") as sink:
                api.get("admin/code.zip", sink, tournament=tournament or None)
            draft.chmod(0o600)
            draft.replace(file)
    except OSError as error:
        raise SetupError(f"Cannot write {file}: {error.strerror}.") from error
    with zipfile.ZipFile(file) as archive:
        say(f"Saved the code of {len(archive.namelist()) - 1} bots in {file}.")


@command(in_league=True)
@click.option("--yes", is_flag=True, help="Delete it. Without this, the command only says what would go.")
@click.option("--ladder", is_flag=True, help="Also prune replaced versions that played only on the ladder.")
@click.option("--username", metavar="NAME", default="", help="Prune only this account's code.")
def prune(api: Api, yes: bool, **options: object) -> None:
    """Free the code that no standing result or current version needs."""
    summary = api.post("admin/prune", dry_run=not yes, **options)
    if accounts := summary["accounts"]:
        rows = ([each["username"], ", ".join(map(str, each["submissions"]))] for each in accounts)
        say_table(["Username", "Submissions"], rows)
    say(summary["outcome"] + (" To do it, add --yes." if accounts and not yes else ""))


def _cells(each: Json) -> list[object]:
    playing = f"in the team {each['team']}" if each["team"] else "nothing"
    if each["code"]:
        playing = f"version {each['version']}, {each['code'][:12]}"
    last = each["last_state"] and f"{each['last_state']}, {written(each['last_received_at'])}"
    return [each["username"], each["roster_id"], each["name"], playing, last]
