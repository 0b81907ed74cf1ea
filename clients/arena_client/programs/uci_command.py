"""The COMMAND of `uci:COMMAND`: what to run, in which folder, and with which options."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arena_client.errors import ClientError
from arena_client.programs.command_line import own_folder, parse_command, words_for_folder
from arena_client.programs.uci_options import SEARCH_LIMITS, TRUTHS

FOLDER = "engine.folder"
_RESTART = "engine.restart"


@dataclass(frozen=True)
class EngineCommand:
    words: list[str]
    settings: list[tuple[str, str]]
    """The names and values of the engine's options and search limits."""
    folder: Path | None
    """Where it runs, if that is not the current folder."""
    restarts: bool
    """Whether each game starts it afresh."""

    @property
    def has_search_limit(self) -> bool:
        return any(name.casefold() in SEARCH_LIMITS for name, _ in self.settings)

    @property
    def ponders(self) -> bool:
        truths = {name.casefold(): TRUTHS.get(value.casefold()) for name, value in self.settings}
        return truths.get("ponder") is True


def parse_engine_command(command: str, options: Sequence[str] = ()) -> EngineCommand:
    """NAME=VALUE words that end `command` are options, which come before `options`."""
    words = parse_command(command)
    given = list(options)
    while len(words) > 1 and "=" in words[-1] and not words[-1].startswith("-"):
        given.insert(0, words.pop())
    settings, ours = [], {}
    for setting in given:
        name, _, value = (part.strip() for part in setting.partition("="))
        if name.casefold() in (FOLDER, _RESTART):
            ours[name.casefold()] = value
        else:
            settings.append((name, value))
    restarts = TRUTHS.get(ours.get(_RESTART, "false").casefold())
    if restarts is None:
        raise ClientError(f"The option {_RESTART} takes true or false, not '{ours[_RESTART]}'.")
    folder = Path(ours[FOLDER]).expanduser().absolute() if FOLDER in ours else own_folder(command, words)
    if folder and not os.path.isdir(folder):  # noqa: PTH112 (Path raises for an overlong name)
        raise ClientError(f"There is no folder {folder}.")
    if folder is None or folder.samefile(os.curdir):
        return EngineCommand(words, settings, None, restarts)
    return EngineCommand(words_for_folder(words, folder), settings, folder, restarts)
