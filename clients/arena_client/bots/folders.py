"""A bot that is named by its folder or its archive, and is run from there as a submission is."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena_client.bots.arguments import split_arguments, with_arguments
from arena_client.bots.checkout import is_package
from arena_client.programs.command_line import words_for_folder
from arena_client.submissions.manifest import (
    MAIN_SCRIPT,
    MANIFEST_NAME,
    NO_COMMANDS,
    implied_script,
    read_manifest,
)
from arena_client.submissions.rules import BadSubmission, is_archive


@contextmanager
def unpacked(source: str) -> Iterator[str]:
    """The bot, with a temporary folder in place of its archive if it is one."""
    name, words = split_arguments(source)
    if not is_archive(Path(name)):
        yield source
        return
    from arena_client.submissions.archive import unpack_own

    with tempfile.TemporaryDirectory(prefix="arena-bot-", ignore_cleanup_errors=True) as folder:
        unpack_own(Path(name), Path(folder))
        yield with_arguments(folder, words)


def is_bot_folder(name: str) -> bool:
    """Whether it is a folder to run a bot from, and not a package, or the namesake of an installed module."""
    if not os.path.isdir(name):  # noqa: PTH112 (never raises)
        return False
    if is_package(folder := Path(name)):  # One whose __init__.py is empty has no bot of its own.
        return (folder / MAIN_SCRIPT).is_file() and not (folder / "__init__.py").stat().st_size
    return folder.name != name or any((folder / each).is_file() for each in (MAIN_SCRIPT, MANIFEST_NAME))


def enter_folder(folder: Path, words: list[str]) -> str:
    """Makes the bot's folder the current one, and returns the bot as it is named from there."""
    manifest = folder / MANIFEST_NAME
    run = read_manifest(manifest.read_bytes(), ()).run if manifest.is_file() else _found_in(folder)
    source = with_arguments(run, arguments_for_folder(words, folder))
    os.chdir(folder)
    return source


def _found_in(folder: Path) -> str:
    from arena_client.submissions.archive import OWN_LIMITS
    from arena_client.submissions.completing import find_manifest
    from arena_client.submissions.sources import list_folder

    try:
        return find_manifest(list_folder(folder, OWN_LIMITS).members, NO_COMMANDS).run
    except BadSubmission:
        # Links and ignored files cannot be submitted, but can be run from here.
        if script := implied_script([each.name for each in folder.iterdir()]):
            return script
        raise


def arguments_for_folder(words: list[str], folder: Path) -> list[str]:
    """The arguments for a bot that runs in `folder`. A path that works only from here is made absolute."""
    return words_for_folder(["", *words], folder)[1:]
