"""From a table of TOML to typed settings, with errors that name the key and the allowed values."""

import difflib
import json
from collections.abc import Collection
from functools import cache
from typing import TypeVar, cast, get_type_hints

import msgspec
from msgspec import Meta

from arena.model import Json, SetupError

_Settings = TypeVar("_Settings")

DERIVED_FIELDS = ("variant", "described")
"""A game's fields that no setting of that name gives."""


def key_prefix(group: type) -> str:
    """What comes before each of a group's keys, if it has a table of its own: `hosting.` for `hosting`."""
    return getattr(group, "key_prefix", "")


def flattened(table: Json, group: type) -> Json:
    """The settings, with those in the group's own table under their dotted keys."""
    name = key_prefix(group).removesuffix(".")
    if not isinstance(inner := table.get(name), dict):
        return table
    outer = {key: value for key, value in table.items() if key != name}
    return outer | {f"{name}.{key}": value for key, value in inner.items()}


@cache
def fields(group: type) -> tuple[str, ...]:
    info = msgspec.inspect.type_info(group)
    assert isinstance(info, msgspec.inspect.StructType | msgspec.inspect.DataclassType)
    return tuple(key_prefix(group) + field.name for field in info.fields)


def convert(where: str, table: Json, group: type[_Settings]) -> _Settings:
    """Key by key, so that an error can name the key and quote its description."""
    hints = get_type_hints(group, include_extras=True)
    values = {}
    for key in table.keys() & fields(cast(type, group)):
        name = key.removeprefix(key_prefix(group))
        try:
            values[name] = msgspec.convert(table[key], hints[name])
        except msgspec.ValidationError as error:
            notes = getattr(hints[name], "__metadata__", ())
            described = (note.description for note in notes if isinstance(note, Meta) and note.description)
            raise not_allowed(f"{where}.{key}", table[key], next(described, str(error))) from error
    return group(**values)


def choice(key: str, value: object, choices: Collection[str]) -> str:
    if isinstance(value, str) and value.lower() in choices:
        return value.lower()
    raise not_allowed(key, value, ", ".join(choices))


def refuse_unknown_keys(prefix: str, table: Json, known: Collection[str]) -> None:
    for key in table:
        if key not in known:
            guess = "".join(
                f" (did you mean {near}?)" for near in difflib.get_close_matches(key.lower(), known, 1)
            )
            raise SetupError(f"{prefix}{key} is not a setting{guess}; allowed: {', '.join(sorted(known))}.")


def not_allowed(key: str, value: object, allowed: str) -> SetupError:
    return SetupError(f"{key} cannot be {json.dumps(value, default=str)[:60]}; allowed: {allowed}.")
