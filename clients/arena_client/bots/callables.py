"""Finds a bot that is no subclass of ours: it is the last callable in its file, as on Kaggle."""

import importlib
import inspect
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import Any

from arena_client.bots.arguments import values_for
from arena_client.driver import Driver, LoadedBot
from arena_client.errors import ClientError
from arena_client.leagues import LIBRARY_GAMES
from arena_client.libraries import AgentDriver


def find_callable(module: ModuleType, texts: Mapping[str, str]) -> LoadedBot | None:
    last: Any = next((each for each in reversed(vars(module).values()) if callable(each)), None)
    if last is None or _makes_nothing_callable(last):
        return None
    path, is_factory = Path(module.__file__ or ""), _is_factory(last, texts)
    with suppress(Exception):
        # It takes seconds, and a bot that imports it in its function would do so on the clock in each game.
        if b"kaggle_environments" in path.read_bytes():
            importlib.import_module("kaggle_environments")
    arguments = values_for(last, texts, observes=not is_factory)

    def new_driver() -> Driver:
        if not is_factory:
            return AgentDriver(last, arguments, path)
        agent = last(**arguments)
        if not callable(agent):
            raise ClientError(f"{path.name}'s last callable must return the bot, not {agent!r:.60}.")
        made: Any = agent() if inspect.isclass(agent) else agent
        return AgentDriver(made, {}, path)

    return LoadedBot(LIBRARY_GAMES, new_driver)


def _makes_nothing_callable(found: object) -> bool:
    return inspect.isclass(found) and not any("__call__" in vars(base) for base in found.__mro__)


def _is_factory(found: Callable[..., Any], texts: Mapping[str, str]) -> bool:
    """Whether it makes the bot: a class, `get_player`, or a function whose first parameter is an argument."""
    if inspect.isclass(found) or getattr(found, "__name__", "") == "get_player":
        return True
    if not (texts and inspect.isfunction(found)):
        return False
    first = next(iter(inspect.signature(found).parameters.values()), None)
    return first is not None and (
        first.name in texts or first.kind in (first.KEYWORD_ONLY, first.VAR_KEYWORD)
    )
