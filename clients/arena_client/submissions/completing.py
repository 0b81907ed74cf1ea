"""Works out the manifest of a submission that has none, from the league's commands and its own files."""

import io
import re
from dataclasses import replace
from functools import partial

import msgspec

from arena_client.submissions.bot_files import bot_files, imported_names
from arena_client.submissions.manifest import MANIFEST_NAME, LeagueCommands, Manifest, implied_script
from arena_client.submissions.rules import BadSubmission
from arena_client.submissions.sources import Listing, Member

_MOST_NAMED = 10
_DOCUMENT = re.compile(r"(readme|licen[cs]e)[^/]*|\.git\w+|[^/]*\.(pdf|docx?|odt|md)", re.IGNORECASE)
_TOP_OF_A_PROJECT = re.compile(r"[^/]*\.(py|toml)|[Mm]akefile|CMakeLists\.txt")


def completed(listing: Listing, commands: LeagueCommands) -> Listing:
    """The listing with a manifest, unless its files' names say as much.

    The manifest is stored with the code, so neither a later setting nor a later release changes what runs.
    """
    listing = _inside_documents(listing, commands)
    paths = [member.path for member in listing.members]
    if MANIFEST_NAME in paths:
        return listing
    manifest = find_manifest(listing.members, commands)
    if manifest == Manifest(implied_script(paths) or ""):
        return listing
    # A JSON string is a TOML string too, but for one character.
    fields = {name: value for name, value in msgspec.structs.asdict(manifest).items() if value}
    lines = (b"%s = %s\n" % (name.encode(), msgspec.json.encode(value)) for name, value in fields.items())
    text = b"".join(lines).replace(b"\x7f", rb"\u007f")
    added = Member(MANIFEST_NAME, len(text), partial(io.BytesIO, text))
    return Listing(sorted([*listing.members, added], key=lambda member: member.path), listing.left_out)


def find_manifest(members: list[Member], commands: LeagueCommands) -> Manifest:
    """Raises `BadSubmission`, which says what to write, unless there is exactly one thing to run."""
    build, paths = commands.build or None, [member.path for member in members]
    script = re.match(r"(?:\./)?([^\s:]+\.py)(\s|$)", commands.run)
    if commands.run and (build or not script or script[1] in paths):
        return Manifest(commands.run, build)
    if len(found := bot_files(members)) == 1:
        return Manifest(found[0], build)
    write = f"It needs an {MANIFEST_NAME} in its top folder, with a line such as"
    if script:
        write = f"Call your bot's file {script[1]}, as the league expects. Otherwise i{write[1:]}"
    if found:
        more = f" and {len(found) - _MOST_NAMED:,} more" * (len(found) > _MOST_NAMED)
        several = f"Several files define a bot: {', '.join(found[:_MOST_NAMED])}{more}."
        raise BadSubmission(f'{several} {write} run = "{found[0]}", to say which one plays.')
    if any(path.endswith(".ipynb") for path in paths):
        write = f"A notebook cannot be run, so save its bot as a .py file. Otherwise i{write[1:]}"
    raise BadSubmission(
        "No Python file defines a bot: a subclass of reconchess.Player or of arena_client's Bot, ChessBot or"
        f' RbcBot, or a last function that takes `obs`. {write} run = "my_bot.py", run = "uci:./engine" or'
        ' run = "exec:node bot.js". If it must be compiled, add a line such as build = "make".'
    )


def _inside_documents(listing: Listing, commands: LeagueCommands) -> Listing:
    """The one folder of code, if only a report or a README lies beside it and nothing needs its name."""
    documents = [member.path for member in listing.members if _DOCUMENT.fullmatch(member.path)]
    code = [member for member in listing.members if not _DOCUMENT.fullmatch(member.path)]
    tops = {member.path.partition("/")[:2] for member in code}
    if len(tops) != 1 or not (top := tops.pop())[1]:
        return listing
    inner = [replace(member, path=member.path.partition("/")[2]) for member in code]
    paths = {member.path for member in inner}
    is_project = any(map(_TOP_OF_A_PROJECT.fullmatch, paths)) and "__init__.py" not in paths
    if not is_project or top[0] in {*re.split(r"[\s/:]", " ".join(commands)), *imported_names(inner)}:
        return listing
    return Listing(inner, [*listing.left_out, *documents])
