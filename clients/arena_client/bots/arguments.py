"""A Python bot's arguments: the NAME=VALUE words after its name, as in "agent.py depth=3"."""

import inspect
import json
import os
import re
import shlex
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from arena_client.driver import Json
from arena_client.errors import ClientError
from arena_client.programs.command_line import split_words

COMMANDS = ("uci:", "exec:")
_FIRST_ARGUMENT = re.compile(r"\s[-\w]+=")
_TYPES: dict[str, type] = {each.__name__: each for each in (str, int, float, bool, Path, list, dict)}
_WANTED = {int: "a whole number", float: "a number", bool: "true or false", list: "a JSON list"}
_PYTHON_WORDS = {"True": True, "False": False, "None": None}


def split_arguments(source: str) -> tuple[str, list[str]]:
    """The bot's name, and its NAME=VALUE words. A command keeps its words, which its program reads."""
    first = _FIRST_ARGUMENT.search(source)
    if first is None or source.startswith(COMMANDS) or os.path.exists(source):  # noqa: PTH110 (never raises)
        return source, []
    return source[: first.start()].rstrip(), split_words(source[first.start() :])


def with_arguments(source: str, words: list[str]) -> str:
    # Only the value is quoted, or the word would not be recognised as the first argument.
    parts = (word.partition("=") for word in words)
    return " ".join(
        [source, *(name + equals + shlex.quote(value) * bool(equals) for name, equals, value in parts)]
    )


def by_name(words: list[str]) -> dict[str, str]:
    """Each argument's text. Of two with one name, the later counts."""
    for word in words:
        if "=" not in word or not word.partition("=")[0].isidentifier():
            raise ClientError(f"A bot's argument is NAME=VALUE, as in depth=3, unlike {word}.")
    return dict(word.split("=", 1) for word in words)


def values_for(taker: Callable[..., Any], texts: Mapping[str, str], *, observes: bool = False) -> Json:
    """The arguments as the class or function takes them. Raises `ClientError` if they do not fit it.

    One that `observes` is given its first parameters by the game.
    """
    name = getattr(taker, "__name__", type(taker).__name__)
    try:
        parameters = list(inspect.signature(taker).parameters.values())
    except ValueError:  # Compiled code may not say.
        return {key: _guessed(text) for key, text in texts.items()}
    named = {
        each.name: each
        for at, each in enumerate(parameters)
        if each.kind is each.KEYWORD_ONLY or (each.kind is each.POSITIONAL_OR_KEYWORD and at >= observes)
    }
    unknown = [key for key in texts if key not in named]
    if unknown and not any(each.kind is each.VAR_KEYWORD for each in parameters):
        raise ClientError(f"{name} has no argument {unknown[0]}. It takes: {', '.join(named) or 'none'}.")
    for key, each in named.items():
        may_be_from_game = observes and each.kind is not each.KEYWORD_ONLY
        if each.default is each.empty and key not in texts and not may_be_from_game:
            raise ClientError(f'{name} needs the argument {key}. Name the bot as "BOT {key}=VALUE".')
    return {key: _value(text, named[key]) if key in named else _guessed(text) for key, text in texts.items()}


def _value(text: str, parameter: inspect.Parameter) -> Any:
    """The text as the type of the parameter's annotation, or else of its default."""
    annotation = parameter.annotation
    if annotation is parameter.empty:
        # A default of 1 is no reason to refuse 0.5.
        is_fraction = type(parameter.default) is int and isinstance(_guessed(text), float)
        annotation = float if is_fraction else type(parameter.default)
    written = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    bare = re.sub(r"^Optional\[(.*)\]$| \| None$", r"\1", written)
    if bare != written and _guessed(text) is None:
        return None
    kind = _TYPES.get(bare.rpartition(".")[2])
    if kind in (str, Path):
        return kind(text)
    try:
        return msgspec.convert(_guessed(text), kind or Any, strict=False)
    except msgspec.ValidationError:
        wanted = _WANTED.get(kind or dict, "a JSON object")
        raise ClientError(f"The argument {parameter.name} takes {wanted}, not {text!r}.") from None


def _guessed(text: str) -> Any:
    with suppress(ValueError):
        return json.loads(text)
    return _PYTHON_WORDS.get(text, text)
