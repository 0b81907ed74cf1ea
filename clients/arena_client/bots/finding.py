"""Finds the bot in a module, whichever API it was written against."""

import inspect
import sys
from collections.abc import Callable, Mapping
from functools import partial
from types import MappingProxyType, ModuleType
from typing import Any

from arena_client.bots.arguments import values_for
from arena_client.driver import LoadedBot
from arena_client.errors import ClientError

# Each API's module, its base class and driver there, and its game. None leaves the game to the bot.
_APIS = [
    ("arena_client.rbc", "RbcBot", "RbcDriver", "rbc"),
    ("arena_client.typed.chess", "ChessBot", "ChessDriver", "chess"),
    ("arena_client.typed.any_game", "Bot", "AnyGameDriver", None),
]


def find_bot(module: ModuleType, arguments: Mapping[str, str] = MappingProxyType({})) -> LoadedBot | None:
    """The module's subclass of a bot's base class, or else its last callable."""
    # A module that holds a bot has imported its API. No bot should pay for importing the others.
    apis = {
        getattr(home, base): (getattr(home, driver), game)
        for name, base, driver, game in _APIS
        if (home := sys.modules.get(name))
    }
    if classes := _subclasses(module, *apis):
        bot_class, make = _choose(module, classes, tuple(apis), arguments)
        driver, game = next(apis[base] for base in apis if issubclass(bot_class, base))
        return LoadedBot(game or bot_class.game, lambda: driver(make()))
    reconchess = sys.modules.get("reconchess")
    if reconchess is not None and (classes := _subclasses(module, reconchess.Player)):
        from arena_client.rbc.player_driver import PlayerDriver

        if not _takes_arguments(module) and (hasattr(module, "get_player") or len(classes) == 1):
            _, player_class = reconchess.load_player(module.__name__)
            make = partial(player_class, **values_for(player_class, arguments))
        else:
            _, make = _choose(module, classes, (reconchess.Player,), arguments)
        return LoadedBot("rbc", lambda: PlayerDriver(make()))
    from arena_client.bots.callables import find_callable

    return find_callable(module, arguments)


def _takes_arguments(module: ModuleType) -> bool:
    """Whether the module has a `get_player` with parameters, which then gets the arguments."""
    return hasattr(module, "get_player") and bool(inspect.signature(module.get_player).parameters)


def _subclasses(module: ModuleType, *bases: type) -> list[type[Any]]:
    classes = dict.fromkeys(found for _, found in inspect.getmembers(module, inspect.isclass))
    return [found for found in classes if issubclass(found, bases) and found not in bases]


def _choose(
    module: ModuleType, classes: list[type[Any]], bases: tuple[type, ...], arguments: Mapping[str, str]
) -> tuple[type[Any], Callable[[], Any]]:
    """The bot's class, and what makes an instance with the arguments."""
    if hasattr(module, "get_player"):
        its_own, arguments = (arguments, {}) if _takes_arguments(module) else ({}, arguments)
        chosen = module.get_player(**values_for(module.get_player, its_own))
        if not (inspect.isclass(chosen) and issubclass(chosen, bases)):
            raise ClientError(
                f"get_player() in {module.__name__} must return a subclass of RbcBot, ChessBot or Bot."
            )
        classes = [chosen]
    classes = [found for found in classes if found.__module__ == module.__name__] or classes
    complete = [found for found in classes if not inspect.isabstract(found)]
    if not complete:
        missing = ", ".join(f"{name}()" for name in sorted(classes[0].__abstractmethods__))
        raise ClientError(f"{classes[0].__name__} in {module.__name__} does not define {missing}.")
    if len(complete) > 1:
        names = ", ".join(found.__name__ for found in complete)
        remedy = "Add a get_player() that returns one."
        raise ClientError(f"{module.__name__} holds several bots ({names}). {remedy}")
    make: Callable[..., Any] = complete[0]
    return complete[0], partial(make, **values_for(make, arguments))
