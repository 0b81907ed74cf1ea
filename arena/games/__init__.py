"""The rules of each game, behind one small protocol and found by entry point."""

from functools import cache
from importlib.metadata import entry_points

import msgspec

from arena.games.protocol import (
    GAME_OVER,
    BoardFiles,
    Dealt,
    Frame,
    Game,
    IllegalAction,
    IllegalActions,
    Prompt,
    State,
    StepState,
)
from arena.games.record import Played, Record
from arena.model import Ending, Json, Side, sides_of
from arena.setting_types import file_settings

__all__ = [
    "DEFAULT_GAME",
    "GAME_OVER",
    "BoardFiles",
    "Dealt",
    "Ending",
    "Frame",
    "Game",
    "IllegalAction",
    "IllegalActions",
    "Json",
    "Played",
    "Prompt",
    "Record",
    "Side",
    "State",
    "StepState",
    "game_class",
    "game_names",
    "public_settings",
    "sides_of",
]

DEFAULT_GAME = "rbc"
_GROUP = "arena.games"


def game_names() -> list[str]:
    return sorted(entry_points(group=_GROUP).names)


@cache
def game_class(name: str) -> type[Game]:
    """The class behind `name` or `name:variant`. Raises KeyError if no installed package provides it."""
    found: type[Game] = entry_points(group=_GROUP)[name.partition(":")[0]].load()
    return found


def public_settings(game: Game) -> Json:
    """All that a replay needs. The server's files are left out: whatever they gave a game is in its log."""
    files = file_settings(type(game))
    return {key: value for key, value in msgspec.to_builtins(game).items() if key not in files}
