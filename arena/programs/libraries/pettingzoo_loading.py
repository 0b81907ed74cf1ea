"""Finds a PettingZoo module and starts its environment, or says why that cannot be done."""

import importlib
import importlib.util
import os
import pkgutil
import random
import re
import warnings
from contextlib import suppress
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import numpy as np
import pettingzoo

if TYPE_CHECKING:
    from arena.programs.libraries.serving import Unplayable
else:
    from serving import Unplayable

_MAX_SIDES = 16
_FAMILIES = ("classic", "butterfly", "sisl", "atari")
_PLAYER_COUNTS = ("num_players", "players", "n_players", "num_agents", "n_agents", "N")
_PLAYER_COUNTS_OF_ONE_GAME = ("n_pistons", "n_pursuers", "n_walkers")


def find_module(variant: str) -> ModuleType:
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    warnings.filterwarnings("ignore", module="gymnasium|pettingzoo")
    name = variant.removesuffix(".py").replace("/", ".")
    games = _library_games()
    name = next((game for game in games if f".{game}".endswith(f".{name}")), name)
    if not re.fullmatch(r"\w+(\.\w+)*", name):
        raise Unplayable(f"{variant!r} is not a module's name, such as connect_four_v3 or games.my_game.")
    try:
        module = importlib.import_module(name)
    except ImportError as error:
        if not f"{name}.".startswith(f"{error.name}."):
            raise Unplayable(_lacking(name, error)) from error
        classics = ", ".join(game.rpartition(".")[2] for game in games if ".classic." in game)
        raise Unplayable(
            f"There is no module {name} in PettingZoo or in {Path.cwd()}. The classic games are {classics}."
        ) from error
    if not any(callable(getattr(module, maker, None)) for maker in ("env", "parallel_env")):
        raise Unplayable(f"The module {name} needs a function env() or parallel_env().")
    with suppress(ImportError):  # Once, and not in each game's process.
        importlib.import_module("PIL.Image").init()
    return module


def _library_games() -> list[str]:
    return [
        f"pettingzoo.{family}.{module.name}"
        for family in _FAMILIES
        for module in pkgutil.iter_modules([str(Path(folder, family)) for folder in pettingzoo.__path__])
        if re.search(r"_v\d+$", module.name)
    ]


def _lacking(name: str, error: ImportError) -> str:
    family = re.match(rf"pettingzoo\.({'|'.join(_FAMILIES)})\.", name)
    remedy = f"Run `pip install 'pettingzoo[{family[1]}]'`" if family else "Install it"
    return f"{name} needs a package: {str(error).rstrip('.')}. {remedy} in the Python that runs the game."


def started_env(
    module: ModuleType, seed: int, players: int | None, settings: dict[str, Any]
) -> tuple[Any, Any]:
    """An environment that has been reset, and if it is a Parallel one, what `reset` returned."""
    arguments = dict(settings)
    mode = arguments.pop("render_mode", None)
    if mode == "human":
        raise Unplayable('render_mode = "human" needs a window. Leave it out, or use "ansi" or "none".')
    # A game that cannot be drawn is played all the same.
    for each in {None: ["rgb_array", "ansi"], "none": []}.get(mode, [mode]):
        with suppress(Exception):
            env, first_views = _start(module, seed, players, arguments | {"render_mode": each})
            if each in env.metadata.get("render_modes", [each]):
                return env, first_views
    try:
        return _start(module, seed, players, arguments)
    except ImportError as error:
        raise Unplayable(_lacking(module.__name__, error)) from error


def _start(module: ModuleType, seed: int, players: int | None, arguments: dict[str, Any]) -> tuple[Any, Any]:
    # Every fork would otherwise deal the same cards in a game that draws on these.
    random.seed(seed)
    np.random.seed(divmod(seed, 2**32))
    env = _with_players(module, players, arguments)
    try:
        first_views = env.reset(seed=seed)
    except Exception:
        # Only for a game that takes no more: a player could search so few seeds for its cards.
        first_views = env.reset(seed=seed % 2**31)
    return env, first_views if isinstance(env, pettingzoo.ParallelEnv) else None


def _with_players(module: ModuleType, players: int | None, arguments: dict[str, Any]) -> Any:
    """Environments have no common name for their number of players, so the usual ones are tried."""
    names = [name for name in _PLAYER_COUNTS + _PLAYER_COUNTS_OF_ONE_GAME if name not in arguments]
    problem = ""
    for extra in [{}, *({name: players} for name in names if players)]:
        try:
            env = _make(module, arguments | extra)
        except (TypeError, ValueError, AssertionError) as error:
            problem = problem or f"cannot be made with the settings {arguments}: {error}"
            continue
        if not (count := len(getattr(env, "possible_agents", ()))):
            raise Unplayable(f"{module.__name__} must list its possible_agents, which become the sides.")
        if count == (players or min(count, _MAX_SIDES)):
            return env
        wanted = f"cannot be set to {players}" if players else f"a game may have {_MAX_SIDES}"
        problem = problem or f"has {count} agents, and {wanted}. Change `players` or `settings`."
    raise Unplayable(f"{module.__name__} {problem}")


def _make(module: ModuleType, arguments: dict[str, Any]) -> Any:
    if not hasattr(module, "env"):
        return module.parallel_env(**arguments)
    if hasattr(module, "parallel_env"):
        # Many modules offer it by habit, and the library then asserts that their game has turns.
        with suppress(AssertionError):
            return module.parallel_env(**arguments)
    return module.env(**arguments)
