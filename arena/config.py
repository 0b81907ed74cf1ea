"""Leagues from a TOML file."""

import difflib
import json
import re
import tomllib
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_type_hints

import msgspec
from msgspec import Meta, Struct

from arena.games import DEFAULT_GAME, Game, game_class, game_names
from arena.league import League
from arena.matchmaking import ScheduleSettings
from arena.model import MAX_SLOTS, Json, SetupError
from arena.ratings import ranked
from arena.referee import Referee, Timing
from arena.setting_types import file_settings

_Settings = TypeVar("_Settings")
_LEAGUE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,39}")


class _HouseSettings(Struct):
    house_bots: Annotated[bool | tuple[str, ...], Meta(description="true, false or a list of names")] = False
    house_bot_games: Annotated[
        int, Meta(ge=1, le=MAX_SLOTS, description=f"a whole number from 1 to {MAX_SLOTS}")
    ] = 4


def default_leagues(**settings: Any) -> list[League]:
    return parse_leagues({"leagues": {DEFAULT_GAME: settings}})


def read_leagues(path: Path) -> list[League]:
    try:
        return parse_leagues(tomllib.loads(path.read_text(encoding="utf-8-sig")), path.parent)
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise SetupError(f"{path} is not UTF-8 text, which TOML must be. Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise SetupError(f"{path} is not valid TOML: {error}.") from error
    except SetupError as error:
        raise SetupError(f"{path}: {error}") from error


def parse_leagues(document: Json, folder: Path = Path()) -> list[League]:
    """`folder` is where the paths in the settings start from."""
    _refuse_unknown_keys("", document, ["leagues"])
    leagues = document.get("leagues")
    if not isinstance(leagues, dict) or not leagues:
        raise SetupError(f"no league is defined; start one with a line such as [leagues.{DEFAULT_GAME}].")
    return [_parse_league(name, table, folder) for name, table in leagues.items()]


def _parse_league(name: str, table: object, folder: Path) -> League:
    where = f"leagues.{name}"
    if not _LEAGUE_NAME.fullmatch(name):
        raise _not_allowed("a league's name", name, "up to 40 letters, digits, - and _")
    if not isinstance(table, dict):
        raise _not_allowed(where, table, f"a table of settings, under a line [{where}]")
    game_name, game_type = _find_game(f"{where}.game", table.get("game", DEFAULT_GAME))
    rules = _choice(f"{where}.rules", table.get("rules", ranked.NAME), [ranked.NAME])
    groups: list[type] = [game_type, Timing, ScheduleSettings, ranked.RatingSettings, _HouseSettings]
    keys = ["game", "rules", *(key for group in groups for key in _fields(group) if key != "variant")]
    _refuse_unknown_keys(f"{where}.", table, keys)
    game = _make_game(where, {**table, "variant": game_name.partition(":")[2]}, game_type, folder)

    house = _convert(where, table, _HouseSettings)
    house_bots: Iterable[str]
    if isinstance(house.house_bots, bool):
        house_bots = game.house_bots if house.house_bots else ()
    else:
        house_bots = {_choice(f"{where}.house_bots", bot, game.house_bots) for bot in house.house_bots}
    return League(
        name=name,
        game_name=game_name,
        game=game,
        rules=rules,
        timing=_convert(where, table, Timing),
        schedule=_convert(where, table, ScheduleSettings),
        rating=_convert(where, table, ranked.RatingSettings),
        house_bots=tuple(sorted(house_bots)),
        house_bot_games=house.house_bot_games,
    )


def _find_game(key: str, value: object) -> tuple[str, type[Game]]:
    base, colon, variant = value.partition(":") if isinstance(value, str) else (value, "", "")
    name = _choice(key, base, game_names())
    try:
        game_type = game_class(name)
    except Exception as error:
        raise SetupError(f"{key}: the game {name} cannot be loaded: {error}") from error
    if colon and "variant" not in _fields(game_type):
        raise _not_allowed(key, value, f"{name}, which has no variants")
    return name + colon + variant, game_type


def _make_game(where: str, table: Json, game_type: type[Game], folder: Path) -> Game:
    """Set up one game as a trial, so that what cannot work is refused now and not in play."""
    files = {
        key: str(folder / table[key]) for key in file_settings(game_type) if isinstance(table.get(key), str)
    }
    try:
        game = _convert(where, table | files, game_type)
        Referee(game, Timing()).set_up(0)
    except (ValueError, TypeError) as error:
        raise SetupError(f"{where}: {error}") from error
    return game


def _fields(group: type) -> list[str]:
    info = msgspec.inspect.type_info(group)
    assert isinstance(info, msgspec.inspect.StructType | msgspec.inspect.DataclassType)
    return [field.name for field in info.fields]


def _convert(where: str, table: Json, group: type[_Settings]) -> _Settings:
    """Key by key, so that an error can name the key and quote its description."""
    hints = get_type_hints(group, include_extras=True)
    values = {}
    for key in table.keys() & _fields(group):
        try:
            values[key] = msgspec.convert(table[key], hints[key])
        except msgspec.ValidationError as error:
            notes = getattr(hints[key], "__metadata__", ())
            described = (note.description for note in notes if isinstance(note, Meta) and note.description)
            raise _not_allowed(f"{where}.{key}", table[key], next(described, str(error))) from error
    return group(**values)


def _choice(key: str, value: object, choices: Collection[str]) -> str:
    if isinstance(value, str) and value.lower() in choices:
        return value.lower()
    raise _not_allowed(key, value, ", ".join(choices))


def _refuse_unknown_keys(prefix: str, table: Json, known: list[str]) -> None:
    for key in table:
        if key not in known:
            guess = "".join(
                f" (did you mean {near}?)" for near in difflib.get_close_matches(key.lower(), known, 1)
            )
            raise SetupError(f"{prefix}{key} is not a setting{guess}; allowed: {', '.join(sorted(known))}.")


def _not_allowed(key: str, value: object, allowed: str) -> SetupError:
    return SetupError(f"{key} cannot be {json.dumps(value, default=str)[:60]}; allowed: {allowed}.")
