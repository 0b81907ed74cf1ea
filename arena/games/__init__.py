"""The rules of each game, behind one small protocol and found by entry point."""

from functools import cache
from importlib.metadata import entry_points

from arena.games.protocol import Game, IllegalAction, Prompt, State

__all__ = ["DEFAULT_GAME", "Game", "IllegalAction", "Prompt", "State", "game_class", "game_names"]

DEFAULT_GAME = "rbc"
_GROUP = "arena.games"


def game_names() -> list[str]:
    return sorted(entry_points(group=_GROUP).names)


@cache
def game_class(name: str) -> type[Game]:
    """Raises KeyError if no installed package provides that game."""
    found: type[Game] = entry_points(group=_GROUP)[name].load()
    return found
