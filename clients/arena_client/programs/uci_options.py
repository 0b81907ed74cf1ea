"""The user's NAME=VALUE settings, checked against the options that an engine declares."""

import difflib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from arena_client.errors import ClientError
from arena_client.programs.command_line import path_for_folder

_DECLARATION = re.compile(r"option name (?P<name>.+?) type (?P<kind>\w+)(?P<details>.*)")
SEARCH_LIMITS = ("go.depth", "go.nodes", "go.movetime")
TRUTHS = dict.fromkeys(["true", "on", "yes", "1"], True) | dict.fromkeys(["false", "off", "no", "0"], False)


@dataclass(frozen=True)
class Setup:
    """How an engine is set up, once its options are known."""

    commands: list[str]
    """The `setoption` lines."""
    limits: dict[str, int]
    """The search limits, by their words in `go`."""
    knows_chess960: bool


@dataclass(frozen=True)
class _Option:
    name: str
    kind: str
    details: str


def check_settings(settings: list[tuple[str, str]], greeting: list[str], folder: Path | None) -> Setup:
    """Check the settings against `greeting`, the answer to `uci`. Of two with one name, the later counts.

    `folder` is where the engine runs, if not in the current one.
    """
    declared = [_Option(limit, "spin", f" min 1 max {10**15}") for limit in SEARCH_LIMITS]
    for line in greeting:
        if found := _DECLARATION.match(" ".join(line.split())):
            declared.append(_Option(**found.groupdict()))
    options = {option.name.casefold(): option for option in declared}
    commands, limits = {}, {}
    for name, text in settings:
        option = options.get(name.casefold())
        if option is None:
            close = difflib.get_close_matches(name.casefold(), options, n=1)
            known = ", ".join(option.name for option in declared)
            hint = f"Did you mean {options[close[0]].name}?" if close else f"It has: {known}."
            raise ClientError(f"The engine has no option {name}. {hint}")
        value = _value(option, text)
        if folder and option.kind == "string":
            value = os.pathsep.join(path_for_folder(part, folder) for part in value.split(os.pathsep))
        if option.name.startswith("go."):
            limits[option.name.removeprefix("go.")] = int(value)
        else:
            assignment = "" if option.kind == "button" else f" value {value}"
            commands[option] = f"setoption name {option.name}{assignment}"
    return Setup(list(commands.values()), limits, "uci_chess960" in options)


def _value(option: _Option, text: str) -> str:
    if not text.isprintable():
        wanted = "one line of text"
    elif option.kind == "check":
        value = TRUTHS.get(text.casefold())
        if value and option.name.casefold() == "uci_chess960":
            raise ClientError(
                "UCI_Chess960 changes how castling is written, so it follows the game's setting chess960."
            )
        if value is not None:
            return str(value).lower()
        wanted = "true or false"
    elif option.kind == "spin":
        bounds = dict(re.findall(r" (min|max) (-?[0-9]+)", option.details))
        least, most = bounds.get("min", "-inf"), bounds.get("max", "inf")
        if re.fullmatch(r"[-+]?[0-9]{1,18}", text) and float(least) <= int(text) <= float(most):
            return str(int(text))
        wanted = f"a whole number from {least} to {most}"
    elif option.kind == "combo":
        choices = {choice.casefold(): choice for choice in option.details.split(" var ")[1:]}
        if text.casefold() in choices:
            return choices[text.casefold()]
        wanted = f"one of {', '.join(choices.values())}"
    else:
        return text or "<empty>"
    raise ClientError(f"The option {option.name} takes {wanted}, not '{text}'.")
