"""The options of a local match that describe each side, and the rules that end games early."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import click

from arena.cli.options import option_group, read_assignments
from arena.model import Json, SetupError
from arena.model.time_control import parse_clock

if TYPE_CHECKING:
    from arena.local.adjudication import Adjudication
    from arena.local.contestant import BotSpec

_Rule = TypeVar("_Rule")
_LABELS = "AB"
# Bots put their opponent's name in the names of files.
_NAME = re.compile(r"\w([\w .+-]{0,38}[\w+-])?")


def side_options(label: str) -> Callable[[Any], Any]:
    """The options of the side A or B, which `bot_specs` reads."""
    side = label.lower()
    return option_group(
        click.option(f"--name-{side}", metavar="NAME", help=f"{label}'s name in the replays."),
        click.option(
            f"--folder-{side}",
            type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
            metavar="DIR",
            help=f"Where {label} runs. An engine's default is its own folder.",
        ),
        click.option(f"--env-{side}", multiple=True, metavar="KEY=VALUE", help=f"A variable for {label}."),
        click.option(f"--clock-{side}", metavar="CLOCK", help=f"{label}'s own clock, for time odds."),
    )


def bot_specs(sources: Sequence[str], options: Json) -> list["BotSpec"]:
    from arena.local.contestant import BotSpec
    from arena.local.seeds import Chance

    specs = []
    for label, source in zip(_LABELS, sources, strict=True):
        side = label.lower()
        name, folder, env, clock = (options[f"{key}_{side}"] for key in ("name", "folder", "env", "clock"))
        if name is not None and not _NAME.fullmatch(name):
            raise SetupError(
                f"--name-{side} takes up to 40 letters, digits, spaces and _ . + -, not {name!r}."
            )
        if bad := [each for each in env if not re.match("[^=]+=", each)]:
            raise SetupError(f"--env-{side} takes KEY=VALUE, not {bad[0]!r}.")
        try:
            parse_clock("none" if clock is None else clock)
        except ValueError as error:
            raise SetupError(f"--clock-{side}: {error}") from None
        variables = Chance.of(options["seed"]).variables | dict(each.split("=", 1) for each in env)
        specs.append(BotSpec(label, source, name, folder, variables, clock, ord(label)))
    if len({spec.name for spec in specs}) < len(specs):
        raise SetupError("The two bots need different names, or their games could not be told apart.")
    return specs


def read_adjudication(options: Json, engines: int) -> "Adjudication":
    from arena.local.adjudication import Adjudication, DrawRule, ResignRule

    draw = _rule("--draw", options["draw"], DrawRule)
    resign = _rule("--resign", options["resign"], ResignRule)
    needed_to_resign = 2 if resign and resign.twosided else 1
    for option, rule, needed in ("--draw", draw, 2), ("--resign", resign, needed_to_resign):
        if rule and engines < needed:
            who = "both bots" if needed == 2 else "a bot"
            raise SetupError(f"{option} needs the scores of {who}, and only uci: engines give scores.")
    return Adjudication(draw, resign, options["max_moves"])


def _rule(option: str, text: str | None, rule: type[_Rule]) -> _Rule | None:
    from arena.settings.parsing import convert, fields, refuse_unknown_keys

    if text is None:
        return None
    given = read_assignments(option, text.replace(",", " ").split())
    refuse_unknown_keys(f"{option}: ", given, fields(cast(type, rule)))
    if "score" not in given:
        raise SetupError(f"{option} needs a score, in hundredths of a pawn, as in 'movecount=3 score=500'.")
    try:
        return convert(option, given, rule)
    except SetupError as error:
        raise SetupError(str(error).replace(f"{option}.", f"{option}: ", 1)) from None
