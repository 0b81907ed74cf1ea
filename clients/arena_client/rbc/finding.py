"""Finds the RBC bot in a module, whichever API it was written against."""

import inspect
import sys
from types import ModuleType
from typing import Any

from arena_client.driver import LoadedBot
from arena_client.errors import ClientError
from arena_client.rbc.bot import RbcBot
from arena_client.rbc.driver import RbcDriver

_GAME = "rbc"


def find_bot(module: ModuleType) -> LoadedBot | None:
    if classes := _subclasses(module, RbcBot):
        bot_class = _choose(module, classes)
        return LoadedBot(_GAME, lambda: RbcDriver(bot_class()))
    # A module that holds a Player has imported reconchess. No other bot should pay for that import.
    reconchess = sys.modules.get("reconchess")
    if reconchess is not None and (classes := _subclasses(module, reconchess.Player)):
        from arena_client.rbc.player_driver import PlayerDriver

        if len(classes) > 1 and not hasattr(module, "get_player"):
            raise _ambiguous(module, classes)
        _, player_class = reconchess.load_player(module.__name__)
        return LoadedBot(_GAME, lambda: PlayerDriver(player_class()))
    return None


def _subclasses(module: ModuleType, base: type) -> list[type[Any]]:
    classes = dict.fromkeys(found for _, found in inspect.getmembers(module, inspect.isclass))
    return [found for found in classes if issubclass(found, base) and found is not base]


def _choose(module: ModuleType, classes: list[type[RbcBot]]) -> type[RbcBot]:
    if hasattr(module, "get_player"):
        chosen = module.get_player()
        if not (inspect.isclass(chosen) and issubclass(chosen, RbcBot)):
            raise ClientError(f"get_player() in {module.__name__} must return a subclass of RbcBot.")
        classes = [chosen]
    classes = [found for found in classes if found.__module__ == module.__name__] or classes
    complete = [found for found in classes if not inspect.isabstract(found)]
    if not complete:
        missing = ", ".join(f"{name}()" for name in sorted(classes[0].__abstractmethods__))
        raise ClientError(f"{classes[0].__name__} in {module.__name__} does not define {missing}.")
    if len(complete) > 1:
        raise _ambiguous(module, complete)
    return complete[0]


def _ambiguous(module: ModuleType, classes: list[type[Any]]) -> ClientError:
    names = ", ".join(found.__name__ for found in classes)
    return ClientError(
        f"{module.__name__} holds several bots ({names}). Add a get_player() that returns one."
    )
