"""`arena-bot.toml`, which says how a submission is built and run."""

from collections.abc import Collection
from typing import NamedTuple

import msgspec

from arena_client.submissions.rules import BadSubmission

MANIFEST_NAME = "arena-bot.toml"
MAIN_SCRIPT = "main.py"
LONGEST_MANIFEST = 16_384
_EXAMPLE = 'such as run = "my_bot.py" or run = "exec:node bot.js"'


class Manifest(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    run: str
    """Anything that `arena-bot connect` takes, as seen from the submission's folder."""
    build: str | None = None
    """A shell command, run once in that folder."""


class LeagueCommands(NamedTuple):
    """A league's `hosting.run` and `hosting.build`, for the submissions that have no manifest."""

    run: str = ""
    build: str = ""


NO_COMMANDS = LeagueCommands()


def read_manifest(text: bytes | None, paths: Collection[str]) -> Manifest:
    """The manifest of a submission with these files. `text` is None if it has no `arena-bot.toml`."""
    if text is None:
        if script := implied_script(paths):
            return Manifest(run=script)
        raise BadSubmission(
            f"It needs an {MANIFEST_NAME} in its top folder that says what to run, {_EXAMPLE}."
        )
    if len(text) > LONGEST_MANIFEST:
        raise BadSubmission(
            f"{MANIFEST_NAME} is longer than {LONGEST_MANIFEST:,} bytes. Move its commands to a script."
        )
    try:
        manifest = msgspec.toml.decode(text.decode("utf-8-sig"), type=Manifest)
    except UnicodeDecodeError:
        raise BadSubmission(f"{MANIFEST_NAME} must be saved as UTF-8.") from None
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise BadSubmission(
            f"Cannot read {MANIFEST_NAME}: {error}. It takes `run`, {_EXAMPLE}, and optionally `build`."
        ) from None
    if not manifest.run.strip() or "\0" in manifest.run + (manifest.build or ""):
        raise BadSubmission(f"{MANIFEST_NAME} must say what to run, {_EXAMPLE}.")
    return manifest


def implied_script(paths: Collection[str]) -> str | None:
    """What a packed submission runs if it has no manifest: its main.py, or its top folder's only script."""
    scripts = [path for path in paths if path.endswith(".py") and "/" not in path]
    return MAIN_SCRIPT if MAIN_SCRIPT in scripts else scripts[0] if len(scripts) == 1 else None
