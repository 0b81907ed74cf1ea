"""Plays the bots of Kaggle, PettingZoo and TextArena, which are plain callables.

Each library has a module here, whose class `Adapter` extends `AgentBot` and calls a bot as that library does.
"""

import importlib
import inspect
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from arena_client.driver import Json
from arena_client.errors import ClientError
from arena_client.leagues import LIBRARY_GAMES, can_play, no_bot
from arena_client.typed.any_game import AnyGameDriver, Bot


class AgentBot(Bot):
    """The base class of a library's adapter. One instance plays one game with the user's callable."""

    def __init__(self, agent: Callable[..., Any], arguments: Json, path: Path, game_name: str) -> None:
        self.agent = agent
        self.path = path
        """The file that the user named."""
        self.game_name = game_name
        self._call = partial(agent, **arguments)
        self._takes = _positions_before(agent, list(arguments))

    def ask(self, *values: Any) -> Any:
        """The agent's answer. It is given as many of the values as it takes, and the user's arguments."""
        return self._call(*values[: self._takes])


class AgentDriver(AnyGameDriver):
    """Makes its adapter when the game starts, since only then is the library known."""

    def __init__(self, agent: Callable[..., Any], arguments: Json, path: Path) -> None:
        self._agent, self._arguments, self._path = agent, arguments, path

    def start(self, message: Json) -> None:
        game = message["game_name"]
        if not can_play(LIBRARY_GAMES, game):
            raise ClientError(no_bot(self._path.name))
        library = importlib.import_module(f"{__name__}.{game.partition(':')[0]}")
        super().__init__(library.Adapter(self._agent, self._arguments, self._path, game))
        super().start(message)


def _positions_before(agent: Callable[..., Any], named: Sequence[str]) -> int:
    """How many values the agent takes by position, before the first parameter that is given by name."""
    try:
        parameters = inspect.signature(agent).parameters.values()
    except ValueError:  # Compiled code may not say.
        return sys.maxsize
    for count, each in enumerate(parameters):
        if each.kind is each.VAR_POSITIONAL:
            return sys.maxsize
        if each.name in named or each.kind in (each.KEYWORD_ONLY, each.VAR_KEYWORD):
            return count
    return len(parameters)
